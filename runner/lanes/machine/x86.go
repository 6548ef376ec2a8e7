package machine

import (
	"math"
	"slices"
)

// x86 chooses the instructions of AVX-512 or AVX2, or for one lane AVX2's scalar ones.
type x86 struct {
	allocator
	lanes        int
	wide, single bool // AVX-512; one lane
	parameters   []string
	instructions []instruction
	labels       int
	constants    []uint64
}

// NewX86 returns an assembler for x86-64 with 8, 4 or 1 lanes to a register. Each parameter is one word.
func NewX86(lanes int, parameters []string) Assembler {
	return &x86{lanes: lanes, wide: lanes == 8, single: lanes == 1, parameters: parameters}
}

func (m *x86) Lanes() int { return m.lanes }

func (m *x86) Registers() int {
	if m.wide {
		return 32
	}
	return 16
}

func (m *x86) Assemble() (code []byte, lacking int) {
	numbers := make([]byte, 32)
	for i := range numbers {
		numbers[i] = byte(i)
	}
	available := [classes][]byte{
		scalars: slices.Concat(numbers[:stackPointer], numbers[framePointer+1:16]),
		vectors: numbers[:m.Registers()],
		masks:   numbers[1:8], // mask 0 stands for none
	}
	assigned, lacking := m.assign(available)
	if lacking > 0 {
		return nil, lacking
	}
	return m.encode(assigned), 0
}

func (m *x86) add(in instruction) {
	m.touch(in.reg, in.source, in.mask, in.rm.base, in.rm.index)
	m.instructions = append(m.instructions, in)
}

// define adds an instruction that writes a new register, and returns that.
func (m *x86) define(c class, in instruction) register {
	in.reg = m.newRegister(c)
	m.add(in)
	return in.reg
}

// place returns where a scalar or an operand is.
func place(v any) location {
	switch v := v.(type) {
	case register:
		return location{kind: inRegister, base: v}
	case Address:
		index, _ := v.Index.(register)
		return location{kind: inMemory, base: v.Base.(register), index: index, scale: uint8(v.Scale), offset: int32(v.Offset)}
	}
	return v.(location)
}

func (m *x86) Argument(name string) Scalar {
	i := slices.Index(m.parameters, name)
	if i < 0 {
		panic("machine: no parameter " + name)
	}
	// The return address comes first.
	return m.define(scalars, instruction{opcode: mov, rm: location{kind: onStack, offset: int32(8 + 8*i)}})
}

func (m *x86) Integer(n int) Scalar {
	s := m.newRegister(scalars)
	m.withNumber(movNumber, s, n)
	return s
}

func (m *x86) CopyScalar(s Scalar) Scalar { return m.copy(mov, s.(register)) }

func (m *x86) copy(op *opcode, original register) register {
	r := m.newCopy(original)
	m.add(instruction{opcode: op, reg: r, rm: place(original)})
	return r
}

func (m *x86) LoadInteger(at Address, bytes int) Scalar {
	return m.define(scalars, instruction{opcode: [...]*opcode{2: movzx, 4: movsxd, 8: mov}[bytes], rm: place(at)})
}

func (m *x86) withNumber(op *opcode, s Scalar, n int) {
	m.add(instruction{opcode: op, rm: place(s), immediate: int32(n)})
}

func (m *x86) withScalar(op *opcode, s Scalar, other any) {
	m.add(instruction{opcode: op, reg: s.(register), rm: place(other)})
}

func (m *x86) Increase(s, by Scalar)           { m.withScalar(add, s, by) }
func (m *x86) IncreaseBy(s Scalar, n int)      { m.withNumber(addNumber, s, n) }
func (m *x86) Decrease(s, by Scalar)           { m.withScalar(sub, s, by) }
func (m *x86) Scale(s, by Scalar)              { m.withScalar(imul, s, by) }
func (m *x86) ShiftRight(s Scalar, bits int)   { m.withNumber(shr, s, bits) }
func (m *x86) StoreOr(at Address, bits Scalar) { m.withScalar(orInto32, bits, at) }

func (m *x86) ScaleBy(s Scalar, n int) {
	m.add(instruction{opcode: imulNumber, reg: s.(register), rm: place(s), immediate: int32(n)})
}

func (m *x86) OffsetFrom(base, offset Scalar) Scalar {
	m.Increase(offset, base)
	return offset
}

func (m *x86) Prefetches() bool { return true }

