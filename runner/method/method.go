// Package method states each method's update rule once, and keeps the registry of methods.
package method

// Method describes an optimiser.
type Method struct {
	Name   string // as typed in a grid
	Title  string
	Rule   string // the update rule, for people
	Source string

	FullBatch  bool        // every step reads all rows, so it has no batch, sampling or seed
	Momentum   bool        // it has β
	Implicit   bool        // it takes proximal steps; with FullBatch, exact solves on all the data
	Parameters []Parameter // its own, beyond η, β and batch; each becomes a grid axis
}

// Parameter is a number of a method's own.
type Parameter struct {
	Name    string
	Meaning string
	Default float64
}
