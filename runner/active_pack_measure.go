package runner

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/engine"
	"tracker/runner/record"
)

// The indices in family.metrics of those that every run has.
const (
	batchLossAt = iota
	distanceAt
	gapAt
)

func (a *activePack) hasOptimum() bool {
	return a.problem.Record.Case != record.Infimum && a.problem.Record.Case != record.Unknown
}

// holdCapacity is how many more iterates can wait to be evaluated together.
func (a *activePack) holdCapacity() int {
	if a.Settings.StopAtTolerance || len(a.Method.Log) > 0 { // a rule's numbers cannot wait
		return 0
	}
	return min(a.pack.HoldCapacity(), a.buffer.capacityLeftIn(gapAt)-len(a.held))
}

// holdsAll reports whether every logged iterate is evaluated, and the pack can hold them on its way.
func (a *activePack) holdsAll() bool {
	return a.schedule.evaluateEvery == a.schedule.logEvery && a.log.Distances && a.holdCapacity() > 0
}

// logTrace logs the iterates that the pack has passed, and ends the runs that diverged at one of them.
func (a *activePack) logTrace(trace *engine.Trace) error {
	buffer := &a.buffer
	width := a.pack.Width()
	diverged := false
	for _, run := range a.live {
		run.end = trace.Ticks[len(trace.Ticks)-1]
		for _, divergence := range trace.Divergences {
			if divergence.Lane == run.lane {
				run.end = trace.Ticks[divergence.Tick]
				run.diverged = true
				diverged = true
			}
		}
	}
	buffer.log(batchLossAt, a.live, trace.Ticks, trace.Losses, width)
	if a.log.Distances {
		a.logDistances(trace.Ticks, trace.Distances)
	}
	if a.log.Hold {
		a.held = append(a.held, trace.Ticks...)
	}
	if diverged || a.holdCapacity() == 0 {
		a.logHeld()
	}
	if !diverged {
		return nil
	}
	lastIterates := trace.Diverged()
	lastIterates.SquaredDistance(buffer.latest(distanceAt, width))
	a.evaluate(&lastIterates)
	for at := a.firstRuleMetric(); at < len(buffer.series); at++ {
		floats.AddConst(math.NaN(), buffer.latest(at, width)) // the pack has gone past the iterate
	}
	return a.end(&lastIterates, func(run *liveRun) bool { return run.diverged })
}

func (a *activePack) logDistances(ticks []record.Tick, distances []float64) {
	if !a.hasOptimum() {
		return
	}
	buffer := &a.buffer
	buffer.log(distanceAt, a.live, ticks, distances, a.pack.Width())
	for _, run := range a.live {
		own := buffer.newest(distanceAt, run, len(ticks))
		if run.diverged {
			own = own[:slices.Index(ticks, run.end)+1]
		}
		run.Fit.add(ticks, own)
	}
}

// measure logs an evaluated iterate and ends the runs that are over. Iterate 0 has no batchLoss.
func (a *activePack) measure(batchLoss []float64) error {
	buffer := &a.buffer
	iterate := a.pack.Iterate()
	width := a.pack.Width()
	a.now[0] = record.Tick{Iteration: a.pack.Iteration, Work: a.pack.Work}
	if batchLoss != nil {
		buffer.log(batchLossAt, a.live, a.now[:], batchLoss, width)
	}
	distance := buffer.latest(distanceAt, width)
	iterate.SquaredDistance(distance)
	last := a.pack.Iteration == a.schedule.steps
	canWait := !last && batchLoss != nil && a.holdCapacity() > 0
	for _, run := range a.live {
		run.end = a.now[0]
		run.diverged = !(distance[run.lane] <= a.log.DivergenceLimit)
		canWait = canWait && !run.diverged
	}
	a.logDistances(a.now[:], distance)
	if canWait {
		iterate.Hold()
		a.held = append(a.held, a.now[0])
		if a.holdCapacity() == 0 {
			a.logHeld()
		}
		return nil
	}
	a.logHeld()
	a.logEvaluated(&iterate, a.now[:], width)
	return a.end(&iterate, func(run *liveRun) bool {
		arrived := run.goal.FirstArrival && run.goal.Within(buffer.value(record.Gap, run), run.goal.Tolerance)
		return last || run.diverged || arrived
	})
}

func (a *activePack) logHeld() {
	if len(a.held) > 0 {
		held, width := a.pack.Held()
		a.logEvaluated(&held, a.held, width)
		a.held = a.held[:0]
	}
}

// logEvaluated evaluates and logs the iterates at some ticks, which lie side by side with the given width.
func (a *activePack) logEvaluated(iterates *engine.Iterate, ticks []record.Tick, width int) {
	buffer := &a.buffer
	a.evaluate(iterates)
	end := len(buffer.series)
	if a.pack.Iteration == 0 {
		end = a.firstRuleMetric() // no step has set them yet
	}
	for at := gapAt; at < end; at++ {
		buffer.log(at, a.live, ticks, buffer.latest(at, iterates.Width()), width)
	}
}

// evaluate works out the metrics that take all the data.
func (a *activePack) evaluate(iterate *engine.Iterate) {
	buffer := &a.buffer
	width := iterate.Width()
	for at := gapAt; at < len(buffer.series); at++ {
		switch out := buffer.latest(at, width); buffer.series[at].metric {
		case record.Gap:
			if a.pack.Iteration > 0 {
				iterate.Gap(out)
				break
			}
			for _, run := range a.live {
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
	for i := range a.Method.Log {
		a.pack.Logged(i, buffer.latest(a.firstRuleMetric()+i, width))
	}
}

// firstRuleMetric is the index among the metrics of the first that the rule logs.
func (a *activePack) firstRuleMetric() int { return len(a.buffer.series) - len(a.Method.Log) }

// end hands over the runs that are over. The buffer's latest values must be those of their last iterates.
func (a *activePack) end(iterate *engine.Iterate, over func(*liveRun) bool) error {
	buffer := &a.buffer
	var ended []record.Update
	a.live = slices.DeleteFunc(a.live, func(run *liveRun) bool {
		if !over(run) {
			return false
		}
		if a.Weights != nil {
			a.Weights(run.key, iterate.Weights(run.lane))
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
	a.progress(float64(len(ended)) * a.costBetween(a.reported, a.schedule.steps+1))
	return a.store.Write(ended)
}
