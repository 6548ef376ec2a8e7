package runner

import (
	"context"
	"math"
	"slices"
	"time"

	"tracker/runner/engine"
	"tracker/runner/record"
)

// flight takes one pack from its start to its end.
type flight struct {
	*worker
	*group
	pack *engine.Pack
	live []*watch // the runs that have not ended

	farthest float64 // the squared distance beyond which a run has diverged
	reported int64   // the iteration up to which progress is counted
	saved    time.Time
}

// pauseCost is the work, a few milliseconds' worth, between looks at the clock and for Ctrl-C.
const pauseCost = 5e7

func (w *worker) fly(ctx context.Context, g *group, c *cohort) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	f := &flight{worker: w, group: g, saved: time.Now()}
	var settings []engine.Lane
	logged, _ := g.schedule.counts()
	for lane, r := range c.runs {
		settings, f.live = append(settings, g.lane(g.spec, r)), append(f.live, newWatch(r.key, lane, logged))
	}
	f.pack = engine.NewPack(g.problem, g.spec, settings)
	f.farthest = math.Pow(1e12*(1+g.problem.OptimumLength), 2)
	w.logbook.open(g.metrics(), len(c.runs), logged)

	start := f.measure
	if c.iteration >= 0 {
		start = func([]float64) error { return f.resume(c.checkpoints) }
	}
	if err := start(nil); err != nil {
		return err
	}
	between := int64(max(1, pauseCost/(f.packCost()/float64(g.schedule.steps+1))))
	for pause := f.pack.Iteration + between; len(f.live) > 0; {
		next := g.schedule.next(f.pack.Iteration)
		batchLoss, err := f.pack.Advance(ctx, min(next, pause))
		if err == nil && f.pack.Iteration == next {
			err = f.measure(batchLoss)
		}
		if err == nil && f.pack.Iteration == pause && len(f.live) > 0 {
			err, pause = f.pause(ctx), pause+between
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pause does the chores that need not be done at any fixed iteration.
func (f *flight) pause(ctx context.Context) error {
	f.progress(float64(len(f.live)) * f.costBetween(f.reported, f.pack.Iteration))
	f.reported = f.pack.Iteration
	if ctx.Err() != nil || time.Since(f.saved) >= f.SaveEvery {
		if err := f.save(); err != nil {
			return err
		}
		f.saved = time.Now()
	}
	if ctx.Err() == nil && f.plan.kernels.Width(len(f.live)) <= f.pack.Width()*3/4 {
		keep := make([]int, len(f.live))
		for i, run := range f.live {
			keep[i], run.lane = run.lane, i
		}
		f.pack = f.pack.Narrowed(keep)
	}
	return ctx.Err()
}

func (f *flight) costBetween(from, to int64) float64 {
	return f.cost() * float64(to-from) / float64(f.schedule.steps+1)
}

// The places in family.metrics of those that every run has.
const (
	batchLossAt = iota
	distanceAt
	gapAt
)

// measure logs the current iterate and ends the runs that are over. Iterate 0 has no batchLoss.
func (f *flight) measure(batchLoss []float64) error {
	book, iterate := &f.logbook, f.pack.Iterate()
	tick := record.Tick{Iteration: f.pack.Iteration, Work: f.pack.Work}
	book.begin(tick, f.pack.Width())
	if batchLoss != nil {
		copy(book.measured(batchLossAt), batchLoss)
		book.log(batchLossAt, f.live)
	}

	// A loss that has overflowed is reason enough to look at the iterate.
	overflowed := func(run *watch) bool { return batchLoss != nil && !(math.Abs(batchLoss[run.lane]) < math.Inf(1)) }
	evaluates := f.schedule.evaluates(tick.Iteration)
	always := evaluates || f.schedule.distanceAlways
	if !always && !slices.ContainsFunc(f.live, overflowed) {
		return f.writeFull()
	}
	hasOptimum, anyDiverged := f.problem.Record.Case != record.Infimum, false
	distance := book.measured(distanceAt)
	iterate.SquaredDistance(distance)
	for _, run := range f.live {
		run.diverged = !(distance[run.lane] <= f.farthest) && (always || overflowed(run))
		anyDiverged = anyDiverged || run.diverged
		if always && hasOptimum {
			run.Fit.add(tick.Iteration, distance[run.lane])
		}
	}
	if !hasOptimum {
		book.forget(distanceAt)
	} else if always {
		book.log(distanceAt, f.live)
	}
	if !evaluates && !anyDiverged {
		return f.writeFull()
	}

	f.evaluate(&iterate)
	for at := gapAt; at < len(book.series) && evaluates; at++ {
		book.log(at, f.live)
	}
	return f.judge(&iterate, evaluates)
}

// evaluate works out the metrics that take all the data.
func (f *flight) evaluate(iterate *engine.Iterate) {
	book := &f.logbook
	for at := gapAt; at < len(book.series); at++ {
		switch out := book.measured(at); book.series[at].metric {
		case record.Gap:
			if f.pack.Iteration > 0 {
				iterate.Gap(out)
				break
			}
			for lane := range out {
				out[lane] = f.problem.Record.InitialGap
			}
		case record.TestLoss:
			iterate.Test(out, book.measured(at+1))
		case record.GradientNorm:
			iterate.GradientNorm(out)
		case record.Nonzeros:
			iterate.Nonzeros(out)
		}
	}
}

// judge looks at each run's gap, and hands over the runs that end here.
func (f *flight) judge(iterate *engine.Iterate, evaluates bool) error {
	book, solved := &f.logbook, &f.problem.Record
	var ended []record.Update
	f.live = slices.DeleteFunc(f.live, func(run *watch) bool {
		within := evaluates && !run.diverged && solved.RelativeGap(book.value(record.Gap, run)) <= f.Settings.Tolerance
		if within && run.Reached == never {
			run.Reached = book.tick
		}
		if !run.diverged && book.tick.Iteration < f.schedule.steps && !(within && f.Settings.StopAtTolerance) {
			return false
		}
		if f.Weights != nil {
			f.Weights(run.key, iterate.Weights(run.lane))
		}
		ended = append(ended, record.Update{Run: run.key, Chunks: book.last(run), Summary: run.summary(book, solved, f.Settings.Tolerance)})
		return true
	})
	if len(ended) > 0 {
		if err := f.store.Write(ended); err != nil {
			return err
		}
		f.progress(float64(len(ended)) * f.costBetween(f.reported, f.schedule.steps+1))
	}
	return f.writeFull()
}

// writeFull hands over the series that have filled a chunk.
func (f *flight) writeFull() error {
	if !f.logbook.full || len(f.live) == 0 {
		return nil
	}
	return f.store.Write(f.logbook.take(f.live, record.ChunkLength))
}
