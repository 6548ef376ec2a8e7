package method

import (
	"slices"

	"tracker/runner/lanes/program"
)

// numbers gives a block's numbers their places, and writes the programs that work them out.
// Each is worked out in the first stage that needs it.
type numbers struct {
	from    *lowering
	places  map[id]int32
	uniform []id
	pending []id // in the order in which they can be worked out

	// A step leaves to these the numbers that stay the same through an epoch.
	prepared *numbers
	changed  uint64 // the states that the step changes

	varying  bool // some number asked for so far changes at every step
	unsteady bool // some number changes at all
}

func newNumbers(l *lowering) *numbers { return &numbers{from: l, places: map[id]int32{}} }

// prepareFor makes these the numbers of a step with the given changes.
func (s *numbers) prepareFor(changes []change) *numbers {
	for _, c := range changes {
		s.changed |= 1 << c.state
	}
	s.prepared = newNumbers(s.from)
	return s.prepared
}

// assign gives a place to a number that a walk or a read will set.
func (s *numbers) assign(v id) int32 {
	s.places[v] = s.from.newNumber(v)
	return s.places[v]
}

// number returns the place of v, and sees that it is worked out.
func (s *numbers) number(v id) int32 {
	g := s.from.graph
	n, f := g.nodes[v], g.facts[v]
	varies := f.stage > 0 || f.states&s.changed != 0 || f.inputs.has(stepInput, scheduleInput)
	s.varying = s.varying || varies
	s.unsteady = s.unsteady || varies || f.states != 0 || f.inputs.has(stepsInput, epochInput, epochLengthInput)
	if place, known := s.places[v]; known {
		return place
	}
	switch {
	case v == g.input(etaInput):
		return EtaNumber
	case v == g.input(betaInput):
		return BetaNumber
	case n.kind == state:
		return s.from.places[int(n.index)]
	case n.kind == constant:
	case s.prepared != nil && !varies:
		return s.prepared.number(v)
	case g.isUniform(v):
		s.uniform = append(s.uniform, v)
	default:
		for _, operand := range n.usedOperands() {
			s.number(operand)
		}
		s.pending = append(s.pending, v)
	}
	return s.assign(v)
}

// usedOperands are those of a sum, a difference or an applied op.
func (n node) usedOperands() []id {
	operands := n.operands()
	if n.kind == applied {
		return operands[:n.op.Operands()]
	}
	return operands[:2]
}

// flush returns programs that work out the pending numbers, and then make the changes to state numbers.
// A slow op has a program to itself, so that it holds up no other.
func (s *numbers) flush(changes []change) (programs []*program.Program) {
	g := s.from.graph
	changes = slices.DeleteFunc(slices.Clone(changes), func(c change) bool { return g.isVector(c.value) })
	for _, c := range changes {
		s.number(c.value)
	}
	p := &program.Program{}
	values := map[id]program.Value{}
	endProgram := func() {
		if len(p.Instructions) > 0 {
			programs = append(programs, p.Frozen())
		}
		p = &program.Program{}
		values = map[id]program.Value{}
	}
	value := func(v id) program.Value {
		if _, known := values[v]; !known {
			terms := []program.Term{{Value: program.One, Coefficient: s.number(v)}}
			values[v] = addInstruction(p, program.Instruction{Terms: terms})
		}
		return values[v]
	}
	keep := func(place int32, v program.Value) {
		addInstruction(p, program.Instruction{Op: program.Keep, A: v, Target: place})
	}

	for _, v := range s.pending {
		n := g.nodes[v]
		slow := n.kind == applied && n.op.Slow()
		if slow {
			endProgram()
		}
		values[v] = addInstruction(p, arithmetic(n, value))
		keep(s.places[v], values[v])
		if slow {
			endProgram()
		}
	}
	for _, c := range changes {
		value(c.value) // all are read before any is set
	}
	for _, c := range changes {
		keep(s.from.places[c.state], value(c.value))
	}
	endProgram()
	s.pending = nil
	return programs
}

func arithmetic(n node, value func(id) program.Value) program.Instruction {
	if n.kind == applied {
		return opInstruction(n, value)
	}
	terms := []program.Term{{Value: value(n.a), Coefficient: program.Plus}, {Value: value(n.b), Coefficient: program.Plus}}
	if n.kind == subtracted {
		terms[1].Coefficient = program.Minus
	}
	return program.Instruction{Terms: terms}
}

// finish returns the block of these numbers, without its empty stages.
func (s *numbers) finish(stages []Stage, work int64) Block {
	b := Block{Work: work, uniform: s.from.formula(s.uniform...)}
	for _, v := range s.uniform {
		b.Uniform = append(b.Uniform, s.places[v])
	}
	b.Stages = slices.DeleteFunc(stages, func(s Stage) bool {
		return s.Numbers == nil && s.Walk == nil && s.EdgeWalk == nil && s.Reads == nil && s.Maps == nil
	})
	return b
}
