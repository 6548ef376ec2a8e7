package db

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"tracker/db/chunk"
	"tracker/runner/outside"
	"tracker/runner/record"
)

// relogOutsideRuns makes the runs from outside of formats 1 and 2 what they would be if they were logged now.
func relogOutsideRuns(ctx context.Context, tx *sql.Tx) error {
	ids, err := column[int64](tx, `SELECT id FROM outside_runs`)
	if err != nil {
		return err
	}
	if err := takeTolerances(tx, ids); err != nil {
		return err
	}
	// A result keeps the tolerance that it was judged by.
	_, err = tx.Exec(`UPDATE outside_runs AS o SET
		run_id = (SELECT id FROM planned_runs WHERE key = o.key),
		parent = (SELECT nullif(unhex(value), o.key) FROM outside_labels WHERE run_id = o.id AND tag = TRUE AND name = ?),
		tolerance = coalesce((SELECT settings ->> 'tolerance' FROM planned_runs r JOIN setups u ON u.id = setup_id
			WHERE r.key = o.key AND problem_id NOT NULL), tolerance)`, outside.ParentTag)
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := errors.Join(ctx.Err(), batchOldValues(tx, id)); err != nil {
			return err
		}
	}
	// In an upgradedCopy, that table is the file's.
	if _, err := tx.Exec(`DROP TABLE IF EXISTS main.outside_values`); err != nil {
		return err
	}
	if err := relogMergedRuns(tx); err != nil {
		return err
	}
	return refresh(tx)
}

func batchOldValues(tx *sql.Tx, id int64) error {
	var log outside.Log
	var heard int64
	err := each(tx, func(rows *sql.Rows) error {
		var v outside.Value
		err := rows.Scan(&v.Series, &v.Step, &v.Time, (*storedBits)(&v.Number))
		log.Values = append(log.Values, v)
		heard = max(heard, v.Time)
		return err
	}, `SELECT name, v.step, v.time, v.bits
		FROM outside_series s CROSS JOIN outside_values v ON series_id = s.id WHERE run_id = ?`, id)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`DELETE FROM outside_series WHERE run_id = ?1;
		UPDATE outside_runs SET heard = max(started, ended, ?2), bytes = ?3 WHERE id = ?1`,
		id, heard, valueSize*len(log.Values))
	w := newLogWriter(tx)
	return errors.Join(err, w.add(id, log), w.flush())
}

// relogMergedRuns makes a log for each run of which an earlier merge copied only the result.
func relogMergedRuns(tx *sql.Tx) error {
	experiments, err := column[int64](tx,
		`SELECT id FROM experiments WHERE EXISTS (SELECT 1 FROM setups WHERE external) ORDER BY id`)
	if err != nil {
		return err
	}
	for _, experimentID := range experiments {
		runs, err := appendRuns(nil, tx, outsideMembers,
			`experiment_id = ? AND outcome NOT NULL AND key NOT IN (SELECT key FROM outside_runs)`, experimentID)
		if err != nil {
			return err
		}
		store, err := newRunStore(tx)
		if err != nil {
			return err
		}
		for _, run := range runs {
			logged, err := logOfResult(tx, run)
			if errors.As(blame(err, run.ID, ""), new(*DamagedError)) {
				continue
			} else if err != nil {
				return err
			}
			store.lastID++
			if err := store.insert(loggedRun{Run: logged, id: store.lastID, runID: run.ID}, experimentID); err != nil {
				return err
			}
		}
		if err := errors.Join(store.runs.flush(), store.logs.flush()); err != nil {
			return err
		}
	}
	return nil
}

func logOfResult(tx *sql.Tx, run Run) (outside.Run, error) {
	by, err := readProvenance(tx, run.ID)
	if err != nil {
		return outside.Run{}, err
	}
	start := max(by.Time.UnixMilli(), 0)
	logged := outside.Run{Key: run.Key, Status: outside.Finished, Start: start, Heard: start, Problem: run.Problem}
	if logged.Params, err = paramsOfResult(tx, run); err != nil {
		return logged, err
	}
	logged.Values, err = valuesOfResult(tx, run)
	return logged, err
}

func paramsOfResult(tx *sql.Tx, run Run) (params []outside.Label, err error) {
	var settings map[string]any
	if err := json.Unmarshal([]byte(run.Settings), &settings); err != nil {
		return nil, err
	}
	delete(settings, "source")
	delete(settings, "no_gap")
	settings["method"] = run.Method
	for name, x := range map[string]float64{"lr": run.TypedEta, "momentum": run.TypedBeta} {
		if !math.IsNaN(x) {
			settings[name] = x
		}
	}
	if run.Seed != record.NoSeed {
		settings["seed"] = run.Seed
	}
	if run.ProblemID != 0 {
		p, err := problemByID(tx, run.ProblemID, 0)
		if err != nil {
			return nil, err
		}
		settings["problem"] = p.Name
	}
	if run.Batch > 0 {
		settings["batch"] = run.Batch
	}
	for name, value := range settings {
		params = append(params, outside.Label{Key: name, Value: fmt.Sprint(value)})
	}
	return params, nil
}

// valuesOfResult leaves out the series that follow from others.
func valuesOfResult(tx *sql.Tx, run Run) (values []outside.Value, err error) {
	series := map[string][]outside.Value{}
	var points chunk.Points
	err = each(tx, func(rows *sql.Rows) error {
		var name string
		if err := scanPoints(rows, &points, &name); err != nil {
			return err
		}
		for i, tick := range points.Ticks {
			series[name] = append(series[name], outside.Value{Series: name, Step: tick.Iteration, Number: points.Values[i]})
		}
		return nil
	}, `SELECT metric, data FROM chunks WHERE run_id = ? AND metric != ? ORDER BY first_iteration`, run.ID, record.Gap)
	objective := series[record.Objective]
	standsIn := false
	for name, other := range series {
		if name != record.Objective {
			values = append(values, other...)
			standsIn = standsIn || slices.EqualFunc(objective, other, func(a, b outside.Value) bool {
				return a.Step == b.Step && math.Float64bits(a.Number) == math.Float64bits(b.Number)
			})
		}
	}
	if run.ProblemID != 0 || !standsIn {
		values = append(values, objective...)
	}
	return values, errors.Join(err, checkNoneLost(tx, run.ID))
}
