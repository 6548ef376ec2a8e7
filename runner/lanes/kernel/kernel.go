// Package kernel holds the static vector kernels of each instruction set, and emits those of a program.
//
// A kernel works on arrays of vectors. A vector has width lanes, a multiple of Set.Lanes; a stride is
// the number of float64s from one vector to the next, and is the width where no other is given.
// With far at 1, a kernel looks program.LookAhead indices ahead, and starts to load those columns.
// Nothing here checks bounds: use package lanes.
package kernel

import (
	"tracker/runner/lanes/compiler"
	"tracker/runner/lanes/machine"
	"tracker/runner/lanes/program"
)

//go:generate go run ../generate

// Set is the kernels of one instruction set.
type Set struct {
	Lanes int // in one register

	Multiply    Elementwise // out = a·b
	MultiplyAdd Elementwise // out += a·b
	Divide      Elementwise // out = a/b
	Threshold   Elementwise // out = a, moved towards zero by b
	Flush       Elementwise // out = a, or zero where |a| < b
	CopyWhere   Elementwise // out = a where b > 0

	Greater         Elementwise // out = the greater of a and b, or a if that is NaN
	WherePositive   Elementwise // out = b where a > 0, and otherwise 0
	Tanh            Elementwise // out = tanh a
	TimesTanhSlope  Elementwise // out = (1 − a²)·b
	ExpOfDifference Elementwise // out = exp(a − b), for a ≤ b
	LogOfSum        Elementwise // out = log a, for a ≥ 1

	// Affine sets outⱼ = scaleⱼ·xⱼ + shiftⱼ.
	Affine func(out *float64, outStride int, x *float64, stride int, scale, shift *float64, count, width int)
	// Inner sets out = Σ xⱼ·yⱼ.
	Inner func(out, x *float64, stride int, y *float64, yStride, count, width int)
	// Distance adds Σ (xⱼ − centreⱼ)² to out.
	Distance func(out, x *float64, stride int, centre *float64, count, width int)
	// Quadratic adds Σ halfCurvatureⱼ·e² + slopeⱼ·e + l1·(|xⱼ| − |centreⱼ|) to out, with e = xⱼ − centreⱼ.
	Quadratic func(out, x *float64, stride int, centre, halfCurvature, slope, l1 *float64, count, width int)
	// Prefetch starts to load three stretches of float64s into the cache.
	Prefetch func(a *float64, aCount int, b *float64, bCount int, c *float64, cCount int)

	// Product sets outᵢ = startᵢ + Σ a[i·rowStride + k·innerStride]·xₖ.
	Product func(out, start *float64, startStride int, a *float64, rowStride, innerStride int,
		x *float64, stride, rows, inner, width int)
	// MatrixProduct has a vector for each entry of b, and DataProduct one number.
	MatrixProduct, DataProduct MatrixProduct
	// Interleave sets each lane of out to its row, of count values, which is at least Lanes.
	// With far at 1, it prefetches the rows that are listed next.
	Interleave func(out, values *float64, rows *int32, count, width, far int)
	// SparseProduct sets outᵢ = row i · x, and SparseSpread adds slopesᵢ × row i to x.
	SparseProduct, SparseSpread Sparse
	// Piece gives the line offset − push·weight on which a·S(x − push·a, limit) lies, for a row a.
	Piece func(offset, weight, x, push, limit *float64, indices *int32, values *float64, count, width int)
	// AddThresholdedMove adds S(x − push·a, limit) − S(x, limit) to out.
	AddThresholdedMove func(out, x, push, limit *float64, indices *int32, values *float64, count, width int)

	Orthant Orthant
	Losses  map[string]*Loss // by name

	// ScaledAdvance and these are lanes.Scaled's. Their numbers are its vectors, in order,
	// and then the loss's offset, program.MaxWidth apart.
	Plain, Snapshot, Table Scaled
	RecallingDot           ScaledDot
	ScaledAdvance          func(numbers *float64, width int)

	// These are the interpreter's. Vector j of an operand a lies aAt[j] bytes from it. Out may be an operand.
	Ops [program.Cos]Op // for each op that is neither a sum nor slow
	// Sums, by their number of terms, have the same factors for every j, and RowSums end with slope·valuesⱼ.
	Sums, RowSums, VaryingSums [compiler.MostTerms + 1]Sum
	// Total adds Σ aⱼ·bⱼ to sum, and Dot adds Σ aⱼ·valuesⱼ.
	Total func(sum, a *float64, aAt *int, b *float64, bAt *int, count, width int)
	Dot   func(sum, a *float64, aAt *int, values *float64, count, width int)
	// WholePower sets out = aⁿ. It squares and multiplies in the order that portable.Pow does.
	WholePower func(out, a *float64, n, width int)

	// PulledCatchUp is x ← S(c·x + k·g, t) in each listed column, where g lies apart from x and the column's
	// entry of the table holds c, k and t. It skips the lanes that cross zero, and sets their bits.
	PulledCatchUp func(state *float64, stride, apart, width int, table *float64, entries *uint16,
		indices *int32, crossed *uint32, count, far int)
}

