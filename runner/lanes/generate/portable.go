package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/lanes/machine"
)

// portable writes plain Go, with one lane to a variable.
type portable struct {
	lines      []string
	parameters string
	variables  int
}

// cursor is an integer variable or, with a base, a pointer: Go may not hold one past its array's end.
type cursor struct{ base, name string }

func (m *portable) Lanes() int { return 1 }

// Registers is about how many Go has to give.
func (m *portable) Registers() int { return 16 }

func (m *portable) line(format string, arguments ...any) {
	m.lines = append(m.lines, fmt.Sprintf(format, arguments...))
}

func (m *portable) declare(prefix, format string, arguments ...any) string {
	m.variables++
	name := fmt.Sprint(prefix, m.variables)
	m.line(name+" := "+format, arguments...)
	return name
}

var variable = regexp.MustCompile(`\b[nv]\d+\b`)

// function returns what was written, without the variables that are never read, which Go refuses.
func (m *portable) function(name string) string {
	read := map[string]bool{}
	for i := len(m.lines) - 1; i >= 0; i-- {
		name, _, declares := strings.Cut(m.lines[i], " := ")
		if declares && !read[name] {
			m.lines[i] = ""
		}
		for _, name := range variable.FindAllString(m.lines[i], -1) {
			read[name] = true
		}
	}
	lines := slices.DeleteFunc(m.lines, func(line string) bool { return line == "" })
	return fmt.Sprintf("\nfunc %s(%s) {\n%s\n}\n", name, m.parameters, strings.Join(lines, "\n"))
}

func name(s machine.Scalar) string { return s.(cursor).name }

func (m *portable) Argument(parameter string) machine.Scalar {
	if regexp.MustCompile(`\b` + parameter + `(, \w+)* \*`).MatchString(m.parameters) {
		return cursor{parameter, m.declare("n", "0")}
	}
	return cursor{"", m.declare("n", "%s", parameter)}
}

func (m *portable) Integer(n int) machine.Scalar { return cursor{"", m.declare("n", "%d", n)} }

func (m *portable) CopyScalar(s machine.Scalar) machine.Scalar {
	return cursor{s.(cursor).base, m.declare("n", "%s", name(s))}
}

func (m *portable) LoadInteger(at machine.Address, _ int) machine.Scalar {
	return cursor{"", m.declare("n", "int(%s)", spell(at))}
}

func (m *portable) Increase(s, by machine.Scalar) {
	if by.(cursor).base != "" {
		panic("add the offset to the pointer, not the pointer to the offset")
	}
	m.line("%s += %s", name(s), name(by))
}

func (m *portable) IncreaseBy(s machine.Scalar, n int)    { m.line("%s += %d", name(s), n) }
func (m *portable) Decrease(s, by machine.Scalar)         { m.line("%s -= %s", name(s), name(by)) }
func (m *portable) Scale(s, by machine.Scalar)            { m.line("%s *= %s", name(s), name(by)) }
func (m *portable) ScaleBy(s machine.Scalar, n int)       { m.line("%s *= %d", name(s), n) }
func (m *portable) ShiftRight(s machine.Scalar, bits int) { m.line("%s >>= %d", name(s), bits) }
func (m *portable) Prefetches() bool                      { return false }
func (m *portable) Prefetch(machine.Address, bool)        {}

func (m *portable) WhileAtLeast(s machine.Scalar, n int, body func()) {
	m.line("for %s >= %d {", name(s), n)
	body()
	m.line("}")
}

func (m *portable) OffsetFrom(base, offset machine.Scalar) machine.Scalar {
	moved := m.CopyScalar(base)
	m.Increase(moved, offset)
	return moved
}

func (m *portable) CountUp(s machine.Scalar, body func()) {
	m.line("for ; %s < 0; %[1]s++ {", name(s))
	body()
	m.line("}")
}

func (m *portable) IfZeroElse(s machine.Scalar, then, otherwise func()) {
	m.line("if %s == 0 {", name(s))
	then()
	m.line("} else {")
	otherwise()
	m.line("}")
}

func (m *portable) IfAtLeast(s machine.Scalar, n int, body func()) {
	m.line("if %s >= %d {", name(s), n)
	body()
	m.line("}")
}

func spell(v machine.Operand) string {
	a, ok := v.(machine.Address)
	if !ok {
		return v.(string)
	}
	offset := name(a.Base)
	if a.Index != nil {
		offset += fmt.Sprintf("+%d*%s", a.Scale, name(a.Index))
	}
	return fmt.Sprintf("*at(%s, %s, %d)", a.Base.(cursor).base, offset, a.Offset)
}

func (m *portable) Constant(c float64) machine.Operand {
	if math.IsInf(c, 1) {
		return "math.Inf(1)"
	}
	return "float64(" + strconv.FormatFloat(c, 'g', -1, 64) + ")"
}

func (m *portable) Load(from machine.Operand) machine.Operand {
	return m.declare("v", "%s", spell(from))
}
func (m *portable) Broadcast(at machine.Address) machine.Operand { return m.Load(at) }
func (m *portable) Store(at machine.Address, v machine.Operand) {
	m.line("%s = %s", spell(at), spell(v))
}

// The conversion of a product keeps the compiler from fusing it with a later sum.
var formats = map[machine.Operation]string{
	machine.Add: "%s + %s", machine.Subtract: "%s - %s", machine.Multiply: "float64(%s * %s)", machine.Divide: "%s / %s",
	machine.Min: "lesser(%s, %s)", machine.Max: "greater(%s, %s)",
	machine.Root: "math.Sqrt(%s)", machine.Abs: "math.Abs(%s)",
	machine.Negate: "-%s", machine.Less: "%s < %s", machine.LessEqual: "%s <= %s", machine.Equal: "%s == %s",
	machine.Sign: "sign(%s)", machine.Both: "%s && %s", machine.Select: "choose(%s, %s, %s)",
	machine.Exponent:  "math.Float64frombits(math.Float64bits(%s) << 52)",
	machine.BitsAsLog: "math.Float64frombits(math.Float64bits(%s)>>12 | 0x433<<52)",
}

func (m *portable) Compute(op machine.Operation, v ...machine.Operand) machine.Operand {
	spelt := make([]any, len(v))
	for i := range v {
		spelt[i] = spell(v[i])
	}
	return m.declare("v", formats[op], spelt...)
}

func (m *portable) AddProduct(sum, a, b machine.Operand) {
	m.line("%s = math.FMA(%s, %s, %[1]s)", sum, spell(a), spell(b))
}

func (m *portable) MultiplyAdd(p, factor, c machine.Operand) {
	m.line("%s = math.FMA(%[1]s, %s, %s)", p, spell(factor), spell(c))
}

func (m *portable) Move(to, from machine.Operand) { m.line("%s = %s", to, spell(from)) }

func (m *portable) Transpose([]machine.Operand) {}

func (m *portable) MarkLanes(bits, first machine.Scalar, mask machine.Operand) {
	bit := "1"
	if first != nil {
		bit += " << " + name(first)
	}
	m.line("if %s { %s |= %s }", mask, name(bits), bit)
}

func (m *portable) StoreOr(at machine.Address, bits machine.Scalar) {
	m.line("%s |= uint32(%s)", spell(at), name(bits))
}
