package machine

import (
	"math"
	"slices"
)

// The instructions of 64-bit Arm for lanes. None takes an operand from memory.

// variable is an operand in a register.
type variable struct {
	register
	depth int // of the body that made it
	// A broadcast number is loaded into the first lane alone, since products can take it from there.
	// This is then the place of the instruction that fills the other, which is left out unless it is needed.
	dup int
}

// laneBits is a constant.
type laneBits [2]uint64

type recentConstant struct {
	register
	lastUse int
}

func (m *arm) newVariable(r register) *variable { return &variable{register: r, depth: m.depth} }

func (m *arm) Constant(c float64) Operand { return laneBits{math.Float64bits(c), math.Float64bits(c)} }

// loaded returns v in all lanes of a register, which must not be written unless v is a variable.
func (m *arm) loaded(v Operand) register {
	switch v := v.(type) {
	case *variable:
		if v.dup > 0 {
			m.instructions[v.dup].form = plain
		}
		return v.register
	case laneBits:
		// The registers of a bundle share a load. Holding it for longer would take a register from them.
		const few = 4
		r := m.recent[v].register
		if r == 0 || m.now-m.recent[v].lastUse > few {
			r = m.load(v)
		}
		m.recent[v] = recentConstant{r, m.now}
		return r
	}
	return m.load(v)
}

// load returns v in a new register.
func (m *arm) load(v Operand) register {
	switch v := v.(type) {
	case Address:
		return m.define(vectors, m.access(loadLanes[m.lanes-1], v))
	case laneBits:
		if !slices.Contains(m.constants, v) {
			m.constants = append(m.constants, v)
		}
		return m.define(vectors, armInstruction{
			form: literal, code: loadLiteral[m.lanes-1], number: slices.Index(m.constants, v),
		})
	}
	original := m.loaded(v)
	r := m.newCopy(original)
	m.move(r, original)
	return r
}

func (m *arm) move(to, from register) {
	m.add(armInstruction{form: copying, code: neonOrr, d: to, n: from, m: from})
}

func (m *arm) Load(from Operand) Operand { return m.newVariable(m.load(from)) }

func (m *arm) Move(to, from Operand) { m.move(m.loaded(to), m.loaded(from)) }

func (m *arm) Broadcast(at Address) Operand {
	v := m.newVariable(m.define(vectors, m.access(loadLanes[0], at)))
	if m.lanes > 1 {
		v.dup = len(m.instructions)
		m.add(armInstruction{form: omitted, code: neonDup, d: v.register, n: v.register})
	}
	return v
}

func (m *arm) Store(at Address, v Operand) { m.store(storeLanes[m.lanes-1], at, m.loaded(v)) }

func (m *arm) Compute(op Operation, v ...Operand) Operand { return m.newVariable(m.compute(op, v)) }

func (m *arm) compute(op Operation, v []Operand) register {
	switch op {
	case Multiply:
		return m.define(vectors, m.product(armArithmetic[op][m.lanes-1], neonFmulElement, v[0], v[1]))
	case Min, Max:
		return m.extreme(op, v[0], v[1])
	case Sign:
		a := m.held(v[0])
		zero := m.Constant(0)
		negative := m.Compute(Select, m.Compute(Less, a, zero), m.Constant(-1), a)
		return m.compute(Select, []Operand{m.Compute(Less, zero, a), m.Constant(1), negative})
	case Less, LessEqual:
		v = []Operand{v[1], v[0]}
	case Select:
		return m.define(vectors, armInstruction{form: selecting, a: m.loaded(v[0]), n: m.loaded(v[1]), m: m.loaded(v[2])})
	case Exponent:
		return m.apply(neonShl52, v[0])
	case BitsAsLog:
		return m.apply(neonOrr, m.newVariable(m.apply(neonUshr12, v[0])), m.Constant(1<<52))
	}
	return m.apply(armArithmetic[op][m.lanes-1], v...)
}

// apply takes one operand or two.
func (m *arm) apply(code uint32, v ...Operand) register {
	in := armInstruction{code: code, n: m.loaded(v[0])}
	if len(v) > 1 {
		in.m = m.loaded(v[1])
	}
	return m.define(vectors, in)
}

// held is for an operand that will be read more than once.
func (m *arm) held(v Operand) Operand { return m.newVariable(m.loaded(v)) }

// extreme compares and selects, since FMIN and FMAX pass on a NaN of a, and tell the two zeros apart.
// With most constants for a, neither can matter.
func (m *arm) extreme(op Operation, a, b Operand) register {
	c, isConstant := a.(laneBits)
	if isConstant && math.Abs(math.Float64frombits(c[0])) > 0 {
		return m.apply(armArithmetic[op][m.lanes-1], a, b)
	}
	a, b = m.held(a), m.held(b)
	lesser, greater := a, b
	if op == Max {
		lesser, greater = b, a
	}
	return m.compute(Select, []Operand{m.Compute(Less, lesser, greater), a, b})
}

// product returns an instruction that multiplies, by element if it can.
func (m *arm) product(byLane, byElement uint32, a, b Operand) armInstruction {
	for _, factors := range [][2]Operand{{a, b}, {b, a}} {
		number, isVariable := factors[1].(*variable)
		if isVariable && number.dup > 0 {
			return armInstruction{code: byElement, n: m.loaded(factors[0]), m: number.register}
		}
	}
	return armInstruction{code: byLane, n: m.loaded(a), m: m.loaded(b)}
}

func (m *arm) AddProduct(sum, a, b Operand) {
	in := m.product(neonFmla, neonFmlaElement, a, b)
	in.d = m.loaded(sum)
	if m.lanes == 1 {
		in.code, in.a = a64Fmadd, in.d
	}
	m.add(in)
}

// MultiplyAdd has only an instruction that overwrites c, so p moves to a copy of that.
// It moves back if an outer body expects it where it was.
func (m *arm) MultiplyAdd(p, factor, c Operand) {
	result := m.newVariable(m.load(c))
	m.AddProduct(result, p, factor)
	v := p.(*variable)
	if v.depth == m.depth {
		*v = *result
	} else {
		m.move(m.loaded(v), result.register)
	}
}

func (m *arm) Transpose(square []Operand) {
	if m.lanes > 1 {
		square[0], square[1] = m.newVariable(m.apply(neonZip1, square...)), m.newVariable(m.apply(neonZip2, square...))
	}
}

func (m *arm) MarkLanes(bits, first Scalar, mask Operand) {
	each := m.apply(neonAnd, mask, laneBits{1, 2})
	if m.lanes > 1 {
		each = m.apply(neonAddp, m.newVariable(each))
	}
	marks := m.define(scalars, armInstruction{code: neonFmov, n: each})
	if first != nil {
		m.change(marks, a64Lslv, first)
	}
	m.change(bits, a64Orr, marks)
}
