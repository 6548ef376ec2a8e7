package lanes

import (
	"tracker/runner/lanes/compiler"
	"tracker/runner/lanes/kernel"
	"tracker/runner/loss"
)

// Loop takes many steps in one call, each on one dense row, with the bits of calling their parts in turn.
type Loop struct {
	kernel          *kernel.Emitted
	arguments       compiler.LoopArguments
	width           int
	uniform         int // numbers in each step
	divergenceLimit float64
}

// LoopSetting is what stays the same from one call of a loop to the next.
type LoopSetting struct {
	Parts        []compiler.Part
	Measures     bool
	Loss         *Loss
	State        State
	Coefficients Array
	Slope, Out   []float64 // of the walks
	Values       []float64 // of all the rows
	Centre       []float64 // of the distances
	Kept         Array     // each row's slope, for a part that corrects
	PackWidth    int       // the stride of Kept, and of the products and distances

	// Each step prefetches these columns of the row that comes so many steps later.
	PrefetchFrom, PrefetchTo, PrefetchAhead int
}

// NewLoop returns nil where a part must be interpreted.
func (k *Kernels) NewLoop(s LoopSetting) *Loop {
	l := &Loop{width: s.State.Width}
	for _, part := range s.Parts {
		if part.Program != nil && !k.emits(part.Program) {
			return nil
		}
		l.uniform += len(part.Numbers)
	}
	l.kernel = kernel.EmitLoop(k.target(l.width),
		compiler.Loop{Loss: s.Loss.described, Parts: s.Parts, Measures: s.Measures})
	if l.kernel == nil {
		return nil
	}
	columns := s.State.Columns()
	l.arguments = compiler.LoopArguments{
		Arguments: compiler.Arguments{
			State: s.State.data, Stride: s.State.columnStride(), Count: columns, OutStride: s.PackWidth,
			Coefficients: s.Coefficients.data, Spill: NewArray(l.kernel.Spill, 1).data,
			Indices: first(Counting(columns), columns), Values: first(s.Values, columns), Centre: first(s.Centre, columns),
			Slope: first(s.Slope, l.width), Out: first(s.Out, l.width),
		},
		Kept: s.Kept.data, Offset: &s.Loss.offset, DivergenceLimit: &l.divergenceLimit,
		Scratch:      NewArray(loss.Slots, l.width).data,
		PrefetchFrom: s.PrefetchFrom, PrefetchCount: s.PrefetchTo - s.PrefetchFrom, PrefetchAhead: s.PrefetchAhead,
	}
	return l
}

// Measure gives a loop that measures the places for its next steps' products and distances.
// It will stop at a step that leaves a distance beyond the divergence limit.
func (l *Loop) Measure(products, distances Array, divergenceLimit float64) {
	l.arguments.Products = products.data
	l.arguments.Distances = distances.data
	l.divergenceLimit = divergenceLimit
}

// Run takes up to count steps, and returns how many. It reads the rows and draws that it prefetches, too.
func (l *Loop) Run(count int, rows []int32, draws []Draw, uniform []float64) int {
	a := &l.arguments
	a.Rounds, a.Taken = count, 0
	a.Rows = first(rows, count+a.PrefetchAhead)
	a.Draws = &first(draws, count+a.PrefetchAhead).From
	a.Uniform = first(uniform, count*l.uniform)
	l.kernel.Run(&a.Arguments)
	return int(a.Taken)
}
