package runner

import "tracker/runner/record"

// watch follows one run of a pack.
type watch struct {
	key      record.Key
	goal     record.Goal
	lane     int // in the pack, which narrows as runs end
	row      int // in the logbook
	diverged bool
	end      record.Tick // its latest logged iterate
	seen
}

// seen is what a run's summary needs of its past. It is saved with the run's state.
type seen struct {
	Settling record.Settling
	Fit      rateFit
}

// newWatch takes the number of iterates that the run will log.
func newWatch(key record.Key, goal record.Goal, lane int, logged int64) *watch {
	fit := rateFit{Samples: make([]sample, 0, min(logged, mostSamples))}
	return &watch{key: key, goal: goal, lane: lane, row: lane, seen: seen{Fit: fit}}
}

// follow takes note of chunks that are about to be stored, so that a run is judged by its stored gaps alone.
func (w *watch) follow(chunks []record.Chunk) {
	for _, c := range chunks {
		if c.Metric == record.Gap {
			w.Settling.Add(w.goal, c.Ticks, c.Values)
		}
	}
}

// summary describes a run that has ended, from the logbook's latest values.
func (w *watch) summary(book *logbook) *record.Summary {
	goal, gap := w.goal, book.value(record.Gap, w)
	s := &record.Summary{
		Iterations: w.end.Iteration, Passes: goal.Passes(w.end.Work), Rate: w.Fit.rate(), InitialGap: goal.OwnInitialGap(),
		FinalGap: gap, FinalObjective: goal.Objective(gap), FinalRelativeGap: goal.RelativeGap(gap),
		FinalSquaredDistance: book.value(record.SquaredDistance, w),
		FinalTestLoss:        book.value(record.TestLoss, w), FinalTestError: book.value(record.TestError, w),
	}
	if w.diverged {
		s.Outcome = record.Diverged
	}
	w.Settling.Judge(goal, s)
	return s
}
