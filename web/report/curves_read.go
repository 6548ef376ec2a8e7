package report

import (
	"cmp"
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tracker/db"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
	"tracker/web/report/stats"
)

// Curve is one setting over its seeds, or one run.
type Curve struct {
	plot.Stroke
	Experiment string      `json:"experiment"`
	Problem    string      `json:"problem"`
	Method     string      `json:"method"`
	Name       string      `json:"name"`  // the method's label, with which Label starts
	Label      string      `json:"label"` // method, setting and diverged seeds: fit for a legend
	Pin        Pin         `json:"pin"`
	Pinned     bool        `json:"pinned"`  // else it is a method's best
	Foreign    bool        `json:"foreign"` // it is from another problem or experiment than the view's
	Seeds      int         `json:"seeds"`
	Diverged   int         `json:"diverged"`
	Thinned    bool        `json:"thinned"`
	Lines      []plot.Line `json:"lines"` // the median, or one for each seed
	Band       *plot.Band  `json:"band,omitempty"`

	end     float64 // the last x of any seed, whatever the window
	sampled bool    // the median was taken only at the points that thinning kept of one seed
}

const (
	// curveBuckets is about a bucket for every two pixels of a wide chart.
	curveBuckets = 500
	// exactValues is the most values that one chart reads unthinned, to take exact medians.
	exactValues = 2_000_000
	// maxSeedLines is the most single seeds of one setting that are drawn.
	maxSeedLines = 32
)

// curveReader reads the curves of one chart.
type curveReader struct {
	db       *db.DB
	metric   string
	against  string
	window   db.Window
	eachSeed bool
	budget   float64 // the values that one curve may read unthinned
}

// seedPoints is one seed's points within the window.
type seedPoints struct {
	run     *db.Run
	x, y    []float64
	end     float64 // the run's last x, whatever the window
	thinned bool
}

// end is a run's last iteration or pass. Against a clock, only reading the run can tell where it ends.
func (r *curveReader) end(run *db.Run) float64 {
	if r.window.ByPasses && r.clockOf(run) == "" {
		return run.Passes
	}
	return float64(run.Iterations)
}

// values is the most values that the runs can have within the window.
func (r *curveReader) values(s *setting) (sum float64) {
	for _, run := range s.runs {
		if end := r.end(run); end > 0 {
			sum += float64(run.Iterations) * max(min(r.window.To, end)-r.window.From, 0) / end
		}
	}
	return sum / max(s.parameters["log_every"].number, 1)
}

// read returns each run's points, in the runs' order.
func (r *curveReader) read(ctx context.Context, runs []*db.Run, window db.Window) ([]seedPoints, error) {
	onOwnAxis := lists.Filter(runs, func(run *db.Run) bool { return r.clockOf(run) == "" })
	ids := lists.Map(onOwnAxis, func(run *db.Run) int64 { return run.ID })
	series, err := r.db.SeriesOfRuns(ctx, ids, r.metric, window)
	traces := make([]seedPoints, len(runs))
	for i := 0; i < len(runs) && err == nil; i++ {
		if clock := r.clockOf(runs[i]); clock != "" {
			traces[i], err = r.readAgainst(ctx, runs[i], clock)
			continue
		}
		traces[i] = r.pointsOf(runs[i], series[0])
		series = series[1:]
	}
	return traces, err
}

func (r *curveReader) pointsOf(run *db.Run, series db.Series) seedPoints {
	read := seedPoints{run: run, x: series.Passes, y: series.Values, end: r.end(run), thinned: series.Thinned}
	if !r.window.ByPasses {
		read.x = lists.Map(series.Iterations, func(i int64) float64 { return float64(i) })
	}
	if len(read.x) > 0 { // the summary of a running run lags
		read.end = max(read.end, read.x[len(read.x)-1])
	}
	return read
}

