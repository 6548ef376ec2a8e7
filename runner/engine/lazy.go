package engine

import (
	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// laziness is a way to take sparse steps that cost only their rows' non-zeros.
type laziness int

const (
	eager  laziness = iota // none: every column is stepped
	late                   // see lateColumns
	scaled                 // see scaledColumns
)

// lazySteps takes a tile's steps in one of those ways. Between them its state is not up to date.
type lazySteps interface {
	// setCoefficients takes those of the next steps, and beginEpoch follows an epoch's first.
	setCoefficients(coefficients []float64)
	beginEpoch()
	// step takes one step, on the pack's rows from the given one on.
	step(first int, measure bool)
	// stepsLeft is how many steps may be taken before settle, which brings the state up to date.
	stepsLeft() int64
	settle()
	// peek sets out to the iterate. It changes nothing, or a run's bits would depend on when it was measured.
	peek(out lanes.Array)
	save(lane int, to *Saved)
	// restore is called for each lane in turn, after beginEpoch.
	restore(lane int, from *Saved)
}

// longestWindow is the most steps between two calls of settle. It bounds the rounding that builds up.
const longestWindow = radix * radix

// chooseLaziness picks the cheapest way for a step of the given drift and coefficients.
func (f *Former) chooseLaziness() laziness {
	d, r := f.drift, &f.recorder
	if d == nil {
		return eager
	}
	first := make([]float64, d.Coefficients)
	d.OneStep(first, 1, r.Coefficients)
	// Scaled steps want the mean gradient, if there is one, right beside x.
	g, fixed := d.Fixed()
	if d.Scales() && r.Slope != method.Solved && fixed == r.Slope.Corrected() && (!fixed || g == 1 && r.MeanGradient() == 1) && staysInScale(first[0]) {
		return scaled
	}
	// A pulled column that changes sign at every step has no short cut.
	if _, pulled := d.Pull(); pulled && (first[0] <= 0 || r.Varies) {
		return eager
	}
	// In steps of one column: a catch-up costs about three, and keeping a varying table many more.
	cost := 3 * batchEntries(f.problem, f.spec)
	if r.Varies {
		cost += float64(100 * d.Coefficients)
	}
	if cost >= float64(f.problem.Dimension()) {
		return eager
	}
	return late
}

func newLazySteps(t *tile, drift *program.Drift) lazySteps {
	switch t.pack.form.laziness {
	case late:
		return newLateColumns(t, drift)
	case scaled:
		return newScaledColumns(t, drift)
	}
	return nil
}

// eachBlock walks the tile's columns in blocks that stay in the first-level cache.
func (t *tile) eachBlock(do func(from, count int)) {
	const blockNumbers = 2048
	columns, size := t.pack.Dimension(), max(1, blockNumbers/(t.width*t.state.Vectors))
	for from := 0; from < columns; from += size {
		do(from, min(size, columns-from))
	}
}
