package program

import (
	"math"

	"tracker/runner/portable"
)

// Op is what an instruction computes.
type Op uint8

const (
	Sum       Op = iota // of Terms, from the left, by fused multiply-add; of none, 0
	Threshold           // A moved towards zero by B
	Product             // A·B
	Quotient            // A/B
	Root                // √A
	Abs                 // |A|
	Sign                // ±1, or A if that is zero or NaN
	Min                 // NaN if either is, and B at a tie
	Max                 // likewise
	Less                // 1 if A < B, else 0
	LessEqual           // 1 if A ≤ B, else 0
	Equal               // 1 if A = B, else 0
	Select              // C if A is zero, else B
	Floor
	Exp
	Log

	// These have no vector instructions: see Op.Slow.
	Cos
	Power // A to the B

	// These set the coefficient Target, and have no value.
	Total // Σ A·B over the columns, in their order, by fused multiply-add
	Keep  // A, at once, in a program on coefficients alone
)

var ops = [...]struct {
	name     string
	operands int
}{
	Sum: {"sum", 0}, Threshold: {"S", 2}, Product: {"product", 2}, Quotient: {"quotient", 2}, Root: {"sqrt", 1},
	Abs: {"abs", 1}, Sign: {"sign", 1}, Min: {"min", 2}, Max: {"max", 2},
	Less: {"less", 2}, LessEqual: {"lessEqual", 2}, Equal: {"equal", 2}, Select: {"select", 3},
	Floor: {"floor", 1}, Exp: {"exp", 1}, Log: {"log", 1}, Cos: {"cos", 1}, Power: {"power", 2},
	Total: {"total", 2}, Keep: {"keep", 1},
}

func (op Op) String() string { return ops[op].name }

// Operands is how many of A, B and C the op reads.
func (op Op) Operands() int { return ops[op].operands }

// Slow reports whether the op is worked out one number at a time, by Apply.
func (op Op) Slow() bool { return op == Cos || op == Power }

// Apply defines the bits of every op that gives a value from A, B and C.
func (op Op) Apply(a, b, c float64) float64 {
	switch op {
	case Threshold:
		raised := choose(-b > a, -b, a)
		return a - choose(raised < b, raised, b)
	case Product:
		return a * b
	case Quotient:
		return a / b
	case Root:
		return math.Sqrt(a)
	case Abs:
		return math.Abs(a)
	case Sign:
		return choose(a > 0, 1, choose(a < 0, -1, a))
	case Min:
		return choose(a < b || math.IsNaN(a), a, b)
	case Max:
		return choose(a > b || math.IsNaN(a), a, b)
	case Less:
		return choose(a < b, 1, 0)
	case LessEqual:
		return choose(a <= b, 1, 0)
	case Equal:
		return choose(a == b, 1, 0)
	case Select:
		return choose(a == 0, c, b)
	case Floor:
		return math.Floor(a)
	case Exp:
		return portable.Exp(a)
	case Log:
		return portable.Log(a)
	case Cos:
		return portable.Cos(a)
	case Power:
		return power(a, b)
	}
	panic("program: " + op.String() + " is not a function of numbers")
}

func choose(condition bool, a, b float64) float64 {
	if condition {
		return a
	}
	return b
}

// power is quick for the βᵗ of a long run, which soon is under the least float64.
func power(a, b float64) float64 {
	const underflow = 746 // e⁻⁷⁴⁶ rounds to 0
	if 0 <= a && a < 1 && b*(1-a) > underflow {
		return 0
	}
	return portable.Pow(a, b)
}
