//go:build unix && !arm64

package kernel

// flushInstructions has nothing to do on x86, whose instruction cache follows stores.
func flushInstructions([]byte) {}
