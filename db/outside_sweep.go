package db

import (
	"context"
	"database/sql"
	"maps"
	"slices"
	"time"

	"tracker/runner/outside"
	"tracker/runner/record"
)

// RefreshOutsideRuns brings up to date what ChangeOutsideRun has put off.
func (d *DB) RefreshOutsideRuns(ctx context.Context) error {
	behind, err := readValue(ctx, d, func(tx *sql.Tx) ([]int64, error) {
		return column[int64](tx,
			`SELECT 1 FROM outside_runs WHERE stale UNION ALL SELECT 1 FROM experiments WHERE stale LIMIT 1`)
	})
	if err != nil || len(behind) == 0 {
		return err
	}
	return d.write(ctx, refresh)
}

// KeepOutsideRunsFresh refreshes about every second until ctx ends, and for no more than a tenth of the time.
func (d *DB) KeepOutsideRunsFresh(ctx context.Context, complain func(error)) {
	for pause := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			last, stop := context.WithTimeout(context.Background(), time.Second)
			defer stop()
			_ = d.RefreshOutsideRuns(last) // the next start catches up
			return
		case <-time.After(pause):
		}
		began := time.Now()
		err := d.RefreshOutsideRuns(ctx)
		pause = min(max(time.Second, 10*time.Since(began)), time.Minute)
		if err != nil && ctx.Err() == nil {
			complain(err)
			pause = time.Minute
		}
	}
}

func refresh(tx *sql.Tx) error {
	runs, err := column[int64](tx, `SELECT id FROM outside_runs WHERE stale`)
	if err != nil {
		return err
	}
	if err := publish(tx, runs); err != nil {
		return err
	}
	experiments, err := column[int64](tx, `SELECT id FROM experiments WHERE stale`)
	for _, id := range experiments {
		if err := judgeSweeps(tx, id); err != nil {
			return err
		}
	}
	return err
}

// judgeUnlessLarge follows the end of a run. Judging a large sweep after each would take quadratic time.
func judgeUnlessLarge(tx *sql.Tx, id int64) error {
	const large = 500
	var experimentID int64
	var runs int
	err := tx.QueryRow(
		`UPDATE experiments SET updated = ? WHERE id = (SELECT experiment_id FROM outside_runs WHERE id = ?) RETURNING id`,
		time.Now().UnixMilli(), id).Scan(&experimentID)
	if err != nil {
		return err
	}
	err = tx.QueryRow(`SELECT count(*) FROM (SELECT 1 FROM outside_runs WHERE experiment_id = ? LIMIT ?)`,
		experimentID, large).Scan(&runs)
	if err != nil || runs == large {
		return err
	}
	return judgeSweeps(tx, experimentID)
}

// judgeSweeps picks an experiment's deciding metric, and judges by it the runs that name the same problem.
func judgeSweeps(tx *sql.Tx, experimentID int64) error {
	metric, err := decide(tx, experimentID)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`UPDATE experiments SET metric = ?, highest = ?, stale = FALSE WHERE id = ?`,
		metric.Name, metric.Highest, experimentID)
	if err != nil {
		return err
	}
	const own = `SELECT run_id FROM outside_runs WHERE experiment_id = :experiment AND own_outcome NOT NULL`
	deciding, err := selectSeriesSummaries(tx, own, experimentID, metric.Name)
	if err != nil {
		return err
	}
	losses, err := selectSeriesSummaries(tx, own, experimentID, record.Objective)
	if err != nil {
		return err
	}
	type shown struct {
		runID   int64
		outcome record.Outcome
	}
	trials := map[string][]outside.Trial{}
	before := map[string][]shown{}
	err = each(tx, func(rows *sql.Rows) error {
		var s shown
		var sweep string
		var outcome record.Outcome
		err := rows.Scan(&s.runID, &s.outcome, &sweep, &outcome)
		trials[sweep] = append(trials[sweep], outside.Trial{
			Outcome: outcome, Metric: deciding[s.runID], Loss: losses[s.runID],
		})
		before[sweep] = append(before[sweep], s)
		return err
	}, `SELECT run_id, outcome, sweep, own_outcome FROM outside_runs JOIN summaries USING (run_id)
		WHERE experiment_id = ? AND own_outcome NOT NULL`, experimentID)
	if err != nil {
		return err
	}
	changed := map[record.Outcome][]int64{}
	for sweep, trials := range trials {
		outside.Judge(trials, metric)
		for i, s := range before[sweep] {
			if outcome := trials[i].Outcome; outcome != s.outcome {
				changed[outcome] = append(changed[outcome], s.runID)
			}
		}
	}
	for outcome, ids := range changed {
		_, err := tx.Exec(`UPDATE summaries SET outcome = ? WHERE run_id`+inList, string(outcome), idList(ids))
		if err != nil {
			return err
		}
	}
	return nil
}

// decide prefers the series that most of the finished runs have, so that one odd run does not choose for all.
func decide(tx *sql.Tx, experimentID int64) (outside.Metric, error) {
	finished := map[string]int{}
	most := 0
	err := each(tx, func(rows *sql.Rows) error {
		var name string
		var count int
		err := rows.Scan(&name, &count)
		finished[outside.ShownName(name)] = count
		most = max(most, count)
		return err
	}, `SELECT name, count(own_outcome) FROM outside_runs o CROSS JOIN outside_series s ON s.run_id = o.id
		WHERE experiment_id = ? AND NOT deleted AND NOT `+hasChildren+` GROUP BY name`, experimentID)
	if err != nil {
		return outside.Metric{}, err
	}
	names := slices.Collect(maps.Keys(finished))
	metric, ok := outside.Decide(slices.DeleteFunc(slices.Clone(names),
		func(name string) bool { return 2*finished[name] < most }))
	if !ok {
		metric, _ = outside.Decide(names)
	}
	if metric.Name == "value" { // Optuna's callback gives the direction as a tag
		err = tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM outside_runs o CROSS JOIN outside_labels l ON l.run_id = o.id
			WHERE experiment_id = ? AND tag = TRUE AND name = 'direction' AND value LIKE '%maximize')`,
			experimentID).Scan(&metric.Highest)
	}
	return metric, err
}
