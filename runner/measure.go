package runner

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/engine"
	"tracker/runner/record"
)

// The places in family.metrics of those that every run has.
const (
	batchLossAt = iota
	distanceAt
	gapAt
)

func (f *flight) hasOptimum() bool {
	return f.problem.Record.Case != record.Infimum && f.problem.Record.Case != record.Unknown
}

// roomToHold is how many more iterates can wait to be evaluated together.
func (f *flight) roomToHold() int {
	if f.Settings.StopAtTolerance || len(f.Method.Log) > 0 { // a rule's numbers cannot wait
		return 0
	}
	return min(f.pack.RoomToHold(), f.logbook.roomIn(gapAt)-len(f.held))
}

// holdsAll reports whether every logged iterate is evaluated, and the pack can hold them on its way.
func (f *flight) holdsAll() bool {
	return f.schedule.evaluateEvery == f.schedule.logEvery && f.log.Distances && f.roomToHold() > 0
}

// logTrail logs the iterates that the pack has passed, and ends the runs that diverged at one of them.
func (f *flight) logTrail(trail *engine.Trail) error {
	book, width, diverged := &f.logbook, f.pack.Width(), false
	for _, run := range f.live {
		run.end = trail.Ticks[len(trail.Ticks)-1]
		for _, escape := range trail.Escapes {
			if escape.Lane == run.lane {
				run.end, run.diverged, diverged = trail.Ticks[escape.Tick], true, true
			}
		}
	}
	book.log(batchLossAt, f.live, trail.Ticks, trail.Losses, width)
	if f.log.Distances {
		f.logDistances(trail.Ticks, trail.Distances)
	}
	if f.log.Hold {
		f.held = append(f.held, trail.Ticks...)
	}
	if diverged || f.roomToHold() == 0 {
		f.logHeld()
	}
	if !diverged {
		return nil
	}
	escaped := trail.Escaped()
	escaped.SquaredDistance(book.latest(distanceAt, width))
	f.evaluate(&escaped)
	for at := f.firstOwn(); at < len(book.series); at++ {
		floats.AddConst(math.NaN(), book.latest(at, width)) // the pack has gone past the iterate
	}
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
	f.now[0] = record.Tick{Iteration: f.pack.Iteration, Work: f.pack.Work}
	if batchLoss != nil {
		book.log(batchLossAt, f.live, f.now[:], batchLoss, width)
	}
	distance := book.latest(distanceAt, width)
	iterate.SquaredDistance(distance)
	last := f.pack.Iteration == f.schedule.steps
	canWait := !last && batchLoss != nil && f.roomToHold() > 0
	for _, run := range f.live {
		run.end, run.diverged = f.now[0], !(distance[run.lane] <= f.log.Farthest)
		canWait = canWait && !run.diverged
	}
	f.logDistances(f.now[:], distance)
	if canWait {
		iterate.Hold()
		if f.held = append(f.held, f.now[0]); f.roomToHold() == 0 {
			f.logHeld()
		}
		return nil
	}
	f.logHeld()
	f.logEvaluated(&iterate, f.now[:], width)
	return f.end(&iterate, func(run *watch) bool {
		return last || run.diverged || run.goal.FirstArrival && run.goal.Within(book.value(record.Gap, run), run.goal.Tolerance)
	})
}

func (f *flight) logHeld() {
	if len(f.held) > 0 {
		held, width := f.pack.Held()
		f.logEvaluated(&held, f.held, width)
		f.held = f.held[:0]
	}
}

// logEvaluated evaluates and logs the iterates at some ticks, which lie side by side with the given width.
func (f *flight) logEvaluated(iterates *engine.Iterate, ticks []record.Tick, width int) {
	book := &f.logbook
	f.evaluate(iterates)
	end := len(book.series)
	if f.pack.Iteration == 0 {
		end = f.firstOwn() // no step has set them yet
	}
	for at := gapAt; at < end; at++ {
		book.log(at, f.live, ticks, book.latest(at, iterates.Width()), width)
	}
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
			for _, run := range f.live {
				out[run.lane] = run.goal.InitialGap
			}
		case record.TestLoss:
			iterate.Test(out, book.latest(at+1, width))
		case record.GradientNorm:
			iterate.GradientNorm(out)
		case record.Nonzeros:
			iterate.Nonzeros(out)
		case record.Sharpness:
			_ = iterate.Sharpness(context.Background(), out) // an evaluation is finished, so that the run can be saved
		}
	}
	for i := range f.Method.Log {
		f.pack.Logged(i, book.latest(f.firstOwn()+i, width))
	}
}

// firstOwn is the place among the metrics of the first that the rule logs.
func (f *flight) firstOwn() int { return len(f.logbook.series) - len(f.Method.Log) }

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
		chunks := book.last(run)
		run.follow(chunks)
		ended = append(ended, record.Update{
			Run: run.key, Chunks: chunks, Summary: run.summary(book), Disproves: run.Settling.Disproves && !run.diverged,
		})
		return true
	})
	if len(ended) == 0 {
		return nil
	}
	f.progress(float64(len(ended)) * f.costBetween(f.reported, f.schedule.steps+1))
	return f.store.Write(ended)
}
