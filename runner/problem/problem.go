package problem

import (
	"sync"

	"tracker/runner/dataset"
	"tracker/runner/record"
)

// Problem is F(x) = f(x) + (L2/2)‖x‖² + L1‖x‖₁ + Fused·‖Dx‖₁, ready to run once its Record has a Solution.
type Problem struct {
	Model     *Model
	Data      *dataset.Dataset   // nil for a quadratic
	Quadratic *DiagonalQuadratic // a quadratic only
	L2, L1    float64
	Record    record.Problem

	Fused float64
	Graph *Graph // D; nil without a fused penalty

	Classes int      // of a softmax model, whose labels are 0, 1, …; otherwise 0
	Network *Network // nil without hidden layers
	// GivenStart is x₀ where the grid gives it.
	GivenStart []float64
	// ClassBaselines is Baseline for each class of a softmax model, or nil.
	ClassBaselines []float64

	// Baseline is the c of the predictor a·x + c, and 0 without an intercept. Data has it taken from
	// the labels if the loss is of the residual; Given is the same data with the labels as they were.
	Baseline float64
	Given    *dataset.Dataset

	where    string // in the grid, for messages
	algebra  algebra
	rootOnce sync.Once
	root     *dataset.Matrix
}

// DiagonalQuadratic is f(x) = xᵀAx/2 − bᵀx with A diagonal.
type DiagonalQuadratic struct {
	Eigenvalues []float64 // A's diagonal
	B           []float64
	Noise       float64 // a stochastic method sees ∇f + ε with E‖ε‖² = Noise²
}

// Graph joins pairs of weights. D has a row for each edge, which is the first weight less the second.
type Graph struct {
	Edges [][2]int32
	// Bound is the largest sum of an edge's two degrees, which is at least ‖D‖².
	Bound float64
}

// Columns is the number of stored features.
func (p *Problem) Columns() int {
	if p.Quadratic != nil {
		return len(p.Quadratic.Eigenvalues)
	}
	return p.Data.Train.Columns
}

// Outputs is how many numbers the loss takes from each row.
func (p *Problem) Outputs() int { return max(p.Classes, 1) }

// Dimension is the number of stored weights. Without hidden layers they go by output, and then by column.
func (p *Problem) Dimension() int {
	if p.Network != nil {
		return p.Network.Dimension()
	}
	return p.Outputs() * p.Columns()
}

// Start returns a seed's x₀, or nil if that is zero. The caller must not change it.
func (p *Problem) Start(seed int64) []float64 {
	if p.GivenStart != nil || p.Network == nil {
		return p.GivenStart
	}
	return p.Network.draw(seed)
}

// Optimum returns x*, without the baseline.
func (p *Problem) Optimum() []float64 {
	x := make([]float64, len(p.Record.Optimum))
	for j, weight := range p.Record.Optimum {
		x[j] = weight.Value
	}
	return x
}
