package runner

import "tracker/runner/record"

// liveRun follows one run of a pack.
type liveRun struct {
	key      record.Key
	goal     record.Goal
	lane     int // in the pack, which narrows as runs end
	row      int // in the buffer
	diverged bool
	end      record.Tick // its latest logged iterate
	history
}

// history is what a run's summary needs of its past. It is saved with the run's state.
type history struct {
	Settling record.Settling
	Fit      rateFit
}

// newLiveRun takes the number of iterates that the run will log.
func newLiveRun(key record.Key, goal record.Goal, lane int, logged int64) *liveRun {
	fit := rateFit{Samples: make([]sample, 0, min(logged, mostSamples))}
	return &liveRun{key: key, goal: goal, lane: lane, row: lane, history: history{Fit: fit}}
}

// follow takes note of chunks that are about to be stored, so that a run is judged by its stored gaps alone.
func (w *liveRun) follow(chunks []record.Chunk) {
	for _, c := range chunks {
		if c.Metric == record.Gap {
			w.Settling.Add(w.goal, c.Ticks, c.Values)
		}
	}
}

// summary describes a run that has ended, from the buffer's latest values.
func (w *liveRun) summary(buffer *seriesBuffer) *record.Summary {
	goal := w.goal
	gap := buffer.value(record.Gap, w)
	s := &record.Summary{
		Iterations: w.end.Iteration, Passes: goal.Passes(w.end.Work), Rate: w.Fit.rate(), InitialGap: goal.OwnInitialGap(),
		FinalGap: gap, FinalObjective: goal.Objective(gap), FinalRelativeGap: goal.RelativeGap(gap),
		FinalSquaredDistance: buffer.value(record.SquaredDistance, w),
		FinalTestLoss:        buffer.value(record.TestLoss, w), FinalTestError: buffer.value(record.TestError, w),
	}
	if w.diverged {
		s.Outcome = record.Diverged
	}
	w.Settling.Judge(goal, s)
	return s
}