func (m *x86) Prefetch(at Address, soon bool) {
	op := prefetcht1
	if soon {
		op = prefetcht0
	}
	m.add(instruction{opcode: op, rm: place(at)})
}

func (m *x86) newLabel() int32 {
	m.labels++
	return int32(m.labels - 1)
}

// atLabel adds a jump to a label, or the label itself.
func (m *x86) atLabel(op *opcode, label int32) { m.add(instruction{opcode: op, immediate: label}) }

// unless jumps over body on a condition of the flags.
func (m *x86) unless(jump *opcode, body func()) {
	done := m.newLabel()
	m.atLabel(jump, done)
	body()
	m.atLabel(label, done)
}

// repeatWhile runs body once, and again on a condition of the flags that it leaves.
func (m *x86) repeatWhile(jump *opcode, body func()) {
	again := m.newLabel()
	m.loop(func() {
		m.atLabel(label, again)
		body()
		m.atLabel(jump, again)
	})
}

func (m *x86) IfAtLeast(s Scalar, n int, body func()) {
	m.withNumber(cmpNumber, s, n)
	m.unless(jl, body)
}

func (m *x86) WhileAtLeast(s Scalar, n int, body func()) {
	m.IfAtLeast(s, n, func() {
		m.repeatWhile(jge, func() {
			body()
			m.withNumber(cmpNumber, s, n)
		})
	})
}

func (m *x86) CountUp(s Scalar, body func()) {
	m.withScalar(test, s, s)
	m.unless(jz, func() {
		m.repeatWhile(jnz, func() {
			body()
			m.IncreaseBy(s, 1)
		})
	})
}

func (m *x86) IfZeroElse(s Scalar, then, otherwise func()) {
	done := m.newLabel()
	m.withScalar(test, s, s)
	m.unless(jnz, func() {
		then()
		m.atLabel(jmp, done)
	})
	otherwise()
	m.atLabel(label, done)
}

func (m *x86) Constant(c float64) Operand { return m.constantBits(math.Float64bits(c)) }

func (m *x86) constantBits(bits uint64) location {
	if !slices.Contains(m.constants, bits) {
		m.constants = append(m.constants, bits)
	}
	return location{kind: inPool, offset: int32(slices.Index(m.constants, bits))}
}

// pick returns the form of an instruction that this machine uses.
func (m *x86) pick(f forms) *opcode {
	if m.single {
		return f.single
	}
	return f.packed
}

func isRegister(v Operand) bool {
	_, is := v.(register)
	return is
}

// loaded returns v in a register, which may be its own.
func (m *x86) loaded(v Operand) register {
	if !isRegister(v) {
		v = m.Load(v)
	}
	return v.(register)
}

func (m *x86) Load(from Operand) Operand {
	if isRegister(from) {
		return m.copy(vload.packed, from.(register))
	}
	op := m.pick(vload)
	if m.wide && place(from).kind == inPool {
		op = vbroadcastsd
	}
	return m.define(vectors, instruction{opcode: op, rm: place(from)})
}

func (m *x86) Move(to, from Operand) {
	m.add(instruction{opcode: vload.packed, reg: to.(register), rm: place(m.loaded(from))})
}

func (m *x86) Broadcast(at Address) Operand {
	if m.single {
		return m.Load(at)
	}
	return m.define(vectors, instruction{opcode: vbroadcastsd, rm: place(at)})
}

func (m *x86) Store(at Address, v Operand) {
	m.add(instruction{opcode: m.pick(vstore), reg: m.loaded(v), rm: place(at)})
}

func (m *x86) binary(op *opcode, a, b Operand) register {
	return m.define(vectors, instruction{opcode: op, source: m.loaded(a), rm: place(b)})
}

var arithmetic = [...]forms{Add: vadd, Subtract: vsub, Multiply: vmul, Divide: vdiv, Min: vmin, Max: vmax}

func (m *x86) Compute(op Operation, v ...Operand) Operand {
	const signBit = 1 << 63
	switch op {
	case Root:
		if m.single {
			x := m.loaded(v[0])
			return m.binary(vsqrt.single, x, x)
		}
		return m.define(vectors, instruction{opcode: vsqrt.packed, rm: place(v[0])})
	case Abs:
		return m.binary(vandpd, v[0], m.constantBits(signBit-1))
	case Negate:
		return m.binary(vxorpd, v[0], m.constantBits(signBit))
	case Sign:
		return m.sign(m.loaded(v[0]))
	case Less, LessEqual, Equal:
		return m.compare(op, v[0], v[1])
	case Both:
		if m.wide {
			return m.define(masks, instruction{opcode: kandb, source: v[0].(register), rm: place(v[1])})
		}
		return m.binary(vandpd, v[0], v[1])
	case Select:
		return m.blend(v[0].(register), v[1], v[2])
	case Exponent:
		return m.shift(vpsllq, v[0], 52)
	case BitsAsLog:
		return m.binary(vorpd, m.shift(vpsrlq, v[0], 12), m.Constant(1<<52))
	}
	a, b := v[0], v[1]
	if (op == Add || op == Multiply) && !isRegister(a) {
		a, b = b, a
	}
	return m.binary(m.pick(arithmetic[op]), a, b)
}

