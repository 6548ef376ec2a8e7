package method

import "tracker/runner/lanes/program"

// walk writes a program on the columns.
type walk struct {
	*block
	program.Program
	values map[id]program.Value
}

func (b *block) newWalk() *walk { return &walk{block: b, values: map[id]program.Value{}} }

func addInstruction(p *program.Program, in program.Instruction) program.Value {
	p.Instructions = append(p.Instructions, in)
	return program.Results + program.Value(len(p.Instructions)-1)
}

// value returns the result of an instruction that equals the vector v.
func (w *walk) value(v id) program.Value {
	if value, known := w.values[v]; known {
		return value
	}
	n := w.nodes[v]
	if n.kind == applied {
		w.values[v] = addInstruction(&w.Program, opInstruction(n, w.value))
		return w.values[v]
	}
	terms := w.programTerms(w.ownTerms(v))
	if len(terms) == 1 && terms[0].Coefficient == program.Plus && terms[0].Value >= program.Results {
		w.values[v] = terms[0].Value
	} else {
		w.values[v] = addInstruction(&w.Program, program.Instruction{Terms: terms})
	}
	return w.values[v]
}

func opInstruction(n node, value func(id) program.Value) program.Instruction {
	var operands [3]program.Value
	for i := range n.op.Operands() {
		operands[i] = value(n.operands()[i])
	}
	return program.Instruction{Op: n.op, A: operands[0], B: operands[1], C: operands[2]}
}

// programTerms puts those of weight ±1 first, which spares a multiplication.
func (w *walk) programTerms(terms []term) []program.Term {
	var plain, weighted []program.Term
	for _, t := range terms {
		switch value := w.operand(t.vector); {
		case t.weight == one && value != program.One:
			plain = append(plain, program.Term{Value: value, Coefficient: program.Plus})
		case t.weight == minusOne && value != program.One:
			plain = append(plain, program.Term{Value: value, Coefficient: program.Minus})
		default:
			weighted = append(weighted, program.Term{Value: value, Coefficient: w.number(t.weight)})
		}
	}
	return append(plain, weighted...)
}

func (w *walk) operand(v id) program.Value {
	switch n := w.nodes[v]; {
	case n.kind == state:
		return program.Value(w.lowering.places[int(n.index)])
	case n.kind == read && !w.rowWise, n.kind == graphProduct:
		return w.results[v]
	case n.kind == row:
		return program.Gradient
	case n.kind == ones:
		return program.One
	}
	return w.value(v)
}

func (w *walk) total(number int32, a, b program.Value) {
	addInstruction(&w.Program, program.Instruction{Op: program.Total, A: a, B: b, Target: number})
}

func (w *walk) store(vector int32, v id) {
	w.Stores = append(w.Stores, program.Store{Vector: program.Value(vector), Value: w.value(v)})
}

// finish returns the program, or nil if it does nothing.
func (w *walk) finish() *program.Program {
	if len(w.Instructions) == 0 {
		return nil
	}
	return w.Program.Frozen()
}
