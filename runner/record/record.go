// Package record is the plain data that the runner hands to the database and the report reads back.
// A number that is missing is NaN here and NULL in SQL.
package record

import (
	"encoding/hex"
	"time"
)

// Numerics is the version of the arithmetic. It is in every key, so results of two versions are never mixed.
// Raise it, once between releases, with any change to a bit of a run, an optimum or a constant.
const Numerics = 2

// Key is the hash of all that decides a problem or a run. It is the same in every database.
type Key [16]byte

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// Experiment is a named set of runs.
type Experiment struct {
	ID   int64 // set by the database
	Name string
	Grid string // the grid file's text
	Path string // where that file is; the database takes it, and does not give it back
}

// Run is one method at one setting and seed on one problem.
type Run struct {
	ID      int64 // set by the database
	Key     Key
	Problem Key
	Method  string
	Rule    *Rule // nil for a run from outside, or from before rules were text

	// TypedEta and TypedBeta are the grid's numbers, which charts use; NaN where the default applied.
	TypedEta, TypedBeta float64
	// Eta, EtaScaled (η·L) and Beta are the numbers used; NaN where the method lacks them.
	Eta, EtaScaled, Beta float64
	Batch                int   // 0 where the method lacks it
	Seed                 int64 // NoSeed for a run without randomness

	// Settings is a flat JSON object of every other grid key that applies to the run.
	// Runs that differ only in η, β and seed share it.
	Settings string

	Stage Stage // in the experiment that it confirms; "" for a run of a grid
}

// Rule is a method as it is stored. Texts that differ only in their wording have one revision.
type Rule struct {
	Name, Revision string
	Text           string // a [[method]] table
	Logs           bool   // it has metrics of its own
}

// NoSeed is the seed of a run without randomness.
const NoSeed = -1

// Outcome is how a run ended.
type Outcome string

const (
	Converged Outcome = "converged"
	Stable    Outcome = "stable"
	Untrained Outcome = "untrained" // it ends about where a constant prediction would
	Unstable  Outcome = "unstable"
	Diverged  Outcome = "diverged"

	// Only runs from outside have the rest.
	Unjudged  Outcome = "unjudged" // it finished, and logged too little to tell whether it was stable
	Running   Outcome = "running"
	Abandoned Outcome = "abandoned" // it never ended, and has long been silent
	Failed    Outcome = "failed"
	Killed    Outcome = "killed"
	Parent    Outcome = "parent" // other runs are nested in it
)

// IsResult reports whether a run with this outcome has gone its whole way, and so can be ranked.
func (o Outcome) IsResult() bool {
	switch o {
	case Converged, Stable, Untrained, Unstable, Diverged, Unjudged:
		return true
	}
	return false
}

// Summary is what is known of a run once it has ended.
type Summary struct {
	Outcome    Outcome
	Iterations int64
	Passes     float64
	InitialGap float64 // of a network's run, and else 0; see Problem.StartingAt

	FinalObjective, FinalGap, FinalRelativeGap float64
	FinalSquaredDistance                       float64
	FinalTestLoss, FinalTestError              float64

	IterationsToTolerance, PassesToTolerance float64 // at its first arrival
	IterationsToSettle, PassesToSettle       float64 // NaN unless it has converged; see Settling
	Rate                                     float64
}

// Provenance says what computed a run, and when.
type Provenance struct {
	Version  string
	Numerics int // 0 for a run from outside
	Kernel   string
	Time     time.Time
}
