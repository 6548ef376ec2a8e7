#include "textflag.h"

TEXT ·call(SB), NOSPLIT|NOFRAME, $0-16
	MOVD entry+8(FP), R0
	JMP  (R0)
