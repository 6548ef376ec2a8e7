package db

import (
	"context"
	"database/sql"

	"tracker/runner/record"
)

// Merged says what a merge did.
type Merged struct {
	Copied, Known int      // finished runs that were new, and that were here already
	Experiments   []string // those of the other database, by their names here
	Notes         []string
}

// Merge copies another database's experiments, finished runs and runs from outside into this one. Where the two have
// different versions of one grid file, the experiment follows the one that was run last.
func (d *DB) Merge(ctx context.Context, other *DB, progress func(share float64)) (Merged, error) {
	m := merger{ctx: ctx, db: d, other: other, provenance: map[int64]int64{}}
	err := other.read(ctx, func(tx *sql.Tx) error {
		m.source = tx
		if err := m.copyProblems(); err != nil {
			return err
		}
		if err := m.copyRules(); err != nil {
			return err
		}
		experiments, err := m.copyExperiments()
		if err != nil {
			return err
		}
		if err := m.copyOffGrid(); err != nil {
			return err
		}
		if err := m.copyRuns(progress); err != nil {
			return err
		}
		return m.copyAllFromOutside(experiments)
	})
	return m.Merged, err
}

type merger struct {
	Merged
	ctx        context.Context
	db, other  *DB
	source     *sql.Tx
	problems   map[record.Key]int64 // their ids here
	disputed   map[record.Key]bool  // the problems whose runs are left out
	offGrid    map[int64]bool       // by id there: the confirmation runs, which are not counted
	provenance map[int64]int64      // ids there to ids here
}

func (m *merger) planner(tx *sql.Tx) (*planner, error) {
	p, err := newPlanner(tx, nil)
	if err == nil {
		p.problems = m.problems
	}
	return p, err
}
