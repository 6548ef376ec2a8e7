package machine

// opcode is a line of the instruction tables in Intel's manual, volume 2.
type opcode struct {
	encoding       encoding
	prefix, escape byte // as VEX numbers them
	code           byte
	extension      byte // in place of a register: the manual's /digit
	w              bool // REX.W or VEX.W. EVEX.W is always set.
	immediateBytes int
}

type encoding uint8

const (
	legacy encoding = iota
	vex128
	vex256
	vector // VEX or EVEX, as wide as the machine's registers
	jump   // to the label in its immediate
	pseudo
)

const (
	prefix66, prefixF2               = 1, 3
	escape0F, escape0F38, escape0F3A = 1, 2, 3

	stackPointer, framePointer = 4, 5
)

var (
	mov        = &opcode{code: 0x8b, w: true}
	movsxd     = &opcode{code: 0x63, w: true}
	movzx      = &opcode{escape: escape0F, code: 0xb7}
	add        = &opcode{code: 0x03, w: true}
	sub        = &opcode{code: 0x2b, w: true}
	imul       = &opcode{escape: escape0F, code: 0xaf, w: true}
	or         = &opcode{code: 0x0b, w: true}
	orInto32   = &opcode{code: 0x09}
	test       = &opcode{code: 0x85, w: true}
	movNumber  = &opcode{code: 0xc7, w: true, immediateBytes: 4}
	addNumber  = &opcode{code: 0x81, w: true, immediateBytes: 4}
	andNumber  = &opcode{code: 0x81, extension: 4, w: true, immediateBytes: 4}
	cmpNumber  = &opcode{code: 0x81, extension: 7, w: true, immediateBytes: 4}
	imulNumber = &opcode{code: 0x69, w: true, immediateBytes: 4}
	shr        = &opcode{code: 0xc1, extension: 5, w: true, immediateBytes: 1}
	shlx       = &opcode{encoding: vex128, prefix: prefix66, escape: escape0F38, code: 0xf7, w: true}
	prefetcht0 = &opcode{escape: escape0F, code: 0x18, extension: 1}
	prefetcht1 = &opcode{escape: escape0F, code: 0x18, extension: 2}

	label = &opcode{encoding: pseudo}
	jmp   = &opcode{encoding: jump, code: 0xe9}
	jz    = &opcode{encoding: jump, escape: escape0F, code: 0x84}
	jnz   = &opcode{encoding: jump, escape: escape0F, code: 0x85}
	jl    = &opcode{encoding: jump, escape: escape0F, code: 0x8c}
	jge   = &opcode{encoding: jump, escape: escape0F, code: 0x8d}

	vload     = packedAndSingle(0x10, 0)
	vstore    = packedAndSingle(0x11, 0)
	vsqrt     = packedAndSingle(0x51, 0)
	vadd      = packedAndSingle(0x58, 0)
	vmul      = packedAndSingle(0x59, 0)
	vsub      = packedAndSingle(0x5c, 0)
	vmin      = packedAndSingle(0x5d, 0)
	vdiv      = packedAndSingle(0x5e, 0)
	vmax      = packedAndSingle(0x5f, 0)
	vcmp      = packedAndSingle(0xc2, 1)
	vfmadd213 = fused(0xa8)
	vfmadd231 = fused(0xb8)

	vmovmskpd    = packed(escape0F, 0x50, 0)
	vandpd       = packed(escape0F, 0x54, 0)
	vorpd        = packed(escape0F, 0x56, 0)
	vxorpd       = packed(escape0F, 0x57, 0)
	vbroadcastsd = packed(escape0F38, 0x19, 0)
	vblendmpd    = packed(escape0F38, 0x65, 0)
	vunpcklpd    = packed(escape0F, 0x14, 0)
	vunpckhpd    = packed(escape0F, 0x15, 0)
	vperm2f128   = packed(escape0F3A, 0x06, 1)
	vshuff64x2   = packed(escape0F3A, 0x23, 1)
	vfixupimmpd  = packed(escape0F3A, 0x54, 1)
	vblendvpd    = packed(escape0F3A, 0x4b, 1) // whose immediate names the mask
	vpsrlq       = &opcode{
		encoding: vector, prefix: prefix66, escape: escape0F, code: 0x73, extension: 2, immediateBytes: 1,
	}
	vpsllq = &opcode{
		encoding: vector, prefix: prefix66, escape: escape0F, code: 0x73, extension: 6, immediateBytes: 1,
	}

	kandb = &opcode{encoding: vex256, prefix: prefix66, escape: escape0F, code: 0x41}
	kmovb = &opcode{encoding: vex128, prefix: prefix66, escape: escape0F, code: 0x93}
)

// forms is an instruction on every float64 of a register, and on its first.
type forms struct{ packed, single *opcode }

func packed(escape, code byte, immediateBytes int) *opcode {
	return &opcode{encoding: vector, prefix: prefix66, escape: escape, code: code, immediateBytes: immediateBytes}
}

func packedAndSingle(code byte, immediateBytes int) forms {
	f := forms{packed(escape0F, code, immediateBytes), packed(escape0F, code, immediateBytes)}
	f.single.prefix = prefixF2
	return f
}

func fused(code byte) forms {
	f := forms{packed(escape0F38, code, 0), packed(escape0F38, code+1, 0)}
	f.packed.w, f.single.w = true, true
	return f
}
