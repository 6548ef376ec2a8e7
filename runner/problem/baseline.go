package problem

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
)

// With an intercept the predictor is a·x + c. The baseline c is the best constant prediction, so x₀ = 0 starts
// there and the penalties pull towards it. A loss of the residual has c taken from its labels, which keeps the digits
// that a large mean would cost every residual. The other models add it to each product.

// bestConstant returns the z with the least mean loss.
func (m *Model) bestConstant(labels []float64) (float64, error) {
	if m.merelyConvex() {
		return m.bisectConstant(labels)
	}
	return m.GLM.BestConstant(labels)
}

// referenceLosses returns the least mean loss that any predictions could have, and that of the best constant one.
func (m *Model) referenceLosses(labels []float64) (least, constant float64) {
	if !m.merelyConvex() {
		return m.GLM.References(labels)
	}
	best, _ := m.bisectConstant(labels) // without one, 0 will do
	return 0, meanOver(labels, best, m.losses().values)
}

// fitted returns the data that the model's losses see, given its baseline. It shares the rows.
func (m *Model) fitted(data *dataset.Dataset, baseline float64) *dataset.Dataset {
	if !m.OfResidual || baseline == 0 {
		return data
	}
	centre := func(e dataset.Examples) dataset.Examples {
		e.Labels = slices.Clone(e.Labels)
		floats.AddConst(-baseline, e.Labels)
		return e
	}
	centred := *data
	centred.Train = centre(data.Train)
	if data.Test != nil {
		test := centre(*data.Test)
		centred.Test = &test
	}
	return &centred
}

// Offset is what the losses add to a row's product with x.
func (p *Problem) Offset() float64 {
	if p.Model.OfResidual {
		return 0
	}
	return p.Baseline
}

// Weights returns x as it is shown or written: with the baseline in each output's intercept or bias.
func (p *Problem) Weights(x []float64) []float64 {
	weights := slices.Clone(x)
	for output, baseline := range p.Baselines() {
		weights[p.constantAt(output)] += baseline
	}
	return weights
}

// constantAt is the place of the weight that an output's baseline is shown in.
func (p *Problem) constantAt(output int) int {
	if p.Network != nil {
		return p.Dimension() - p.Outputs() + output
	}
	return (output+1)*p.Columns() - 1
}
