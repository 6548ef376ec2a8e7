package problem

import (
	"context"
	"fmt"
	"slices"

	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// Solve finds the optimum and the constants: it fills Record.Solution and adds to Record.Notes.
// An answer that could not be certified is no error; the Solution and a note say so.
func (p *Problem) Solve(ctx context.Context) error {
	var solution record.Solution
	var notes []string
	if p.Bowl != nil {
		solution = p.solveBowl()
	} else {
		solution, notes = p.solveData(ctx, linalg.Narrow(&p.Data.Train.Matrix))
	}
	if err := ctx.Err(); err != nil {
		p.algebra = algebra{}
		return err
	}
	if p.algebra.gram = nil; p.Model != Linear { // only Root has a use for the factor now
		p.algebra.factor = nil
	}
	p.Record.Solution = solution
	p.Record.Notes = slices.Concat(p.Record.Notes, p.describe(&solution), notes)
	return nil
}

func (p *Problem) solveData(ctx context.Context, narrow bool) (record.Solution, []string) {
	s := newSolver(ctx, p, narrow)
	awaitBounds := s.startBounds()
	start := s.at(make([]float64, s.a.Columns))
	optimum, kind, sure := s.minimise(start)

	solution := record.Solution{
		Case:             kind,
		Certified:        optimum.certified(),
		Residual:         optimum.residual,
		OptimalObjective: optimum.objective,
		InitialGap:       max(0, start.objective-optimum.objective),
		Optimum:          make([]record.Weight, len(optimum.x)),
	}
	if kind == record.Infimum && s.margin(optimum) > 0 {
		solution.OptimalObjective = 0
	}
	for j, column := range p.Data.Columns {
		solution.Optimum[j] = record.Weight{Feature: column.Feature, Name: column.Name, Value: optimum.x[j]}
	}
	solution.Optimum[len(optimum.x)-1].Baseline = p.Baseline
	s.findConstants(&solution, start, optimum, awaitBounds)
	if !sure && (solution.Certified || kind == record.LeastNorm) {
		return solution, []string{"If several points minimise F, x* may not be the one of least norm: the solver could not settle that."}
	}
	return solution, nil
}

// minimise returns x*, its kind, and whether it is sure to be the only or the shortest minimiser.
func (s *solver) minimise(start *point) (optimum *point, kind record.Case, sure bool) {
	escaping := false
	if !s.narrow && s.a.Sparse() && s.a.Columns > s.a.Rows && s.L1+s.L2 == 0 && s.Model != Logistic {
		if optimum, escaping = s.interpolate(); escaping {
			return optimum, record.Infimum, true
		} else if optimum != nil {
			return optimum, record.LeastNorm, true
		}
	}
	if s.L1 > 0 {
		optimum = s.proximalNewton(start)
	} else {
		optimum, escaping = s.smooth(start)
	}
	if escaping {
		return optimum, record.Infimum, true
	}
	dependent, sure := false, true
	switch {
	case s.L2 > 0:
	case s.L1 > 0:
		optimum, dependent, sure = s.shortestLasso(optimum)
	case s.narrow:
		dependent = s.factor().Rank() < s.a.Columns
	default:
		optimum, dependent, sure = s.shortestWide(optimum)
	}
	if dependent {
		return optimum, record.LeastNorm, sure
	}
	return optimum, record.Unique, sure
}

// describe says in words what a user should know about a solution.
func (p *Problem) describe(solution *record.Solution) (notes []string) {
	switch solution.Case {
	case record.LeastNorm:
		cause := "Some columns are collinear"
		if p.Bowl != nil {
			cause = "An eigenvalue is 0"
		}
		notes = append(notes, cause+", so the minimiser need not be unique: x* is the one of least norm.")
	case record.Infimum:
		cause := "The data is partly separable"
		if p.Model == Poisson {
			cause = "Some zero counts can be fitted exactly"
		} else if solution.OptimalObjective == 0 {
			cause = "The data is separable"
		}
		notes = append(notes, fmt.Sprintf("%s, so F has no minimiser: gaps are measured against its infimum, %.7g, "+
			"and there is no squared_distance. Any l2 above 0 gives it one.", cause, solution.OptimalObjective))
	}
	if p.Model == Poisson {
		notes = append(notes, "The Poisson loss has no global L: L and L_max are the larger of the curvatures at x₀ and x*.")
	}
	if !solution.Certified {
		notes = append(notes, fmt.Sprintf("The solver could not certify the optimum: its residual is %.2g, so small gaps "+
			"may be wrong. Scaling the data or a larger l2 makes the problem easier.", solution.Residual))
	}
	return notes
}
