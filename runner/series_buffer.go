package runner

import (
	"cmp"
	"math"
	"slices"

	"tracker/runner/lanes"
	"tracker/runner/record"
)

// seriesBuffer gathers a pack's measurements into chunks. A worker keeps one, and so its memory.
type seriesBuffer struct {
	series []series
	stride int // from one run's values to the next's
}

// series is one metric of every run in the pack.
type series struct {
	metric string
	absent bool // it is measured, but has no meaning for users
	ticks  []record.Tick
	values []float64
	latest [lanes.MaxWidth]float64 // by lane, of the iterates that were last evaluated
}

// open starts a pack of so many runs, each with at most so many logged iterates.
func (b *seriesBuffer) open(metrics []string, runs int, logged int64) {
	// The extra cache line keeps the runs' next values out of one cache set.
	b.stride = int(min(logged, record.ChunkLength)) + 8
	b.series = slices.Grow(b.series[:0], len(metrics))[:len(metrics)]
	for i, metric := range metrics {
		s := &b.series[i]
		s.metric = metric
		s.absent = false
		s.ticks = s.ticks[:0]
		s.values = slices.Grow(s.values[:0], runs*b.stride)[:runs*b.stride]
	}
}

// latest returns the place for a metric's latest values.
func (b *seriesBuffer) latest(at, width int) []float64 { return b.series[at].latest[:width] }

// value returns a run's latest value of a metric, or NaN if it has none.
func (b *seriesBuffer) value(metric string, run *liveRun) float64 {
	for i := range b.series {
		s := &b.series[i]
		if s.metric == metric && !s.absent {
			return canonical(s.latest[run.lane])
		}
	}
	return math.NaN()
}

// capacityLeft is the number of iterates that may be logged before some series must be taken.
func (b *seriesBuffer) capacityLeft() int {
	capacity := record.ChunkLength
	for at := range b.series {
		capacity = min(capacity, b.capacityLeftIn(at))
	}
	return capacity
}

func (b *seriesBuffer) capacityLeftIn(at int) int {
	return record.ChunkLength - len(b.series[at].ticks)
}

// canonical makes every NaN the same, since processors differ in its payload.
func canonical(x float64) float64 {
	if math.IsNaN(x) {
		return math.NaN()
	}
	return x
}

// log appends a metric's values, which go by tick and then by lane.
func (b *seriesBuffer) log(at int, runs []*liveRun, ticks []record.Tick, values []float64, width int) {
	s := &b.series[at]
	for _, run := range runs {
		own := s.values[run.row*b.stride+len(s.ticks):][:len(ticks)]
		for i := range own {
			own[i] = canonical(values[i*width+run.lane])
		}
	}
	s.ticks = append(s.ticks, ticks...)
}

// newest returns the last so many values that a run has logged of a metric.
func (b *seriesBuffer) newest(at int, run *liveRun, count int) []float64 {
	s := &b.series[at]
	return s.values[run.row*b.stride+len(s.ticks)-count:][:count]
}

func (b *seriesBuffer) chunk(s *series, run *liveRun) record.Chunk {
	return record.Chunk{Metric: s.metric, Ticks: s.ticks, Values: s.values[run.row*b.stride:][:len(s.ticks)]}
}

// take empties the series of at least the given length into an update for each run.
// The updates last until more is logged.
func (b *seriesBuffer) take(runs []*liveRun, least int) []record.Update {
	updates := make([]record.Update, len(runs))
	for i, run := range runs {
		updates[i].Run = run.key
	}
	for at := range b.series {
		s := &b.series[at]
		if len(s.ticks) >= least {
			for i, run := range runs {
				updates[i].Chunks = append(updates[i].Chunks, b.chunk(s, run))
			}
			s.ticks = s.ticks[:0]
		}
	}
	return updates
}

// last returns the remaining chunks of a run, up to its end. They include what was measured there for its sake alone.
func (b *seriesBuffer) last(run *liveRun) []record.Chunk {
	chunks := make([]record.Chunk, 0, len(b.series))
	for at := range b.series {
		s := &b.series[at]
		chunk := b.chunk(s, run)
		count, logged := slices.BinarySearchFunc(s.ticks, run.end.Iteration, func(t record.Tick, end int64) int {
			return cmp.Compare(t.Iteration, end)
		})
		if logged {
			count++
		}
		chunk.Ticks = chunk.Ticks[:count:count]
		chunk.Values = chunk.Values[:count]
		if !logged && !s.absent && at != batchLossAt {
			chunk.Ticks = append(chunk.Ticks, run.end)
			chunk.Values = append(chunk.Values, b.value(s.metric, run))
		}
		if len(chunk.Ticks) > 0 {
			chunks = append(chunks, chunk)
		}
	}
	return chunks
}
