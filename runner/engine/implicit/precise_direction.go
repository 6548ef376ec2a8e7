package implicit

import (
	"context"
	"errors"
	"math"
	"slices"

	"tracker/runner/engine/sampling"
	"tracker/runner/problem/dd"
	"tracker/runner/problem/linalg"
)

// How preciseNewton solves (I + share·AᵀCA)·direction = residual on the free entries.

// The Hessian is factored on up to mostFactored columns and, where conjugate gradients fail, on up to mostRescued.
var mostFactored = 300

const mostRescued = 1000

func (s *preciseNewton) findDirection(ctx context.Context) error {
	clear(s.direction)
	if !s.factors {
		err := s.iterate(ctx)
		if !errors.Is(err, errGaveUp) || s.b.Columns > mostRescued {
			return err
		}
		s.factors = true
	}
	if err := s.gram.update(ctx, s.b, s.curvatures); err != nil {
		return err
	}
	s.eliminate(ctx)
	return ctx.Err()
}

// gram is the lower triangle of AᵀCA.
type gram struct {
	entries    [][]dd.Number
	of         *sampling.Batch // nil if there is none
	curvatures []float64
}

// update forms the matrix, unless it has one at nearly these curvatures.
func (g *gram) update(ctx context.Context, b *sampling.Batch, curvatures []float64) error {
	near := func(then, now float64) bool { return math.Abs(now-then) <= 1e-3*then }
	if g.of == b && slices.EqualFunc(g.curvatures, curvatures, near) {
		return ctx.Err()
	}
	g.entries = make([][]dd.Number, b.Columns)
	g.of = nil
	for j := range g.entries {
		g.entries[j] = make([]dd.Number, j+1)
	}
	for i, curvature := range curvatures {
		if err := ctx.Err(); err != nil {
			return err
		}
		columns, values := b.Entries(i)
		for k, a := range values {
			weighted := dd.Product(a, curvature)
			for l := 0; l <= k && weighted.High != 0; l++ {
				entry := &g.entries[max(columns[k], columns[l])][min(columns[k], columns[l])]
				*entry = entry.Add(weighted.Scale(values[l]))
			}
		}
	}
	g.of = b
	g.curvatures = slices.Clone(curvatures)
	return nil
}

// eliminate is Gaussian elimination. Each pivot is the column with the greatest share left of its own size.
func (s *preciseNewton) eliminate(ctx context.Context) {
	h := make([][]dd.Number, s.b.Columns)
	sizes := make([]float64, s.b.Columns)
	y := slices.Clone(s.residual)
	var left, pivots []int
	for j, row := range s.gram.entries {
		if s.orthant[j] == 0 {
			continue
		}
		h[j] = make([]dd.Number, j+1)
		sizes[j] = 1 + float64(math.Abs(s.share)*row[j].High)
		left = append(left, j)
		dd.AddScaled(h[j], dd.From(s.share), row)
		h[j][j] = h[j][j].Add(dd.From(1))
	}
	entry := func(j, k int) dd.Number { return h[max(j, k)][min(j, k)] }
	shareLeft := func(j int) float64 { return math.Abs(h[j][j].High) / sizes[j] }

	column := make([]dd.Number, s.b.Columns)
	for len(left) > 0 && ctx.Err() == nil {
		best := 0
		for position, j := range left {
			if shareLeft(j) > shareLeft(left[best]) {
				best = position
			}
		}
		pivot := left[best]
		left = slices.Delete(left, best, best+1)
		if shareLeft(pivot) < linalg.Collinear*linalg.Collinear {
			// The others can do all that this column does. Only l1 may have a reason to trade them for it.
			if s.negligible(y[pivot].High*y[pivot].High/sizes[pivot], linalg.Collinear) {
				continue
			}
			h[pivot][pivot] = dd.From(linalg.Collinear * linalg.Collinear * sizes[pivot])
		}
		pivots = append(pivots, pivot)
		for position, j := range left {
			column[j] = entry(j, pivot)
			multiple := column[j].Div(h[pivot][pivot])
			row := h[j]
			y[j] = y[j].Sub(multiple.Mul(y[pivot]))
			for _, k := range left[:position+1] {
				row[k] = row[k].Sub(multiple.Mul(column[k]))
			}
		}
	}
	for position, j := range slices.Backward(pivots) {
		for _, k := range pivots[position+1:] {
			y[j] = y[j].Sub(entry(j, k).Mul(s.direction[k]))
		}
		s.direction[j] = y[j].Div(h[j][j])
	}
}

// negligible reports whether a residual, given by its squares over the Hessian's diagonal, is no more than
// a change of the data by the given share could cause.
func (s *preciseNewton) negligible(squares, share float64) bool {
	return squares <= share*share*s.energy
}

// iterate is the method of conjugate gradients.
func (s *preciseNewton) iterate(ctx context.Context) error {
	b := s.b
	sizes := slices.Repeat([]float64{1}, b.Columns)
	for i, curvature := range s.curvatures {
		columns, values := b.Entries(i)
		for k, a := range values {
			sizes[columns[k]] += float64(math.Abs(s.share) * curvature * a * a)
		}
	}
	// With few rows most eigenvalues are equal, which dividing every column by its size would undo.
	ordinary := 1.0
	if b.Rows < b.Columns {
		ordinary = 1e4 * slices.Sorted(slices.Values(sizes))[b.Columns/2]
	}
	precondition := func(dst, v []dd.Number) {
		for j, r := range v {
			dst[j] = r.Scale(1 / max(ordinary, sizes[j]))
		}
	}
	method := linalg.NewConjugate(linalg.DoubleDouble{}, s.applyHessian, precondition, s.residual)
	for range 1000 + 20*min(b.Rows, b.Columns) {
		squares := 0.0
		for j, r := range method.Residual {
			squares += r.High * r.High / sizes[j]
		}
		if s.negligible(squares, linalg.Collinear/10) || ctx.Err() != nil {
			copy(s.direction, method.X)
			return ctx.Err()
		}
		method.Step(method.Curvature())
	}
	return errGaveUp
}

// applyHessian sets dst to (I + share·AᵀCA)·v on the free entries.
func (s *preciseNewton) applyHessian(dst, v []dd.Number) {
	copy(dst, v)
	for i, curvature := range s.curvatures {
		addExactRow(s.b, dst, i, exactProduct(s.b, i, v).Scale(s.share*curvature))
	}
	for j, orthant := range s.orthant {
		if orthant == 0 {
			dst[j] = dd.Number{}
		}
	}
}
