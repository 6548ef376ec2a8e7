package db

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
)

// PlanStamp stays the same for as long as running grids only end the runs that they have planned. It changes when a
// grid starts or stops, or a run is added or removed. It is "" while no grid runs, since any write may then change
// anything.
func (d *DB) PlanStamp(ctx context.Context) (string, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (stamp string, err error) {
		owners, err := d.owners(tx)
		if err != nil || !slices.ContainsFunc(owners, func(o owner) bool { return o.alive }) {
			return "", err
		}
		err = tx.QueryRow(
			`SELECT json_array((SELECT removals FROM changes), (SELECT max(run_id) || ' ' || sum(bytes) FROM outside_runs),
			(SELECT max(id) FROM provenance), (SELECT count(*) FROM problems WHERE certified),
			(SELECT group_concat(json_array(id, name, updated, metric, highest, deleted)) FROM experiments))`).Scan(&stamp)
		return fmt.Sprint(owners, stamp), err
	})
}

// EndedRuns returns those of the runs with the given ids that have ended, by rising id.
// Its cost follows the runs that it returns.
func (d *DB) EndedRuns(ctx context.Context, ids []int64) ([]Run, error) {
	ended, err := readValue(ctx, d, func(tx *sql.Tx) ([]int64, error) {
		return column[int64](tx, `SELECT run_id FROM `+inRanges("summaries", "run_id"), sql.Named("ranges", idRanges(ids)))
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(ended)
	return d.fillRuns(ctx, make([]Run, len(ended)), ended)
}

// ExperimentStates is Experiments without Runs, Finished and Bytes, which take a pass over all the runs.
func (d *DB) ExperimentStates(ctx context.Context) ([]Experiment, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]Experiment, error) { return d.selectExperiments(tx, noMembers, "TRUE") })
}

// What selectExperiments counts.
const (
	allMembers = "members"
	noMembers  = "(SELECT 0 AS experiment_id, 0 AS run_id)"
)
