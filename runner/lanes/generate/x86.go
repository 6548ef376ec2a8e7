package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	avo "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// x86 writes AVX-512 or AVX2 assembly, or for one lane AVX2's scalar instructions.
type x86 struct {
	*build.Context
	laneCount int
	wide      bool // AVX-512
	single    bool
	labels    int
	constants map[uint64]avo.Mem
}

func newX86(lanes int) *x86 {
	return &x86{Context: build.NewContext(), laneCount: lanes, wide: lanes == 8, single: lanes == 1, constants: map[uint64]avo.Mem{}}
}

// compile allocates registers. It fails if the kernels need more than the machine has.
func (m *x86) compile() (*ir.File, error) {
	file, err := m.Result()
	if err != nil {
		panic(err)
	}
	if err := pass.Compile.Execute(file); err != nil {
		return nil, err
	}
	for _, function := range file.Functions() {
		for _, id := range function.Allocation {
			if !m.wide && id.Kind() == reg.KindVector && id.Index() >= 16 {
				return nil, fmt.Errorf("%s needs more than 16 vector registers", function.Name)
			}
		}
	}
	return file, nil
}

func (m *x86) lanes() int { return m.laneCount }

type instruction = func(...avo.Op)

// pick returns the form of an instruction that this machine uses.
func (m *x86) pick(packed, single instruction) instruction {
	if m.single {
		return single
	}
	return packed
}

func (m *x86) begin(name, parameters string) {
	m.Function(name)
	m.Attributes(attr.NOSPLIT)
	m.SignatureExpr("func(" + parameters + ")")
	m.labels = 0
}

func (m *x86) end() {
	if !m.single {
		m.VZEROUPPER()
	}
	m.RET()
}

func gp(s scalar) reg.GPVirtual { return s.(reg.GPVirtual) }

func (m *x86) argument(name string) scalar { return m.Load(m.Param(name), m.GP64()) }

func (m *x86) integer(n int) scalar {
	s := m.GP64()
	m.MOVQ(avo.I32(n), s)
	return s
}

func (m *x86) copyScalar(s scalar) scalar {
	copied := m.GP64()
	m.MOVQ(gp(s), copied)
	return copied
}

func (m *x86) loadInteger(at address, bytes int) scalar {
	s := m.GP64()
	map[int]func(avo.Op, avo.Op){2: m.MOVWQZX, 4: m.MOVLQSX, 8: m.MOVQ}[bytes](memory(at), s)
	return s
}

func (m *x86) increase(s, by scalar)         { m.ADDQ(gp(by), gp(s)) }
func (m *x86) increaseBy(s scalar, n int)    { m.ADDQ(avo.I32(n), gp(s)) }
func (m *x86) decrease(s, by scalar)         { m.SUBQ(gp(by), gp(s)) }
func (m *x86) scale(s, by scalar)            { m.IMULQ(gp(by), gp(s)) }
func (m *x86) scaleBy(s scalar, n int)       { m.IMUL3Q(avo.I32(n), gp(s), gp(s)) }
func (m *x86) shiftRight(s scalar, bits int) { m.SHRQ(avo.U8(bits), gp(s)) }
func (m *x86) zero(s scalar)                 { m.MOVQ(avo.I32(0), gp(s)) }

func (m *x86) offsetFrom(base, offset scalar) scalar {
	m.increase(offset, base)
	return offset
}

func (m *x86) prefetch(at address, soon bool) {
	if soon {
		m.PREFETCHT0(memory(at))
	} else {
		m.PREFETCHT1(memory(at))
	}
}

func (m *x86) label(kind string) string {
	m.labels++
	return fmt.Sprint(kind, m.labels)
}

func (m *x86) whileAtLeast(s scalar, n int, body func()) {
	loop, done := m.label("loop"), m.label("done")
	m.CMPQ(gp(s), avo.I32(n))
	m.JL(avo.LabelRef(done))
	m.Label(loop)
	body()
	m.CMPQ(gp(s), avo.I32(n))
	m.JGE(avo.LabelRef(loop))
	m.Label(done)
}

func (m *x86) countUp(s scalar, body func()) {
	loop, done := m.label("loop"), m.label("done")
	m.TESTQ(gp(s), gp(s))
	m.JZ(avo.LabelRef(done))
	m.Label(loop)
	body()
	m.ADDQ(avo.I8(1), gp(s))
	m.JNZ(avo.LabelRef(loop))
	m.Label(done)
}

func (m *x86) ifZeroElse(s scalar, then, otherwise func()) {
	other, done := m.label("else"), m.label("done")
	m.TESTQ(gp(s), gp(s))
	m.JNZ(avo.LabelRef(other))
	then()
	m.JMP(avo.LabelRef(done))
	m.Label(other)
	otherwise()
	m.Label(done)
}

func (m *x86) ifAtLeast(s scalar, n int, body func()) {
	skip := m.label("skip")
	m.CMPQ(gp(s), avo.I32(n))
	m.JL(avo.LabelRef(skip))
	body()
	m.Label(skip)
}

func memory(a address) avo.Mem {
	mem := avo.Mem{Base: gp(a.base), Disp: a.offset}
	if a.index != nil {
		mem = mem.Idx(gp(a.index), uint8(a.scale))
	}
	return mem
}

