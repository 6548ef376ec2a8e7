//go:build amd64 || arm64

package kernel

import "tracker/runner/lanes/compiler"

// call jumps to a kernel, which finds the arguments where a static one would, and returns to the caller itself.
// It touches neither the stack nor the frame pointer.
// The runtime does not know its addresses, and so never preempts it.
//
//go:noescape
func call(arguments *compiler.Arguments, entry uintptr)
