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
	runs        []*db.Run // those that have ended

	outcome             State
	converged, diverged int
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

func (s *setting) summarise() {
	unstable := 0
	for _, run := range s.runs {
		switch State(run.Outcome) {
		case Converged:
			s.converged++
		case Unstable:
			unstable++
		case Diverged:
			s.diverged++
		}
	}
	// The outcome is the middle seed's, or the worse of the middle two.
	switch n := len(s.runs); {
	case n == 0:
		s.outcome = Pending
	case 2*s.diverged >= n:
		s.outcome = Diverged
	case 2*(s.diverged+unstable) >= n:
		s.outcome = Unstable
	case 2*s.converged > n:
		s.outcome = Converged
	default:
		s.outcome = Stable
	}
	s.iterations = s.median(func(run *db.Run) float64 { return shown(run.IterationsToTolerance, infinity) })
	s.passes = s.median(func(run *db.Run) float64 {
		if math.IsNaN(run.IterationsToTolerance) {
			return infinity
		}
		return run.PassesToTolerance
	})
	s.gap = s.median(func(run *db.Run) float64 { return overflowed(run, run.FinalRelativeGap, s.problem.judged) })
	s.loss = s.median(func(run *db.Run) float64 { return overflowed(run, run.FinalObjective, true) })
	s.testLoss = s.median(func(run *db.Run) float64 { return overflowed(run, run.FinalTestLoss, s.problem.tested && !s.outside) })
	s.distance = s.median(func(run *db.Run) float64 { return run.FinalSquaredDistance })
	s.rate = s.median(func(run *db.Run) float64 { return run.Rate })
}

// overflowed takes a value that an unstable run should have, and lacks, as infinite.
func overflowed(run *db.Run, value float64, expected bool) float64 {
	if expected && State(run.Outcome) == Unstable {
		return shown(value, infinity)
	}
	return value
}

// median combines the seeds. It leaves out those that lack the value.
func (s *setting) median(of func(*db.Run) float64) float64 {
	if s.outcome == Diverged {
		return infinity
	}
	if len(s.runs) == 1 {
		return of(s.runs[0])
	}
	values := make([]float64, 0, 16)
	for _, run := range s.runs {
		if State(run.Outcome) == Diverged {
			values = append(values, infinity)
		} else if value := of(run); !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	if len(values) == s.diverged {
		return missing
	}
	return median(values)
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
