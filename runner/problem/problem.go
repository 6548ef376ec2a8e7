// Package problem defines what the methods minimise: a model on data with penalties, and its optimum.
package problem

import (
	"sync"

	"tracker/runner/dataset"
	"tracker/runner/record"
)

// Problem is F(x) = f(x) + (L2/2)‖x‖² + L1‖x‖₁, ready to run once its Record has a Solution.
type Problem struct {
	Model  *Model
	Data   *dataset.Dataset // nil for a quadratic
	Bowl   *Bowl            // a quadratic only
	L2, L1 float64
	Record record.Problem

	// Baseline is the c of the predictor a·x + c, and 0 without an intercept. Data has it taken from
	// a linear model's labels; Given is the same data with the labels as they were.
	Baseline float64
	Given    *dataset.Dataset

	where    string // in the grid, for messages
	algebra  algebra
	rootOnce sync.Once
	root     *dataset.Matrix
}

// Bowl is the quadratic f(x) = xᵀAx/2 − bᵀx with A diagonal.
type Bowl struct {
	Eigenvalues []float64 // A's diagonal
	B           []float64
	Noise       float64 // a stochastic method sees ∇f + ε with E‖ε‖² = Noise²
}

// Dimension is the number of stored weights.
func (p *Problem) Dimension() int {
	if p.Bowl != nil {
		return len(p.Bowl.Eigenvalues)
	}
	return p.Data.Train.Columns
}

// Optimum returns x*, without the baseline.
func (p *Problem) Optimum() []float64 {
	x := make([]float64, len(p.Record.Optimum))
	for j, weight := range p.Record.Optimum {
		x[j] = weight.Value
	}
	return x
}
