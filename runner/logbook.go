package runner

import (
	"math"
	"slices"

	"tracker/runner/lanes"
	"tracker/runner/record"
)

// logbook gathers a pack's measurements into chunks. A worker keeps one, and so its memory.
type logbook struct {
	series []series
	stride int // from one run's values to the next's
	full   bool

	tick  record.Tick // the iterate being measured
	width int
}

// series is one metric of every run in the pack.
type series struct {
	metric string
	ticks  []record.Tick
	values []float64

	now              [lanes.MaxWidth]float64 // at the current iterate, by lane
	measured, logged bool                    // at the current iterate
}

// open starts a pack of so many runs, each with at most so many logged iterates.
func (b *logbook) open(metrics []string, runs int, logged int64) {
	// The extra cache line keeps the runs' next values out of one cache set.
	b.stride, b.full = int(min(logged, record.ChunkLength))+8, false
	b.series = slices.Grow(b.series[:0], len(metrics))[:len(metrics)]
	for i, metric := range metrics {
		s := &b.series[i]
		s.metric, s.ticks = metric, s.ticks[:0]
		s.values = slices.Grow(s.values[:0], runs*b.stride)[:runs*b.stride]
	}
}

func (b *logbook) begin(tick record.Tick, width int) {
	b.tick, b.width = tick, width
	for i := range b.series {
		b.forget(i)
	}
}

// measured returns the place for a metric's current values.
func (b *logbook) measured(at int) []float64 {
	b.series[at].measured = true
	return b.series[at].now[:b.width]
}

func (b *logbook) forget(at int) { b.series[at].measured, b.series[at].logged = false, false }

// value returns a run's current value of a metric, or NaN if it has none.
func (b *logbook) value(metric string, run *watch) float64 {
	for i := range b.series {
		if s := &b.series[i]; s.metric == metric && s.measured {
			return canonical(s.now[run.lane])
		}
	}
	return math.NaN()
}

// canonical makes every NaN the same, since processors differ in its payload.
func canonical(x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	return x
}

// log appends a metric's current values.
func (b *logbook) log(at int, runs []*watch) {
	s := &b.series[at]
	values := s.values[len(s.ticks):]
	for _, run := range runs {
		values[run.row*b.stride] = canonical(s.now[run.lane])
	}
	s.ticks, s.logged = append(s.ticks, b.tick), true
	b.full = b.full || len(s.ticks) == record.ChunkLength
}

func (b *logbook) chunk(s *series, run *watch) record.Chunk {
	return record.Chunk{Metric: s.metric, Ticks: s.ticks, Values: s.values[run.row*b.stride:][:len(s.ticks)]}
}

// take empties the series of at least the given length into an update for each run.
// The updates last until more is logged.
func (b *logbook) take(runs []*watch, least int) []record.Update {
	updates := make([]record.Update, len(runs))
	for i, run := range runs {
		updates[i].Run = run.key
	}
	for at := range b.series {
		if s := &b.series[at]; len(s.ticks) >= least {
			for i, run := range runs {
				updates[i].Chunks = append(updates[i].Chunks, b.chunk(s, run))
			}
			s.ticks = s.ticks[:0]
		}
	}
	b.full = false
	return updates
}

// last returns the remaining chunks of a run that ends at the current iterate. They include what
// was measured there for its sake alone.
func (b *logbook) last(run *watch) []record.Chunk {
	chunks := make([]record.Chunk, 0, len(b.series))
	for at := range b.series {
		s := &b.series[at]
		chunk := b.chunk(s, run)
		if s.measured && !s.logged {
			chunk.Ticks, chunk.Values = append(slices.Clip(chunk.Ticks), b.tick), append(chunk.Values, b.value(s.metric, run))
		}
		if len(chunk.Ticks) > 0 {
			chunks = append(chunks, chunk)
		}
	}
	return chunks
}
