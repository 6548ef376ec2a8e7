package loss

// Number is a value inside a formula. A formula does not compute: its calls of Math write a kernel, once for each
// instruction set. So it chooses with Choose, and never with Go's if.
type Number any

// Math is what formulas are written with. Each operation rounds alike on every processor.
type Math interface {
	Constant(c float64) Number
	Add(a, b Number) Number
	Sub(a, b Number) Number
	Mul(a, b Number) Number
	Div(a, b Number) Number
	Neg(a Number) Number
	Abs(a Number) Number
	// FMA is a·b + c, rounded once. Accumulate is the same in the place of sum, which it overwrites.
	FMA(a, b, c Number) Number
	Accumulate(sum, a, b Number) Number

	// AtMost and AtLeast bound v, and keep its NaNs.
	AtMost(v, bound Number) Number
	AtLeast(v, bound Number) Number
	// Less gives a condition for Choose, which is false for NaN.
	Less(a, b Number) Number
	Choose(condition, then, otherwise Number) Number

	// Exp is eˣ for x from LeastExponent to most. Beyond them it stays level.
	Exp(x Number, most float64) Number
	// Log1p is log(1 + e), for e from 0 to 1.
	Log1p(e Number) Number
	// RoughLog is the logarithm of a positive number, less up to RoughLogError.
	RoughLog(x Number) Number
	// LabelSign is 1 − 2b.
	LabelSign(b Number) Number
}

const (
	// LeastExponent keeps eˣ above 1e-150, so that nothing it multiplies becomes a slow subnormal.
	LeastExponent = -345
	// OverflowingExponent has an infinite eˣ.
	OverflowingExponent = 710
	RoughLogError       = 0.06
)

// Iteration finds the slope of Loss.Implicit in rounds. They go on while any row in any lane is still moving, so one
// that is done must stay as it is.
type Iteration struct {
	// Start keeps what the rounds need. It calls z once.
	Start func(m Math, row Row, z func() Number, q, b Number)
	// Round gives the row its answer so far, and returns the condition that another round is needed.
	Round func(m Math, row Row) (moving Number)
}

// Row is the memory of one row's Iteration.
type Row interface {
	Keep(slot int, v Number)
	Kept(slot int) Number
	Answer(slope Number)
}

// Slots is how many numbers a Row can keep.
const Slots = 7
