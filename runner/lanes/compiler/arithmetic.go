package compiler

import "tracker/runner/lanes/machine"

// Kernels on arrays of lanes. Package kernel says what each computes.

const affineParameters = "out *float64, outStride int, x *float64, stride int, scale, shift *float64, count, width int"

const quadraticParameters = "out, x *float64, stride int, centre, halfCurvature, slope, l1 *float64, count, width int"

const elementwiseParameters = "out *float64, outStride int, a *float64, aStride int, " +
	"b *float64, bStride, count, width int"

func elementwise(name string, f func(w *writer, out, a, b vector) vector) Kernel {
	return Kernel{name, elementwiseParameters, 4, 0, func(w *writer) {
		w.eachBundle(func() {
			out, a, b := w.inLane("out"), w.inLane("a"), w.inLane("b")
			outStride := w.bytes("outStride")
			aStride := w.bytes("aStride")
			bStride := w.bytes("bStride")
			w.repeat(w.argument("count"), func() {
				w.put(out, f(w, w.memory(at(out, 0)), w.get(a), w.memory(at(b, 0))))
				w.Increase(out, outStride)
				w.Increase(a, aStride)
				w.Increase(b, bStride)
			})
		})
	}}
}

var arithmeticKernels = []Kernel{
	elementwise("Multiply", func(w *writer, _, a, b vector) vector { return w.mul(a, b) }),
	elementwise("MultiplyAdd", func(w *writer, out, a, b vector) vector { return w.fma(a, b, out) }),
	elementwise("Divide", func(w *writer, _, a, b vector) vector { return w.div(a, b) }),
	elementwise("Threshold", func(w *writer, _, a, b vector) vector { return w.threshold(a, b) }),
	elementwise("Flush", func(w *writer, _, a, b vector) vector { return w.choose(w.less(w.abs(a), b), w.number(0), a) }),

	{"Affine", affineParameters, 4, 0, func(w *writer) {
		w.eachBundle(func() {
			out := w.inLane("out")
			outStride := w.bytes("outStride")
			scale, shift := w.argument("scale"), w.argument("shift")
			w.eachEntry(func(x vector) {
				w.put(out, w.horner(x, w.nextNumber(scale), w.nextNumber(shift)))
				w.Increase(out, outStride)
			})
		})
	}},

	{"Inner", "out, x *float64, stride int, y *float64, yStride, count, width int", 8, 0, func(w *writer) {
		w.eachBundle(func() {
			sum := w.copyOf(w.number(0))
			x := w.inLane("x")
			stride := w.bytes("stride")
			y := w.inLane("y")
			yStride := w.bytes("yStride")
			w.repeat(w.argument("count"), func() {
				w.accumulate(sum, w.memory(at(x, 0)), w.memory(at(y, 0)))
				w.Increase(x, stride)
				w.Increase(y, yStride)
			})
			w.put(w.inLane("out"), sum)
		})
	}},

	{"Distance", "out, x *float64, stride int, centre *float64, count, width int", 8, 0, func(w *writer) {
		w.eachBundle(func() {
			sum := w.get(w.inLane("out"))
			centre := w.argument("centre")
			x := w.inLane("x")
			stride := w.bytes("stride")
			w.repeat(w.argument("count"), func() {
				w.addSquaredDifference(sum, w.nextNumber(centre), w.memory(at(x, 0)))
				w.Increase(x, stride)
			})
			w.put(w.inLane("out"), sum)
		})
	}},

	{"Quadratic", quadraticParameters, 4, 0, func(w *writer) {
		w.eachBundle(func() {
			sum := w.get(w.inLane("out"))
			l1 := w.broadcast(at(w.argument("l1"), 0))
			centre := w.argument("centre")
			halfCurvature := w.argument("halfCurvature")
			slope := w.argument("slope")
			w.eachEntry(func(x vector) {
				c := w.nextNumber(centre)
				kink := w.mul(w.sub(w.abs(x), w.same(w.Compute(machine.Abs, c[0]))), l1)
				e := w.sub(x, c)
				term := w.accumulate(kink, e, w.horner(w.copyOf(e), w.nextNumber(halfCurvature), w.nextNumber(slope)))
				w.accumulate(sum, term, w.number(1))
			})
			w.put(w.inLane("out"), sum)
		})
	}},

	{"Prefetch", "a *float64, aCount int, b *float64, bCount int, c *float64, cCount int", 1, 0, func(w *writer) {
		for _, name := range []string{"a", "b", "c"} {
			w.prefetchStretch(w.argument(name), w.bytes(name+"Count"))
		}
	}},
}

// prefetchStretch uses up its arguments.
func (w *writer) prefetchStretch(from, bytes scalar) {
	w.IfAtLeast(bytes, 1, func() {
		w.Prefetch(address{Base: from, Index: bytes, Scale: 1, Offset: -1}, false) // from need not begin a line
		w.WhileAtLeast(bytes, 1, func() {
			w.Prefetch(at(from, 0), false)
			w.IncreaseBy(from, lineBytes)
			w.IncreaseBy(bytes, -lineBytes)
		})
	})
}

// addSquaredDifference takes a register at a time, and so needs only one spare.
func (w *writer) addSquaredDifference(sum, a, b vector) {
	for i := range sum {
		e := w.Compute(machine.Subtract, a[i], b[i])
		w.AddProduct(sum[i], e, e)
	}
}

// eachEntry walks the count entries of x.
func (w *writer) eachEntry(body func(x vector)) {
	x := w.inLane("x")
	stride := w.bytes("stride")
	w.repeat(w.argument("count"), func() {
		body(w.get(x))
		w.Increase(x, stride)
	})
}
