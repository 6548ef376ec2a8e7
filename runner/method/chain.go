package method

import (
	"slices"

	"tracker/runner/lanes/program"
)

// Chain joins the last walk of a RowWise step to the first of the next step, which saves a pass over the state.
// Its results are those of the two walks, but wait in numbers of their own until that step begins.
type Chain struct {
	Stage   int // whose walk it replaces
	Walk    *program.Program
	Product Ahead // of the next row with the walk's Read
	Totals  []Ahead
}

// Ahead is a number that waits at From, for its place at To.
type Ahead struct{ From, To int32 }

// chain returns nil unless the first stage reads the row once, at a state vector. That stage's coefficients
// must be the same at every step.
func (l *lowering) chain(stages []Stage) *Chain {
	last := len(stages) - 1
	if stages[last].Walk == nil {
		last--
	}
	first := stages[0]
	// A table's mean moves after the step, too late for the next one.
	if last <= 0 || len(first.Reads) != 1 || len(stages[last].Walk.Stores) == 0 || l.plan.Correction == LessTable {
		return nil
	}
	c := &Chain{Stage: last, Walk: stages[last].Walk.Clone()}
	moved := map[program.Value]program.Value{} // where each of the first walk's values is in the chained one
	for _, store := range c.Walk.Stores {
		moved[store.Vector] = store.Value
	}
	move := func(v program.Value) program.Value {
		if to, has := moved[v]; has {
			return to
		}
		return v
	}
	for i, in := range first.Walk.Instructions {
		ahead := func() Ahead { return Ahead{l.newNumber(zero), in.Target} }
		switch {
		case slices.Contains(in.Operands(), program.Gradient): // the row itself, which only its product reads
			continue
		case in.Op == program.Total && in.Target == first.Reads[0].Point:
			point := first.Walk.Instructions[in.B-program.Results].Terms
			if len(point) != 1 || point[0].Coefficient != program.Plus || !point[0].Value.IsVector() {
				return nil
			}
			c.Walk.Read = point
			c.Product = ahead()
			continue
		case in.Op == program.Total:
			c.Totals = append(c.Totals, ahead())
			in.Target = c.Totals[len(c.Totals)-1].From
		}
		operands := []*program.Value{&in.A, &in.B, &in.C}[:in.Op.Operands()]
		in.Terms = slices.Clone(in.Terms)
		for k := range in.Terms {
			operands = append(operands, &in.Terms[k].Value)
		}
		for _, operand := range operands {
			*operand = move(*operand)
		}
		moved[program.Results+program.Value(i)] = addInstruction(c.Walk, in)
	}
	c.Walk = c.Walk.Frozen()
	return c
}
