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
	f := &activePack{worker: w, group: g, saved: time.Now()}
	var settings []engine.Lane
	var seeds []int64
	logged, _ := g.schedule.counts()
	for lane, r := range c.runs {
		settings, seeds = append(settings, g.lane(g.spec, r)), append(seeds, r.seed)
		f.live = append(f.live, newLiveRun(r.key, g.goal(r.seed), lane, logged))
	}
	f.pack = cmp.Or(w.memory, new(engine.Memory)).NewSeededPack(g.problem, g.spec, settings, seeds)
	w.memory = f.pack.Memory
	f.pack.UseIdleThreads(w.idleThreads)
	f.log = engine.Logging{
		Every: min(g.schedule.logEvery, g.schedule.steps), Distances: g.schedule.distanceAlways,
		DivergenceLimit: g.problem.DivergenceLimit(),
	}
	w.buffer.open(g.metrics(), len(c.runs), g.schedule.steps+1)
	w.buffer.series[distanceAt].absent = !f.hasOptimum()

	start := f.measure
	if c.iteration >= 0 {
		start = func([]float64) error { return f.resume(c.checkpoints) }
	}
	err := start(nil)
	between := int64(max(1, pauseCost/(f.packCost()/float64(g.schedule.steps+1))))
	for pause := f.pack.Iteration + between; len(f.live) > 0 && err == nil; {
		if f.pack.Iteration < pause {
			err = f.advance(ctx, pause)
		} else {
			err, pause = f.pause(ctx), pause+between
		}
	}
	return err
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
func (f *activePack) advance(ctx context.Context, limit int64) error {
	now, capacity := f.pack.Iteration, min(f.buffer.capacityLeft(), engine.TraceLength)
	f.log.Before, f.log.Hold = f.schedule.nextEvaluated(f.pack), f.holdsAll()
	if f.log.Hold {
		f.log.Before, capacity = f.schedule.steps, min(capacity, f.holdCapacity())
	}
	until := min(limit, f.log.Before, (now/f.log.Every+int64(capacity))*f.log.Every)
	trace, err := f.pack.Advance(ctx, until, f.log)
	if err == nil && len(trace.Failures) > 0 {
		f.abandon(trace.Failures)
	}
	if err == nil && len(trace.Ticks) > 0 && len(f.live) > 0 {
		err = f.logTrace(trace)
	}
	if err == nil && f.pack.Iteration == f.log.Before && len(f.live) > 0 {
		err = f.measure(trace.LastLosses())
	}
	if err != nil || f.buffer.capacityLeft() > 0 || len(f.live) == 0 {
		return err
	}
	return f.store.Write(f.take(record.ChunkLength))
}

// take is logbook.take for the live runs.
func (f *activePack) take(least int) []record.Update {
	updates := f.buffer.take(f.live, least)
	for i, run := range f.live {
		run.follow(updates[i].Chunks)
	}
	return updates
}

// pause does the chores that need not be done at any fixed iteration.
func (f *activePack) pause(ctx context.Context) error {
	f.progress(float64(len(f.live)) * f.costBetween(f.reported, f.pack.Iteration))
	f.reported = f.pack.Iteration
	if ctx.Err() != nil || time.Since(f.saved) >= f.SaveEvery {
		f.logHeld()
		if err := f.save(); err != nil {
			return err
		}
		f.saved = time.Now()
	}
	if ctx.Err() == nil && f.plan.kernels.Width(len(f.live)) <= f.pack.Width()*3/4 {
		f.logHeld()
		keep := make([]int, len(f.live))
		for i, run := range f.live {
			keep[i], run.lane = run.lane, i
		}
		f.pack = f.pack.Narrowed(keep)
		f.memory = f.pack.Memory
	}
	return ctx.Err()
}

func (f *activePack) costBetween(from, to int64) float64 {
	return f.cost() * float64(to-from) / float64(f.schedule.steps+1)
}
