package linalg

import (
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"tracker/runner/dataset"
	"tracker/runner/problem/dd"
)

func TestProductsWithAVector(t *testing.T) {
	forEveryShape(t, func(t *testing.T, e example) {
		x, labels := e.normals(e.a.Columns), e.normals(e.a.Rows)
		z := times(e.dense, x)
		expect(t, "Times", Times(e.a, x), z, 1e-14)
		expect(t, "ExactTimes", dd.Rounded(ExactTimes(e.a, x)), z, 1e-14)

		residuals := floats.SubTo(make([]float64, len(z)), z, labels)
		want := times(e.dense.T(), residuals)
		floats.Scale(1/float64(e.a.Rows), want)
		_, gradient := Gradient(e.a, x, func() func(int, []float64) []float64 {
			return func(from int, z []float64) []float64 { return residuals[from:][:len(z)] }
		})
		expect(t, "Gradient", gradient, want, 1e-14)
		expect(t, "ExactGradient", dd.Rounded(ExactGradient(e.a, residuals)), want, 1e-14)
		_, gradient = LeastSquares(e.a, x, labels)
		expect(t, "the gradient of LeastSquares", gradient, want, 1e-14)

		lengths := productOf(e.dense, e.dense.T()).DiagView()
		expectMatrix(t, "SquaredRowLengths", mat.NewDiagDense(e.a.Rows, SquaredRowLengths(e.a)), lengths, 1e-14)
	})
}

func TestExactProductsSurviveCancellation(t *testing.T) {
	a := &dataset.Matrix{Rows: 1, Columns: 3, Values: []float64{1e20, 1, -1e20}}
	expect(t, "ExactTimes", dd.Rounded(ExactTimes(a, []float64{3, 7, 3})), []float64{7}, 0)
	expect(t, "ExactGradient", dd.Rounded(ExactGradient(Transpose(a, nil), []float64{3, 6, 3})), []float64{2}, 0)
}

func TestProductsWithAMatrix(t *testing.T) {
	const outputs = 37 // more than one group of lanes
	forEveryShape(t, func(t *testing.T, e example) {
		weights := mat.NewDense(outputs, e.a.Columns, e.normals(outputs*e.a.Columns))
		want := productOf(e.dense, weights.T()).RawMatrix().Data
		expect(t, "Outputs.Times", NewOutputs(e.a, outputs).Times(weights.RawMatrix().Data), want, 1e-14)
		product := Product(t.Context(), fromGonum(e.dense, false), Transpose(fromGonum(weights, false), nil))
		expect(t, "Product", product.Values, want, 1e-14)
	})
}

func TestReshaping(t *testing.T) {
	forEveryShape(t, func(t *testing.T, e example) {
		expectMatrix(t, "Transpose", toGonum(Transpose(e.a, nil)), e.dense.T(), 0)

		var even []int
		groups := slices.Repeat([]int32{-1}, e.a.Columns)
		selection := mat.NewDense(e.a.Columns, (e.a.Columns+1)/2, nil)
		merging := mat.NewDense(e.a.Columns, 3, nil)
		for j := 0; j < e.a.Columns; j += 2 {
			even = append(even, j)
			selection.Set(j, j/2, 1)
			groups[j] = int32(j % 3)
			merging.Set(j, j%3, 1)
		}
		expectMatrix(t, "Select", toGonum(Select(e.a, even)), productOf(e.dense, selection), 0)
		expectMatrix(t, "Merge", toGonum(Merge(e.a, groups, 3)), productOf(e.dense, merging), 1e-14)
	})
}

func TestGramIsTheSameWhetherFormedOrNot(t *testing.T) {
	forEveryShape(t, func(t *testing.T, e example) {
		weights, v := e.weights(), e.normals(e.a.Columns)
		h, want := NewGram(e.a, weights), e.gram(weights, 0)
		for range 2 {
			got := make([]float64, len(v))
			h.Apply(got, v)
			expect(t, "Apply", got, times(want, v), 1e-14)
			expectMatrix(t, "Diagonal", mat.NewDiagDense(len(v), h.Diagonal()), mat.DenseCopyOf(want).DiagView(), 1e-14)
			h.Form(t.Context())
		}
		expectMatrix(t, "Form", mat.NewDense(len(v), len(v), h.entries), want, 1e-14)
	})
}

func TestClassGramIsTheSoftmaxHessian(t *testing.T) {
	const classes = 3
	for _, density := range []float64{1, 0.3} {
		e := newExample(1, 40, 6, density)
		size := classes * e.a.Columns
		want := mat.NewDense(size, size, nil)
		var shares []float64
		for i := range e.a.Rows {
			p := e.weights()[:classes]
			floats.Scale(1/floats.Sum(p), p)
			shares = append(shares, p...)
			covariance := mat.DenseCopyOf(mat.NewDiagDense(classes, p))
			covariance.RankOne(covariance, -1, mat.NewVecDense(classes, p), mat.NewVecDense(classes, p))
			var outer, term mat.Dense
			outer.Outer(1/float64(e.a.Rows), e.dense.RowView(i), e.dense.RowView(i))
			term.Kronecker(covariance, &outer)
			want.Add(want, &term)
		}
		h := NewClassGram(NewOutputs(e.a, classes), shares, new(int))
		v, got := e.normals(size), make([]float64, size)
		h.Apply(got, v)
		expect(t, "Apply", got, times(want, v), 1e-14)
		expectMatrix(t, "Diagonal", mat.NewDiagDense(size, h.Diagonal()), want.DiagView(), 1e-14)
		h.Form(t.Context())
		expectMatrix(t, "Form", mat.NewDense(size, size, h.entries), want, 1e-14)
	}
}
