package machine

// Instructions of A64, from Arm's architecture reference manual, with zeros in their operands' fields.
// Those on integers are the 64-bit ones.
const (
	a64Add      = 0x8b000000 // with a shift of m from bit 10
	a64Sub      = 0xcb000000
	a64Mul      = 0x9b007c00
	a64Orr      = 0xaa000000
	a64Lslv     = 0x9ac02000
	a64Mov      = 0xaa0003e0 // from m
	a64Ubfm     = 0xd3400000
	a64AddImm   = 0x91000000
	a64SubImm   = 0xd1000000
	a64CmpImm   = 0xf100001f
	a64Cmp      = 0xeb00001f
	a64Movz     = 0xd2800000
	a64Movn     = 0x92800000
	a64Movk     = 0xf2800000
	a64Argument = 0xf94003e0 // LDR from the stack pointer

	a64B    = 0x14000000
	a64Bge  = 0x5400000a
	a64Blt  = 0x5400000b
	a64Cbz  = 0xb4000000
	a64Cbnz = 0xb5000000
	a64Ret  = 0xd65f03c0

	// These are on whole registers, however many lanes are in use.
	neonAnd    = 0x4e201c00
	neonOrr    = 0x4ea01c00
	neonBsl    = 0x6e601c00
	neonBit    = 0x6ea01c00
	neonBif    = 0x6ee01c00
	neonShl52  = 0x4f745400
	neonUshr12 = 0x6f740400
	neonDup    = 0x4e080400 // of the first lane
	neonZip1   = 0x4ec03800
	neonZip2   = 0x4ec07800
	neonAddp   = 0x5ef1b800 // the sum of the two lanes, as integers
	neonFmov   = 0x9e660000 // the first lane, to an integer register

	neonFmla        = 0x4e60cc00
	neonFmlaElement = 0x4fc01000 // by the first lane of m
	neonFmulElement = 0x4fc09000
	a64Fmadd        = 0x1f400000
)

// armArithmetic has each instruction for one lane and for two. The comparisons ask whether n is the greater,
// and FMIN and FMAX are not quite Min and Max.
var armArithmetic = [...][2]uint32{
	Add:       {0x1e602800, 0x4e60d400},
	Subtract:  {0x1e603800, 0x4ee0d400},
	Multiply:  {0x1e600800, 0x6e60dc00},
	Divide:    {0x1e601800, 0x6e60fc00},
	Min:       {0x1e605800, 0x4ee0f400},
	Max:       {0x1e604800, 0x4e60f400},
	Root:      {0x1e61c000, 0x6ee1f800},
	Abs:       {0x1e60c000, 0x4ee0f800},
	Negate:    {0x1e614000, 0x6ee0f800},
	Less:      {0x7ee0e400, 0x6ee0e400},
	LessEqual: {0x7e60e400, 0x6e60e400},
	Equal:     {0x5e60e400, 0x4e60e400},
	Both:      {neonAnd, neonAnd},
}

// transfer is a load or a store.
type transfer struct {
	bytes  int
	offset uint32 // the form with an unsigned offset, which counts in bytes' worth
	pair   uint32 // the form for two registers, if it is used
}

// indexed is the form that adds a register to the base, and may first multiply it by the bytes.
func (t *transfer) indexed(scaled bool) uint32 {
	return t.offset&^(1<<24) | 0x00206800 | uint32(bit(scaled))<<12
}

var (
	// These are by the number of lanes, less one.
	loadLanes   = [2]*transfer{{8, 0xfd400000, 0x6d400000}, {16, 0x3dc00000, 0xad400000}}
	storeLanes  = [2]*transfer{{8, 0xfd000000, 0x6d000000}, {16, 0x3d800000, 0xad000000}}
	loadLiteral = [2]uint32{0x5c000000, 0x9c000000}

	loadInteger = [...]*transfer{2: {2, 0x79400000, 0}, 4: {4, 0xb9800000, 0}, 8: {8, 0xf9400000, 0}} // LDRH, LDRSW, LDR
	store32     = &transfer{4, 0xb9000000, 0}
	prefetchL1  = &transfer{8, 0xf9800000, 0}
	prefetchL2  = &transfer{8, 0xf9800002, 0}
)