func (m *x86) sign(a register) register {
	if !m.wide {
		zero := m.Constant(0)
		negative := m.blend(m.compare(Less, a, zero), m.Constant(-1), a)
		return m.blend(m.compare(Less, zero, a), m.Constant(1), negative)
	}
	// From the lowest digit: NaN, NaN and 0 give the source (1), and 1, −∞, ∞, negative and positive give 1 (A) or −1 (9).
	const responses = 0xA9A9A111
	result := m.copy(vload.packed, a)
	m.add(instruction{opcode: vfixupimmpd, reg: result, source: a, rm: m.constantBits(responses)})
	return result
}

// predicates has each comparison's quiet, ordered predicate, and the one for its operands swapped.
var predicates = [...][2]int32{Less: {0x11, 0x1e}, LessEqual: {0x12, 0x1d}, Equal: {0, 0}}

func (m *x86) compare(op Operation, a, b Operand) register {
	predicate := predicates[op][0]
	result := vectors
	if !isRegister(a) {
		a, b = b, a
		predicate = predicates[op][1]
	}
	if m.wide {
		result = masks
	}
	return m.define(result, instruction{opcode: m.pick(vcmp), source: m.loaded(a), rm: place(b), immediate: predicate})
}

func (m *x86) blend(mask register, then, otherwise Operand) register {
	op := vblendvpd
	if m.wide {
		op = vblendmpd
	} else if m.single { // from memory it would read two numbers
		then = m.loaded(then)
	}
	return m.define(vectors, instruction{opcode: op, source: m.loaded(otherwise), rm: place(then), mask: mask})
}

// shift's instructions write the register that others take as their source.
func (m *x86) shift(op *opcode, v Operand, bits int32) register {
	result := m.newRegister(vectors)
	m.add(instruction{opcode: op, source: result, rm: place(m.loaded(v)), immediate: bits})
	return result
}

func (m *x86) AddProduct(sum, a, b Operand) {
	if !isRegister(a) {
		a, b = b, a
	}
	m.add(instruction{opcode: m.pick(vfmadd231), reg: sum.(register), source: m.loaded(a), rm: place(b)})
}

func (m *x86) MultiplyAdd(p, factor, c Operand) {
	m.add(instruction{opcode: m.pick(vfmadd213), reg: p.(register), source: m.loaded(factor), rm: place(c)})
}

// Transpose exchanges single numbers between neighbouring rows, then pairs between rows two apart, and so on.
func (m *x86) Transpose(square []Operand) {
	for apart := 1; apart < m.lanes; apart *= 2 {
		low := instruction{opcode: vunpcklpd}
		high := instruction{opcode: vunpckhpd}
		if apart > 1 && m.wide {
			low = instruction{opcode: vshuff64x2, immediate: 0x88}
			high = instruction{opcode: vshuff64x2, immediate: 0xdd}
		} else if apart > 1 {
			low = instruction{opcode: vperm2f128, immediate: 0x20}
			high = instruction{opcode: vperm2f128, immediate: 0x31}
		}
		for i := range square {
			if i&apart == 0 {
				low.source = m.loaded(square[i])
				low.rm = place(square[i+apart])
				high.source, high.rm = low.source, low.rm
				square[i] = m.define(vectors, low)
				square[i+apart] = m.define(vectors, high)
			}
		}
	}
}

func (m *x86) MarkLanes(bits, first Scalar, mask Operand) {
	op := vmovmskpd
	if m.wide {
		op = kmovb
	}
	marks := m.define(scalars, instruction{opcode: op, rm: place(mask)})
	if m.single {
		m.withNumber(andNumber, marks, 1)
	}
	if first != nil {
		m.add(instruction{opcode: shlx, reg: marks, source: first.(register), rm: place(marks)})
	}
	m.withScalar(or, bits, marks)
}
