package problem

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// Solve finds the optimum and the constants: it fills Record.Solution and adds to Record.Notes.
// It refuses a problem of few columns whose optimum it cannot certify. On any other that is no error;
// the Solution and a note say how far off it may be.
func (p *Problem) Solve(ctx context.Context) error {
	if p.Network != nil {
		p.Record.Solution = p.unknownOptimum()
		return ctx.Err()
	}
	var solution record.Solution
	var notes []string
	var refusal error
	if p.Quadratic != nil {
		solution = p.solveQuadratic()
	} else if p.Classes > 0 {
		solution, notes = p.solveSoftmax(ctx, linalg.Narrow(&p.Data.Train.Matrix))
	} else {
		solution, notes, refusal = p.solveData(ctx, linalg.Narrow(&p.Data.Train.Matrix))
	}
	if err := cmp.Or(ctx.Err(), refusal); err != nil {
		p.algebra = algebra{}
		return err
	}
	p.algebra.gram = nil
	if !p.Model.LeastSquares() { // only Root has a use for the factor now
		p.algebra.factor = nil
	}
	p.Record.Solution = solution
	p.Record.Notes = slices.Concat(p.Record.Notes, p.describe(&solution), notes)
	return nil
}

// candidate is a point that may be x*.
type candidate struct {
	*point
	kind          record.Case
	knownShortest bool    // that it is the only or the shortest minimiser
	bound         float64 // on F(x) − inf F
}

func (p *Problem) solveData(ctx context.Context, narrow bool) (solution record.Solution, notes []string, err error) {
	s := newSolver(ctx, p, narrow)
	awaitConstants := s.startDataConstants()
	best := s.search()
	if p.Model.merelyConvex() {
		// A slope that has all but levelled off may be rounded by more than any nearby z explains.
		best.bound += float64(4 * roundoff * best.objective)
	} else if !s.certified(best) && s.a.Columns <= fewColumns && p.Graph == nil {
		awaitConstants()
		return solution, nil, s.refusal(best.x)
	}

	solution = s.solution(best, s.gapRounding(best.point))
	s.findConstants(&solution, best.point, awaitConstants)
	return solution, best.caveats(&solution), nil
}

// solution is the record of a candidate, without the constants.
func (s *solver) solution(best candidate, gapRounding float64) record.Solution {
	solution := record.Solution{
		Case:             best.kind,
		Certified:        s.certified(best),
		Residual:         best.residual,
		OptimalObjective: best.objective,
		InitialGap:       max(0, s.start.objective-best.objective),
		GapBound:         best.bound,
		GapRounding:      gapRounding,
		Optimum:          s.Named(best.x),
	}
	if solution.Certified && s.f.margin(best.point) > 0 {
		solution.OptimalObjective = 0
	}
	return solution
}

func (a candidate) caveats(solution *record.Solution) []string {
	if !a.knownShortest && (solution.Certified || a.kind == record.LeastNorm) {
		return []string{
			"If several points minimise F, x* may not be the one of least norm: the solver could not settle that.",
		}
	}
	return nil
}

// search tries ever slower methods until one gives a certified candidate.
func (s *solver) search() candidate {
	if s.Graph != nil {
		return s.withGraph().search()
	}
	methods := []func() (candidate, bool){s.minimise}
	if s.interpolable() && s.Model.Classifies() {
		methods = append(methods, s.interpolate) // separating is quicker, where it works
	} else if s.interpolable() {
		methods = slices.Insert(methods, 0, s.interpolate)
	}
	best := candidate{point: s.start, kind: record.Unique, bound: math.Inf(1)}
	for _, method := range methods {
		found, ok := method()
		if ok {
			found = s.certify(found)
			if found.bound <= best.bound {
				best = found
			}
		}
		if s.certified(best) {
			break
		}
	}
	best = s.improve(best)
	if s.Model.merelyConvex() {
		return s.checkUniqueness(best)
	}
	return best
}

// minimise finds x* by Newton's method in ordinary precision. It reports false if that went astray.
func (s *solver) minimise() (found candidate, ok bool) {
	var optimum *point
	escaping := false
	if s.L1 > 0 {
		optimum = s.proximalNewton(s.start)
	} else {
		optimum, escaping = s.smooth(s.start)
	}
	if !(optimum.objective <= s.start.objective+s.start.rounding) {
		return found, false
	}
	if escaping {
		return candidate{point: optimum, kind: record.Infimum, knownShortest: true}, true
	}
	dependent, knownShortest := false, true
	switch {
	case s.L2 > 0:
	case s.L1 > 0:
		optimum, dependent, knownShortest = s.shortenLasso(optimum)
	case s.narrow:
		dependent = s.factor().Rank() < s.a.Columns
	default:
		optimum, dependent, knownShortest = s.shortestWide(optimum)
	}
	if dependent {
		return candidate{point: optimum, kind: record.LeastNorm, knownShortest: knownShortest}, true
	}
	return candidate{point: optimum, kind: record.Unique, knownShortest: knownShortest}, true
}
