package db

import (
	"database/sql"
	"slices"

	"tracker/runner/outside"
	"tracker/runner/record"
)

// concluder works out the results of runs from their logs, within one transaction.
type concluder struct {
	tx       *sql.Tx
	problems map[record.Key]*record.Problem
	roles    map[int64]outside.Roles
	parents  map[record.Key]*outside.Run // with what they inherit; nil if there is no such run
}

func newConcluder(tx *sql.Tx) *concluder {
	return &concluder{
		tx, map[record.Key]*record.Problem{{}: nil}, map[int64]outside.Roles{}, map[record.Key]*outside.Run{},
	}
}

// conclude takes a whole run, and gives it what it inherits. The problem is nil unless the run has a gap.
func (c *concluder) conclude(r *loggedRun) (_ outside.Result, _ *record.Problem, err error) {
	if err := c.inherit(&r.Run); err != nil {
		return outside.Result{}, nil, err
	}
	in := outside.Setting{IsParent: r.isParent}
	if in.Problem, err = c.problem(r.Problem); err != nil {
		return outside.Result{}, nil, err
	}
	if in.Roles, err = c.rolesOf(r.Experiment.ID); err != nil {
		return outside.Result{}, nil, err
	}
	result := outside.Conclude(r.Run, in)
	return result, c.problems[result.Problem], nil
}

func (c *concluder) inherit(run *outside.Run) error {
	key, nested := outside.ParseKey(outside.Find(run.Tags, outside.ParentTag))
	if !nested {
		return nil
	}
	if _, known := c.parents[key]; !known {
		c.parents[key] = nil // which also ends a circle of parents
		found, _, err := selectLabelled(c.tx, `o.key = ?`, key[:])
		if err != nil || len(found) == 0 {
			return err
		}
		if err := c.inherit(&found[0].Run); err != nil {
			return err
		}
		c.parents[key] = &found[0].Run
	}
	if parent := c.parents[key]; parent != nil {
		if outside.ProblemName(run.Params) == "" {
			run.Problem = parent.Problem
			run.Tolerance = parent.Tolerance
		}
		run.Params = outside.Inherit(run.Params, parent.Params)
	}
	return nil
}

func (c *concluder) problem(key record.Key) (*record.Problem, error) {
	if _, known := c.problems[key]; !known {
		found, err := selectProblems(c.tx, ownDescription, `problems p WHERE key = ?`, key[:])
		if err != nil {
			return nil, err
		}
		c.problems[key] = nil
		if len(found) > 0 {
			c.problems[key] = &found[0]
		}
	}
	return c.problems[key], nil
}

func (c *concluder) rolesOf(experimentID int64) (outside.Roles, error) {
	if c.roles[experimentID] == nil {
		tags, err := experimentTags(c.tx, experimentID)
		if err != nil {
			return nil, err
		}
		c.roles[experimentID] = outside.RolesIn(tags)
	}
	return c.roles[experimentID], nil
}

// isUnpacked is true of a row s of summaries whose run has no chunks, as while it is running.
const isUnpacked = `s.bytes = 0`

// unpackedSeries works out from its log the series of a run that has no chunks.
func unpackedSeries(tx *sql.Tx, runID int64) ([]record.Chunk, error) {
	runs, err := selectWholeRuns(tx, `o.run_id = ?`, runID)
	if err != nil || len(runs) == 0 {
		return nil, err
	}
	result, _, err := newConcluder(tx).conclude(&runs[0])
	return result.Chunks, err
}

// chunkRows gives the metric and data of some of a run's chunks: the rows of a query, or ones that are packed on the
// spot.
type chunkRows struct {
	rows   *sql.Rows
	packed []packed

	metric string
	data   sql.RawBytes // lasts until the next row
	err    error
}

// packOnTheSpot gives the wanted series of a run that has no chunks, by metric.
func packOnTheSpot(tx *sql.Tx, runID int64, wanted func(metric string) bool) (*chunkRows, error) {
	series, err := unpackedSeries(tx, runID)
	if err != nil {
		return nil, err
	}
	rows, err := packAll(slices.DeleteFunc(series, func(c record.Chunk) bool { return !wanted(c.Metric) }))
	return &chunkRows{packed: rows}, err
}

func packAll(series []record.Chunk) (rows []packed, err error) {
	var p packer
	for _, c := range series {
		if rows, err = p.pack(rows, c); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (c *chunkRows) next() bool {
	switch {
	case len(c.packed) > 0:
		c.metric = c.packed[0].metric
		c.data = c.packed[0].data
		c.packed = c.packed[1:]
		return true
	case c.rows == nil:
		return false
	case !c.rows.Next():
		c.err = c.rows.Err()
		return false
	}
	c.err = c.rows.Scan(&c.metric, &c.data)
	return c.err == nil
}

func (c *chunkRows) close() {
	if c != nil && c.rows != nil {
		c.rows.Close()
	}
}
