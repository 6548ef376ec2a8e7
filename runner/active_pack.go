package runner

import (
	"cmp"
	"context"
	"time"

	"tracker/runner/engine"
	"tracker/runner/record"
)

// activePack takes one pack from its start to its end.
type activePack struct {
	*worker
	*group
	pack *engine.Pack
	live []*liveRun // the runs that have not ended

	log      engine.Logging
	held     []record.Tick  // of the iterates that wait to be evaluated together
	now      [1]record.Tick // measure's tick, kept here to spare an allocation
	reported int64          // the iteration up to which progress is counted
	saved    time.Time
}

// pauseCost is the work, a few milliseconds' worth, between looks at the clock and for Ctrl-C.
const pauseCost = 5e7

func (w *worker) compute(ctx context.Context, g *group, c *cohort) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	a := w.newActivePack(g, c.runs)
	var err error
	if c.iteration >= 0 {
		err = a.resume(c.checkpoints)
	} else {
		err = a.measure(nil)
	}
	between := int64(max(1, pauseCost/(a.packCost()/float64(g.schedule.steps+1))))
	for pause := a.pack.Iteration + between; len(a.live) > 0 && err == nil; {
		if a.pack.Iteration < pause {
			err = a.advance(ctx, pause)
		} else {
			err = a.pause(ctx)
			pause += between
		}
	}
	return err
}

// newActivePack returns the runs at x₀, in the worker's memory.
func (w *worker) newActivePack(g *group, runs []run) *activePack {
	a := &activePack{worker: w, group: g, saved: time.Now()}
	var settings []engine.Lane
	var seeds []int64
	logged, _ := g.schedule.counts()
	for lane, r := range runs {
		settings = append(settings, g.lane(g.spec, r))
		seeds = append(seeds, r.seed)
		a.live = append(a.live, newLiveRun(r.key, g.goal(r.seed), lane, logged))
	}
	a.pack = cmp.Or(w.memory, new(engine.Memory)).NewSeededPack(g.problem, g.spec, settings, seeds)
	w.memory = a.pack.Memory
	a.pack.UseIdleThreads(w.idleThreads)
	a.log = engine.Logging{
		Every: min(g.schedule.logEvery, g.schedule.steps), Distances: g.schedule.distanceAlways,
		DivergenceLimit: g.problem.DivergenceLimit(),
	}
	w.buffer.open(g.metrics(), len(runs), g.schedule.steps+1)
	w.buffer.series[distanceAt].absent = !a.hasOptimum()
	return a
}

// goal is what the group's runs with a seed are judged by.
func (g *group) goal(seed int64) record.Goal {
	goal := record.Goal{
		Problem: &g.problem.Record, Tolerance: g.Settings.Tolerance,
		Steps: g.schedule.steps, FirstArrival: g.Settings.StopAtTolerance,
	}
	if g.problem.Network != nil {
		goal.Problem = goal.StartingAt(g.problem.InitialGap(seed))
	}
	return goal
}

// advance goes as far as the next iterate that measure must see, if there is room and that is not beyond limit.
func (a *activePack) advance(ctx context.Context, limit int64) error {
	now := a.pack.Iteration
	capacity := min(a.buffer.capacityLeft(), engine.TraceLength)
	a.log.Before = a.schedule.nextEvaluated(a.pack)
	a.log.Hold = a.holdsAll()
	if a.log.Hold {
		a.log.Before = a.schedule.steps
		capacity = min(capacity, a.holdCapacity())
	}
	until := min(limit, a.log.Before, (now/a.log.Every+int64(capacity))*a.log.Every)
	trace, err := a.pack.Advance(ctx, until, a.log)
	if err == nil && len(trace.Failures) > 0 {
		a.abandon(trace.Failures)
	}
	if err == nil && len(trace.Ticks) > 0 && len(a.live) > 0 {
		err = a.logTrace(trace)
	}
	if err == nil && a.pack.Iteration == a.log.Before && len(a.live) > 0 {
		err = a.measure(trace.LastLosses())
	}
	if err != nil || a.buffer.capacityLeft() > 0 || len(a.live) == 0 {
		return err
	}
	return a.store.Write(a.take(record.ChunkLength))
}

// take is seriesBuffer.take for the live runs.
func (a *activePack) take(least int) []record.Update {
	updates := a.buffer.take(a.live, least)
	for i, run := range a.live {
		run.follow(updates[i].Chunks)
	}
	return updates
}

// pause reports progress, saves the runs when that is due, and drops the lanes of runs that have ended.
// None of that changes a bit, so it may come at any iteration.
func (a *activePack) pause(ctx context.Context) error {
	a.progress(float64(len(a.live)) * a.costBetween(a.reported, a.pack.Iteration))
	a.reported = a.pack.Iteration
	if ctx.Err() != nil || time.Since(a.saved) >= a.SaveEvery {
		a.logHeld()
		if err := a.save(); err != nil {
			return err
		}
		a.saved = time.Now()
	}
	if ctx.Err() == nil && a.plan.kernels.Width(len(a.live)) <= a.pack.Width()*3/4 {
		a.logHeld()
		keep := make([]int, len(a.live))
		for i, run := range a.live {
			keep[i], run.lane = run.lane, i
		}
		a.pack = a.pack.Narrowed(keep)
		a.memory = a.pack.Memory
	}
	return ctx.Err()
}

func (a *activePack) costBetween(from, to int64) float64 {
	return a.cost() * float64(to-from) / float64(a.schedule.steps+1)
}
