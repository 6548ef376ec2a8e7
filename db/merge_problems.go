package db

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// copyProblems adds the problems that are new, or whose optimum is damaged here.
func (m *merger) copyProblems() error {
	problems, err := selectProblems(m.source, ownDescription, "problems p ORDER BY id")
	if err != nil {
		return err
	}
	m.problems = map[record.Key]int64{}
	m.disputed = map[record.Key]bool{}
	for _, p := range problems {
		known, found, err := m.db.SolvedProblem(m.ctx, p.Key)
		if err != nil {
			return err
		}
		p.Optimum, err = readOptimum(m.source, p.ID, 0)
		if err != nil && !errors.Is(err, chunk.ErrDamaged) {
			return err
		}
		if found {
			m.compare(known, p)
		} else if err := m.db.write(m.ctx, func(tx *sql.Tx) (err error) {
			known.ID, err = storeProblem(tx, p)
			return err
		}); err != nil {
			return err
		}
		m.problems[p.Key] = known.ID
		if found && slices.Contains(p.Notes, withdrawnNote) {
			if err := m.db.write(m.ctx, func(tx *sql.Tx) error {
				return cmp.Or(withdrawOptima(tx, "?", known.ID), demoteRuns(tx, nil))
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

// compare notes a problem that two versions of the solver have given different optima. A run's gaps and
// distances are from its own database's, so they must not be stored beside one that is really another.
func (m *merger) compare(here, there record.Problem) {
	var apart, size float64
	for j := range min(len(here.Optimum), len(there.Optimum)) {
		apart = max(apart, math.Abs(here.Optimum[j].Value-there.Optimum[j].Value))
		size = max(size, math.Abs(here.Optimum[j].Value))
	}
	switch {
	case !sameOptimalObjective(here, there) || here.Case != record.Infimum && apart > 1e-7*size:
		m.disputed[here.Key] = true
		m.Notes = append(m.Notes, fmt.Sprintf("its runs on %s were measured from another optimum, and were left out; "+
			"running their grid here computes them", there.Name))
	case here.OptimalObjective != there.OptimalObjective || apart > 0 ||
		cmp.Compare(here.Smoothness, there.Smoothness) != 0 || here.StrongConvexity != there.StrongConvexity:
		m.Notes = append(m.Notes, fmt.Sprintf(
			"its optimum of %s differs by rounding from the one here, so replay its runs from that file", there.Name))
	}
}

// sameOptimalObjective allows for rounding.
func sameOptimalObjective(a, b record.Problem) bool {
	return a.Case == record.Unknown ||
		math.Abs(a.OptimalObjective-b.OptimalObjective) <= 1e-12*max(a.InitialGap, math.Abs(a.OptimalObjective))
}
