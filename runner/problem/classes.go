package problem

import (
	"fmt"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/record"
)

// DefaultClasses is how many classes synthetic softmax data has, unless the grid says.
const DefaultClasses = 3

// logShares returns the log of each class's share of the training rows, which is the best constant prediction.
func logShares(data *dataset.Dataset) []float64 {
	shares := make([]float64, len(data.Classes))
	for _, label := range data.Train.Labels {
		shares[int(label)]++
	}
	for class, rows := range shares {
		shares[class] = portable.Log(rows / float64(data.Train.Rows))
	}
	return shares
}

// Baselines returns the c of each output, which is 0 without an intercept.
func (p *Problem) Baselines() []float64 {
	baselines := make([]float64, p.Outputs())
	baselines[0] = p.Baseline
	copy(baselines, p.ClassBaselines)
	return baselines
}

// Named returns x with each weight's feature, name and baseline. A class's weights are named "class: column",
// and their features are counted on from the last class's.
func (p *Problem) Named(x []float64) []record.Weight {
	weights := make([]record.Weight, 0, len(x))
	for output, baseline := range p.Baselines() {
		prefix := ""
		if p.Classes > 0 {
			prefix = p.Data.Classes[output] + ": "
		}
		for _, column := range p.Data.Columns {
			feature := int64(output)*p.Data.Features + column.Feature
			weight := record.Weight{Feature: feature, Name: prefix + column.Name, Value: x[len(weights)]}
			weights = append(weights, weight)
		}
		weights[len(weights)-1].Baseline = baseline
	}
	return weights
}

// syntheticClasses draws true weights for each class, and labels from the softmax model with them.
func syntheticClasses(s Spec, m *dataset.Matrix) ([]float64, error) {
	weights := stream(s.DataSeed, weightStream)
	random := stream(s.DataSeed, labelStream)
	labels := make([]float64, m.Rows)
	best := make([]float64, m.Rows)
	for class := range s.Classes {
		x := normals(weights, m.Columns)
		for i := range labels {
			// The largest of the outputs, each with Gumbel noise, is a draw from their softmax.
			z := rowProduct(m, i, x) - portable.Log(-portable.Log(random.Float64()))
			if class == 0 || z > best[i] {
				labels[i], best[i] = float64(class), z
			}
		}
	}
	drawn := map[float64]bool{}
	for _, label := range labels {
		drawn[label] = true
	}
	if len(drawn) < s.Classes {
		return labels, fmt.Errorf("the synthetic rows have only %d of the %d classes; give it more rows, "+
			"or another data_seed", len(drawn), s.Classes)
	}
	return labels, nil
}

// rowProduct is row i's product with x.
func rowProduct(m *dataset.Matrix, i int, x []float64) (z float64) {
	indices, values := m.Row(i)
	if !m.Sparse() {
		return portable.FrozenDot(values, x)
	}
	for k, j := range indices {
		z += float64(values[k] * x[j])
	}
	return z
}
