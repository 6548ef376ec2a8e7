package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tracker/db"
)

// Curve is one setting over its seeds, or one run.
type Curve struct {
	Stroke
	Method   string `json:"method"`
	Label    string `json:"label"` // method, setting and diverged seeds: fit for a legend
	Pin      Pin    `json:"pin"`
	Pinned   bool   `json:"pinned"` // else it is a method's best
	Seeds    int    `json:"seeds"`
	Diverged int    `json:"diverged"`
	Thinned  bool   `json:"thinned"`
	Lines    []Line `json:"lines"` // the median, or one for each seed
	Band     *Band  `json:"band,omitempty"`
}

// Line is points by rising x. A y that is not finite breaks it.
type Line struct {
	Run  int64     `json:"run,omitempty"` // 0 for a median
	Seed int64     `json:"seed"`
	X    []float64 `json:"x"`
	Y    []Number  `json:"y"`
}

// Band is the spread of seeds around a median.
type Band struct {
	Label string    `json:"label"`
	X     []float64 `json:"x"`
	Low   []Number  `json:"low"`
	High  []Number  `json:"high"`
}

const (
	// curveBuckets is about a bucket for every two pixels of a wide chart.
	curveBuckets = 500
	// exactValues is the most values that one chart reads unthinned, to take exact medians.
	exactValues = 2_000_000
	// maxSeedLines is the most single seeds of one setting that are drawn.
	maxSeedLines = 32
)

// tracer reads the curves of one chart.
type tracer struct {
	db       *db.DB
	metric   string
	window   db.Window
	eachSeed bool
	budget   float64 // the values that one curve may read unthinned

	approximate bool // some median was taken over thinned seeds
}

// trace is one seed's points within the window.
type trace struct {
	run     *db.Run
	x, y    []float64
	end     float64 // the run's last x, whatever the window
	thinned bool
}

func (t *tracer) end(run *db.Run) float64 {
	if t.window.ByPasses {
		return run.Passes
	}
	return float64(run.Iterations)
}

// values is the most values that the runs can have within the window.
func (t *tracer) values(s *setting) (sum float64) {
	for _, run := range s.runs {
		if end := t.end(run); end > 0 {
			sum += float64(run.Iterations) * max(min(t.window.To, end)-t.window.From, 0) / end
		}
	}
	return sum / max(s.parameters["log_every"].number, 1)
}

func (t *tracer) read(ctx context.Context, run *db.Run, window db.Window) (trace, error) {
	series, err := t.db.Series(ctx, run.ID, t.metric, window)
	read := trace{run: run, x: series.Passes, y: series.Values, end: t.end(run), thinned: series.Thinned}
	if !t.window.ByPasses {
		read.x = mapped(series.Iterations, func(i int64) float64 { return float64(i) })
	}
	return read, err
}

// curve has no lines where the runs lack the metric, or have no point in the window.
func (t *tracer) curve(ctx context.Context, s *setting) (Curve, error) {
	curve := Curve{Method: s.method, Seeds: len(s.runs), Diverged: s.diverged, Lines: []Line{}}
	runs, window := s.runs, t.window
	combine := len(runs) > 1 && !t.eachSeed
	if !combine {
		runs = runs[:min(len(runs), maxSeedLines)]
	}
	if values := t.values(s); values <= t.budget && combine || values <= float64(2*window.Buckets*len(runs)) {
		window.Buckets = 0
	}
	var traces []trace
	for _, run := range runs {
		read, err := t.read(ctx, run, window)
		if err == nil && combine && read.end < window.From && State(run.Outcome) != Diverged {
			// It stopped before the window, and its last value still counts.
			read, err = t.read(ctx, run, db.Window{From: float64(run.Iterations), To: infinity})
		}
		if err != nil {
			return curve, err
		}
		traces = append(traces, read)
		curve.Thinned = curve.Thinned || read.thinned
	}
	if combine {
		t.approximate = t.approximate || curve.Thinned
		middle, low, high := combineSeeds(traces, curve.Thinned)
		if traces = nil; len(middle.x) > 0 && middle.x[0] >= window.From {
			traces, curve.Band = []trace{middle}, t.band(middle.x, low, high)
			curve.Band.Label = "lowest to highest of " + english.Plural(len(runs), "seed", "")
		}
	}
	for _, read := range traces {
		if len(read.x) > 0 {
			line := t.line(read)
			curve.Lines = append(curve.Lines, line)
			curve.Thinned = curve.Thinned || len(line.X) < len(read.x)
		}
	}
	return curve, nil
}

// combineSeeds takes the median and the finite extremes at each point of the longest seed. There
// another seed has its latest value, which is infinite once it has diverged. Thinned seeds keep
// different points, so then the extremes take in those that lie between.
func combineSeeds(traces []trace, thinned bool) (middle trace, low, high []float64) {
	longest := slices.MaxFunc(traces, func(a, b trace) int {
		return cmp.Or(cmp.Compare(min(len(a.x), 1), min(len(b.x), 1)), cmp.Compare(a.end, b.end), cmp.Compare(len(a.x), len(b.x)))
	})
	middle = trace{x: longest.x, y: make([]float64, len(longest.x))}
	low, high = make([]float64, len(longest.x)), make([]float64, len(longest.x))
	next, values := make([]int, len(traces)), make([]float64, 0, len(traces))
	for i, x := range longest.x {
		values, low[i], high[i] = values[:0], infinity, -infinity
		widen := func(y float64) {
			if finite(y) {
				low[i], high[i] = min(low[i], y), max(high[i], y)
			}
		}
		for seed := range traces {
			read, at := &traces[seed], next[seed]
			for ; at < len(read.x) && read.x[at] <= x; at++ {
				if thinned {
					widen(read.y[at])
				}
			}
			next[seed] = at
			if x > read.end && State(read.run.Outcome) == Diverged {
				values = append(values, infinity)
			} else if at > 0 {
				values = append(values, shown(read.y[at-1], infinity))
				widen(read.y[at-1])
			}
		}
		middle.y[i] = median(values)
	}
	return middle, low, high
}
