package runner

import (
	"cmp"
	"context"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"tracker/runner/engine"
	"tracker/runner/record"
)

// Store keeps what is computed, and shares the runs out among processes.
type Store interface {
	Claim(ctx context.Context, keys []record.Key) ([]record.Claim, error)
	// Write keeps nothing of updates, which take effect together.
	Write(updates []record.Update) error
}

// Options says how a plan is executed. None of it changes a result.
type Options struct {
	Jobs      int
	SaveEvery time.Duration               // how often a long run's state is stored
	Progress  func(share float64)         // may be nil
	Weights   func(record.Key, []float64) // gets each run's last iterate; may be nil
}

// execution is what the workers share.
type execution struct {
	Options
	plan    *Plan
	store   Store
	working atomic.Int64 // the workers that have a job

	mutex       sync.Mutex
	done, total float64
	granted     int
	busy        runSet   // runs that another process holds
	abandoned   []string // each names a run and says why
}

// Execute computes the missing runs. It waits for those that another process holds, and takes them
// over if that process ends. When ctx ends it saves the unfinished runs' state.
// It returns the number of runs that it took on itself.
func (p *Plan) Execute(ctx context.Context, store Store, options Options) (granted int, err error) {
	e := &execution{Options: options, plan: p, store: store, total: p.cost(p.missing)}
	for cost := e.total; ; cost = p.cost(p.missing) {
		e.busy = newRunSet(p.grid.Runs)
		if err := e.round(ctx, p.jobs(e.Jobs, cost)); err != nil {
			return e.granted, err
		}
		p.missing = e.busy
		if p.missing.count(0, p.grid.Runs) == 0 {
			return e.granted, e.reportAbandoned()
		}
		select {
		case <-ctx.Done():
			return e.granted, ctx.Err()
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// round offers each job to a worker once.
func (e *execution) round(ctx context.Context, jobs iter.Seq[[]*group]) error {
	workers, ctx := errgroup.WithContext(ctx)
	queue := make(chan []*group)
	work := func() error {
		w := &worker{execution: e}
		for job := range queue {
			if err := w.do(ctx, job); err != nil {
				return err
			}
		}
		return nil
	}
	var stopped error
	started := 0
	for job := range jobs {
		started++
		if started <= e.Jobs {
			workers.Go(work)
		}
		select {
		case queue <- job:
			continue
		case <-ctx.Done():
			stopped = ctx.Err()
		}
		break
	}
	close(queue)
	return cmp.Or(workers.Wait(), stopped)
}

// idleThreads is each working worker's share of the threads that have no job.
func (e *execution) idleThreads() int {
	return min(e.Jobs, runtime.GOMAXPROCS(0))/int(e.working.Load()) - 1
}

func (e *execution) progress(cost float64) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.done += cost
	if e.Progress != nil {
		e.Progress(min(1, e.done/e.total))
	}
}

// worker computes one pack at a time.
type worker struct {
	*execution
	buffer seriesBuffer
	memory *engine.Memory // of its last pack
}

// cohort is runs that can share a pack: they have one form and start at one iteration.
type cohort struct {
	form        engine.Form
	iteration   int64
	runs        []run
	checkpoints []*record.Checkpoint
}

func (w *worker) do(ctx context.Context, job []*group) error {
	w.working.Add(1)
	defer w.working.Add(-1)
	var keys []record.Key
	for _, g := range job {
		for _, r := range g.runs {
			keys = append(keys, r.key)
		}
	}
	claims, err := w.store.Claim(ctx, keys)
	if err != nil {
		return err
	}
	for _, g := range job {
		for _, c := range w.cohorts(g, claims) {
			if err := w.compute(ctx, g, c); err != nil {
				return err
			}
		}
		claims = claims[len(g.runs):]
	}
	return nil
}

// cohorts returns the group's granted runs in cohorts, and sets the busy ones aside.
func (w *worker) cohorts(g *group, claims []record.Claim) (cohorts []*cohort) {
	var busy []run
	for i, r := range g.runs {
		switch claim := claims[i]; claim.Status {
		case record.Busy:
			busy = append(busy, r)
		case record.Finished:
			w.progress(g.cost())
		case record.Granted:
			form := g.spec.Form(g.lane(g.spec, r))
			iteration := int64(-1)
			if claim.Checkpoint != nil {
				iteration = claim.Checkpoint.Iteration
			}
			at := slices.IndexFunc(cohorts, func(c *cohort) bool { return c.iteration == iteration && c.form == form })
			if at < 0 {
				at = len(cohorts)
				cohorts = append(cohorts, &cohort{form: form, iteration: iteration})
			}
			c := cohorts[at]
			c.runs = append(c.runs, r)
			c.checkpoints = append(c.checkpoints, claim.Checkpoint)
		}
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, c := range cohorts {
		w.granted += len(c.runs)
	}
	for _, r := range busy {
		w.busy.add(r.index)
	}
	return cohorts
}
