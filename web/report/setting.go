package report

import (
	"math"

	"tracker/db"
	"tracker/runner/method"
	"tracker/runner/record"
	"tracker/web/report/num"
)

// State is an outcome over seeds, or the reason that a cell has no colour from the scale.
type State string

const (
	Converged          = State(record.Converged)
	Stable             = State(record.Stable)
	Untrained          = State(record.Untrained)
	Unstable           = State(record.Unstable)
	Diverged           = State(record.Diverged)
	Unjudged           = State(record.Unjudged)
	Running            = State(record.Running)
	Failed             = State(record.Failed)
	Killed             = State(record.Killed)
	Abandoned          = State(record.Abandoned)
	Pending      State = "pending"
	NotConverged State = "not-converged"
	Unmeasured   State = "unmeasured"
	Shaded       State = "shaded" // the cell has a colour from the scale
	OnlyA        State = "only-a"
	OnlyB        State = "only-b"
	Neither      State = "neither"
)

// Cell is the state for a CSV file.
func (s State) Cell() any { return string(s) }

// setting is the runs that differ only in their seed.
type setting struct {
	*family
	eta, beta   float64 // as charts show them; NaN where the method lacks them
	betaFollows bool    // β follows from η by the method's rule
	first       *db.Run
	runs        []*db.Run // those that have ended, where every run is kept
	unfinished  []*db.Run // from outside

	// These are of the grid's seeds alone.
	outcome             State
	converged, diverged int
	allStable           bool
	// These are medians. passes and iterations are to settle, gap is relative, and loss is the objective.
	passes, iterations, gap, distance, rate, testLoss, loss float64

	ranges *etaRanges
	margin Margin

	grid, choosing, scoring []seedResult // of the seeds that have ended
	unconfirmed             int          // runs of confirmation that have not
	gridMerit, merit        merit        // the second is on the choosing seeds too
}

func newSetting(f *family, run *db.Run) *setting {
	s := &setting{family: f, first: run, eta: num.Or(run.TypedEta, run.Eta), beta: num.Or(run.TypedBeta, run.Beta)}
	s.margin.Factor = num.Number(num.Missing)
	if f.known != nil && f.known.Momentum && f.known.DefaultBeta != "" && math.IsNaN(run.TypedBeta) {
		s.betaFollows = run.Beta != method.UsualBeta || f.problem.record.StrongConvexity > 0
	}
	return s
}

func (s *setting) stable() bool { return s.outcome == Converged || s.outcome == Stable }

// rankable reports whether the setting can be a method's best.
func (s *setting) rankable() bool { return s.gridMerit.basis < byNothing }

func (s *setting) shareConverged() float64 { return float64(s.converged) / float64(len(s.runs)) }

// finalError is the relative gap, or the loss where there is no known optimum.
func (s *setting) finalError() float64 {
	if s.problem.hasGap {
		return s.gap
	}
	return s.loss
}

// deterministic is true of a setting that no seed would change.
func (s *setting) deterministic() bool { return !s.outside && s.first.Seed == record.NoSeed }
