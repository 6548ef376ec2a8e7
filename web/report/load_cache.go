package report

import (
	"context"
	"fmt"
	"sync"
	"time"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web/report/lists"
)

// cache keeps the experiments that have been loaded. While a grid runs it brings them up to date
// with the runs that have ended; any other change to the database empties it.
type cache struct {
	db *db.DB

	mutex   sync.Mutex
	changes int64 // the database's counter, read before any of what follows
	plans   string
	list    []record.Experiment
	loaded  map[loadKey]*loaded
	series  map[int64]*seriesCache // by experiment, whatever the criterion
}

// loadKey names an experiment under one criterion, with every run, or under several tolerances, with only the leaders.
type loadKey struct {
	id int64
	criterion
	tolerances string
}

type loaded struct {
	experiments []*experiment
	changes     int64

	finished   time.Time
	took       time.Duration
	refreshing bool
}

// maxLoadedRuns bounds the memory that the loaded experiments take, at about 500 bytes a run.
const maxLoadedRuns, maxLoads = 500_000, 64

// whole gives an experiment with every run.
func (c *cache) whole(ctx context.Context, choose chooser, by criterion) (*experiment, error) {
	stored, unlock, err := c.find(ctx, choose)
	if err != nil {
		return nil, err
	}
	defer unlock()
	key := loadKey{id: stored.ID, criterion: by}
	entry := c.loaded[key]
	if entry == nil {
		entry, err = timedLoad(ctx, c.seriesOf(stored), stored, c.changes, everyRun, by)
	} else if entry.changes < c.changes {
		entry.experiments[0], err = catchUp(ctx, entry.experiments[0])
		entry.changes = c.changes
	}
	if err != nil {
		delete(c.loaded, key)
		return nil, err
	}
	c.keep(key, entry)
	return entry.experiments[0], nil
}

// atTolerances gives an experiment's leaders at each tolerance. That reads every stored gap, so while a large grid
// runs it answers from its last reading, and takes the next meanwhile.
func (c *cache) atTolerances(ctx context.Context, e *experiment, tolerances []float64) ([]*experiment, error) {
	const worthWaitingFor, restPerReading = 50 * time.Millisecond, 4
	stored, unlock, err := c.find(ctx, withID(e.ID))
	if err != nil {
		return nil, err
	}
	defer unlock()
	key := loadKey{id: stored.ID, tolerances: fmt.Sprint(tolerances)}
	criteria := lists.Map(tolerances, func(tolerance float64) criterion { return criterion{tolerance: tolerance} })
	entry := c.loaded[key]
	changes := c.changes
	series := c.seriesOf(stored)
	switch {
	case entry == nil, entry.changes < changes && entry.took < worthWaitingFor:
		if entry, err = timedLoad(ctx, series, stored, changes, onlyLeaders, criteria...); err != nil {
			return nil, err
		}
		c.keep(key, entry)
	case entry.changes < changes && !entry.refreshing && time.Since(entry.finished) > restPerReading*entry.took:
		entry.refreshing = true
		go func() {
			fresh, err := timedLoad(context.WithoutCancel(ctx), series, stored, changes, onlyLeaders, criteria...)
			c.mutex.Lock()
			defer c.mutex.Unlock()
			if c.loaded[key] == entry && err == nil {
				c.loaded[key] = fresh
			} else if c.loaded[key] == entry {
				delete(c.loaded, key) // the next request meets the error itself
			}
		}()
	}
	return entry.experiments, nil
}

// find looks an experiment up in the database as it is now. Unless it fails, it leaves the cache locked.
func (c *cache) find(ctx context.Context, choose chooser) (stored record.Experiment, unlock func(), err error) {
	// Read before the wait, so that callers who wait together share one load even while a grid runs.
	changes, err := c.db.Changes(ctx)
	if err != nil {
		return stored, nil, err
	}
	c.mutex.Lock()
	i := 0
	err = c.advance(ctx, changes)
	if err == nil {
		i, err = choose(c.list)
	}
	if err != nil {
		c.mutex.Unlock()
		return stored, nil, err
	}
	return c.list[i], c.mutex.Unlock, nil
}

func (c *cache) advance(ctx context.Context, changes int64) error {
	if changes <= c.changes {
		return nil
	}
	plans, err := c.db.PlanStamp(ctx)
	if err != nil {
		return err
	}
	if plans == "" || plans != c.plans {
		list, err := c.db.BareExperiments(ctx)
		if err != nil {
			return err
		}
		c.list = list
		c.loaded = map[loadKey]*loaded{}
		c.series = map[int64]*seriesCache{}
	}
	c.changes = changes
	c.plans = plans
	return nil
}

func (c *cache) seriesOf(stored record.Experiment) *seriesCache {
	if c.series[stored.ID] == nil {
		c.series[stored.ID] = newSeriesCache(c.db, stored.ID)
	}
	return c.series[stored.ID]
}

func timedLoad(
	ctx context.Context, series *seriesCache, stored record.Experiment, changes int64, whole bool, criteria ...criterion,
) (*loaded, error) {
	started := time.Now()
	experiments, err := load(ctx, series, stored, whole, criteria...)
	return &loaded{experiments: experiments, changes: changes, finished: time.Now(), took: time.Since(started)}, err
}

func (c *cache) keep(key loadKey, entry *loaded) {
	delete(c.loaded, key)
	held := len(entry.experiments[0].runs)
	for _, other := range c.loaded {
		held += len(other.experiments[0].runs)
	}
	if held > maxLoadedRuns || len(c.loaded) == maxLoads {
		clear(c.loaded)
		clear(c.series)
	}
	c.loaded[key] = entry
}
