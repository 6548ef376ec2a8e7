package report

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
)

// CurveCache holds the curves that a report has read. Nothing ever leaves it, so it suits a report that draws
// many views in one go, and not a server's.
type CurveCache struct {
	curves   sync.Map // of func() (Curve, error)
	runsRead atomic.Int64
}

// CacheCurves makes the report read each curve once. Call it before the report is used.
func (r *Report) CacheCurves() *CurveCache {
	r.curves = &CurveCache{}
	return r.curves
}

// RunsRead counts a run once for each curve that was read from it.
func (c *CurveCache) RunsRead() int64 { return c.runsRead.Load() }

// read goes straight to the reader if c is nil.
func (c *CurveCache) read(ctx context.Context, r *curveReader, s *setting) (Curve, error) {
	if c == nil {
		return r.curve(ctx, s)
	}
	key := fmt.Sprintf("%d %d %q %q %v %t %t",
		s.runs[0].ID, len(s.runs), r.metric, r.against, r.window, r.eachSeed, r.values(s) <= r.budget)
	once, _ := c.curves.LoadOrStore(key, sync.OnceValues(func() (Curve, error) {
		c.runsRead.Add(int64(len(r.drawnRuns(s))))
		return r.curve(ctx, s)
	}))
	return once.(func() (Curve, error))()
}
