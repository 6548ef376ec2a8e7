package db

import (
	"database/sql"
	"slices"

	"tracker/runner/record"
)

// source says which stored series gives a metric, and through what function; convert is nil where
// the metric is stored itself. p may be nil.
func source(
	metric string, stored func(string) bool, p *record.Problem,
) (from string, convert func(float64) float64, ok bool) {
	gap := func(objective float64) float64 { return objective - p.OptimalObjective }
	switch {
	case stored(metric):
		return metric, nil, true
	case p == nil:
	case metric == record.Objective && stored(record.Gap):
		return record.Gap, p.Objective, true
	case metric == record.RelativeGap && stored(record.Gap):
		return record.Gap, p.RelativeGap, true
	case metric == record.Gap && stored(record.Objective):
		return record.Objective, gap, true
	case metric == record.RelativeGap && stored(record.Objective):
		return record.Objective, func(objective float64) float64 { return p.RelativeGap(gap(objective)) }, true
	}
	return "", nil, false
}

func storedMetrics(tx querier, runID int64) ([]string, error) {
	return column[string](tx, `SELECT name FROM series_summaries WHERE run_id = ?1
		UNION SELECT metric FROM chunks WHERE run_id = ?1 ORDER BY 1`, runID)
}

func among(names []string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

// readableMetrics lists a run's series: those of record.Metrics in that order, then the others by name.
func readableMetrics(tx *sql.Tx, runID int64, p *record.Problem) (metrics []string, err error) {
	stored, err := storedMetrics(tx, runID)
	for _, metric := range record.Metrics {
		if _, _, ok := source(metric, among(stored), p); ok {
			metrics = append(metrics, metric)
		}
	}
	return append(metrics, slices.DeleteFunc(stored, among(record.Metrics))...), err
}
