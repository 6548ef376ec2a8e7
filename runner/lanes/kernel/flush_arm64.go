//go:build unix

package kernel

// flushInstructions makes every core fetch the code as it now is: on Arm, stores do not reach the instruction cache.
//
//go:noescape
func flushInstructions(code []byte)
