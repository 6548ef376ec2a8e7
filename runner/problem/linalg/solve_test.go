package linalg

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"tracker/runner/dataset"
	"tracker/runner/problem/dd"
)

func TestEveryWayToSolveASystem(t *testing.T) {
	const ridge = 0.01
	forEveryShape(t, func(t *testing.T, e example) {
		ctx, d := t.Context(), e.a.Columns
		weights, rhs := e.weights(), e.normals(d)
		want := solution(t, e.gram(weights, ridge), rhs)

		h := NewGram(e.a, weights)
		shift := slices.Repeat([]float64{ridge}, d)
		expect(t, "by conjugate gradients", h.SolveWithin(ctx, counting(d), shift, rhs, 1e-14), want, 1e-12)
		factor := h.Factor(ctx, ridge, d, StrictPivot)
		expect(t, "by Cholesky's factor", factor.Solve(rhs), want, 1e-12)
		expect(t, "with H formed", h.SolveWithin(ctx, counting(d), shift, rhs, 0), want, 1e-12)
		exact := h.FactorExactly(ctx, ridge, d)
		expect(t, "in twice the precision", dd.Rounded(exact.Backward(exact.Forward(dd.Vector(rhs)))), want, 1e-12)

		root := toGonum(factor.Trapezoid(d))
		expectMatrix(t, "RᵀR", productOf(root.T(), root), e.gram(weights, ridge), 1e-14)
	})
}

func TestConjugateGradientsInTwiceThePrecision(t *testing.T) {
	// Hilbert's matrix of order 10, in whole numbers. Its condition number is 1.6e13.
	const order, commonMultiple = 10, 232792560
	hilbert := func(dst, v []dd.Number) {
		for i := range dst {
			dst[i] = dd.Number{}
			for j, x := range v {
				dst[i] = dst[i].Add(x.Scale(commonMultiple / float64(i+j+1)))
			}
		}
	}
	ones, rhs := slices.Repeat([]float64{1}, order), make([]dd.Number, order)
	hilbert(rhs, dd.Vector(ones))
	method := NewConjugate(DoubleDouble{}, hilbert, func(dst, v []dd.Number) { copy(dst, v) }, rhs)
	for steps := 0; steps < 100 && method.Size.High > 1e-45; steps++ {
		method.Step(method.Curvature())
	}
	expect(t, "the solution", dd.Rounded(method.X), ones, 1e-15)
}

func TestExtremeEigenvalues(t *testing.T) {
	forEveryShape(t, func(t *testing.T, e example) {
		ctx, d := t.Context(), e.a.Columns
		weights := e.weights()
		want := eigenvalues(t, e.gram(weights, 0))
		h := NewGram(e.a, weights)
		least, greatest := Extremes(ctx, h.Apply, d, 0.5, 1000)
		expect(t, "the least, with a ridge", []float64{least}, []float64{want[0] + 0.5}, 1e-7)
		expect(t, "the greatest", []float64{greatest, h.Greatest(ctx)}, []float64{want[d-1], want[d-1]}, 1e-9)
		factor := h.Factor(ctx, 0, d, StrictPivot)
		expect(t, "the least", []float64{factor.LeastPositive(ctx, factor.RowSpace(ctx))}, want[:1], 1e-9)
	})
}

func TestDependentColumnsLeaveTheShortestSolution(t *testing.T) {
	const rows, columns = 40, 12
	ctx := t.Context()
	for _, rank := range []int{3, 9} { // a RowSpace holds the span of the first, and the complement of the second
		e := newExample(1, rank, columns, 1)
		a := fromGonum(productOf(newExample(2, rows, rank, 1).dense, e.dense), false)
		x := e.normals(columns)
		want := solution(t, e.dense, times(e.dense, x))

		factor := NewGram(a, nil).Factor(ctx, 0, columns, StrictPivot)
		if factor.Rank() != rank {
			t.Fatalf("the rank is %d, want %d", factor.Rank(), rank)
		}
		expect(t, "Project", factor.RowSpace(ctx).Project(x), want, 1e-12)
		basis := NewGram(a, nil).Basis(ctx)
		expect(t, "Shortest", basis.Shortest(ctx, x), want, 1e-12)
		expect(t, "A times Basic", Times(a, basis.Basic(x)), Times(a, x), 1e-12)
		nearest, converged := ProjectIteratively(ctx, NewGram(a, nil), x)
		if !converged {
			t.Error("the iteration did not converge")
		}
		expect(t, "ProjectIteratively", nearest, want, 1e-10)
	}
}

