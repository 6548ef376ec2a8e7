// Package machine is the abstract machine that kernels are written for, and the instruction sets that implement it.
package machine

// Machine writes out one kernel. Each operation rounds the same on all machines, so a kernel's bits
// do not depend on which it runs on.
type Machine interface {
	Lanes() int     // in one register
	Registers() int // of lanes

	Argument(name string) Scalar
	Integer(n int) Scalar
	CopyScalar(s Scalar) Scalar
	LoadInteger(at Address, bytes int) Scalar
	Increase(s, by Scalar)
	IncreaseBy(s Scalar, n int)
	OffsetFrom(base, offset Scalar) Scalar // which uses up the offset
	Decrease(s, by Scalar)
	Scale(s, by Scalar)
	ScaleBy(s Scalar, n int)
	ShiftRight(s Scalar, bits int)

	// What a body makes must not be used after it.
	WhileAtLeast(s Scalar, n int, body func())
	CountUp(s Scalar, body func()) // from under 0, until s is 0
	IfAtLeast(s Scalar, n int, body func())
	IfZeroElse(s Scalar, then, otherwise func())

	// Prefetch starts to load a cache line, into the first-level cache if it is needed soon.
	Prefetch(at Address, soon bool)
	Prefetches() bool // or else Prefetch does nothing

	Constant(c float64) Operand
	Load(from Operand) Operand // into a new register
	Move(to, from Operand)     // into a register that Load gave
	Broadcast(at Address) Operand
	Store(at Address, v Operand)
	Compute(op Operation, arguments ...Operand) Operand
	AddProduct(sum, a, b Operand)     // sum += a·b, fused
	MultiplyAdd(p, factor, c Operand) // p = p·factor + c, fused
	// Transpose replaces as many registers as one has lanes, the rows of a square, by its columns.
	Transpose(square []Operand)
	// MarkLanes sets a bit for each lane of the mask in bits, from bit first on.
	MarkLanes(bits, first Scalar, mask Operand)
	StoreOr(at Address, bits Scalar) // 32 of them
}

// Assembler is a machine that gives machine code.
type Assembler interface {
	Machine
	// Assemble returns a function that takes its arguments as Go's assembly functions do, and uses no stack.
	// It may lie at any multiple of Alignment. If the registers do not suffice, it returns how many are lacking.
	Assemble() (code []byte, lacking int)
}

// Alignment is in bytes.
const Alignment = 64

type (
	// Scalar is a count, a byte offset or a pointer.
	Scalar any
	// Operand is a register of lanes, a mask, a constant or an Address.
	Operand any
)

// Address is Base + Index·Scale + Offset, in bytes. The scale is 1, 2, 4 or 8, if there is an index.
type Address struct {
	Base, Index   Scalar
	Scale, Offset int
}

// Operation is what Compute does in every lane.
type Operation int

const (
	Add Operation = iota
	Subtract
	Multiply
	Divide
	Min // a if a < b, else b, so a NaN in b passes through
	Max // a if a > b, else b
	Root
	Abs
	Negate
	Sign // ±1, or a if that is zero or NaN
	Less // the comparisons give a mask, which is false for NaN
	LessEqual
	Equal
	Both      // of two masks
	Select    // mask, then, else
	Exponent  // shifts the bits left by 52
	BitsAsLog // the bits shifted right by 12, as a whole number, plus 2⁵²
)
