package machine

import "encoding/binary"

// armInstruction has the manual's operands Rd (or Rt), Rn, Rm and Ra.
type armInstruction struct {
	form       armForm
	code       uint32
	transfer   *transfer
	d, n, m, a register
	number     int // an offset, a label or a constant's place in the pool
}

type armForm uint8

const (
	plain     armForm = iota
	omitted           // leaves no code
	copying           // leaves none if d turns out to be m
	selecting         // d = n where a is set, and m elsewhere
	atOffset          // a transfer
	literal           // loads from the pool of constants, which follows the code
	branching
	labelling
)

// armReach is the bytes that a conditional branch or a literal load can span.
const armReach = 1 << 20

type armEncoder struct {
	assigned     []byte
	words        []uint32
	labelAt      []int
	jumps, reads []armReference
	unpaired     *armInstruction // the last word's, if that is a transfer which the next may join
}

type armReference struct{ at, target int }

func (m *arm) encode(assigned []byte) (code []byte) {
	e := armEncoder{assigned: assigned, labelAt: make([]int, m.labels)}
	for i := range m.instructions {
		e.instruction(&m.instructions[i])
	}
	e.words = append(e.words, a64Ret)
	for _, r := range e.jumps {
		e.resolve(r, e.labelAt[r.target])
	}
	const wordsInConstant = 4
	e.words = append(e.words, make([]uint32, -len(e.words)&(wordsInConstant-1))...)
	for _, r := range e.reads {
		e.resolve(r, len(e.words)+wordsInConstant*r.target)
	}
	code, _ = binary.Append(code, binary.LittleEndian, e.words)
	for _, c := range m.constants {
		code, _ = binary.Append(code, binary.LittleEndian, c[:])
	}
	return code
}

func (e *armEncoder) resolve(r armReference, position int) {
	distance := uint32(position - r.at)
	if e.words[r.at] == a64B {
		e.words[r.at] |= distance % (1 << 26)
	} else {
		e.words[r.at] |= distance % (1 << 19) << 5
	}
}

func (e *armEncoder) write(code uint32, d, n, m, a register) {
	field := func(r register) uint32 { return uint32(e.assigned[r]) }
	e.words = append(e.words, code|field(d)|field(n)<<5|field(a)<<10|field(m)<<16)
	e.unpaired = nil
}

func (e *armEncoder) same(a, b register) bool { return e.assigned[a] == e.assigned[b] }

func (e *armEncoder) instruction(in *armInstruction) {
	switch in.form {
	case omitted:
		return
	case copying:
		if e.same(in.d, in.m) {
			return
		}
	case selecting:
		e.selection(in)
		return
	case atOffset:
		e.transfer(in)
		return
	case literal:
		e.reads = append(e.reads, armReference{len(e.words), in.number})
	case branching:
		e.jumps = append(e.jumps, armReference{len(e.words), in.number})
	case labelling:
		e.labelAt[in.number] = len(e.words)
		e.unpaired = nil
		return
	}
	e.write(in.code, in.d, in.n, in.m, in.a)
}

// selection picks the instruction that overwrites the operand whose register the result was given.
func (e *armEncoder) selection(in *armInstruction) {
	mask, then, otherwise := in.a, in.n, in.m
	switch {
	case e.same(in.d, then):
		e.write(neonBif, in.d, otherwise, mask, 0)
	case e.same(in.d, otherwise):
		e.write(neonBit, in.d, then, mask, 0)
	default:
		e.instruction(&armInstruction{form: copying, code: neonOrr, d: in.d, n: mask, m: mask})
		e.write(neonBsl, in.d, then, otherwise, 0)
	}
}

// transfer joins two of neighbouring places into one LDP or STP.
func (e *armEncoder) transfer(in *armInstruction) {
	const pairReach = 64
	first := e.unpaired
	if first != nil && first.transfer == in.transfer && first.n == in.n &&
		first.number+1 == in.number && !e.same(first.d, in.d) {
		e.words = e.words[:len(e.words)-1]
		e.write(in.transfer.pair|uint32(first.number)<<15, first.d, in.n, 0, in.d)
		return
	}
	e.write(in.transfer.offset|uint32(in.number)<<10, in.d, in.n, 0, 0)
	if in.transfer.pair != 0 && in.number < pairReach {
		e.unpaired = in
	}
}
