package problem

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/problem/linalg"
)

// shortestLasso returns the minimiser of least norm, given any. All minimisers share Ax, and use only the
// columns whose gradient has reached l1, each with one sign. It reports whether those columns are
// dependent, without which the minimiser is unique, and whether there were few enough to tell.
func (s *solver) shortestLasso(here *point) (shortest *point, dependent, checked bool) {
	var tied []int
	var x []float64
	for j, g := range here.gradient {
		if here.x[j] != 0 || math.Abs(g) >= s.L1*(1-1e-9) {
			tied, x = append(tied, j), append(x, here.x[j])
		}
	}
	if len(tied) > linalg.MaxFactored {
		return here, len(tied) > s.a.Rows, false
	}
	factor := linalg.NewGram(linalg.Select(s.a, tied), nil).Factor(s.ctx, 0, min(s.a.Rows, len(tied)), 1e-8)
	if factor.Rank() == len(tied) {
		return here, false, true
	}

	// Dykstra's projections, from zero, onto the points with this Ax and onto those with these signs.
	space := factor.RowSpace(s.ctx)
	fixed := space.Project(x)
	y, cut := make([]float64, len(x)), make([]float64, len(x))
	tiny := 1e-15 * largest(x)
	for range 10_000 {
		next := floats.SubTo(make([]float64, len(y)), y, space.Project(y))
		floats.Add(next, fixed)
		moved := 0.0
		for k, j := range tied {
			y[k], cut[k] = next[k]+cut[k], 0
			if y[k]*here.gradient[j] > 0 {
				y[k], cut[k] = 0, y[k]
			}
			moved = max(moved, math.Abs(y[k]-next[k]))
		}
		if moved <= tiny || s.ctx.Err() != nil {
			break
		}
	}
	full := make([]float64, len(here.x))
	for k, j := range tied {
		if math.Abs(y[k]) > tiny || here.x[j] != 0 {
			full[j] = y[k]
		}
	}
	// Rounding alone may raise the residual a little, which must not cost the certificate.
	allowed := max(here.relativeResidual, min(4*here.relativeResidual, certifiedResidual), certifiedResidual/100)
	if shortest = s.at(full); shortest.relativeResidual > allowed {
		return here, true, false
	}
	return shortest, true, true
}

// shortestWide is shortestLasso for data that has no penalty and is too wide to factor.
func (s *solver) shortestWide(here *point) (shortest *point, dependent, checked bool) {
	if !here.certified() {
		return here, s.a.Columns > s.a.Rows, false
	}
	dependent, checked = true, true
	if s.a.Columns <= s.a.Rows {
		probe := linalg.Probe(s.a.Columns)
		var inside []float64
		inside, checked = linalg.ProjectIteratively(s.ctx, s.gram(), probe)
		dependent = checked && floats.Distance(probe, inside, 2) > 1e-6
	}
	if !dependent {
		return here, false, checked
	}
	x, converged := linalg.ProjectIteratively(s.ctx, s.gram(), here.x)
	if !converged {
		return here, true, false
	}
	if shortest, _ = s.smooth(s.at(x)); !shortest.certified() { // the projection cost a few digits
		return here, true, false
	}
	return shortest, true, true
}
