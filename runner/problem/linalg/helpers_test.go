package linalg

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"tracker/runner/dataset"
)

// example is one random matrix, as ours and as Gonum's.
type example struct {
	a      *dataset.Matrix
	dense  *mat.Dense
	random *rand.Rand
}

// forEveryShape calls test on dense and sparse matrices of full column rank. The largest is cut into pieces and blocks.
func forEveryShape(t *testing.T, test func(t *testing.T, e example)) {
	for seed, shape := range [][2]int{{1, 1}, {9, 5}, {70, 33}, {450, 310}} {
		for _, density := range []float64{1, 0.1} {
			t.Run(fmt.Sprint(shape, density), func(t *testing.T) {
				test(t, newExample(uint64(seed), shape[0], shape[1], density))
			})
		}
	}
}

func newExample(seed uint64, rows, columns int, density float64) example {
	e := example{dense: mat.NewDense(rows, columns, nil), random: rand.New(rand.NewPCG(seed, 1))}
	for i := range rows {
		for j := range columns {
			if i == j || e.random.Float64() < density {
				e.dense.Set(i, j, e.random.NormFloat64())
			}
		}
	}
	e.a = fromGonum(e.dense, density < 1)
	return e
}

func fromGonum(m *mat.Dense, sparse bool) *dataset.Matrix {
	rows, columns := m.Dims()
	if !sparse {
		return &dataset.Matrix{Rows: rows, Columns: columns, Values: slices.Clone(m.RawMatrix().Data)}
	}
	a := &dataset.Matrix{Columns: columns, Starts: []int{0}}
	for i := range rows {
		appendRow(a, counting(columns), m.RawRowView(i))
	}
	return a
}

func toGonum(a *dataset.Matrix) *mat.Dense { return mat.NewDense(a.Rows, a.Columns, a.Dense()) }

func counting(n int) (numbers []int) {
	for k := range n {
		numbers = append(numbers, k)
	}
	return numbers
}

func (e example) normals(n int) (v []float64) {
	for range n {
		v = append(v, e.random.NormFloat64())
	}
	return v
}

// weights are from 0.5 to 1.5, one for each row.
func (e example) weights() (w []float64) {
	for range e.a.Rows {
		w = append(w, 0.5+e.random.Float64())
	}
	return w
}

// gram returns AᵀWA/n + ridge·I.
func (e example) gram(weights []float64, ridge float64) *mat.SymDense {
	var scaled mat.Dense
	scaled.Apply(func(i, _ int, v float64) float64 { return v * math.Sqrt(weights[i]) }, e.dense)
	var h mat.SymDense
	h.SymOuterK(1/float64(e.a.Rows), scaled.T())
	for j := range e.a.Columns {
		h.SetSym(j, j, h.At(j, j)+ridge)
	}
	return &h
}

func times(m mat.Matrix, v []float64) []float64 {
	var product mat.VecDense
	product.MulVec(m, mat.NewVecDense(len(v), v))
	return product.RawVector().Data
}

func productOf(a, b mat.Matrix) *mat.Dense {
	var product mat.Dense
	product.Mul(a, b)
	return &product
}

// solution is the shortest, for a matrix with independent rows.
func solution(t *testing.T, m mat.Matrix, rhs []float64) []float64 {
	t.Helper()
	var svd mat.SVD
	if !svd.Factorize(m, mat.SVDThin) {
		t.Fatal("Gonum found no singular values")
	}
	var x mat.VecDense
	svd.SolveVecTo(&x, mat.NewVecDense(len(rhs), rhs), len(rhs))
	return x.RawVector().Data
}

// eigenvalues are in rising order.
func eigenvalues(t *testing.T, h *mat.SymDense) []float64 {
	t.Helper()
	var eigen mat.EigenSym
	if !eigen.Factorize(h, false) {
		t.Fatal("Gonum found no eigenvalues")
	}
	return eigen.Values(nil)
}

// expect compares vectors, relative to the greatest entry that is wanted.
func expect(t *testing.T, what string, got, want []float64, tolerance float64) {
	t.Helper()
	off := floats.Distance(got, want, math.Inf(1))
	if floats.HasNaN(got) || !(off <= tolerance*floats.Norm(want, math.Inf(1))) {
		t.Errorf("%s is off by %g", what, off)
	}
}

func expectMatrix(t *testing.T, what string, got, want mat.Matrix, tolerance float64) {
	t.Helper()
	expect(t, what, mat.DenseCopyOf(got).RawMatrix().Data, mat.DenseCopyOf(want).RawMatrix().Data, tolerance)
}
