#include "textflag.h"

// The kernel finds the arguments where a static one would, and returns to the caller itself. It touches neither
// the stack nor the frame pointer. The runtime does not know its addresses, and so never preempts it.
TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ entry+8(FP), AX
	JMP  AX
