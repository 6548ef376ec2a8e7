// Package grid turns a grid file into a checked list of runs.
package grid

import (
	"tracker/runner/method"
	"tracker/runner/problem"
)

// Grid is a grid file with its problems, methods and axes expanded.
type Grid struct {
	Name     string
	Text     string
	MaxSize  int64 // bytes
	Problems []problem.Spec
	Families []Family
}

// Family is the runs that differ only in η, β and seed. Sweeps that overlap give families that do.
type Family struct {
	Where    string // "grid.toml:12", for messages
	Problem  int    // an index into Grid.Problems
	Method   *method.Method
	Settings Settings
	// Etas and Betas are as typed. A single NaN stands for the default, or for a method without β.
	Etas, Betas []float64
	Seeds       []int64
}

// Settings is what the runs of a family share. Keys that the method lacks are zero.
type Settings struct {
	Iterations      int64   // the budget, unless Passes is
	Passes          float64 // the budget, unless Iterations is
	Tolerance       float64
	StopAtTolerance bool
	LogEvery        int64
	EvaluateEvery   int64    // 0 leaves it to the runner
	Metrics         []string // sorted
	EtaUnit         string   // "" or "1/L"
	Sampling        string   // "uniform", "shuffle" or "cyclic"
	Batch           int
	Implicit        string // "averaged" or "joint"
	// Parameters holds each of the method's own parameters, as typed or at its default.
	Parameters map[string]float64
}
