package problem

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/stat/distuv"

	"tracker/runner/dataset"
)

// Synthetic data is the same on every machine. So its sums run in a fixed order, and every product is
// rounded by a conversion, without which the compiler would fuse it with a sum on some processors only.

// Each part of the data has its own stream, so that changing noise or condition changes nothing else.
const (
	matrixStream = iota + 1
	weightStream
	labelStream
)

// maxPoissonMean keeps counts exact in a float64.
const maxPoissonMean = 1e15

func stream(seed int64, part uint64) *rand.Rand {
	mixer := rand.NewPCG(uint64(seed), part)
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}

// normal draws a standard normal. It drops the last bits, which in the tails depend on the machine's logarithm.
func normal(random *rand.Rand) float64 { return float64(float32(random.NormFloat64())) }

func normals(random *rand.Rand, count int) []float64 {
	values := make([]float64, count)
	for k := range values {
		values[k] = normal(random)
	}
	return values
}

// evenlySpaced returns count numbers from 1 to last.
func evenlySpaced(last float64, count int) []float64 {
	values := make([]float64, count)
	for k := range values {
		values[k] = 1 + (last-1)*float64(k)/float64(max(count-1, 1))
	}
	return values
}

func syntheticMatrix(ctx context.Context, s Spec) *dataset.Matrix {
	random := stream(s.DataSeed, matrixStream)
	m := &dataset.Matrix{Rows: s.Rows, Columns: s.Features}
	switch {
	case s.Condition > 0:
		fillConditioned(ctx, m, s.Condition, random)
	case s.sparse():
		fillSparse(m, s.Density, random)
	default:
		deviation := 1 / math.Sqrt(float64(m.Columns))
		m.Values = make([]float64, m.Rows*m.Columns)
		for k := range m.Values {
			m.Values[k] = deviation * normal(random)
		}
	}
	return m
}

// fillSparse makes each entry non-zero with the probability density, by drawing the gaps between them.
func fillSparse(m *dataset.Matrix, density float64, random *rand.Rand) {
	deviation, rate := 1/math.Sqrt(density*float64(m.Columns)), -math.Log1p(-density)
	m.Starts = make([]int, m.Rows+1)
	for i := range m.Rows {
		for j := -1.0; ; {
			if j += 1 + math.Floor(random.ExpFloat64()/rate); j >= float64(m.Columns) {
				break
			}
			m.Indices, m.Values = append(m.Indices, int32(j)), append(m.Values, deviation*normal(random))
		}
		m.Starts[i+1] = len(m.Values)
	}
}

// fillConditioned sets m to UΣVᵀ, with random singular vectors and singular values from 1 to condition.
func fillConditioned(ctx context.Context, m *dataset.Matrix, condition float64, random *rand.Rand) {
	rank := min(m.Rows, m.Columns)
	left, right := orthonormal(ctx, random, rank, m.Rows), orthonormal(ctx, random, rank, m.Columns)
	singular := evenlySpaced(condition, rank)
	m.Values = make([]float64, m.Rows*m.Columns)
	for i := 0; i < m.Rows && ctx.Err() == nil; i++ {
		_, row := m.Row(i)
		for k, value := range singular {
			addMultiple(row, value*left[k][i], right[k])
		}
	}
}

// orthonormal draws count orthonormal vectors, uniformly, by Gram–Schmidt on normal ones.
func orthonormal(ctx context.Context, random *rand.Rand, count, length int) [][]float64 {
	basis := make([][]float64, count)
	for k := 0; k < count && ctx.Err() == nil; k++ {
		v := normals(random, length)
		for _, q := range basis[:k] {
			addMultiple(v, -dot(q, v), q)
		}
		norm := math.Sqrt(dot(v, v))
		for i := range v {
			v[i] /= norm
		}
		basis[k] = v
	}
	return basis
}

func dot(u, v []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(u) >= 4 && len(v) >= 4; u, v = u[4:], v[4:] {
		s0, s1, s2, s3 = s0+float64(u[0]*v[0]), s1+float64(u[1]*v[1]), s2+float64(u[2]*v[2]), s3+float64(u[3]*v[3])
	}
	for k := range u {
		s0 += float64(u[k] * v[k])
	}
	return (s0 + s1) + (s2 + s3)
}

func addMultiple(dst []float64, c float64, v []float64) {
	for k, value := range v[:len(dst)] {
		dst[k] += float64(c * value)
	}
}

// syntheticLabels draws true weights, and labels from the model with them. It reports false
// if a Poisson mean is past maxPoissonMean.
func syntheticLabels(s Spec, m *dataset.Matrix) (labels []float64, ok bool) {
	weights, random := normals(stream(s.DataSeed, weightStream), m.Columns), stream(s.DataSeed, labelStream)
	labels = make([]float64, m.Rows)
	for i := range labels {
		indices, values := m.Row(i)
		z := 0.0
		if !m.Sparse() {
			z = dot(values, weights)
		}
		for k, j := range indices {
			z += float64(values[k] * weights[j])
		}
		_, mean, _ := s.Model.loss(z, 0)
		switch {
		case s.Model == Linear:
			labels[i] = z + float64(s.Noise*normal(random))
		case s.Model == Poisson && mean > maxPoissonMean:
			return labels, false
		case s.Model == Poisson:
			labels[i] = distuv.Poisson{Lambda: mean, Src: random}.Rand()
		case random.Float64() < mean:
			labels[i] = 1
		}
	}
	return labels, true
}