func (m *x86) vector() reg.VecVirtual {
	if m.wide {
		return m.ZMM()
	} else if m.single {
		return m.XMM()
	}
	return m.YMM()
}

// either returns a register or memory operand, and register always a register.
func either(v operand) avo.Op {
	if a, ok := v.(address); ok {
		return memory(a)
	}
	return v.(avo.Op)
}

func (m *x86) register(v operand) avo.Op {
	if avo.IsMem(either(v)) {
		v = m.load(v)
	}
	return either(v)
}

func (m *x86) constant(c float64) operand { return m.constantBits(math.Float64bits(c)) }

func (m *x86) constantBits(bits uint64) avo.Mem {
	if _, known := m.constants[bits]; !known {
		m.constants[bits] = m.StaticGlobal(fmt.Sprintf("c%016x", bits))
		m.DataAttributes(attr.RODATA | attr.NOPTR)
		for range max(m.lanes(), 2) { // bitwise instructions have no scalar form
			m.AppendDatum(avo.U64(bits))
		}
	}
	return m.constants[bits]
}

func (m *x86) load(from operand) operand {
	v := m.vector()
	if m.single && avo.IsMem(either(from)) {
		m.VMOVSD(either(from), v)
	} else {
		m.VMOVUPD(either(from), v)
	}
	return v
}

func (m *x86) broadcast(at address) operand {
	if m.single {
		return m.load(at)
	}
	v := m.vector()
	m.VBROADCASTSD(memory(at), v)
	return v
}

func (m *x86) store(at address, v operand) { m.pick(m.VMOVUPD, m.VMOVSD)(m.register(v), memory(at)) }

func (m *x86) compute(op operation, v ...operand) operand {
	const signBit, lessOrdered = 1 << 63, avo.U8(0x11)
	if m.wide && op == opLess {
		mask := m.K()
		m.VCMPPD(lessOrdered, either(v[1]), m.register(v[0]), mask)
		return mask
	} else if m.wide && op == opBoth {
		mask := m.K()
		m.KANDB(either(v[1]), either(v[0]), mask)
		return mask
	}

	result := m.vector()
	switch op {
	case opRoot:
		if m.single {
			x := m.register(v[0])
			m.VSQRTSD(x, x, result)
		} else {
			m.VSQRTPD(either(v[0]), result)
		}
	case opAbs:
		m.VANDPD(m.constantBits(signBit-1), m.register(v[0]), result)
	case opNegate:
		m.VXORPD(m.constantBits(signBit), m.register(v[0]), result)
	case opLess:
		m.pick(m.VCMPPD, m.VCMPSD)(lessOrdered, either(v[1]), m.register(v[0]), result)
	case opSelect:
		if m.wide {
			m.VBLENDMPD(either(v[1]), m.register(v[2]), either(v[0]), result)
		} else if m.single { // from memory it would read two numbers
			m.VBLENDVPD(either(v[0]), m.register(v[1]), m.register(v[2]), result)
		} else {
			m.VBLENDVPD(either(v[0]), either(v[1]), m.register(v[2]), result)
		}
	case opExponent:
		m.VPSLLQ(avo.U8(52), m.register(v[0]), result)
	case opBitsAsLog:
		m.VPSRLQ(avo.U8(12), m.register(v[0]), result)
		m.VORPD(either(m.constant(1<<52)), result, result)
	default:
		a, b := v[0], v[1]
		if (op == opAdd || op == opMultiply) && avo.IsMem(either(a)) {
			a, b = b, a
		}
		map[operation]instruction{
			opAdd: m.pick(m.VADDPD, m.VADDSD), opSubtract: m.pick(m.VSUBPD, m.VSUBSD),
			opMultiply: m.pick(m.VMULPD, m.VMULSD), opDivide: m.pick(m.VDIVPD, m.VDIVSD),
			opMin: m.pick(m.VMINPD, m.VMINSD), opMax: m.pick(m.VMAXPD, m.VMAXSD), opBoth: m.VANDPD,
		}[op](either(b), m.register(a), result)
	}
	return result
}

func (m *x86) addProduct(sum, a, b operand) {
	if avo.IsMem(either(a)) {
		a, b = b, a
	}
	m.pick(m.VFMADD231PD, m.VFMADD231SD)(either(b), m.register(a), either(sum))
}

func (m *x86) multiplyAdd(p, factor, c operand) {
	m.pick(m.VFMADD213PD, m.VFMADD213SD)(either(c), m.register(factor), either(p))
}

func (m *x86) markLanes(bits, first scalar, mask operand) {
	marks := m.GP64()
	if m.wide {
		m.KMOVB(either(mask), marks.As32())
	} else {
		m.VMOVMSKPD(either(mask), marks.As32())
	}
	if m.single {
		m.ANDQ(avo.I8(1), marks)
	}
	if first != nil {
		m.SHLXQ(gp(first), marks, marks)
	}
	m.ORQ(marks, gp(bits))
}

func (m *x86) storeOr(at address, bits scalar) { m.ORL(gp(bits).As32(), memory(at)) }
