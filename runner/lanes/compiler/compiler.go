// Package compiler describes each kernel once, for an abstract machine, and fits it to a real one's registers.
// The static kernels are compiled by go generate, and those of a program when it first runs.
package compiler

import (
	"slices"
	"strings"

	"tracker/runner/lanes/machine"
	"tracker/runner/loss"
)

// Kernel is the description of one.
type Kernel struct {
	Field      string // of kernel.Set, for a static kernel
	Parameters string // as Go declares them
	widest     int    // the most registers in a bundle that would help
	held       int    // the coefficients that it would keep in registers
	write      func(*writer)
}

// Static lists the kernels that do not depend on a program.
func Static() []Kernel {
	kernels := slices.Concat(arithmeticKernels, productKernels, matrixKernels, layerKernels, orthantKernels,
		scaledKernels(), interpreterKernels(), []Kernel{pulledCatchUp})
	for _, l := range loss.All {
		kernels = append(kernels, lossWriter{l}.kernels()...)
	}
	return kernels
}

// Target is what a kernel is compiled for.
type Target struct {
	Assembler func(lanes int, parameters []string) machine.Assembler
	Lanes     int // in one register
	Width     int // the only one that the kernel will be given, or 0 for any
}

// Compiled is a kernel's machine code.
type Compiled struct {
	Code     []byte
	Together int // the lanes that it holds in registers at once
	Spill    int // the float64s that it needs at Arguments.Spill
	fit      fit
}

// fit is how much of a kernel the machine's registers hold.
type fit struct {
	widest int  // bundle
	held   int  // coefficients kept in registers
	spills bool // a program's long-lived values are kept in memory
}

// Compile takes the widest bundle that keeps every coefficient in a register or, failing that, the most
// coefficients that one register's worth of lanes can keep. It returns nil if the kernel does not fit even so.
func (k Kernel) Compile(t Target) *Compiled {
	var parameters []string
	for declaration := range strings.SplitSeq(k.Parameters, ",") {
		parameters = append(parameters, strings.Fields(declaration)[0])
	}
	f := fit{widest: k.widest, held: k.held}
	if t.Width > 0 {
		f.widest = min(f.widest, t.Width/t.Lanes)
	}
	for {
		m := t.Assembler(t.Lanes, parameters)
		w := &writer{Machine: m, fit: f, width: t.Width}
		k.write(w)
		code, lacking := m.Assemble()
		fewer := f.held - (lacking+f.widest-1)/f.widest
		switch {
		case lacking == 0:
			return &Compiled{Code: code, Together: f.widest * t.Lanes, Spill: w.spilled, fit: f}
		case f.widest == 2 && fewer >= max(0, k.held-2):
			f.held = fewer // a sum over columns needs two registers to hide its latency
		case f.widest > 1:
			f.widest, f.held = (f.widest+1)/2, k.held
		case f.held > 0:
			f.held = max(0, fewer)
		case !f.spills:
			f.spills, f.held = true, k.held
		default:
			return nil
		}
	}
}

// WriteLike writes the kernel for any width to a machine without registers of its own, as it fitted another.
func (k Kernel) WriteLike(m machine.Machine, other *Compiled) {
	k.write(&writer{Machine: m, fit: other.fit})
}
