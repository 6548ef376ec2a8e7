package report

import (
	"cmp"
	"math"

	"tracker/db"
	"tracker/runner/method"
	"tracker/runner/record"
)

// State is an outcome over seeds, or the reason that a cell has no colour from the scale.
type State string

const (
	Converged          = State(record.Converged)
	Stable             = State(record.Stable)
	Unstable           = State(record.Unstable)
	Diverged           = State(record.Diverged)
	Pending      State = "pending"
	NotConverged State = "not-converged"
	Unmeasured   State = "unmeasured"
	Shaded       State = "shaded" // the cell has a colour from the scale
	OnlyA        State = "only-a"
	OnlyB        State = "only-b"
	Neither      State = "neither"
)

// setting is the runs that differ only in their seed.
type setting struct {
	*family
	eta, beta   float64 // as charts show them; NaN where the method lacks them
	betaFollows bool    // β follows from η by the method's rule
	first       *db.Run
	runs        []*db.Run // those that have ended; Rankings keeps none

	outcome                    State
	ended, converged, diverged int
	// These are medians. passes and iterations are to tolerance, gap is relative, and loss is the objective.
	passes, iterations, gap, distance, rate, testLoss, loss float64
}

// shown is a number as typed or, where the default applied, as used.
func shown(typed, used float64) float64 {
	if math.IsNaN(typed) {
		return used
	}
	return typed
}

func newSetting(f *family, run *db.Run) *setting {
	s := &setting{family: f, first: run, eta: shown(run.TypedEta, run.Eta), beta: shown(run.TypedBeta, run.Beta)}
	if f.known != nil && f.known.Momentum && f.known.DefaultBeta != nil && math.IsNaN(run.TypedBeta) {
		s.betaFollows = run.Beta != method.UsualBeta || f.problem.record.StrongConvexity > 0
	}
	return s
}

func (s *setting) stable() bool { return s.outcome == Converged || s.outcome == Stable }

// ranked reports whether the setting can be a method's best.
func (s *setting) ranked() bool { return s.outcome != Pending && s.outcome != Diverged }

// finalError is the relative gap, or the loss where there is no known optimum.
func (s *setting) finalError() float64 {
	if s.problem.judged {
		return s.gap
	}
	return s.loss
}

// merit orders settings, the best first: by class, then by cost.
func (s *setting) merit(rank string) (class int, cost float64) {
	switch {
	case s.outcome == Pending:
		return 6, 0
	case s.outcome == Diverged:
		return 5, 0
	case rank == RankByTestLoss && finite(s.testLoss):
		return 0, s.testLoss
	case s.outcome == Converged && finite(s.passes):
		return 1, s.passes
	case s.outcome == Converged:
		return 2, s.iterations
	case !math.IsNaN(s.finalError()):
		return 3, s.finalError()
	}
	return 4, 0
}

func compareMerit(a, b *setting, rank string) int {
	classA, costA := a.merit(rank)
	classB, costB := b.merit(rank)
	if order := cmp.Or(classA-classB, cmp.Compare(costA, costB)); order != 0 {
		return order
	}
	return cmp.Or(a.diverged-b.diverged, cmp.Compare(a.finalError(), b.finalError()))
}

// best is the first of the best of some settings. It may be one that is not ranked.
func best(settings []*setting, rank string) *setting {
	winner := settings[0]
	for _, s := range settings[1:] {
		if compareMerit(s, winner, rank) < 0 {
			winner = s
		}
	}
	return winner
}
