package compiler

import (
	"fmt"

	"tracker/runner/loss"
)

// lossWriter writes the kernels of one loss from its formulas. Package kernel says what each computes.
type lossWriter struct{ *loss.Loss }

// field is that of one of its kernels in kernel.Set.
func (l lossWriter) field(kernel string) string { return fmt.Sprintf("Loss(%q).%s", l.Name, kernel) }

func (l lossWriter) value(w *writer, prepared, z, b vector) vector {
	return l.Value(formulas{w}, prepared, z, b).(vector)
}

func (l lossWriter) prepare(w *writer, z vector) vector  { return l.Prepare(formulas{w}, z).(vector) }
func (l lossWriter) slope(w *writer, z, b vector) vector { return l.Slope(formulas{w}, z, b).(vector) }

// withOffset adds the given offset to z. A loss of the residual has none: its labels are centred instead.
func (l lossWriter) withOffset(w *writer, z vector) vector {
	if l.OfResidual {
		return z
	}
	return w.add(z, w.broadcast(at(w.argument("offset"), 0)))
}

func (l lossWriter) kernels() []Kernel {
	laneSlopes := func(w *writer, _, z, b vector) vector { return l.slope(w, z, b) }
	kernels := []Kernel{
		l.slopes(),
		l.losses(),
		elementwise(l.field("LaneSlopes"), laneSlopes),
		elementwise(l.field("LaneLosses"), l.value),
		l.implicitSlopes(),
		{l.field("LaneImplicit"), implicitParameters, 2, 0, byLane(l.implicit)},
	}
	if l.Prepare != nil {
		prepare := func(w *writer, _, z, _ vector) vector { return l.prepare(w, z) }
		kernels = append(kernels, elementwise(l.field("Prepare"), prepare))
	}
	return kernels
}

func (l lossWriter) slopes() Kernel {
	return Kernel{l.field("Slopes"), "out, z, labels, offset *float64, rows, width int", 2, 0, func(w *writer) {
		w.eachBundle(func() {
			out := w.inLane("out")
			stride := w.bytes("width")
			w.eachPrediction(func(z, b vector) {
				w.put(out, l.slope(w, l.withOffset(w, z), b))
				w.Increase(out, stride)
			})
		})
	}}
}

func (l lossWriter) losses() Kernel {
	const parameters = "out *float64, outStride int, prepared, z, labels, reference *float64, rows, width int"
	return Kernel{l.field("Losses"), parameters, 2, 0, func(w *writer) {
		w.eachBundle(func() {
			out := w.inLane("out")
			outStride := w.bytes("outStride")
			reference := w.argument("reference")
			prepared := w.inLane("prepared")
			w.eachPrediction(func(z, b vector) {
				value := l.value(w, w.memory(at(prepared, 0)), z, b)
				w.put(out, w.add(w.sub(value, w.nextNumber(reference)), w.memory(at(out, 0))))
				w.Increase(out, outStride)
				w.Increase(prepared, w.bytes("width"))
			})
		})
	}}
}

const implicitParameters = "out, z, shrink, reach, labels, norms, offset, scratch *float64, rows, width int"

func (l lossWriter) implicitSlopes() Kernel {
	return Kernel{l.field("Implicit"), implicitParameters, 2, 0, l.implicit}
}

func (l lossWriter) implicit(w *writer) {
	if l.Iteration != nil {
		l.iterate(w)
		return
	}
	w.eachImplicitRow(func(out scalar, z, q, b vector) {
		w.put(out, l.Implicit(formulas{w}, l.withOffset(w, z), q, b).(vector))
	})
}

// iterate takes each round on all the rows in turn, whose work then overlaps.
func (l lossWriter) iterate(w *writer) {
	const mostRounds = 50
	row := rowMemory{w: w, scratch: w.argument("scratch")}
	w.eachImplicitRow(func(_ scalar, z, q, b vector) {
		l.Iteration.Start(formulas{w}, row, func() number { return l.withOffset(w, z) }, q, b)
		row.next()
	})

	rounds := w.Integer(mostRounds)
	w.repeat(rounds, func() {
		row.scratch = w.argument("scratch")
		moving := w.Integer(0)
		w.eachBundle(func() {
			row.out = w.inLane("out")
			w.repeat(w.argument("rows"), func() {
				for _, mask := range l.Iteration.Round(formulas{w}, row).(vector) {
					w.MarkLanes(moving, nil, mask)
				}
				row.next()
				w.Increase(row.out, w.bytes("width"))
			})
		})
		w.IfZeroElse(moving, func() { w.ScaleBy(rounds, 0) }, func() {})
	})
}

func (w *writer) eachPrediction(body func(z, b vector)) {
	z := w.inLane("z")
	labels := w.data("labels")
	stride := w.bytes("width")
	w.repeat(w.argument("rows"), func() {
		body(w.memory(at(z, 0)), w.nextDatum(labels))
		w.Increase(z, stride)
	})
}

// eachImplicitRow gives the z and q of each row's equation s = ℓ′(z − q·s, b).
func (w *writer) eachImplicitRow(body func(out scalar, z, q, b vector)) {
	w.eachBundle(func() {
		out := w.inLane("out")
		norms := w.data("norms")
		shrink := w.inLane("shrink")
		reach := w.inLane("reach")
		w.eachPrediction(func(z, b vector) {
			body(out, w.mul(z, w.memory(at(shrink, 0))), w.mul(w.nextDatum(norms), w.memory(at(reach, 0))), b)
			w.Increase(out, w.bytes("width"))
		})
	})
}
