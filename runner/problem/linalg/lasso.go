package linalg

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tracker/runner/problem/dd"
)

// Lasso is the small problem of minimising ‖Rp + c‖²/2 + (l2/2)‖x + p‖² + l1‖x + p‖₁ over the step p,
// in twice the precision. R may have dependent columns, in any units.
type Lasso struct {
	Columns [][]dd.Number // of R; each may lack zeros at its end
	C       []dd.Number
	X       []float64
	L2, L1  float64
	// Sizes holds the columns' units. A share of each that no float64 could show keeps every system regular.
	Sizes []float64
	// Work is the number of operations that Minimise may still spend.
	Work *float64
}

// Minimise returns the best step, and the smooth terms' gradient after it. It uses an active-set method: it
// solves for the weights that are free, stops where one of them reaches zero, and frees the one whose gradient
// most exceeds l1. It reports false if it ran out of work or rounds.
func (l *Lasso) Minimise(ctx context.Context) (step []dd.Number, gradient []float64, solved bool) {
	d := len(l.X)
	step = make([]dd.Number, d)
	signs := make([]float64, d)
	barred := make([]bool, d)
	for j, x := range l.X {
		signs[j] = float64(cmp.Compare(x, 0))
		if l.L1 == 0 {
			signs[j] = 1 // every weight is free
		}
	}
	freed := -1
	for rounds := 20*d + 20; rounds > 0 && *l.Work > 0 && ctx.Err() == nil; rounds-- {
		change := l.towardsFace(ctx, signs, step)
		if freed >= 0 && change[freed].High*signs[freed] <= 0 {
			signs[freed], barred[freed] = 0, true // its excess was rounding
		} else if l.advance(signs, step, change) {
			freed = -1
			continue
		}
		gradient, freed = l.mostViolating(signs, step, barred)
		if freed < 0 {
			return step, gradient, true
		}
		signs[freed] = -math.Copysign(1, gradient[freed])
	}
	return step, nil, false
}

// advance adds change to step, or as much of it as takes no weight past zero. It reports whether one stopped it.
func (l *Lasso) advance(signs []float64, step, change []dd.Number) (stopped bool) {
	share := dd.From(1)
	first := -1
	for j, sign := range signs {
		if l.L1 > 0 && change[j].High*sign < 0 {
			toZero := l.weight(step, j).Div(change[j]).Neg()
			if toZero.Sub(share).High <= 0 {
				share, first = toZero, j
			}
		}
	}
	dd.AddScaled(step, share, change)
	if first >= 0 {
		step[first] = dd.From(-l.X[first])
		signs[first] = 0
	}
	return first >= 0
}

func (l *Lasso) weight(step []dd.Number, j int) dd.Number { return step[j].Add(dd.From(l.X[j])) }

// residual returns Rp + c.
func (l *Lasso) residual(step []dd.Number) []dd.Number {
	residual := slices.Clone(l.C)
	for j, column := range l.Columns {
		dd.AddScaled(residual, step[j], column)
	}
	return residual
}

// mostViolating returns the gradient, and the weight at zero whose gradient most exceeds l1, or −1.
func (l *Lasso) mostViolating(signs []float64, step []dd.Number, barred []bool) (gradient []float64, worst int) {
	residual := l.residual(step)
	most := 0.0
	gradient = make([]float64, len(step))
	worst = -1
	for j, column := range l.Columns {
		g := dd.Dot(column, residual).Add(l.weight(step, j).Mul(dd.From(l.L2)))
		gradient[j] = g.High
		excess := g.Abs().Sub(dd.From(l.L1)).High
		if signs[j] == 0 && !barred[j] && excess > 1e-24*l.L1 && excess/l.Sizes[j] > most {
			worst, most = j, excess/l.Sizes[j]
		}
	}
	return gradient, worst
}

// towardsFace returns the change from step to the minimiser among points with the given signs. It solves
// the least squares of R's free columns over a diagonal, by modified Gram–Schmidt.
func (l *Lasso) towardsFace(ctx context.Context, signs []float64, step []dd.Number) []dd.Number {
	const regular = 1e-24
	f := &ExactFactor{Columns: make([][]dd.Number, len(signs))}
	var basis [][]dd.Number
	residual := l.residual(step)
	projected := []dd.Number(nil)
	l1Gradient := make([]dd.Number, len(signs)) // l1's
	for j, sign := range signs {
		if sign == 0 || ctx.Err() != nil {
			continue
		}
		diagonal := dd.From(max(regular*l.Sizes[j], LeastSize))
		if l.L2 > diagonal.High*diagonal.High {
			diagonal = dd.From(l.L2).Sqrt()
		}
		residual = append(residual, l.weight(step, j).Mul(dd.From(l.L2)).Div(diagonal))
		column := make([]dd.Number, len(residual))
		copy(column, l.Columns[j])
		column[len(column)-1] = diagonal
		f.Columns[j] = orthogonalise(basis, column)
		f.Pivots = append(f.Pivots, j)
		basis = append(basis, column)
		l1Gradient[j] = dd.From(l.L1 * sign)
		*l.Work -= float64(2 * len(basis) * len(column))
	}
	for _, q := range basis {
		projected = append(projected, removePart(residual, q).Neg())
	}
	dd.AddScaled(projected, dd.From(-1), f.Forward(l1Gradient))
	return f.Backward(projected)
}

// removePart takes from v its part along the unit vector q, and returns that part's length.
func removePart(v, q []dd.Number) dd.Number {
	part := dd.Dot(q, v)
	dd.AddScaled(v, part.Neg(), q)
	return part
}

// orthogonalise makes v a unit vector that is orthogonal to the basis. It returns the old v in terms of them all.
func orthogonalise(basis [][]dd.Number, v []dd.Number) (parts []dd.Number) {
	for _, q := range basis {
		parts = append(parts, removePart(v, q))
	}
	length := dd.Dot(v, v).Sqrt()
	for k := range v {
		v[k] = v[k].Div(length)
	}
	return append(parts, length)
}
