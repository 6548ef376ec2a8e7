package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// portable writes plain Go, with one lane to a variable.
type portable struct {
	text       strings.Builder
	lines      []string // of the function being written
	parameters string
	variables  int
}

// cursor is an integer variable or, with a base, a pointer: Go may not hold one past its array's end.
type cursor struct{ base, name string }

func (m *portable) lanes() int { return 1 }

func (m *portable) line(format string, arguments ...any) {
	m.lines = append(m.lines, fmt.Sprintf(format, arguments...))
}

func (m *portable) declare(prefix, format string, arguments ...any) string {
	m.variables++
	name := fmt.Sprint(prefix, m.variables)
	m.line(name+" := "+format, arguments...)
	return name
}

func (m *portable) begin(name, parameters string) {
	m.lines, m.parameters, m.variables = nil, parameters, 0
	m.line("\nfunc %s(%s) {", name, parameters)
}

var variable = regexp.MustCompile(`\b[nv]\d+\b`)

// end leaves out the variables that are never read, which Go refuses.
func (m *portable) end() {
	m.line("}")
	read := map[string]bool{}
	for i := len(m.lines) - 1; i >= 0; i-- {
		if name, _, declares := strings.Cut(m.lines[i], " := "); declares && !read[name] {
			m.lines[i] = ""
		}
		for _, name := range variable.FindAllString(m.lines[i], -1) {
			read[name] = true
		}
	}
	for _, line := range m.lines {
		if line != "" {
			m.text.WriteString(line + "\n")
		}
	}
}

func name(s scalar) string { return s.(cursor).name }

func (m *portable) argument(parameter string) scalar {
	if regexp.MustCompile(`\b` + parameter + `(, \w+)* \*`).MatchString(m.parameters) {
		return cursor{parameter, m.declare("n", "0")}
	}
	return cursor{"", m.declare("n", "%s", parameter)}
}

func (m *portable) integer(n int) scalar { return cursor{"", m.declare("n", "%d", n)} }

func (m *portable) copyScalar(s scalar) scalar {
	return cursor{s.(cursor).base, m.declare("n", "%s", name(s))}
}

func (m *portable) loadInteger(at address, _ int) scalar {
	return cursor{"", m.declare("n", "int(%s)", spell(at))}
}

func (m *portable) increase(s, by scalar) {
	if by.(cursor).base != "" {
		panic("add the offset to the pointer, not the pointer to the offset")
	}
	m.line("%s += %s", name(s), name(by))
}

func (m *portable) increaseBy(s scalar, n int)    { m.line("%s += %d", name(s), n) }
func (m *portable) decrease(s, by scalar)         { m.line("%s -= %s", name(s), name(by)) }
func (m *portable) scale(s, by scalar)            { m.line("%s *= %s", name(s), name(by)) }
func (m *portable) scaleBy(s scalar, n int)       { m.line("%s *= %d", name(s), n) }
func (m *portable) shiftRight(s scalar, bits int) { m.line("%s >>= %d", name(s), bits) }
func (m *portable) zero(s scalar)                 { m.line("%s = 0", name(s)) }
func (m *portable) prefetch(address, bool)        {}

func (m *portable) whileAtLeast(s scalar, n int, body func()) {
	m.line("for %s >= %d {", name(s), n)
	body()
	m.line("}")
}

func (m *portable) offsetFrom(base, offset scalar) scalar {
	moved := m.copyScalar(base)
	m.increase(moved, offset)
	return moved
}

func (m *portable) countUp(s scalar, body func()) {
	m.line("for ; %s < 0; %[1]s++ {", name(s))
	body()
	m.line("}")
}

func (m *portable) ifZeroElse(s scalar, then, otherwise func()) {
	m.line("if %s == 0 {", name(s))
	then()
	m.line("} else {")
	otherwise()
	m.line("}")
}

func (m *portable) ifAtLeast(s scalar, n int, body func()) {
	m.line("if %s >= %d {", name(s), n)
	body()
	m.line("}")
}

func spell(v operand) string {
	a, ok := v.(address)
	if !ok {
		return v.(string)
	}
	offset := name(a.base)
	if a.index != nil {
		offset += fmt.Sprintf("+%d*%s", a.scale, name(a.index))
	}
	if a.offset != 0 {
		offset += fmt.Sprintf("+%d", a.offset)
	}
	return fmt.Sprintf("*at(%s, %s)", a.base.(cursor).base, offset)
}

func (m *portable) constant(c float64) operand {
	return "float64(" + strconv.FormatFloat(c, 'g', -1, 64) + ")"
}

func (m *portable) load(from operand) operand    { return m.declare("v", "%s", spell(from)) }
func (m *portable) broadcast(at address) operand { return m.load(at) }
func (m *portable) store(at address, v operand)  { m.line("%s = %s", spell(at), spell(v)) }

// The conversion of a product keeps the compiler from fusing it with a later sum.
var formats = map[operation]string{
	opAdd: "%s + %s", opSubtract: "%s - %s", opMultiply: "float64(%s * %s)", opDivide: "%s / %s",
	opMin: "lesser(%s, %s)", opMax: "greater(%s, %s)", opRoot: "math.Sqrt(%s)", opAbs: "math.Abs(%s)",
	opNegate: "-%s", opLess: "%s < %s", opBoth: "%s && %s", opSelect: "choose(%s, %s, %s)",
	opExponent:  "math.Float64frombits(math.Float64bits(%s) << 52)",
	opBitsAsLog: "math.Float64frombits(math.Float64bits(%s)>>12 | 0x433<<52)",
}

func (m *portable) compute(op operation, v ...operand) operand {
	spelt := make([]any, len(v))
	for i := range v {
		spelt[i] = spell(v[i])
	}
	return m.declare("v", formats[op], spelt...)
}

func (m *portable) addProduct(sum, a, b operand) {
	m.line("%s = math.FMA(%s, %s, %[1]s)", sum, spell(a), spell(b))
}

func (m *portable) multiplyAdd(p, factor, c operand) {
	m.line("%s = math.FMA(%[1]s, %s, %s)", p, spell(factor), spell(c))
}

func (m *portable) markLanes(bits, first scalar, mask operand) {
	bit := "1"
	if first != nil {
		bit += " << " + name(first)
	}
	m.line("if %s { %s |= %s }", mask, name(bits), bit)
}

func (m *portable) storeOr(at address, bits scalar) {
	m.line("%s |= uint32(%s)", spell(at), name(bits))
}
