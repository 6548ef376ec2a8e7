package report

import (
	"context"
	"sync"

	"tracker/db"
	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// seriesCache keeps what has been read of an experiment's series. A computed run never changes once it has ended,
// so the cache lasts while a grid runs.
type seriesCache struct {
	db           *db.DB
	experimentID int64

	mutex   sync.Mutex
	extents map[string]map[int64]db.Extent // by metric and run
	metrics map[int64][]string             // by run
	logged  []string                       // the series of runs from outside
	names   map[int64]db.Logged
}

// mostCachedMetrics bounds the memory, at about 50 bytes for each run and metric.
const mostCachedMetrics = 16

func newSeriesCache(database *db.DB, experimentID int64) *seriesCache {
	return &seriesCache{
		db: database, experimentID: experimentID,
		extents: map[string]map[int64]db.Extent{}, metrics: map[int64][]string{},
	}
}

func (c *seriesCache) Extents(ctx context.Context, runs []*db.Run, metric string) ([]db.Extent, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.extents[metric] == nil {
		if len(c.extents) == mostCachedMetrics {
			clear(c.extents)
		}
		c.extents[metric] = map[int64]db.Extent{}
	}
	known := c.extents[metric]
	unread := lists.Filter(runs, func(run *db.Run) bool {
		_, read := known[run.ID]
		return !read && run.Outcome != ""
	})
	extents, err := c.db.Extents(ctx, unread, metric)
	if err != nil {
		return nil, err
	}
	for i, run := range unread {
		known[run.ID] = extents[i]
	}
	return lists.Map(runs, func(run *db.Run) db.Extent {
		if extent, read := known[run.ID]; read {
			return extent
		}
		return db.Extent{Last: num.Missing, Lowest: num.Missing, Highest: num.Missing}
	}), nil
}

// seriesOf names the series that the runs on some problems have.
func (c *seriesCache) seriesOf(ctx context.Context, problems ...*problemRuns) (names []string, err error) {
	for _, p := range problems {
		for _, m := range p.methods {
			own, err := c.seriesOfMethod(ctx, m)
			if err != nil {
				return nil, err
			}
			for _, name := range own {
				names = lists.Include(names, name)
			}
		}
	}
	return names, nil
}

// seriesOfMethod takes one computed run for all, since they log alike. Runs from outside need not.
func (c *seriesCache) seriesOfMethod(ctx context.Context, m *methodRuns) (names []string, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if m.chosen.outside {
		if c.logged == nil {
			c.logged, err = c.db.LoggedSeries(ctx, c.experimentID)
		}
		return c.logged, err
	}
	if len(m.chosen.runs) == 0 {
		return nil, nil
	}
	id := m.chosen.runs[0].ID
	if c.metrics[id] == nil {
		run, err := runByID(ctx, c.db, id)
		if err != nil {
			return nil, err
		}
		c.metrics[id] = run.Metrics
	}
	return c.metrics[id], nil
}

// loggedRuns gives the names of the runs from outside.
func (c *seriesCache) loggedRuns(ctx context.Context) (_ map[int64]db.Logged, err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.names == nil {
		c.names, err = c.db.LoggedRuns(ctx, c.experimentID)
	}
	return c.names, err
}
