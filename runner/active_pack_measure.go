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

func (f *activePack) hasOptimum() bool {
	return f.problem.Record.Case != record.Infimum && f.problem.Record.Case != record.Unknown
}

// holdCapacity is how many more iterates can wait to be evaluated together.
func (f *activePack) holdCapacity() int {
	if f.Settings.StopAtTolerance || len(f.Method.Log) > 0 { // a rule's numbers cannot wait
		return 0
	}
	return min(f.pack.HoldCapacity(), f.buffer.capacityLeftIn(gapAt)-len(f.held))
}

// holdsAll reports whether every logged iterate is evaluated, and the pack can hold them on its way.
func (f *activePack) holdsAll() bool {
	return f.schedule.evaluateEvery == f.schedule.logEvery && f.log.Distances && f.holdCapacity() > 0
}

// logTrace logs the iterates that the pack has passed, and ends the runs that diverged at one of them.
func (f *activePack) logTrace(trace *engine.Trace) error {
	buffer, width, diverged := &f.buffer, f.pack.Width(), false
	for _, run := range f.live {
		run.end = trace.Ticks[len(trace.Ticks)-1]
		for _, divergence := range trace.Divergences {
			if divergence.Lane == run.lane {
				run.end, run.diverged, diverged = trace.Ticks[divergence.Tick], true, true
			}
		}
	}
	buffer.log(batchLossAt, f.live, trace.Ticks, trace.Losses, width)
	if f.log.Distances {
		f.logDistances(trace.Ticks, trace.Distances)
	}
	if f.log.Hold {
		f.held = append(f.held, trace.Ticks...)
	}
	if diverged || f.holdCapacity() == 0 {
		f.logHeld()
	}
	if !diverged {
		return nil
	}
	lastIterates := trace.Diverged()
	lastIterates.SquaredDistance(buffer.latest(distanceAt, width))
	f.evaluate(&lastIterates)
	for at := f.firstRuleMetric(); at < len(buffer.series); at++ {
		floats.AddConst(math.NaN(), buffer.latest(at, width)) // the pack has gone past the iterate
	}
	return f.end(&lastIterates, func(run *liveRun) bool { return run.diverged })
}

func (f *activePack) logDistances(ticks []record.Tick, distances []float64) {
	if !f.hasOptimum() {
		return
	}
	buffer := &f.buffer
	buffer.log(distanceAt, f.live, ticks, distances, f.pack.Width())
	for _, run := range f.live {
		own := buffer.newest(distanceAt, run, len(ticks))
		if run.diverged {
			own = own[:slices.Index(ticks, run.end)+1]
		}
		run.Fit.add(ticks, own)
	}
}

// measure logs an evaluated iterate and ends the runs that are over. Iterate 0 has no batchLoss.
func (f *activePack) measure(batchLoss []float64) error {
	buffer, iterate, width := &f.buffer, f.pack.Iterate(), f.pack.Width()
	f.now[0] = record.Tick{Iteration: f.pack.Iteration, Work: f.pack.Work}
	if batchLoss != nil {
		buffer.log(batchLossAt, f.live, f.now[:], batchLoss, width)
	}
	distance := buffer.latest(distanceAt, width)
	iterate.SquaredDistance(distance)
	last := f.pack.Iteration == f.schedule.steps
	canWait := !last && batchLoss != nil && f.holdCapacity() > 0
	for _, run := range f.live {
		run.end, run.diverged = f.now[0], !(distance[run.lane] <= f.log.DivergenceLimit)
		canWait = canWait && !run.diverged
	}
	f.logDistances(f.now[:], distance)
	if canWait {
		iterate.Hold()
		if f.held = append(f.held, f.now[0]); f.holdCapacity() == 0 {
			f.logHeld()
		}
		return nil
	}
	f.logHeld()
	f.logEvaluated(&iterate, f.now[:], width)
	return f.end(&iterate, func(run *liveRun) bool {
		return last || run.diverged || run.goal.FirstArrival && run.goal.Within(buffer.value(record.Gap, run), run.goal.Tolerance)
	})
}

func (f *activePack) logHeld() {
	if len(f.held) > 0 {
		held, width := f.pack.Held()
		f.logEvaluated(&held, f.held, width)
		f.held = f.held[:0]
	}
}

// logEvaluated evaluates and logs the iterates at some ticks, which lie side by side with the given width.
func (f *activePack) logEvaluated(iterates *engine.Iterate, ticks []record.Tick, width int) {
	buffer := &f.buffer
	f.evaluate(iterates)
	end := len(buffer.series)
	if f.pack.Iteration == 0 {
		end = f.firstRuleMetric() // no step has set them yet
	}
	for at := gapAt; at < end; at++ {
		buffer.log(at, f.live, ticks, buffer.latest(at, iterates.Width()), width)
	}
}

// evaluate works out the metrics that take all the data.
func (f *activePack) evaluate(iterate *engine.Iterate) {
	buffer, width := &f.buffer, iterate.Width()
	for at := gapAt; at < len(buffer.series); at++ {
		switch out := buffer.latest(at, width); buffer.series[at].metric {
		case record.Gap:
			if f.pack.Iteration > 0 {
				iterate.Gap(out)
				break
			}
			for _, run := range f.live {
				out[run.lane] = run.goal.InitialGap
			}
		case record.TestLoss:
			iterate.Test(out, buffer.latest(at+1, width))
		case record.GradientNorm:
			iterate.GradientNorm(out)
		case record.Nonzeros:
			iterate.Nonzeros(out)
		case record.Sharpness:
			_ = iterate.Sharpness(context.Background(), out) // an evaluation is finished, so that the run can be saved
		}
	}
	for i := range f.Method.Log {
		f.pack.Logged(i, buffer.latest(f.firstRuleMetric()+i, width))
	}
}

// firstRuleMetric is the place among the metrics of the first that the rule logs.
func (f *activePack) firstRuleMetric() int { return len(f.buffer.series) - len(f.Method.Log) }

// end hands over the runs that are over. The logbook's latest values must be those of their last iterates.
func (f *activePack) end(iterate *engine.Iterate, over func(*liveRun) bool) error {
	buffer := &f.buffer
	var ended []record.Update
	f.live = slices.DeleteFunc(f.live, func(run *liveRun) bool {
		if !over(run) {
			return false
		}
		if f.Weights != nil {
			f.Weights(run.key, iterate.Weights(run.lane))
		}
		chunks := buffer.last(run)
		run.follow(chunks)
		ended = append(ended, record.Update{
			Run: run.key, Chunks: chunks, Summary: run.summary(buffer), Disproves: run.Settling.Disproves && !run.diverged,
		})
		return true
	})
	if len(ended) == 0 {
		return nil
	}
	f.progress(float64(len(ended)) * f.costBetween(f.reported, f.schedule.steps+1))
	return f.store.Write(ended)
}
