package machine

import (
	"maps"
	"math/bits"
	"slices"
)

// arm chooses the instructions of 64-bit Arm. This file has those for integers, addresses and branches.
type arm struct {
	allocator
	lanes        int
	parameters   []string
	instructions []armInstruction
	labels       int
	constants    []laneBits
	depth        int // of the body that is being written

	// What is in registers already. A label ends that.
	sums   map[Address]register // of a base and an index
	recent map[laneBits]recentConstant
}

// NewArm returns an assembler for arm64, with NEON's 2 lanes to a register or with 1. Each parameter is one word.
func NewArm(lanes int, parameters []string) Assembler {
	return &arm{lanes: lanes, parameters: parameters, sums: map[Address]register{}, recent: map[laneBits]recentConstant{}}
}

func (m *arm) Lanes() int     { return m.lanes }
func (m *arm) Registers() int { return 32 }

func (m *arm) Assemble() (code []byte, lacking int) {
	numbers := make([]byte, m.Registers())
	for i := range numbers {
		numbers[i] = byte(i)
	}
	// R18 is the system's, and those from R27 on are Go's.
	assigned, lacking := m.assign([classes][]byte{scalars: slices.Concat(numbers[:18], numbers[19:27]), vectors: numbers})
	if lacking > 0 {
		return nil, lacking
	}
	code = m.encode(assigned)
	if len(code) >= armReach {
		return nil, 1 // a narrower bundle is shorter
	}
	return code, 0
}

func (m *arm) add(in armInstruction) {
	m.touch(in.d, in.n, in.m, in.a)
	m.instructions = append(m.instructions, in)
}

// define adds an instruction that writes a new register, and returns that.
func (m *arm) define(c class, in armInstruction) register {
	in.d = m.newRegister(c)
	m.add(in)
	return in.d
}

// change adds an instruction that reads a scalar and writes it.
func (m *arm) change(s Scalar, code uint32, by Scalar) {
	other, _ := by.(register)
	m.add(armInstruction{code: code, d: s.(register), n: s.(register), m: other})
	maps.DeleteFunc(m.sums, func(at Address, _ register) bool { return at.Base == s || at.Index == s })
}

func (m *arm) Argument(name string) Scalar {
	i := slices.Index(m.parameters, name)
	if i < 0 {
		panic("machine: no parameter " + name)
	}
	// The caller's link register comes first.
	return m.define(scalars, armInstruction{code: a64Argument | uint32(1+i)<<10})
}

func (m *arm) Integer(n int) Scalar {
	first := a64Movz | uint32(uint16(n))<<5
	rest := uint16(0)
	if n < 0 {
		first = a64Movn | uint32(^uint16(n))<<5
		rest = 0xffff
	}
	s := m.define(scalars, armInstruction{code: first})
	for quarter := uint32(1); quarter < 4; quarter++ {
		part := uint16(n >> (16 * quarter))
		if part != rest {
			m.add(armInstruction{code: a64Movk | quarter<<21 | uint32(part)<<5, d: s})
		}
	}
	return s
}

func (m *arm) CopyScalar(s Scalar) Scalar {
	r := m.newCopy(s.(register))
	m.add(armInstruction{form: copying, code: a64Mov, d: r, m: s.(register)})
	return r
}

func (m *arm) Increase(s, by Scalar) { m.change(s, a64Add, by) }
func (m *arm) Decrease(s, by Scalar) { m.change(s, a64Sub, by) }
func (m *arm) Scale(s, by Scalar)    { m.change(s, a64Mul, by) }

func (m *arm) ShiftRight(s Scalar, bits int) { m.change(s, a64Ubfm|uint32(bits)<<16|63<<10, nil) }

func fits12Bits(n int) bool { return 0 <= n && n < 1<<12 }

func (m *arm) IncreaseBy(s Scalar, n int) {
	switch {
	case n == 0:
	case fits12Bits(n):
		m.change(s, a64AddImm|uint32(n)<<10, nil)
	case fits12Bits(-n):
		m.change(s, a64SubImm|uint32(-n)<<10, nil)
	default:
		m.Increase(s, m.Integer(n))
	}
}

func (m *arm) ScaleBy(s Scalar, n int) {
	if n <= 0 || n&(n-1) != 0 {
		m.Scale(s, m.Integer(n))
		return
	}
	shift := log2(n)
	m.change(s, a64Ubfm|-shift%64<<16|(63-shift)<<10, nil)
}

func log2(n int) uint32 { return uint32(bits.TrailingZeros(uint(n))) }

