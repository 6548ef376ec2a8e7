package compiler

import (
	"math"
	"strings"

	"tracker/runner/lanes/machine"
)

// Kernels for Newton's method with l1, which keeps to an orthant. Package lanes says what each computes.

var orthantKernels = []Kernel{
	packed("Orthant.Residual", "residual, orthant, x, start", "share, limit", func(w *writer, v func(string) vector) {
		x, limit := w.copyOf(v("x")), w.copyOf(v("limit"))
		r := w.accumulate(w.sub(v("start"), x), w.neg(v("share")), v("residual"))
		atZero := w.apply(machine.Equal, x, w.number(0))
		side := w.apply(machine.Sign, x)
		r = w.choose(atZero, w.threshold(r, limit), w.sub(r, w.mul(side, limit)))
		w.store(v("residual"), r)
		w.store(v("orthant"), w.choose(atZero, w.apply(machine.Sign, r), side))
	}),
	packed("Orthant.Block", "residual, orthant, x, direction", "blocked", func(w *writer, v func(string) vector) {
		zero := w.number(0)
		leaves := w.less(w.mul(v("direction"), v("orthant")), zero)
		wrong := w.apply(machine.Both, w.apply(machine.Equal, v("x"), zero), leaves)
		w.store(v("residual"), w.choose(wrong, zero, v("residual")))
		w.store(v("orthant"), w.choose(wrong, zero, v("orthant")))
		w.store(v("blocked"), w.choose(wrong, w.number(1), v("blocked")))
	}),
	packed("Orthant.Kinks", "kinks, x, direction", "first", func(w *writer, v func(string) vector) {
		x, direction := w.copyOf(v("x")), w.copyOf(v("direction"))
		kink := w.choose(w.less(w.mul(x, direction), w.number(0)), w.div(w.neg(x), direction), w.number(math.Inf(1)))
		w.store(v("kinks"), kink)
		w.store(v("first"), w.atMost(v("first"), kink))
	}),
	packed("Orthant.Move", "out, kinks, x, direction", "step", func(w *writer, v func(string) vector) {
		step := w.copyOf(v("step"))
		stopped := w.apply(machine.LessEqual, v("kinks"), step)
		w.store(v("out"), w.choose(stopped, w.number(0), w.fma(step, v("direction"), v("x"))))
	}),
	packed("Orthant.AddPenalty", "x, start", "limit, sum", func(w *writer, v func(string) vector) {
		x := w.copyOf(v("x"))
		e := w.sub(x, v("start"))
		term := w.accumulate(w.mul(w.abs(x), v("limit")), e, w.mul(e, w.number(0.5)))
		w.store(v("sum"), w.add(term, v("sum")))
	}),
	elementwise("CopyWhere", func(w *writer, out, a, b vector) vector { return w.choose(w.less(w.number(0), b), a, out) }),
}

// packed describes a kernel on some arrays without gaps, and some single vectors. Its body finds each by name.
func packed(field, arrays, vectors string, body func(w *writer, v func(name string) vector)) Kernel {
	return Kernel{field, arrays + ", " + vectors + " *float64, count, width int", 2, 0, func(w *writer) {
		w.eachBundle(func() {
			places := map[string]scalar{}
			stride := w.bytes("width")
			for name := range strings.SplitSeq(arrays+", "+vectors, ", ") {
				places[name] = w.inLane(name)
			}
			w.repeat(w.argument("count"), func() {
				body(w, func(name string) vector { return w.memory(at(places[name], 0)) })
				for name := range strings.SplitSeq(arrays, ", ") {
					w.Increase(places[name], stride)
				}
			})
		})
	}}
}
