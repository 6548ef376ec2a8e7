// Package method states each method's update rule once, and keeps the registry of methods.
//
// A rule is written for one run, on whole vectors. The engine records it as a program, and from that
// gives the method vector kernels, sparse steps and a state that can be saved.
package method

import (
	"crypto/sha256"
	"math"
	"math/rand/v2"
)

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

	// DefaultEta is η where a sweep gives none; nil means 1/L. Beta is NaN if it is a default too.
	DefaultEta func(Setting) float64
	// DefaultBeta is β where a sweep gives none; nil means UsualBeta.
	DefaultBeta func(Setting) float64
	// Decline says why a setting makes no sense for the method, or returns "". It may be nil.
	Decline func(Setting) string

	// Step states one step. Its numbers may depend on anything in s, but its form not on time.
	Step func(s *Step)

	// A method that uses Step.ReducedGradient has epochs. The first snapshot is x₀; when an epoch of
	// EpochLength steps ends, NextSnapshot returns the next, and may set vectors too. EpochLength is
	// shared by the runs of a pack, so it sees neither η nor β.
	EpochLength  func(e Epoch) int64
	NextSnapshot func(s *Step) Vector

	site     site
	revision func() [sha256.Size]byte
}

// UsualBeta is the default momentum.
const UsualBeta = 0.9

// Parameter is a number of a method's own.
type Parameter struct {
	Name    string
	Meaning string
	Default float64
}

// Shared is the part of a setting that the runs of a pack have in common.
type Shared struct {
	Rows, Batch int
	L2, L1      float64
	L, Mu       float64            // the method's smoothness constant, and the strong convexity
	Parameters  map[string]float64 // the method's own
}

// Setting is the numbers of one run.
type Setting struct {
	Shared
	Eta, Beta float64
}

// Epoch is what the length of an epoch may depend on.
type Epoch struct {
	Shared
	Seed   int64
	number int64
	asked  *bool // set, unless nil, once number has been read
}

// NewEpoch returns the epoch of that number, from 0.
func NewEpoch(s Shared, seed, number int64) Epoch {
	return Epoch{Shared: s, Seed: seed, number: number}
}

// Number counts the epochs from 0.
func (e Epoch) Number() int64 {
	if e.asked != nil {
		*e.asked = true
	}
	return e.number
}

// HasEqualEpochs reports whether the length of an epoch depends on neither its number nor chance.
func (m *Method) HasEqualEpochs(s Shared, seed int64) bool {
	asked := false
	if m.EpochLength != nil {
		m.EpochLength(Epoch{Shared: s, Seed: seed, asked: &asked})
	}
	return !asked
}

// Random returns random numbers that depend only on the run's seed and the epoch's number.
func (e Epoch) Random() *rand.Rand { return rand.New(rand.NewPCG(uint64(e.Seed), ^uint64(e.Number()))) }

// StepsFor is the number of steps that read the given number of passes, rounded up.
func (s Shared) StepsFor(passes float64) int64 {
	// A product such as 0.1 × 30 must not round up to 4.
	return int64(min(math.Ceil(passes*float64(s.Rows)/float64(s.Batch)*(1-1e-15)), 1<<60))
}

// Complete fills in the defaults for an η or β that is NaN.
func (m *Method) Complete(s Setting) Setting {
	if math.IsNaN(s.Eta) {
		eta := m.DefaultEta
		if eta == nil {
			eta = OverL(1)
		}
		s.Eta = eta(s)
	}
	if m.Momentum && math.IsNaN(s.Beta) {
		s.Beta = UsualBeta
		if m.DefaultBeta != nil {
			s.Beta = m.DefaultBeta(s)
		}
	}
	return s
}

// OverL returns the default η = 1/(k·L).
func OverL(k float64) func(Setting) float64 {
	return func(s Setting) float64 { return 1 / (k * s.L) }
}
