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
	"tracker/runner/lanes/machine"
	"tracker/runner/lanes/program"
	"tracker/runner/support/mistake"
)

// MaxWidth is the most lanes in a vector.
const MaxWidth = program.MaxWidth

// Kernels is the operations on one instruction set.
type Kernels struct {
	Name string
	sets [MaxWidth + 1]*kernel.Set // for each width, the one with the widest registers that it fills

	assembler func(lanes int, parameters []string) machine.Assembler // nil where programs are interpreted
}

// Available lists the instruction sets that this processor has.
func Available() []string { return slices.Sorted(maps.Keys(kernel.Available)) }

// Choose returns the named kernels, or for "" the fastest.
func Choose(name string) (*Kernels, error) {
	for _, candidate := range []string{"avx512", "avx2", "neon", "go"} {
		if family, has := kernel.Available[candidate]; has && (name == candidate || name == "") {
			k := &Kernels{Name: candidate, assembler: family.Assembler}
			for _, build := range family.Vectors {
				for set, width := build(), 0; width <= MaxWidth; width += set.Lanes {
					k.sets[width] = set
				}
			}
			k.sets[1] = family.Alone()
			return k, nil
		}
	}
	return nil, mistake.Errorf("TRACKER_KERNEL is %q, but this processor has only: %s",
		name, strings.Join(Available(), ", "))
}

// Register is the number of lanes in the widest register.
func (k *Kernels) Register() int { return k.sets[MaxWidth].Lanes }

// Width is the best vector for so many runs: one register, as narrow as can be, or several of the widest.
func (k *Kernels) Width(runs int) int {
	width := runs
	for lanes := k.sets[width].Lanes; lanes != width && lanes != k.Register(); lanes = k.sets[width].Lanes {
		width++
	}
	return width
}