// Elementwise combines count vectors. A stride of 0 uses one vector throughout.
type Elementwise func(out *float64, outStride int, a *float64, aStride int, b *float64, bStride, count, width int)

// MatrixProduct sets out = start + a·b. Each matrix is followed by the strides of its rows and of its columns.
type MatrixProduct func(out *float64, outRow int, start *float64, startRow, startColumn int,
	a *float64, aRow, aInner int, b *float64, bInner, bColumn int, rows, columns, inner, width int)

// Op sets outⱼ = op(aⱼ, bⱼ, cⱼ).
type Op func(out *float64, outAt *int, a *float64, aAt *int, b *float64, bAt *int, c *float64, cAt *int,
	count, width int)

// Sum sets outⱼ = aⱼ·aFactorⱼ + bⱼ·bFactorⱼ + …, from the left, by fused multiply-add.
type Sum func(out *float64, outAt *int, a *float64, aAt *int, b *float64, bAt *int, c *float64, cAt *int,
	aFactor *float64, aFactorAt *int, bFactor *float64, bFactorAt *int, cFactor *float64, cFactorAt *int,
	slope, values *float64, count, width int)

// Sparse works on compressed rows, whose indices and values begin at the first row's.
type Sparse func(perRow, x *float64, stride int, starts *int, indices *int32, values *float64, rows, width, far int)

// Orthant is the kernels of the functions in package lanes that keep to one.
type Orthant struct {
	Residual   func(residual, orthant, x, start, share, limit *float64, count, width int)
	Block      func(residual, orthant, x, direction, blocked *float64, count, width int)
	Kinks      func(kinks, x, direction, first *float64, count, width int)
	Move       func(out, kinks, x, direction, step *float64, count, width int)
	AddPenalty func(x, start, limit, sum *float64, count, width int)
}

// Loss is for the generated constructors. It returns the named entry of Losses, which it adds if need be.
func (s *Set) Loss(name string) *Loss {
	if s.Losses[name] == nil {
		s.Losses[name] = new(Loss)
	}
	return s.Losses[name]
}

// Loss is the kernels of one loss ℓ(z, b), for a vector z and a label b in each row.
type Loss struct {
	// Slopes sets outᵢ = ℓ′(zᵢ + offset, bᵢ). Here and in Implicit, a loss of the residual ignores the offset.
	Slopes func(out, z, labels, offset *float64, rows, width int)
	// Prepare, if there is one, sets out to the first part of the work on the loss of a.
	Prepare Elementwise
	// Losses adds ℓ(zᵢ, bᵢ) − referenceᵢ to outᵢ.
	Losses func(out *float64, outStride int, prepared, z, labels, reference *float64, rows, width int)
	// Implicit sets outᵢ to the s with s = ℓ′(shrink·zᵢ + offset − reach·normsᵢ·s, bᵢ).
	// It takes loss.Slots vectors of scratch for each row. LaneImplicit has a label and a norm for each lane.
	Implicit, LaneImplicit func(out, z, shrink, reach, labels, norms, offset, scratch *float64, rows, width int)

	// These give ℓ′(a, b) and ℓ(a, b), with a label for each lane. LaneLosses finds what was prepared in out.
	LaneSlopes, LaneLosses Elementwise

	PlainSteps, SnapshotSteps, TableSteps ScaledSteps
}

// Scaled is the kernels of a scaled step that walk the state, in which g lies apart from w by as much as apart.
type Scaled struct {
	Dot  ScaledDot
	Move func(state *float64, stride, apart, width int, numbers, slope, change *float64,
		indices *int32, values *float64, count int)
	Peek func(state *float64, stride, apart, width int, numbers, out *float64, outStride, columns int)
}

// ScaledDot sets out to row · x, and withG to row · g if there is a g. Set.RecallingDot is given withG.
type ScaledDot func(state *float64, stride, apart, width int, numbers, out, withG *float64,
	indices *int32, values *float64, count, far int)

// ScaledSteps takes count whole steps, whose bounds and labels are program.DrawBytes apart. Share is one
// over the number of rows. It gives each step's product, and peeks after each into the next lanes of out.
type ScaledSteps func(state *float64, stride, apart, width int, numbers, kept,
	share *float64, rows *int32, bounds *int, labels *float64,
	indices *int32, values *float64, count int, products, out *float64, outStride, columns int)

// Family is the constructors of the sets that one instruction set can run.
type Family struct {
	Vectors []func() *Set // the narrowest first, which has one lane
	Alone   func() *Set   // for a width of 1 and no other
	// Assembler is for the kernels of programs, with as many lanes as a set has. Without one they are interpreted.
	Assembler func(lanes int, parameters []string) machine.Assembler
}

// Available holds the family of each instruction set that this processor has, by name.
var Available = map[string]Family{"go": {[]func() *Set{portable}, portable, nil}}
