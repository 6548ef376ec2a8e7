package problem

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
)

// shortenLasso returns the minimiser of least norm, given any. It reports whether there may be several,
// and whether it is known to be the shortest.
func (s *solver) shortenLasso(here *point) (shortest *point, dependent, knownShortest bool) {
	x, knownShortest := s.shortestLasso(here.x, here.gradient)
	if x == nil {
		return here, false, knownShortest
	}
	// Rounding alone may raise the residual a little.
	allowed := max(here.relativeResidual, min(4*here.relativeResidual, stationaryResidual), stationaryResidual/100)
	shortest = s.f.at(x)
	if shortest.relativeResidual > allowed {
		return here, true, false
	}
	return shortest, true, knownShortest
}

// shortestLasso returns the minimiser of least norm, or nil if there is no other than the one given. All minimisers
// share Ax, and use only the columns whose gradient has reached l1, each with one sign. So there are several only
// if those columns are dependent. It reports whether there were few enough to tell.
func (s *solver) shortestLasso(minimiser, gradient []float64) (shortest []float64, knownShortest bool) {
	tied := s.tiedWeights(minimiser, gradient)
	x := gather(minimiser, tied)
	if len(tied) > max(linalg.MaxFactored, s.a.Rows*s.Outputs()) {
		return minimiser, false
	} else if len(tied) > linalg.MaxFactored {
		return nil, false
	}
	columns := s.f.tiedColumns(tied)
	if columns == nil {
		return nil, false
	}
	factor := linalg.NewGram(columns, nil).Factor(s.ctx, 0, min(columns.Rows, len(tied)), 1e-8)
	if factor.Rank() == len(tied) {
		return nil, true
	}

	// Dykstra's projections, from zero, onto the points with this Ax and onto those with these signs.
	space := factor.RowSpace(s.ctx)
	fixed := space.Project(x)
	y := make([]float64, len(x))
	cut := make([]float64, len(x))
	tiny := 1e-15 * largest(x)
	for range 10_000 {
		next := floats.SubTo(make([]float64, len(y)), y, space.Project(y))
		floats.Add(next, fixed)
		moved := 0.0
		for k, j := range tied {
			y[k], cut[k] = next[k]+cut[k], 0
			if y[k]*gradient[j] > 0 {
				y[k], cut[k] = 0, y[k]
			}
			moved = max(moved, math.Abs(y[k]-next[k]))
		}
		if moved <= tiny || s.ctx.Err() != nil {
			break
		}
	}
	full := make([]float64, len(minimiser))
	for k, j := range tied {
		if math.Abs(y[k]) > tiny || minimiser[j] != 0 {
			full[j] = y[k]
		}
	}
	return full, true
}

// tiedWeights lists the weights that are not zero, or whose gradient has reached l1.
func (s *solver) tiedWeights(x, gradient []float64) (tied []int) {
	for j, g := range gradient {
		if x[j] != 0 || math.Abs(g) >= s.L1*(1-1e-9) {
			tied = append(tied, j)
		}
	}
	return tied
}

// shortestWide is shortenLasso for data that has no penalty and is too wide to factor.
func (s *solver) shortestWide(here *point) (shortest *point, dependent, checked bool) {
	if !here.stationary() {
		return here, s.a.Columns > s.a.Rows, false
	}
	dependent, checked = true, true
	if s.a.Columns <= s.a.Rows {
		probe := linalg.Probe(s.a.Columns)
		var inside []float64
		inside, checked = linalg.ProjectIteratively(s.ctx, s.gram(), probe)
		dependent = checked && portable.Norm(floats.SubTo(make([]float64, len(probe)), probe, inside)) > 1e-6
	}
	if !dependent {
		return here, false, checked
	}
	x, converged := linalg.ProjectIteratively(s.ctx, s.gram(), here.x)
	if !converged {
		return here, true, false
	}
	shortest, _ = s.smooth(s.at(x))
	if !shortest.stationary() { // the projection cost a few digits
		return here, true, false
	}
	return shortest, true, true
}
