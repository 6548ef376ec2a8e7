package db

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"tracker/runner/record"
)

// Merged says what a merge did.
type Merged struct {
	Copied, Known int      // finished runs that were new, and that were here already
	Experiments   []string // those of the other database
	Notes         []string
}

// Merge copies another database's experiments and finished runs into this one. Where the two have
// different grids under one name, the experiment follows the grid that was run last.
func (d *DB) Merge(ctx context.Context, other *DB, progress func(share float64)) (Merged, error) {
	m := merger{ctx: ctx, db: d, other: other, provenance: map[int64]int64{}}
	err := other.read(ctx, func(tx *sql.Tx) error {
		m.source = tx
		if err := m.copyProblems(); err != nil {
			return err
		}
		if err := m.copyExperiments(); err != nil {
			return err
		}
		return m.copyRuns(progress)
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
	provenance map[int64]int64      // ids there to ids here
}

func (m *merger) planner(tx *sql.Tx) (*planner, error) {
	p, err := newPlanner(tx, nil)
	if err == nil {
		p.problems = m.problems
	}
	return p, err
}

func (m *merger) copyExperiments() error {
	var plans []plan
	err := each(m.source, func(rows *sql.Rows) error {
		var p plan
		var updated int64
		err := rows.Scan(&p.ID, &p.Name, &p.Grid, &p.digest, &updated)
		p.updated = time.UnixMilli(updated)
		plans = append(plans, p)
		return err
	}, `SELECT id, name, grid, digest, updated FROM experiments ORDER BY id`)
	if err != nil {
		return err
	}
	for _, p := range plans {
		if err := m.copyExperiment(p); err != nil {
			return err
		}
		m.Experiments = append(m.Experiments, p.Name)
	}
	return nil
}

func (m *merger) copyExperiment(p plan) (err error) {
	p.problems, err = selectProblems(m.source, experimentDescription, `problems p JOIN experiment_problems e ON e.problem_id = p.id
		WHERE e.experiment_id = ? ORDER BY e.position`, p.ID)
	if err != nil {
		return err
	}
	var unread error
	p.runs = func(yield func(record.Run) bool) { unread = m.eachComputedMember(p.ID, yield) }
	outside, err := appendRuns(nil, m.source, outsideMembers, `experiment_id = ? AND outcome NOT NULL ORDER BY members.run_id`, p.ID)
	if err != nil {
		return err
	}
	var note string
	err = m.db.write(m.ctx, func(tx *sql.Tx) (err error) {
		planner, err := m.planner(tx)
		if err != nil {
			return err
		}
		var id int64
		if id, note, err = m.choosePlan(tx, planner, p); err != nil || unread != nil {
			return cmp.Or(unread, err)
		}
		for some := range slices.Chunk(outside, runsPerStatement) {
			ids, err := planner.store(some)
			if err != nil {
				return err
			}
			if err := addMembers(tx, id, ids); err != nil {
				return err
			}
		}
		return nil
	})
	if note != "" {
		m.Notes = append(m.Notes, note)
	}
	return err
}

// eachComputedMember reads the runs of the other database's grid, some at a time, while yield wants more.
func (m *merger) eachComputedMember(experimentID int64, yield func(record.Run) bool) (err error) {
	var runs []Run
	for after := int64(0); ; after = runs[len(runs)-1].ID {
		runs, err = appendRuns(runs[:0], m.source, `members CROSS JOIN planned_runs r ON r.id = members.run_id`,
			`experiment_id = ? AND members.run_id > ? ORDER BY members.run_id LIMIT ?`, experimentID, after, runsPerStatement)
		if err != nil || len(runs) == 0 {
			return err
		}
		for _, r := range runs {
			if !r.External && !yield(r.Run) {
				return nil
			}
		}
	}
}

// choosePlan stores the other database's grid unless the one here is the same or later.
func (m *merger) choosePlan(tx *sql.Tx, planner *planner, p plan) (id int64, note string, err error) {
	var digest []byte
	var updated int64
	err = tx.QueryRow(`SELECT id, digest, updated FROM experiments WHERE name = ?`, p.Name).Scan(&id, &digest, &updated)
	const differs = "its grid for %s differs from the one here; the experiment follows the later, which is %s, and the other's runs stay as unused ones"
	switch {
	case errors.Is(err, sql.ErrNoRows):
	case err != nil, p.digest == nil, bytes.Equal(digest, p.digest):
		return id, "", err
	case digest == nil:
	case updated >= p.updated.UnixMilli():
		return id, fmt.Sprintf(differs, p.Name, "the one here"), nil
	default:
		note = fmt.Sprintf(differs, p.Name, "its own")
	}
	id, err = planner.storePlan(m.ctx, p)
	return id, note, err
}
