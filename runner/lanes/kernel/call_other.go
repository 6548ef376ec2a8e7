//go:build !amd64 && !arm64

package kernel

import "tracker/runner/lanes/compiler"

func call(*compiler.Arguments, uintptr) { panic("kernel: this processor has no assembler") }
