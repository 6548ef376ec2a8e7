// Package grid turns a grid file into a checked list of runs.
package grid

import (
	"iter"

	"tracker/runner/method"
	"tracker/runner/problem"
)

// Grid is a grid file with its problems, methods and axes expanded.
type Grid struct {
	Name string
	Text string // without its [[figure]] tables
	// MethodFiles has the text of each file that a [[method]] names, in order.
	MethodFiles []string
	Unused      []string // what the file defines or gives to no effect, and why
	MaxSize     int64    // bytes
	Confirm     int      // the number of scoring seeds, or DefaultConfirm
	// FreshSeed is the first of record.ConfirmationSeeds seeds that the grid does not use.
	FreshSeed int64
	Problems  []problem.Spec
	// Families makes each family afresh, always in the same order, since there may be millions.
	Families iter.Seq[Family]
	Runs     int  // of all the families
	Overlaps bool // a method is in several sweeps, so they may hold the same run
}

// DefaultConfirm stands for as many scoring seeds as there is time for.
const DefaultConfirm = -1

// Family is the runs that differ only in η, β and seed. Sweeps that overlap give families that do.
type Family struct {
	Where    string // "grid.toml:12", for messages
	Problem  int    // an index into Grid.Problems
	Method   *method.Method
	Settings Settings
	// Etas and Betas are as typed. A single NaN stands for the default, or for a method without β.
	Etas, Betas []float64
	Seeds       Seeds
}

// Seeds is 1 to upTo, or else the list.
type Seeds struct {
	upTo int
	list []int64
}

// SeedList returns the given seeds.
func SeedList(seeds []int64) Seeds { return Seeds{list: seeds} }

// Count returns the number of seeds.
func (s Seeds) Count() int { return s.upTo + len(s.list) }

// At returns a seed by its index.
func (s Seeds) At(i int) int64 {
	if s.list != nil {
		return s.list[i]
	}
	return int64(i + 1)
}

// Settings is what the runs of a family share. Keys that the method lacks are zero.
type Settings struct {
	Iterations      int64   // the budget, unless Passes is
	Passes          float64 // the budget, unless Iterations is
	Tolerance       float64 // NaN for none
	StopAtTolerance bool
	LogEvery        int64
	EvaluateEvery   int64    // 0 leaves it to the runner
	Metrics         []string // sorted
	EtaUnit         string   // "" or "1/L"
	Sampling        string   // "uniform", "shuffle" or "cyclic"
	Batch           int
	Implicit        string          // "averaged" or "joint"
	Schedule        method.Schedule // its Shape is "" for "constant"
	// Parameters holds each of the method's own parameters, as typed or at its default.
	Parameters map[string]float64
}
