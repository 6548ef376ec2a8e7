package runner

import (
	"math"

	"tracker/runner/record"
)

// watch follows one run of a pack.
type watch struct {
	key      record.Key
	lane     int // in the pack, which narrows as runs end
	row      int // in the logbook
	diverged bool
	end      record.Tick // its latest logged iterate
	seen
}

// seen is what a run's summary needs of its past. It is saved with the run's state.
type seen struct {
	Reached record.Tick // where it first came within tolerance
	Fit     rateFit
}

var never = record.Tick{Iteration: -1}

// newWatch takes the number of iterates that the run will log.
func newWatch(key record.Key, lane int, logged int64) *watch {
	fit := rateFit{Samples: make([]sample, 0, min(logged, mostSamples))}
	return &watch{key: key, lane: lane, row: lane, seen: seen{never, fit}}
}

// summary describes a run that has ended, from the logbook's latest values.
func (w *watch) summary(book *logbook, solved *record.Problem, tolerance float64) *record.Summary {
	gap := book.value(record.Gap, w)
	s := &record.Summary{
		Outcome: record.Judge(solved.RelativeGap(gap), tolerance), Iterations: w.end.Iteration, Passes: solved.Passes(w.end.Work),
		FinalGap: gap, FinalObjective: solved.Objective(gap), FinalRelativeGap: solved.RelativeGap(gap),
		FinalSquaredDistance: book.value(record.SquaredDistance, w),
		FinalTestLoss:        book.value(record.TestLoss, w), FinalTestError: book.value(record.TestError, w),
		IterationsToTolerance: math.NaN(), PassesToTolerance: math.NaN(), Rate: w.Fit.rate(),
	}
	if w.diverged {
		s.Outcome = record.Diverged
	}
	if w.Reached != never {
		s.IterationsToTolerance, s.PassesToTolerance = float64(w.Reached.Iteration), solved.Passes(w.Reached.Work)
	}
	return s
}