func (m *arm) OffsetFrom(base, offset Scalar) Scalar {
	m.Increase(offset, base)
	return offset
}

// access returns a transfer at an address. An instruction has an index or an offset but not both,
// so others may come first.
func (m *arm) access(t *transfer, at Address) armInstruction {
	base := at.Base.(register)
	if at.Index != nil {
		// A whole register is seldom alone: its neighbours will want the sum.
		if at.Offset == 0 && t.bytes < 16 && (at.Scale == 1 || at.Scale == t.bytes) {
			return armInstruction{code: t.indexed(at.Scale > 1), n: base, m: at.Index.(register)}
		}
		base = m.sum(Address{Base: at.Base, Index: at.Index, Scale: at.Scale})
	}
	if at.Offset%t.bytes != 0 || !fits12Bits(at.Offset/t.bytes) {
		return armInstruction{code: t.indexed(false), n: base, m: m.Integer(at.Offset).(register)}
	}
	return armInstruction{form: atOffset, transfer: t, n: base, number: at.Offset / t.bytes}
}

func (m *arm) sum(at Address) register {
	if m.sums[at] == 0 {
		m.sums[at] = m.define(scalars, armInstruction{
			code: a64Add | log2(at.Scale)<<10, n: at.Base.(register), m: at.Index.(register),
		})
	}
	return m.sums[at]
}

func (m *arm) store(t *transfer, at Address, r register) {
	in := m.access(t, at)
	in.d = r
	m.add(in)
}

func (m *arm) LoadInteger(at Address, bytes int) Scalar {
	return m.define(scalars, m.access(loadInteger[bytes], at))
}

func (m *arm) StoreOr(at Address, bits Scalar) {
	all := m.LoadInteger(at, 4)
	m.change(all, a64Orr, bits)
	m.store(store32, at, all.(register))
}

func (m *arm) Prefetches() bool { return true }

func (m *arm) Prefetch(at Address, soon bool) {
	level := prefetchL2
	if soon {
		level = prefetchL1
	}
	m.add(m.access(level, at))
}

func (m *arm) newLabel() int {
	m.labels++
	return m.labels - 1
}

// body writes what may be skipped or repeated.
func (m *arm) body(write func()) {
	m.depth++
	write()
	m.depth--
}

func (m *arm) place(label int) {
	m.add(armInstruction{form: labelling, number: label})
	clear(m.sums)
	clear(m.recent)
}

// A condition writes what its branch needs, and returns the branch.
type condition func() armInstruction

func (m *arm) branch(when condition, label int) {
	in := when()
	in.form, in.number = branching, label
	m.add(in)
}

func always() armInstruction { return armInstruction{code: a64B} }

// testing is the condition of CBZ or CBNZ.
func testing(code uint32, s Scalar) condition {
	return func() armInstruction { return armInstruction{code: code, d: s.(register)} }
}

func (m *arm) comparing(code uint32, s Scalar, n int) condition {
	return func() armInstruction {
		if fits12Bits(n) {
			m.add(armInstruction{code: a64CmpImm | uint32(n)<<10, n: s.(register)})
		} else {
			m.add(armInstruction{code: a64Cmp, n: s.(register), m: m.Integer(n).(register)})
		}
		return armInstruction{code: code}
	}
}

func (m *arm) unless(skip condition, body func()) {
	done := m.newLabel()
	m.branch(skip, done)
	m.body(body)
	m.place(done)
}

// repeat runs body once unless it is to be skipped, and then as long as it is wanted again.
func (m *arm) repeat(skip, again condition, body func()) {
	start := m.newLabel()
	m.unless(skip, func() {
		m.loop(func() {
			m.place(start)
			body()
			m.branch(again, start)
		})
	})
}

func (m *arm) IfAtLeast(s Scalar, n int, body func()) { m.unless(m.comparing(a64Blt, s, n), body) }

func (m *arm) WhileAtLeast(s Scalar, n int, body func()) {
	m.repeat(m.comparing(a64Blt, s, n), m.comparing(a64Bge, s, n), body)
}

func (m *arm) CountUp(s Scalar, body func()) {
	m.repeat(testing(a64Cbz, s), testing(a64Cbnz, s), func() {
		body()
		m.IncreaseBy(s, 1)
	})
}

func (m *arm) IfZeroElse(s Scalar, then, otherwise func()) {
	done := m.newLabel()
	m.unless(testing(a64Cbnz, s), func() {
		then()
		m.branch(always, done)
	})
	m.body(otherwise)
	m.place(done)
}
