// Package lanes computes on many runs at once, one in each lane of a vector.
//
// No operation mixes lanes, and each sums in a fixed order, so a lane's bits depend neither on its
// neighbours, nor on the width, nor on the instruction set.
package lanes

import (
	"maps"
	"slices"
	"strings"

	"tracker/runner/lanes/kernel"
	"tracker/runner/lanes/program"
	"tracker/runner/mistake"
)

// MaxWidth is the most lanes in a vector.
const MaxWidth = program.MaxWidth

// Kernels is the operations on one instruction set.
type Kernels struct {
	Name string
	set  *kernel.Set
}

// Available lists the instruction sets that this processor has.
func Available() []string { return slices.Sorted(maps.Keys(kernel.Available)) }

// Choose returns the named kernels, or for "" the fastest.
func Choose(name string) (*Kernels, error) {
	for _, candidate := range []string{"avx512", "avx2", "go"} {
		if build := kernel.Available[candidate]; build != nil && (name == candidate || name == "") {
			return &Kernels{candidate, build()}, nil
		}
	}
	return nil, mistake.Errorf("TRACKER_KERNEL is %q, but this processor has only: %s", name, strings.Join(Available(), ", "))
}

// Width is the narrowest vector that holds so many runs.
func (k *Kernels) Width(runs int) int { return (runs + k.set.Lanes - 1) / k.set.Lanes * k.set.Lanes }
