// Package method reads update rules from their text, and turns each into programs for the engine.
//
// A rule is parsed (syntax.go), translated into a graph of numbers and vectors (translate.go), and then,
// for one problem and batch size, lowered into a Plan (lower.go). The built-in methods take the same path.
package method

import (
	"crypto/sha256"
	"slices"
)

// Definition is a [[method]] table.
type Definition struct {
	Name   string `toml:"name"` // as typed in a sweep
	Title  string `toml:"title"`
	Source string `toml:"source"`

	// Parameters has their defaults; each is an axis. One that depends on the problem is NaN, and has a formula.
	Parameters        map[string]float64 `toml:"-"`
	ParameterFormulas map[string]string  `toml:"-"`

	FullBatch   bool     `toml:"full_batch"` // every step reads all rows, so it has no batch, sampling or seed
	DefaultEta  string   `toml:"default_eta"`
	DefaultBeta string   `toml:"default_beta"`
	Requires    []string `toml:"requires"` // conditions on a setting
	EpochLength string   `toml:"epoch_length"`

	Start      string   `toml:"start"`
	EpochStart string   `toml:"epoch_start"`
	Step       string   `toml:"step"`
	EpochEnd   string   `toml:"epoch_end"`
	Log        []string `toml:"log"` // numbers of the rule's own that become metrics

	Text string `toml:"-"` // the table itself, with its heading and comments
}

// Method is a definition that has been checked.
type Method struct {
	Definition
	Momentum bool // it has β
	Implicit bool // it takes proximal steps; with FullBatch, exact solves on all the data

	syntax
	states    []stateVariable // x first
	snapshot  string          // the state vector at which reduced gradients are anchored, if any
	usesGraph bool
	applies   inputSet // the given numbers that x depends on
	revision  [sha256.Size]byte
}

// UsualBeta is β where neither a sweep nor the method gives one.
const UsualBeta = 0.9

// Revision is a hash of the rule's parsed form. It changes with the meaning, and not with comments or spacing.
func (m *Method) Revision() [sha256.Size]byte { return m.revision }

// UsesEta reports whether the iterates depend on η.
func (m *Method) UsesEta() bool { return m.applies.has(etaInput) }

// ParameterNames lists the method's own parameters, in alphabetical order.
func (m *Method) ParameterNames() []string { return sortedKeys(m.Parameters) }

// Axes lists the sweep keys that the method has.
func (m *Method) Axes() []string {
	axes := []string{"eta"}
	if m.Momentum {
		axes = append(axes, "beta")
	}
	if !m.FullBatch {
		axes = append(axes, "batch", "sampling")
	}
	if !m.FullBatch && m.Implicit {
		axes = append(axes, "implicit")
	}
	return slices.Concat(axes, []string{"schedule", "warmup"}, m.ParameterNames())
}

// Shared is the part of a setting that the runs of a pack have in common.
type Shared struct {
	Rows, Batch int
	L2, L1      float64
	Fused       float64
	GraphNorm   float64            // at least ‖D‖²
	L, Mu       float64            // the method's smoothness constant, and the strong convexity
	Parameters  map[string]float64 // the method's own
	Schedule    Schedule
}
