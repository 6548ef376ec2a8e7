package kernel

import (
	"golang.org/x/sys/cpu"

	"tracker/runner/lanes/machine"
)

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasBMI2 {
		Available["avx2"] = Family{[]func() *Set{portable, avx2}, single, machine.NewX86}
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
			Available["avx512"] = Family{[]func() *Set{portable, avx2, avx512}, single, machine.NewX86}
		}
	}
}
