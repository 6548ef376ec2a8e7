package compiler

import "tracker/runner/lanes/program"

// The tasks that run a step over the columns of the state.

func (e *evaluator) read() {
	e.startWalk()
	out := e.inLane("out")
	e.eachListedColumn(nil, func() {
		e.put(out, e.sum(e.program.Read))
		e.IncreaseBy(out, e.vectorBytes())
	})
}

func (e *evaluator) take() {
	e.startWalk()
	gradient := e.inLane("gradient")
	e.withTotals(func() {
		e.eachListedColumn(nil, func() {
			e.values[program.Gradient] = e.get(gradient)
			e.IncreaseBy(gradient, e.vectorBytes())
			e.execute()
		})
	})
}

func (e *evaluator) rowDot() {
	e.startWalk()
	value := e.row("values")
	sum := e.copyOf(e.number(0))
	e.eachListedColumn(nil, func() { e.accumulate(sum, e.sum(e.program.Read), value()) })
	e.put(e.inLane("out"), sum)
}

func (e *evaluator) rowStep() {
	e.startWalk()
	e.useSlope()
	value := e.row("values")
	e.withTotals(func() {
		e.eachListedColumn(nil, func() {
			e.values[program.Gradient] = value()
			e.execute()
		})
	})
}

// chain takes a step on a dense row and reads the next one in the same walk, which may also measure the new iterate.
func (e *evaluator) chain(measures bool) {
	e.startWalk()
	e.useSlope()
	value := e.row("values")
	next := e.row("next")
	sum := e.copyOf(e.number(0))
	var centre address
	var distance vector
	if measures {
		centre = e.numbers("centre")
		distance = e.copyOf(e.number(0))
	}
	e.withTotals(func() {
		e.eachColumn(func() {
			e.values[program.Gradient] = value()
			e.execute()
			e.accumulate(sum, e.sum(e.program.Read), next())
			if measures {
				e.addSquaredDifference(distance, e.broadcast(centre), e.value(0))
			}
		})
	})
	e.put(e.inLane("out"), sum)
	if measures {
		e.put(e.inLane("distance"), distance)
	}
}

func (e *evaluator) apply() {
	e.startWalk()
	e.withTotals(func() { e.eachColumn(e.execute) })
}

func (e *evaluator) planarApply() {
	e.apart = e.bytes("apart")
	e.apply()
}
