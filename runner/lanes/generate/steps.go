package main

import "tracker/runner/lanes/program"

// Kernels that run one program over the columns of the state.

const (
	stateParameters = "state *float64, stride, width int, "
	rowParameters   = "indices *int32, values *float64, count int"
)

func stepKernels(p *program.Program) []kernel {
	reads, steps := len(coefficientsOf(p.Read)), len(coefficientsOf(allTerms(p)))
	return []kernel{
		{"Read", stateParameters + "coefficients, out *float64, indices *int32, count int", 4, reads, func(w *writer) {
			w.eachBundle(func() {
				e, out := w.newEvaluator(p.Read), w.inLane("out")
				e.eachColumn(func() {
					w.put(out, e.sum(p.Read))
					w.increase(out, e.width)
				})
			})
		}},
		{"Step", stateParameters + "coefficients, gradient *float64, indices *int32, count int", 4, steps, func(w *writer) {
			w.eachBundle(func() {
				e, gradient := w.newEvaluator(allTerms(p)), w.inLane("gradient")
				e.eachColumn(func() {
					e.values[program.Gradient] = w.get(gradient)
					w.increase(gradient, e.width)
					e.run(p)
				})
			})
		}},
		{"RowDot", stateParameters + "coefficients, out *float64, " + rowParameters, 4, reads, func(w *writer) {
			w.eachBundle(func() {
				e, values, sum := w.newEvaluator(p.Read), w.argument("values"), w.copyOf(w.number(0))
				e.eachColumn(func() { w.accumulate(sum, e.sum(p.Read), w.nextNumber(values)) })
				w.put(w.inLane("out"), sum)
			})
		}},
		{"RowStep", stateParameters + "coefficients, slope *float64, " + rowParameters, 4, steps, func(w *writer) {
			w.eachBundle(func() {
				e, values := w.newRowEvaluator(allTerms(p)), w.argument("values")
				e.eachColumn(func() {
					e.values[program.Gradient] = w.nextNumber(values)
					e.run(p)
				})
			})
		}},
		{"RowStepDot", stateParameters + "coefficients, slope, out, values, next *float64, count int", 4, steps + reads, func(w *writer) {
			w.eachBundle(func() {
				e := w.newRowEvaluator(append(allTerms(p), p.Read...))
				values, next, sum := w.argument("values"), w.argument("next"), w.copyOf(w.number(0))
				e.column = e.state
				w.repeat(w.argument("count"), func() {
					e.values = map[program.Value]vector{program.Gradient: w.nextNumber(values)}
					e.run(p)
					w.accumulate(sum, e.sum(p.Read), w.nextNumber(next))
					w.increase(e.column, e.stride)
				})
				w.put(w.inLane("out"), sum)
			})
		}},
	}
}

func driftKernels(d *program.Drift) []kernel {
	kernels := []kernel{{"CatchUp", stateParameters + "table *float64, entries, indices *int32, crossed *uint32, count int", 4, 0, func(w *writer) {
		w.eachBundle(func() {
			e := w.newEvaluator(nil)
			if g, pulled := d.Pull(); pulled {
				crossed := w.argument("crossed")
				e.eachLateColumn(func() { e.catchUpUnlessCrossing(g, crossed) })
			} else {
				e.eachLateColumn(func() { e.run(&d.Program) })
			}
		})
	}}}
	if _, pulled := d.Pull(); pulled {
		return kernels
	}
	return append(kernels, kernel{"CatchUpDot", stateParameters + "table *float64, entries *int32, coefficients, out *float64, " + rowParameters, 4, 0, func(w *writer) {
		w.eachBundle(func() {
			e, values, sum := w.newEvaluator(d.Read), w.argument("values"), w.copyOf(w.number(0))
			stepCoefficient := e.coefficient
			e.eachLateColumn(func() {
				e.run(&d.Program)
				e.coefficient = stepCoefficient
				w.accumulate(sum, e.sum(d.Read), w.nextNumber(values))
			})
			w.put(w.inLane("out"), sum)
		})
	}})
}

// eachLateColumn walks the listed columns, each with its coefficients at its own entry of the table.
func (e *evaluator) eachLateColumn(body func()) {
	table, entries := e.inLane("table"), e.argument("entries")
	e.eachColumn(func() {
		entry, reached := e.moved(table, e.nextIndex(entries)), int16(0)
		// A drift uses its coefficients once each, in order.
		e.coefficient = func(c int16) vector {
			for ; reached < c; reached++ {
				e.increase(entry, e.width)
			}
			return e.memory(at(entry, 0))
		}
		body()
	})
}

// catchUpUnlessCrossing is x ← S(c·x + k·g, t), but marks and skips the lanes where g is strong
// enough to carry x through zero, and does: the formula does not hold there.
func (e *evaluator) catchUpUnlessCrossing(g program.Value, crossed scalar) {
	x := e.value(0)
	kept := e.mul(x, e.coefficient(0))
	pull := e.mul(e.value(g), e.coefficient(1))
	limit := e.coefficient(2)
	next := e.threshold(e.add(kept, pull), limit)
	// On x's own side of zero, the pull and the threshold together take away |k·g| + t.
	opposed := e.less(e.mul(x, pull), e.number(0))
	strong := e.apply(opBoth, opposed, e.less(limit, e.abs(pull)))
	crosses := e.apply(opBoth, strong, e.less(e.abs(kept), e.add(e.abs(pull), limit)))
	e.putAt(e.vectorAt(0), e.choose(crosses, x, next))

	bits := e.integer(0)
	for i, mask := range crosses {
		e.markLanes(bits, e.laneNumber(i), mask)
	}
	e.storeOr(at(crossed, 0), bits)
	e.increaseBy(crossed, 4)
}
