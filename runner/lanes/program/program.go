// Package program describes what a step does to one column of the state, the same in every column.
// A program holds only structure. Its numbers, the coefficients, differ from lane to lane.
package program

import (
	"fmt"
	"slices"
	"strings"
)

// Value names a state vector (from 0), an input, or the result of an instruction.
type Value int32

const (
	// MaxVectors is the most state vectors that a program can have.
	MaxVectors = 32
	// MaxWidth is the most lanes that a program runs on. Its coefficients are that far apart.
	MaxWidth = 32
	// LookAhead is how many indices beyond its last a kernel reads, if it is told that its columns are far.
	LookAhead = 16
	// RowsAhead is how many draws beyond its last a kernel of whole steps reads, and DrawBytes the size of one.
	RowsAhead, DrawBytes = 4, 32

	Gradient Value = MaxVectors     // the column's entry of the batch's summed gradient
	One      Value = MaxVectors + 1 // the constant
	Results  Value = MaxVectors + 2 // instruction i gives Results + i
)

// IsVector reports whether v is a state vector.
func (v Value) IsVector() bool { return v < MaxVectors }

// Term is a value times a coefficient.
type Term struct {
	Value       Value
	Coefficient int32 // its index, or Plus or Minus
}

// Plus and Minus stand for the coefficients ±1, which cost no multiplication.
const (
	Plus  = -1
	Minus = -2
)

// Instruction computes one value from earlier ones.
type Instruction struct {
	Op      Op
	Terms   []Term
	A, B, C Value // earlier results
	Target  int32
}

// Operands lists the values that the instruction reads.
func (in Instruction) Operands() []Value {
	values := []Value{in.A, in.B, in.C}[:in.Op.Operands()]
	for _, term := range in.Terms {
		values = append(values, term.Value)
	}
	return values
}

// Store gives a state vector the value of a result. Stores take effect together, after all instructions.
type Store struct{ Vector, Value Value }

// Program is one step.
type Program struct {
	Read         []Term // the point at which the step reads the rows: a sum of state vectors
	Instructions []Instruction
	Stores       []Store

	spelling string // of a program that no longer changes
}

// Equal reports whether two programs have the same structure.
func (p *Program) Equal(q *Program) bool {
	return slices.Equal(p.Read, q.Read) && slices.Equal(p.Stores, q.Stores) &&
		slices.EqualFunc(p.Instructions, q.Instructions, func(a, b Instruction) bool {
			return a.Op == b.Op && a.A == b.A && a.B == b.B && a.C == b.C &&
				a.Target == b.Target && slices.Equal(a.Terms, b.Terms)
		})
}

// Linear reports whether the program only forms linear combinations of vectors.
func (p *Program) Linear() bool {
	return !slices.ContainsFunc(p.Instructions, func(in Instruction) bool {
		return in.Op != Sum || slices.ContainsFunc(in.Terms, func(t Term) bool { return t.Value == One })
	})
}

// Reads reports whether v is computed from a vector, or is that vector.
func (p *Program) Reads(v, vector Value) bool {
	reads := make([]bool, max(v+1, Results))
	reads[vector] = true
	for result := Results; result <= v; result++ {
		operands := p.Instructions[result-Results].Operands()
		reads[result] = slices.ContainsFunc(operands, func(operand Value) bool { return reads[operand] })
	}
	return reads[v]
}

// Clone returns a copy that shares nothing with p.
func (p *Program) Clone() *Program {
	q := &Program{Read: slices.Clone(p.Read), Instructions: slices.Clone(p.Instructions), Stores: slices.Clone(p.Stores)}
	for i := range q.Instructions {
		q.Instructions[i].Terms = slices.Clone(q.Instructions[i].Terms)
	}
	return q
}

// WithoutGradient returns the step of a column whose gradient is zero.
func (p *Program) WithoutGradient() *Program {
	q := p.Clone()
	for i, in := range q.Instructions {
		q.Instructions[i].Terms = slices.DeleteFunc(in.Terms, func(t Term) bool { return t.Value == Gradient })
	}
	return q.Frozen()
}

// Frozen returns a copy that must not be changed, and so is spelt out only once.
func (p *Program) Frozen() *Program {
	q := p.Clone()
	q.spelling = q.String()
	return q
}

// String spells the program out. Equal programs have equal strings.
func (p *Program) String() string {
	if p.spelling != "" {
		return p.spelling
	}
	parts := []string{"read " + spellSum(p.Read)}
	for i, in := range p.Instructions {
		left := (Results + Value(i)).String()
		right := spellSum(in.Terms)
		if in.Op != Sum {
			right = fmt.Sprint(in.Op, in.Operands())
		}
		if in.Op == Total || in.Op == Keep {
			left = fmt.Sprint("c", in.Target)
		}
		parts = append(parts, left+" = "+right)
	}
	for _, store := range p.Stores {
		parts = append(parts, fmt.Sprintf("%v = %v", store.Vector, store.Value))
	}
	return strings.Join(parts, "; ")
}

func (v Value) String() string {
	switch {
	case v.IsVector():
		return fmt.Sprint("s", int(v))
	case v == Gradient:
		return "g"
	case v == One:
		return "1"
	}
	return fmt.Sprint("r", int(v-Results))
}

func spellSum(terms []Term) string {
	text := ""
	for _, term := range terms {
		switch term.Coefficient {
		case Plus:
			text += fmt.Sprintf(" + %v", term.Value)
		case Minus:
			text += fmt.Sprintf(" - %v", term.Value)
		default:
			text += fmt.Sprintf(" + c%d*%v", term.Coefficient, term.Value)
		}
	}
	return strings.TrimPrefix(text, " + ")
}