func TestRankTellsRoundingFromANearCopy(t *testing.T) {
	for change, want := range map[float64]int{0: 1, 1e-11: 2} {
		e := newExample(1, 30, 2, 1)
		for i := range e.a.Rows {
			e.dense.Set(i, 1, 1e9*math.Pi*e.dense.At(i, 0)*(1+change*e.random.NormFloat64()))
		}
		got := NewGram(fromGonum(e.dense, false), nil).Factor(t.Context(), 0, 2, StrictPivot).Rank()
		if got != want {
			t.Errorf("with a copy that is off by %g, the rank is %d", change, got)
		}
	}
}

func TestRowSystemGivesTheShortestSolution(t *testing.T) {
	e := newExample(1, 60, 400, 0.03)
	e.dense.SetCol(0, slices.Repeat([]float64{3}, e.a.Rows)) // a common word
	e.dense.SetRow(1, e.dense.RawRowView(0))                 // a text that quotes another
	e.dense.Set(1, 7, 0.01)
	z := e.normals(e.a.Rows)
	system := NewRowSystem(t.Context(), fromGonum(e.dense, true), counting(e.a.Rows))
	expect(t, "the solution", system.Solve(t.Context(), z, 1e-14), solution(t, e.dense, z), 1e-10)
}

func TestGramSchmidt(t *testing.T) {
	const rows = 40 // more than a panel
	for _, density := range []float64{1, 0.1} {
		e := newExample(1, rows, 90, density)
		ones := slices.Repeat([]float64{1}, rows)
		q := fromGonum(e.dense, false)
		Orthonormalise(t.Context(), q)
		expectMatrix(t, "QQᵀ", productOf(toGonum(q), toGonum(q).T()), mat.NewDiagDense(rows, ones), 1e-14)
		expectMatrix(t, "AQᵀQ", productOf(productOf(e.dense, toGonum(q).T()), toGonum(q)), e.dense, 1e-14)

		e.dense.SetRow(5, e.dense.RawRowView(2))
		ones[5] = 0
		var coordinates, basis dataset.Matrix
		for range 2 { // the second time in used memory
			RowBasis(fromGonum(e.dense, density < 1), &coordinates, &basis)
			b := toGonum(&basis)
			expectMatrix(t, "BBᵀ", productOf(b, b.T()), mat.NewDiagDense(rows, ones), 1e-14)
			expectMatrix(t, "coordinates·basis", productOf(toGonum(&coordinates), b), e.dense, 1e-14)
		}
	}
}

func TestLassoMeetsItsOptimalityConditions(t *testing.T) {
	const rows, columns, l1 = 6, 9, 0.4
	for seed := range uint64(40) {
		e := newExample(seed, rows, columns, 1)
		c, work := e.normals(rows), math.Inf(1)
		lasso := Lasso{
			C: dd.Vector(c), X: e.normals(columns), L2: 0.1 * float64(seed%2), L1: l1,
			Sizes: slices.Repeat([]float64{1}, columns), Work: &work,
		}
		for j := range columns {
			lasso.Columns = append(lasso.Columns, dd.Vector(mat.Col(nil, j, e.dense)))
		}
		step, _, solved := lasso.Minimise(t.Context())
		if !solved {
			t.Fatalf("seed %d was not solved", seed)
		}
		floats.Add(c, times(e.dense, dd.Rounded(step)))
		for j, g := range times(e.dense.T(), c) {
			x := lasso.X[j] + step[j].High
			excess := math.Abs(g) - l1
			if x != 0 {
				excess = math.Abs(g + lasso.L2*x + math.Copysign(l1, x))
			}
			if !(excess < 1e-13) {
				t.Errorf("seed %d: weight %d is %g, and its subgradient %g", seed, j, x, excess)
			}
		}
	}
}
