package machine

import (
	"encoding/binary"
	"math/bits"
)

// instruction has the manual's operands: ModRM's reg and r/m, and VEX's vvvv, which is the source.
type instruction struct {
	*opcode
	reg, source, mask register
	rm                location
	immediate         int32
}

// location is a register, which is then the base, or a place in memory.
type location struct {
	kind        locationKind
	scale       uint8
	base, index register
	offset      int32 // in the pool, the constant's number
}

type locationKind uint8

const (
	inRegister locationKind = iota
	inMemory
	onStack
	inPool // of constants, which follows the code
)

type encoder struct {
	*x86
	assigned []byte
	code     []byte

	labelAt      []int
	jumps, reads []reference
}

// reference is a 32-bit distance in the code, from the end of its instruction to a label or a constant.
type reference struct{ at, end, target int }

func (m *x86) encode(assigned []byte) []byte {
	e := encoder{x86: m, assigned: assigned, labelAt: make([]int, m.labels)}
	for _, in := range m.instructions {
		e.instruction(in)
	}
	if !m.single {
		e.bytes(0xc5, 0xf8, 0x77) // VZEROUPPER, or Go's SSE instructions would be slow
	}
	e.bytes(0xc3) // RET
	for _, r := range e.jumps {
		e.resolve(r, e.labelAt[r.target])
	}
	e.pool()
	return e.code
}

func (e *encoder) bytes(b ...byte) { e.code = append(e.code, b...) }
func (e *encoder) int32(n int32)   { e.code = binary.LittleEndian.AppendUint32(e.code, uint32(n)) }

func (e *encoder) resolve(r reference, position int) {
	binary.LittleEndian.PutUint32(e.code[r.at:], uint32(position-r.end))
}

func (e *encoder) pool() {
	copies := max(e.lanes, 2) // bitwise instructions have no scalar form
	if e.wide {
		copies = 1 // EVEX broadcasts
	}
	for len(e.code)%(8*copies) != 0 {
		e.bytes(0xcc) // INT3
	}
	for _, r := range e.reads {
		e.resolve(r, len(e.code)+8*copies*r.target)
	}
	for _, c := range e.constants {
		for range copies {
			e.code = binary.LittleEndian.AppendUint64(e.code, c)
		}
	}
}

func (e *encoder) instruction(in instruction) {
	reg := e.assigned[in.reg] | in.extension
	base, index := e.assigned[in.rm.base], e.assigned[in.rm.index]
	if (in.opcode == mov || in.opcode == vload.packed) && in.rm.kind == inRegister && reg == base {
		return
	}
	high := reg>>3&1<<2 | index>>3<<1 | base>>3&1 // R, X and B: the registers' fourth bits
	unit := int32(1)                              // of a one-byte offset
	switch {
	case in.encoding == pseudo:
		e.labelAt[in.immediate] = len(e.code)
		return
	case in.encoding == jump:
		e.legacy(in.opcode, 0)
		e.jumps = append(e.jumps, reference{len(e.code), len(e.code) + 4, int(in.immediate)})
		e.int32(0)
		return
	case in.encoding == legacy:
		e.legacy(in.opcode, high)
	case in.encoding == vector && e.wide:
		unit = e.evex(in, high, reg, base)
	default:
		e.vex(in, high)
	}
	e.operands(in, reg&7<<3, unit)
	switch {
	case in.opcode == vblendvpd:
		e.bytes(e.assigned[in.mask] << 4)
	case in.immediateBytes == 1:
		e.bytes(byte(in.immediate))
	case in.immediateBytes == 4:
		e.int32(in.immediate)
	}
}

func bit(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func (e *encoder) legacy(op *opcode, high byte) {
	if op.w || high != 0 {
		e.bytes(0x40 | bit(op.w)<<3 | high)
	}
	if op.escape == escape0F {
		e.bytes(0x0f)
	}
	e.bytes(op.code)
}

// vex and evex store the bits of registers inverted.
func (e *encoder) vex(in instruction, high byte) {
	long := in.encoding == vex256 || in.encoding == vector && !e.single
	last := ^e.assigned[in.source]&15<<3 | bit(long)<<2 | in.prefix
	if in.escape == escape0F && !in.w && high&3 == 0 {
		e.bytes(0xc5, ^high>>2<<7|last, in.code)
	} else {
		e.bytes(0xc4, ^high<<5|in.escape, bit(in.w)<<7|last, in.code)
	}
}

// evex returns the bytes that a one-byte offset counts in, which are those that the instruction reads.
func (e *encoder) evex(in instruction, high, reg, base byte) (unit int32) {
	const length512 = 2 << 5
	source := e.assigned[in.source]
	high |= base >> 4 << 1 // X is the fifth bit of a vector register
	broadcast := in.rm.kind == inPool && in.opcode != vbroadcastsd
	e.bytes(0x62,
		^high<<5|^reg&16|in.escape,
		0x84|^source&15<<3|in.prefix,
		length512|bit(broadcast)<<4|^source&16>>1|e.assigned[in.mask],
		in.code)
	if in.opcode == vbroadcastsd {
		return 8
	}
	return 64
}

// operands writes ModRM, SIB and the offset.
func (e *encoder) operands(in instruction, reg byte, unit int32) {
	const (
		shortOffset, longOffset, direct = 1 << 6, 2 << 6, 3 << 6
		hasSIB, noIndex, relative       = 4, 4, 5
	)
	at, base := in.rm, e.assigned[in.rm.base]&7
	switch at.kind {
	case inRegister:
		e.bytes(direct | reg | base)
		return
	case inPool:
		e.bytes(reg | relative)
		e.reads = append(e.reads, reference{len(e.code), len(e.code) + 4 + in.immediateBytes, int(at.offset)})
		e.int32(0)
		return
	case onStack:
		base = stackPointer
	}

	mode := byte(longOffset)
	short := int8(at.offset / unit)
	if at.offset == 0 && base != relative {
		mode = 0
	} else if int32(short)*unit == at.offset {
		mode = shortOffset
	}
	switch {
	case at.index != 0:
		e.bytes(mode|reg|hasSIB, byte(bits.TrailingZeros8(at.scale))<<6|e.assigned[at.index]&7<<3|base)
	case base == hasSIB:
		e.bytes(mode|reg|hasSIB, noIndex<<3|base)
	default:
		e.bytes(mode | reg | base)
	}
	if mode == shortOffset {
		e.bytes(byte(short))
	} else if mode == longOffset {
		e.int32(at.offset)
	}
}
