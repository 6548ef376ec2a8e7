package runner

import (
	"slices"

	"tracker/runner/engine"
	"tracker/runner/record"
)

// The places in family.metrics of those that every run has.
const (
	batchLossAt = iota
	distanceAt
	gapAt
)

func (f *flight) hasOptimum() bool { return f.problem.Record.Case != record.Infimum }

// logTrail logs the iterates that were not evaluated, and ends the runs that diverged at one of them.
func (f *flight) logTrail(trail *engine.Trail) error {
	book, width := &f.logbook, f.pack.Width()
	for _, run := range f.live {
		run.end = trail.Ticks[len(trail.Ticks)-1]
		for _, escape := range trail.Escapes {
			if escape.Lane == run.lane {
				run.end, run.diverged = trail.Ticks[escape.Tick], true
			}
		}
	}
	book.log(batchLossAt, f.live, trail.Ticks, trail.Losses, width)
	if f.log.Distances {
		f.logDistances(trail.Ticks, trail.Distances)
	}
	if !slices.ContainsFunc(f.live, func(run *watch) bool { return run.diverged }) {
		return nil
	}
	f.logHeld(f.pack.Iterate())
	escaped := trail.Escaped()
	escaped.SquaredDistance(book.latest(distanceAt, width))
	f.evaluate(&escaped)
	return f.end(&escaped, func(run *watch) bool { return run.diverged })
}

func (f *flight) logDistances(ticks []record.Tick, distances []float64) {
	if !f.hasOptimum() {
		return
	}
	book := &f.logbook
	book.log(distanceAt, f.live, ticks, distances, f.pack.Width())
	for _, run := range f.live {
		own := book.newest(distanceAt, run, len(ticks))
		if run.diverged {
			own = own[:slices.Index(ticks, run.end)+1]
		}
		run.Fit.add(ticks, own)
	}
}

// measure logs an evaluated iterate and ends the runs that are over. Iterate 0 has no batchLoss.
func (f *flight) measure(batchLoss []float64) error {
	book, iterate, width := &f.logbook, f.pack.Iterate(), f.pack.Width()
	f.held = append(f.held, record.Tick{Iteration: f.pack.Iteration, Work: f.pack.Work})
	now := f.held[len(f.held)-1:]
	if batchLoss != nil {
		book.log(batchLossAt, f.live, now, batchLoss, width)
	}
	distance := book.latest(distanceAt, width)
	iterate.SquaredDistance(distance)
	last := f.pack.Iteration == f.schedule.steps
	urgent := last || batchLoss == nil || f.Settings.StopAtTolerance || len(f.held) == book.roomIn(gapAt)
	for _, run := range f.live {
		run.end, run.diverged = now[0], !(distance[run.lane] <= f.log.Farthest)
		urgent = urgent || run.diverged
	}
	f.logDistances(now, distance)
	if more := (len(f.held) > 1 || !urgent) && iterate.Hold(); more && !urgent {
		return nil
	}
	f.logHeld(iterate)
	return f.end(&iterate, func(run *watch) bool {
		return last || run.diverged || f.Settings.StopAtTolerance && run.Reached != never
	})
}

// logHeld evaluates and logs the held iterates, or the current one if that was not worth holding.
func (f *flight) logHeld(current engine.Iterate) {
	if len(f.held) == 0 {
		return
	}
	book, solved, width := &f.logbook, &f.problem.Record, f.pack.Width()
	held := current.Held()
	f.evaluate(&held)
	gaps := book.latest(gapAt, held.Width())
	for _, run := range f.live {
		for i := 0; i < len(f.held) && run.Reached == never; i++ {
			if !(run.diverged && f.held[i] == run.end) && solved.RelativeGap(gaps[i*width+run.lane]) <= f.Settings.Tolerance {
				run.Reached = f.held[i]
			}
		}
	}
	for at := gapAt; at < len(book.series); at++ {
		values := book.latest(at, held.Width())
		book.log(at, f.live, f.held, values, width)
		copy(values, values[(len(f.held)-1)*width:])
	}
	f.held = f.held[:0]
}

// evaluate works out the metrics that take all the data.
func (f *flight) evaluate(iterate *engine.Iterate) {
	book, width := &f.logbook, iterate.Width()
	for at := gapAt; at < len(book.series); at++ {
		switch out := book.latest(at, width); book.series[at].metric {
		case record.Gap:
			if f.pack.Iteration > 0 {
				iterate.Gap(out)
				break
			}
			for lane := range out {
				out[lane] = f.problem.Record.InitialGap
			}
		case record.TestLoss:
			iterate.Test(out, book.latest(at+1, width))
		case record.GradientNorm:
			iterate.GradientNorm(out)
		case record.Nonzeros:
			iterate.Nonzeros(out)
		}
	}
}

// end hands over the runs that are over. The logbook's latest values must be those of their last iterates.
func (f *flight) end(iterate *engine.Iterate, over func(*watch) bool) error {
	book := &f.logbook
	var ended []record.Update
	f.live = slices.DeleteFunc(f.live, func(run *watch) bool {
		if !over(run) {
			return false
		}
		if f.Weights != nil {
			f.Weights(run.key, iterate.Weights(run.lane))
		}
		ended = append(ended, record.Update{Run: run.key, Chunks: book.last(run), Summary: run.summary(book, &f.problem.Record, f.Settings.Tolerance)})
		return true
	})
	if len(ended) == 0 {
		return nil
	}
	f.progress(float64(len(ended)) * f.costBetween(f.reported, f.schedule.steps+1))
	return f.store.Write(ended)
}
