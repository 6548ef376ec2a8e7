package main

// machine is an instruction set that kernels are written out for. Each operation rounds the same
// on all of them, so a kernel's bits do not depend on the machine.
type machine interface {
	lanes() int // in one register
	begin(name, parameters string)
	end()

	// Scalars are counts, byte offsets and pointers.
	argument(name string) scalar
	integer(n int) scalar
	copyScalar(s scalar) scalar
	loadInteger(at address, bytes int) scalar
	increase(s, by scalar)
	increaseBy(s scalar, n int)
	offsetFrom(base, offset scalar) scalar // which uses up the offset
	decrease(s, by scalar)
	scale(s, by scalar)
	scaleBy(s scalar, n int)
	shiftRight(s scalar, bits int)
	zero(s scalar)
	whileAtLeast(s scalar, n int, body func())
	countUp(s scalar, body func()) // from under 0, until s is 0
	ifAtLeast(s scalar, n int, body func())
	ifZeroElse(s scalar, then, otherwise func())
	// prefetch starts to load a cache line, into the first-level cache if it is needed soon.
	prefetch(at address, soon bool)

	// An operand is a register, a mask, a constant or an address.
	constant(c float64) operand
	load(from operand) operand
	broadcast(at address) operand
	store(at address, v operand)
	compute(op operation, arguments ...operand) operand
	addProduct(sum, a, b operand)     // sum += a·b, fused
	multiplyAdd(p, factor, c operand) // p = p·factor + c, fused
	// markLanes sets a bit for each lane of the mask in bits, from bit first on.
	markLanes(bits, first scalar, mask operand)
	storeOr(at address, bits scalar) // 32 of them
}

type (
	scalar  any
	operand any
)

// address is base + index·scale + offset, in bytes.
type address struct {
	base, index   scalar
	scale, offset int
}

func at(base scalar, offset int) address { return address{base: base, offset: offset} }

type operation int

const (
	opAdd operation = iota
	opSubtract
	opMultiply
	opDivide
	opMin // a if a < b, else b, so a NaN in b passes through
	opMax // a if a > b, else b
	opRoot
	opAbs
	opNegate
	opLess      // gives a mask
	opBoth      // of two masks
	opSelect    // mask, then, else
	opExponent  // shifts the bits left by 52
	opBitsAsLog // the bits shifted right by 12, as a whole number, plus 2⁵²
)
