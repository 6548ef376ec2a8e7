package problem

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
	"tracker/runner/support/memory"
)

// Each part of the data has its own stream, so that changing noise or condition changes nothing else.
const (
	matrixStream = iota + 1
	weightStream
	labelStream
	teacherStream
)

func stream(seed int64, part uint64) *rand.Rand {
	mixer := rand.NewPCG(uint64(seed), part)
	return rand.New(rand.NewPCG(mixer.Uint64(), mixer.Uint64()))
}

// normal draws a standard normal. Stored problems were made with only a float32's digits of it.
func normal(random *rand.Rand) float64 { return float64(float32(portable.Normal(random))) }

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
		return conditioned(ctx, s, random)
	case s.sparse():
		fillSparse(m, s.Density, random)
	default:
		deviation := 1 / math.Sqrt(float64(m.Columns))
		m.Values = memory.Numbers(m.Rows * m.Columns)
		for k := range m.Values {
			m.Values[k] = deviation * normal(random)
		}
	}
	return m
}

// fillSparse makes each entry non-zero with the probability density, by drawing the gaps between them.
func fillSparse(m *dataset.Matrix, density float64, random *rand.Rand) {
	deviation := 1 / math.Sqrt(density*float64(m.Columns))
	rate := -portable.Log1p(-density)
	m.Starts = make([]int, m.Rows+1)
	for i := range m.Rows {
		for j := -1.0; ; {
			j += 1 + math.Floor(portable.Exponential(random)/rate)
			if j >= float64(m.Columns) {
				break
			}
			m.Indices = append(m.Indices, int32(j))
			m.Values = append(m.Values, deviation*normal(random))
		}
		m.Starts[i+1] = len(m.Values)
	}
}

// conditioned returns UΣVᵀ, with random singular vectors and singular values from 1 to condition.
func conditioned(ctx context.Context, s Spec, random *rand.Rand) *dataset.Matrix {
	rank := min(s.Rows, s.Features)
	orthonormal := func(length int) *dataset.Matrix {
		m := &dataset.Matrix{Rows: rank, Columns: length, Values: normals(random, rank*length)}
		linalg.Orthonormalise(ctx, m)
		return m
	}
	left := orthonormal(s.Rows)
	right := orthonormal(s.Features)
	for k, singular := range evenlySpaced(s.Condition, rank) {
		_, row := right.Row(k)
		floats.Scale(singular, row)
	}
	return linalg.Product(ctx, linalg.Transpose(left, nil), right)
}

// drawLabel draws a synthetic label for the true z. Its rounding is part of the data.
func (m *Model) drawLabel(z, noise float64, random *rand.Rand) (float64, error) {
	if m.OfResidual {
		return z + float64(noise*normal(random)), nil
	}
	return m.Draw(z, random)
}

// syntheticLabels draws true weights, and labels from the model with them.
func syntheticLabels(s Spec, m *dataset.Matrix) (labels []float64, err error) {
	if s.Teacher > 0 {
		m = teacherOutputs(s, m)
	}
	if s.Model == Softmax {
		return syntheticClasses(s, m)
	}
	weights := normals(stream(s.DataSeed, weightStream), m.Columns)
	random := stream(s.DataSeed, labelStream)
	if s.Pieces > 0 {
		drawn := slices.Clone(weights)
		for j := range weights {
			weights[j] = drawn[j*min(s.Pieces, m.Columns)/m.Columns]
		}
	}
	labels = make([]float64, m.Rows)
	for i := range labels {
		labels[i], err = s.Model.drawLabel(rowProduct(m, i, weights), s.Noise, random)
		if err != nil {
			break
		}
	}
	return labels, err
}
