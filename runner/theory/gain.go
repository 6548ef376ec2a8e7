package theory

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"tracker/runner/tridiagonal"
)

// analysis is a Sampled with its rows written in a basis of their span that makes AᵀA diagonal.
type analysis struct {
	Sampled
	rows    *mat.Dense
	lengths []float64 // ‖aᵢ‖²
}

func (s Sampled) analyse() (*analysis, error) {
	if s.Features < 1 || len(s.Data) == 0 || len(s.Data)%s.Features != 0 || s.Batch < 1 {
		return nil, errors.New("the mean-square boundary needs whole rows of data and a batch of at least 1")
	}
	n := len(s.Data) / s.Features
	if err := MeanSquareFits(n, s.Features); err != nil {
		return nil, err
	}
	var svd mat.SVD
	if !svd.Factorize(mat.NewDense(n, s.Features, s.Data), mat.SVDThinU) {
		return nil, errors.New("the data's singular values could not be found")
	}
	values := svd.Values(nil)
	rank := 0
	for rank < len(values) && values[rank] > 1e-13*values[0] {
		rank++
	}
	if rank == 0 {
		return nil, errors.New("the mean-square boundary needs data that is not all zero")
	}
	var left mat.Dense
	svd.UTo(&left)
	a := &analysis{Sampled: s, rows: mat.NewDense(n, rank, nil), lengths: make([]float64, n)}
	for i := range n {
		row := floats.MulTo(a.rows.RawRowView(i), left.RawRowView(i)[:rank], values[:rank])
		a.lengths[i] = floats.Dot(row, row)
	}
	return a, nil
}

// modes is the mean step's matrix C = (1/n) Σ cᵢaᵢaᵢᵀ at one η, in its eigenbasis.
type modes struct {
	eigenvalues []float64
	shift       float64 // what l2 adds to each
	// rows holds bᵢ = √(cᵢ/n)·aᵢ, so that C = Σ bᵢbᵢᵀ. columns is its transpose.
	rows, columns *mat.Dense
}

func (a *analysis) modesAt(eta float64) *modes {
	n, rank := a.rows.Dims()
	m := &modes{eigenvalues: make([]float64, rank), shift: eta * a.L2, rows: mat.NewDense(n, rank, nil)}
	steps := slices.Repeat([]float64{eta}, n)
	if a.Family == Proximal {
		rho := 1 / (1 + eta*a.L2)
		m.shift *= rho
		for i, length := range a.lengths {
			steps[i] = eta * rho * rho / (1 + eta*rho*length)
		}
	}
	for i, step := range steps {
		floats.ScaleTo(m.rows.RawRowView(i), math.Sqrt(step/float64(n)), a.rows.RawRowView(i))
	}
	if slices.Max(steps) > (1+1e-9)*slices.Min(steps) { // otherwise C is diagonal already
		var c mat.SymDense
		c.SymOuterK(1, m.rows.T())
		var eigen mat.EigenSym
		if eigen.Factorize(&c, true) {
			var basis, turned mat.Dense
			eigen.VectorsTo(&basis)
			turned.Mul(m.rows, &basis)
			m.rows = &turned
		}
	}
	m.columns = mat.DenseCopyOf(m.rows.T())
	for j := range m.eigenvalues {
		m.eigenvalues[j] = floats.Dot(m.columns.RawRowView(j), m.columns.RawRowView(j))
	}
	return m
}

// gain is under 1 exactly when the method is stable in mean square, and +Inf if its mean is unstable.
//
// The error's covariance U obeys U = Γ ∘ [n Σ (bᵢᵀUbᵢ)bᵢbᵢᵀ − CUC]/batch on the boundary. As C is diagonal, CUC
// can move to the left, leaving U = K ∘ Σ dᵢbᵢbᵢᵀ with dᵢ = bᵢᵀUbᵢ. So d is a fixed point of a symmetric map on
// n numbers, and the gain is that map's greatest eigenvalue. Lanczos's method finds it in a few products.
func (a *analysis) gain(m *modes, beta float64) float64 {
	kernel := a.kernel(m, beta)
	if kernel == nil {
		return math.Inf(1)
	}
	n, rank := m.rows.Dims()
	lower, weighted := make([]float64, rank*rank), make([]float64, n)
	feedback := func(dst, d []float64) {
		for j := range rank {
			floats.MulTo(weighted, d, m.columns.RawRowView(j))
			for k := range j + 1 {
				lower[j*rank+k] = kernel[j*rank+k] * floats.Dot(weighted, m.columns.RawRowView(k))
			}
			lower[j*rank+j] /= 2
		}
		clear(dst)
		for j := range rank {
			for i, b := range m.columns.RawRowView(j) {
				dst[i] += 2 * b * floats.Dot(lower[j*rank:][:j+1], m.rows.RawRowView(i)[:j+1])
			}
		}
	}
	start := make([]float64, n)
	for i := range start {
		start[i] = floats.Dot(m.rows.RawRowView(i), m.rows.RawRowView(i))
	}
	return greatestEigenvalue(feedback, start)
}

// kernel returns the lower triangle of K = nΓ/(batch + Γⱼₖλⱼλₖ), or nil if a mode is unstable.
// It writes a mode's coefficients as p = 2 − u − damping and q = damping − 1, in which Γ has no
// cancellation however small u is.
func (a *analysis) kernel(m *modes, beta float64) []float64 {
	n, rank := m.rows.Dims()
	u, damping := make([]float64, rank), make([]float64, rank)
	lookahead := 0.0
	for j, eigenvalue := range m.eigenvalues {
		u[j], damping[j] = eigenvalue+m.shift, 1-beta
		if a.Family != HeavyBall {
			damping[j] += beta * u[j]
			lookahead = beta * (1 + beta)
		}
		if !(damping[j] > 0 && u[j]+2*damping[j] < 4) {
			return nil
		}
	}
	kernel := make([]float64, rank*rank)
	for j := range rank {
		for k := range j + 1 {
			d := damping[j] + damping[k] - damping[j]*damping[k]
			jk, kj := u[k]*damping[j], u[j]*damping[k]
			inverse := (d*(jk+kj) - (u[j]-u[k]+jk)*(u[k]-u[j]+kj)) / (d + lookahead*(jk+kj)) // 1/Γ
			kernel[j*rank+k] = float64(n) / (float64(a.Batch)*inverse + m.eigenvalues[j]*m.eigenvalues[k])
		}
	}
	return kernel
}

// greatestEigenvalue runs Lanczos's method from v, for only as long as it takes to place the value against 1.
func greatestEigenvalue(apply func(dst, v []float64), v []float64) (value float64) {
	previous, next := make([]float64, len(v)), make([]float64, len(v))
	var alphas, betas []float64
	beta := floats.Norm(v, 2)
	for k := 1; k <= 100 && beta > 0; k++ {
		floats.Scale(1/beta, v)
		apply(next, v)
		floats.AddScaled(next, -beta, previous)
		alphas = append(alphas, floats.Dot(v, next))
		floats.AddScaled(next, -alphas[k-1], v)
		greatest := tridiagonal.Greatest(alphas, betas)
		rise := greatest - value
		value, beta = greatest, floats.Norm(next, 2)
		if beta <= 1e-9*value || k > 1 && rise <= max(1e-6, 0.01*math.Abs(1-value)) {
			break
		}
		betas = append(betas, beta)
		previous, v, next = v, next, previous
	}
	return value
}