// drawnRuns is a setting's first few runs or, for a median, all of them with the longest first.
func (r *curveReader) drawnRuns(s *setting) []*db.Run {
	if r.eachSeed {
		return s.runs[:min(len(s.runs), maxSeedLines)]
	}
	return slices.SortedStableFunc(slices.Values(s.runs), func(a, b *db.Run) int {
		return cmp.Compare(r.end(b), r.end(a))
	})
}

// curve has no lines where the runs lack the metric, or lie outside the window.
func (r *curveReader) curve(ctx context.Context, s *setting) (Curve, error) {
	curve := Curve{Method: s.method, Name: s.label(), Seeds: len(s.runs), Diverged: s.diverged, Lines: []plot.Line{}}
	runs := r.drawnRuns(s)
	window := r.window
	combine := len(runs) > 1 && !r.eachSeed
	if values := r.values(s); values <= r.budget && combine || values <= float64(2*window.Buckets*len(runs)) {
		window.Buckets = 0
	}
	first := min(1, len(runs))
	traces, err := r.read(ctx, runs[:first], window)
	if err != nil {
		return curve, err
	}
	if combine && len(traces[0].x) > 0 {
		// The other seeds keep their value at each point of the longest, so that the median there is exact.
		longest := traces[0].x
		window.From = longest[0]
		window.Edges = longest
		window.To = max(window.To, longest[len(longest)-1])
	}
	others, err := r.read(ctx, runs[first:], window)
	if err != nil {
		return curve, err
	}
	traces = append(traces, others...)
	for _, read := range traces {
		curve.end = max(curve.end, read.end)
		curve.Thinned = curve.Thinned || read.thinned
	}
	if combine {
		slices.SortStableFunc(traces, func(a, b seedPoints) int { return cmp.Compare(b.end, a.end) })
	}
	if combine && r.shows(traces[0]) {
		curve.sampled = curve.Thinned
		middle, low, high := combineSeeds(traces, curve.Thinned)
		traces = []seedPoints{middle}
		curve.Band = r.band(middle.x, low, high)
		curve.Band.Label = "lowest to highest of " + english.Plural(len(runs), "seed", "")
	} else if combine {
		traces = nil
	}
	for _, read := range lists.Filter(traces, r.shows) {
		line := r.line(read)
		curve.Lines = append(curve.Lines, line)
		curve.Thinned = curve.Thinned || len(line.X) < len(read.x)
	}
	return curve, nil
}

// shows reports whether a line through the points meets the window.
func (r *curveReader) shows(read seedPoints) bool {
	return len(read.x) > 0 && read.x[0] <= r.window.To && read.x[len(read.x)-1] >= r.window.From
}

// combineSeeds takes the median and the extremes at each point of the first seed, which is the longest. There
// another seed has its latest value, which is infinite once it has diverged. The extremes of thinned seeds
// take in the points since the one before. They end where the median seed diverges.
func combineSeeds(traces []seedPoints, thinned bool) (middle seedPoints, low, high []float64) {
	xs := traces[0].x
	middle = seedPoints{x: xs, y: make([]float64, len(xs))}
	low = make([]float64, len(xs))
	high = make([]float64, len(xs))
	next := make([]int, len(traces))
	values := make([]float64, 0, len(traces))
	for i, x := range xs {
		values = values[:0]
		low[i] = num.Infinity
		high[i] = -num.Infinity
		for seed := range traces {
			read := &traces[seed]
			at := next[seed]
			for ; at < len(read.x) && read.x[at] <= x; at++ {
				if thinned && num.Finite(read.y[at]) {
					low[i], high[i] = min(low[i], read.y[at]), max(high[i], read.y[at])
				}
			}
			next[seed] = at
			if x > read.end && State(read.run.Outcome) == Diverged {
				values = append(values, num.Infinity)
			} else if at > 0 {
				values = append(values, num.Or(read.y[at-1], num.Infinity))
			}
		}
		middle.y[i] = stats.Median(values)
		if num.Finite(middle.y[i]) {
			low[i] = min(low[i], values[0])
			high[i] = max(high[i], values[len(values)-1])
		} else {
			low[i], high[i] = num.Infinity, -num.Infinity
		}
	}
	return middle, low, high
}
