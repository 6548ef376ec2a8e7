package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"tracker/runner/outside"
	"tracker/runner/record"
)

// ownAndGuests is a query for the ids of the runs from outside that an experiment shows.
const ownAndGuests = `SELECT run_id FROM outside_runs WHERE experiment_id = :experiment
	UNION ALL SELECT run_id FROM guests WHERE experiment_id = :experiment`

// LoggedSeries names the series that an experiment's runs from outside have logged, in order. It leaves out
// the clients' measurements of their machines, and an objective that only stands for another series.
func (d *DB) LoggedSeries(ctx context.Context, experimentID int64) ([]string, error) {
	names, err := readValue(ctx, d, func(tx *sql.Tx) ([]string, error) {
		return column[string](tx,
			`SELECT DISTINCT s.name FROM (`+ownAndGuests+`) r CROSS JOIN outside_runs o ON o.run_id = r.run_id
			CROSS JOIN outside_series s ON s.run_id = o.id ORDER BY 1`, sql.Named("experiment", experimentID))
	})
	shown := []string{}
	for _, name := range slices.DeleteFunc(names, outside.IsSystem) {
		shown = append(shown, outside.ShownName(name))
	}
	return shown, err
}

// DecidingMetric returns the series that judges an experiment's own runs from outside. Its Name is "" if none can.
func (d *DB) DecidingMetric(ctx context.Context, experimentID int64) (outside.Metric, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (m outside.Metric, err error) {
		err = tx.QueryRow(`SELECT metric, highest FROM experiments WHERE id = ?`, experimentID).Scan(&m.Name, &m.Highest)
		return m, err
	})
}

// Logged is what its client has said of a run from outside.
type Logged struct {
	Name, User     string
	Status         string    // finished, running, abandoned, failed or killed
	Started, Ended time.Time // zero where they are not known
	Heard          time.Time // its latest write
	ParentID       int64     // the Run.ID of the run that it is nested in, or 0
}

// LoggedRuns returns that for each of an experiment's runs from outside, by Run.ID.
func (d *DB) LoggedRuns(ctx context.Context, experimentID int64) (map[int64]Logged, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (map[int64]Logged, error) {
		return selectLogged(tx, `run_id IN (`+ownAndGuests+`)`, sql.Named("experiment", experimentID))
	})
}

func selectLogged(tx *sql.Tx, where string, arg any) (map[int64]Logged, error) {
	all := map[int64]Logged{}
	moment := func(milliseconds int64) time.Time {
		if milliseconds == 0 {
			return time.Time{}
		}
		return time.UnixMilli(milliseconds)
	}
	return all, each(tx, func(rows *sql.Rows) error {
		var l Logged
		var id, started, ended, heard int64
		err := rows.Scan(&id, &l.Name, &l.User, &l.Status, &started, &ended, &heard, &l.ParentID)
		l.Started = moment(started)
		l.Ended = moment(ended)
		l.Heard = moment(heard)
		all[id] = l
		return err
	}, `SELECT run_id, coalesce(name, ''), user, status, coalesce(started, 0), coalesce(ended, 0), heard,
		coalesce(parent_id, 0)
		FROM logged_runs WHERE `+where, arg)
}

// LoggedDetail is the part of a RunDetail that only a run from outside has.
type LoggedDetail struct {
	Logged
	Params, Tags []outside.Label // as logged, by key
	Series       []record.SeriesSummary
	Artifacts    []Artifact // with those of its models, under NAME/ID/
}

// readLoggedDetail returns nil for a run that has no log.
func readLoggedDetail(tx *sql.Tx, runID int64) (*LoggedDetail, error) {
	runs, _, err := selectLabelled(tx, `o.run_id = ?`, runID)
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	logged, err := selectLogged(tx, `run_id = ?`, runID)
	if err != nil {
		return nil, err
	}
	detail := &LoggedDetail{Logged: logged[runID], Params: runs[0].Params, Tags: runs[0].Tags}
	if detail.Artifacts, err = runArtifacts(tx, runID); err != nil {
		return nil, err
	}
	return detail, scanSeriesSummaries(tx, func(_ int64, s record.SeriesSummary) {
		detail.Series = append(detail.Series, s)
	},
		`series_summaries WHERE run_id = ?`, runID)
}

const seriesSummaryColumns = "name, count, first, last, lowest, highest, first_step, last_step, lowest_step, " +
	"highest_step, rises"

func addSeriesSummary(in *inserter, runID int64, s record.SeriesSummary) error {
	var lowestStep, highestStep any
	if !math.IsNaN(s.Lowest) {
		lowestStep, highestStep = s.LowestStep, s.HighestStep
	}
	return in.add(runID, s.Name, s.Count, s.First, s.Last, s.Lowest, s.Highest,
		s.FirstStep, s.LastStep, lowestStep, highestStep, s.Rises)
}

// selectSeriesSummaries takes a query for the runs' ids, with the argument :experiment.
func selectSeriesSummaries(
	tx *sql.Tx, runs string, experimentID int64, name string,
) (map[int64]record.SeriesSummary, error) {
	all := map[int64]record.SeriesSummary{}
	return all, scanSeriesSummaries(tx, func(id int64, s record.SeriesSummary) { all[id] = s },
		`(`+runs+`) CROSS JOIN series_summaries USING (run_id) WHERE name = :name`,
		sql.Named("experiment", experimentID), sql.Named("name", name))
}

func scanSeriesSummaries(tx *sql.Tx, take func(runID int64, s record.SeriesSummary), from string, args ...any) error {
	var s record.SeriesSummary
	return scan(tx, func(row []driver.Value) error {
		if name, _ := row[1].(string); name != s.Name {
			s.Name = strings.Clone(name)
		}
		id, _ := row[0].(int64)
		s.Count, _ = row[2].(int64)
		for i, step := range []*int64{&s.FirstStep, &s.LastStep, &s.LowestStep, &s.HighestStep} {
			*step, _ = row[7+i].(int64)
		}
		s.Rises = row[11] == int64(1)
		err := scanNumbers(row[3:], &s.First, &s.Last, &s.Lowest, &s.Highest)
		take(id, s)
		return err
	}, `run_id, `+seriesSummaryColumns, from, args...)
}

// markAbandoned tells which of the runs that are stored as running have fallen silent.
func markAbandoned(tx *sql.Tx, runs []Run) error {
	running := map[int64]*Run{}
	for i := range runs {
		if runs[i].Outcome == record.Running {
			running[runs[i].ID] = &runs[i]
		}
	}
	if len(running) == 0 {
		return nil
	}
	silent, err := column[int64](tx, `SELECT run_id FROM logged_runs WHERE status = 'abandoned' AND run_id`+inList,
		idList(slices.Collect(maps.Keys(running))))
	for _, id := range silent {
		running[id].Outcome = record.Abandoned
	}
	return err
}
