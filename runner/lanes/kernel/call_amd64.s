#include "textflag.h"

TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVQ entry+8(FP), AX
	JMP  AX
