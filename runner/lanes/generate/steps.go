package main

import "tracker/runner/lanes/program"

// Kernels that run one program over the columns of the state.

const (
	stateParameters = "state *float64, stride, width int, "
	rowParameters   = "indices *int32, values *float64, count int"
	chainParameters = stateParameters + "coefficients, slope, out, values, next *float64, count int"
)

func stepKernels(p *program.Program) []kernel {
	reads, steps := len(coefficientsOf(p.Read)), len(coefficientsOf(allTerms(p)))
	return []kernel{
		{"Read", stateParameters + "coefficients, out *float64, indices *int32, count int", 4, reads, func(w *writer) {
			w.eachBundle(func() {
				e, out := w.newEvaluator(p, p.Read), w.inLane("out")
				e.eachColumn(nil, func() {
					w.put(out, e.sum(p.Read))
					w.increase(out, e.width)
				})
			})
		}},
		{"Step", stateParameters + "coefficients, gradient *float64, indices *int32, count int", 4, steps, func(w *writer) {
			w.eachBundle(func() {
				e, gradient := w.newEvaluator(p, allTerms(p)), w.inLane("gradient")
				e.eachColumn(nil, func() {
					e.values[program.Gradient] = w.get(gradient)
					w.increase(gradient, e.width)
					e.execute()
				})
			})
		}},
		{"RowDot", stateParameters + "coefficients, out *float64, " + rowParameters, 4, reads, func(w *writer) {
			w.eachBundle(func() {
				e := w.newEvaluator(p, p.Read)
				value, sum := e.numbers("values"), w.copyOf(w.number(0))
				e.eachColumn(nil, func() { w.accumulate(sum, e.sum(p.Read), w.spread(value)) })
				w.put(w.inLane("out"), sum)
			})
		}},
		{"RowStep", stateParameters + "coefficients, slope *float64, " + rowParameters, 4, steps, func(w *writer) {
			w.eachBundle(func() {
				e := w.newRowEvaluator(p, allTerms(p))
				value := e.numbers("values")
				e.eachColumn(nil, func() {
					e.values[program.Gradient] = w.spread(value)
					e.execute()
				})
			})
		}},
		{"RowStepDistance", chainParameters + ", distance, centre *float64", 4, steps + reads, func(w *writer) { w.chain(p, true) }},
		{"RowStepDot", chainParameters, 4, steps + reads, func(w *writer) { w.chain(p, false) }},
	}
}

// chain takes a step on a dense row and reads the next one in the same walk, which may also measure the new iterate.
func (w *writer) chain(p *program.Program, measures bool) {
	w.eachBundle(func() {
		e := w.newRowEvaluator(p, append(allTerms(p), p.Read...))
		value, next, sum := e.numbers("values"), e.numbers("next"), w.copyOf(w.number(0))
		var centre address
		var distance vector
		if measures {
			centre, distance = e.numbers("centre"), w.copyOf(w.number(0))
		}
		e.column = e.state
		e.run(func() {
			e.values = map[program.Value]vector{program.Gradient: w.spread(value)}
			e.execute()
			w.accumulate(sum, e.sum(p.Read), w.spread(next))
			if measures {
				w.addSquaredDifference(distance, w.spread(centre), e.value(0))
			}
			w.increase(e.column, e.stride)
		})
		if w.put(w.inLane("out"), sum); measures {
			w.put(w.inLane("distance"), distance)
		}
	})
}
