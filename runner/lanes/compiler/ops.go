package compiler

import (
	"tracker/runner/lanes/machine"
	"tracker/runner/lanes/program"
)

// op gives the bits of op.Apply, for an op that is not slow.
func (w *writer) op(op program.Op, a, b, c vector) vector {
	indicator := func(comparison machine.Operation) vector {
		return w.choose(w.apply(comparison, a, b), w.number(1), w.number(0))
	}
	// The machine's Min and Max pass on only a NaN of b.
	unlessNaN := func(extreme machine.Operation) vector {
		return w.choose(w.apply(machine.Equal, a, a), w.apply(extreme, a, b), a)
	}
	switch op {
	case program.Threshold:
		return w.threshold(a, b)
	case program.Product:
		return w.mul(a, b)
	case program.Quotient:
		return w.div(a, b)
	case program.Root:
		return w.apply(machine.Root, a)
	case program.Abs:
		return w.abs(a)
	case program.Sign:
		return w.apply(machine.Sign, a)
	case program.Min:
		return unlessNaN(machine.Min)
	case program.Max:
		return unlessNaN(machine.Max)
	case program.Less:
		return indicator(machine.Less)
	case program.LessEqual:
		return indicator(machine.LessEqual)
	case program.Equal:
		return indicator(machine.Equal)
	case program.Floor:
		return w.floor(a)
	case program.Exp:
		return w.fullExp(a)
	case program.Log:
		return w.log(a)
	case program.Select:
		return w.choose(w.apply(machine.Equal, a, w.number(0)), c, b)
	}
	panic("compiler: no vector instructions for " + op.String())
}
