package compiler

import (
	"maps"
	"slices"

	"tracker/runner/lanes/program"
)

// repeatSteps takes several steps in the listed columns, which stay in registers meanwhile. Each step waits
// for the one before, so as many columns as fit take theirs side by side.
func (e *evaluator) repeatSteps() {
	const mostColumns = 8
	free := e.Registers() - workingRegisters(e.program) - len(coefficientsOf(termsOf(e.program, true)))
	together := min(max(free/max(len(e.program.Stores), 1), 1), mostColumns)

	indices, left := e.argument("indices"), e.argument("count")
	e.WhileAtLeast(left, 1, func() {
		columns := make([]scalar, together)
		held := make([]map[program.Value]vector, together)
		for i := range columns {
			e.column = e.listedOrFirst(indices, left, i)
			columns[i] = e.column
			held[i] = map[program.Value]vector{}
			for _, store := range e.program.Stores {
				held[i][store.Vector] = e.copyOf(e.memory(e.vectorAt(store.Vector)))
			}
		}
		e.repeat(e.argument("rounds"), func() {
			for i := range columns {
				e.column = columns[i]
				e.stepInRegisters(held[i])
			}
		})
		for i := range columns {
			e.column = columns[i]
			for _, store := range e.program.Stores {
				e.putAt(e.vectorAt(store.Vector), held[i][store.Vector])
			}
		}
		e.IncreaseBy(indices, 4*together)
		e.IncreaseBy(left, -together)
	})
}

// workingRegisters is about how many one step needs for its intermediate results.
func workingRegisters(p *program.Program) int {
	hasPolynomial := func(in program.Instruction) bool { return in.Op == program.Exp || in.Op == program.Log }
	if slices.ContainsFunc(p.Instructions, hasPolynomial) {
		return 12
	}
	return 4
}

// listedOrFirst finds column i of those that are left. The first stands in for any beyond the last:
// stepping two copies of it side by side does no harm.
func (e *evaluator) listedOrFirst(indices, left scalar, i int) scalar {
	place := e.Integer(0)
	if i > 0 {
		e.IfAtLeast(left, i+1, func() { e.IncreaseBy(place, i) })
	}
	return e.columnAt(e.inLane("state"), address{Base: indices, Index: place, Scale: 4}, e.bytes("stride"))
}

func (e *evaluator) stepInRegisters(held map[program.Value]vector) {
	e.values = maps.Clone(held)
	e.calculate()
	var results []vector
	for _, store := range e.program.Stores {
		result := e.values[store.Value]
		// A result may be another vector's own register, which is about to change.
		if slices.ContainsFunc(e.program.Stores,
			func(other program.Store) bool { return held[other.Vector][0] == result[0] }) {
			result = e.copyOf(result)
		}
		results = append(results, result)
	}
	for i, store := range e.program.Stores {
		e.Move(held[store.Vector][0], results[i][0])
	}
}
