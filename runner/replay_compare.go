package runner

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"math"
	"slices"

	"tracker/runner/record"
)

// seriesHashes is a hash of each series of a run, however it is cut into chunks.
type seriesHashes map[string]hash.Hash

func (t seriesHashes) add(chunk record.Chunk) error {
	if t[chunk.Metric] == nil {
		t[chunk.Metric] = sha256.New()
	}
	var text []byte
	for i, tick := range chunk.Ticks {
		value := chunk.Values[i]
		if math.IsNaN(value) {
			value = math.NaN() // processors differ in the sign that they give one
		}
		for _, word := range [...]uint64{uint64(tick.Iteration), uint64(tick.Work), math.Float64bits(value)} {
			text = binary.LittleEndian.AppendUint64(text, word)
		}
	}
	_, err := t[chunk.Metric].Write(text)
	return err
}

func (t seriesHashes) digest(metric string) string {
	if t[metric] == nil {
		return ""
	}
	return string(t[metric].Sum(nil))
}

// thinnedRun is a run's series, thinned evenly where they are very long.
type thinnedRun struct {
	series   map[string]*thinnedSeries
	compared int64
}

type thinnedSeries struct {
	kept          []loggedValue
	seen, halving int // of the points seen, every 2^halving-th is kept
}

type loggedValue struct {
	iteration int64
	value     float64
}

func (e *thinnedRun) add(chunk record.Chunk) error {
	const mostPoints = 1 << 20
	if e.series[chunk.Metric] == nil {
		e.series[chunk.Metric] = &thinnedSeries{}
	}
	s := e.series[chunk.Metric]
	for i, tick := range chunk.Ticks {
		if len(s.kept) == mostPoints {
			for k := range mostPoints / 2 {
				s.kept[k] = s.kept[2*k]
			}
			s.kept = s.kept[:mostPoints/2]
			s.halving = s.halving + 1
		}
		if s.seen%(1<<s.halving) == 0 && !math.IsNaN(chunk.Values[i]) {
			s.kept = append(s.kept, loggedValue{tick.Iteration, chunk.Values[i]})
		}
		s.seen++
	}
	return nil
}

// compare fails if a chunk differs by more than rounding, at an iteration where both have a value.
func (e *thinnedRun) compare(chunk record.Chunk) error {
	// Rounding builds up over the steps, and a series that tends to zero ends as nothing else.
	const ofValue, ofFirstValue = 1e-6, 1e-12
	s := e.series[chunk.Metric]
	if s == nil {
		return nil
	}
	for i, tick := range chunk.Ticks {
		at, found := slices.BinarySearchFunc(s.kept, tick.Iteration, func(p loggedValue, iteration int64) int {
			return int(p.iteration - iteration)
		})
		got := chunk.Values[i]
		if !found || math.IsNaN(got) {
			continue
		}
		want := s.kept[at].value
		allowed := float64(ofValue*min(math.Abs(got), math.Abs(want))) + float64(ofFirstValue*math.Abs(s.kept[0].value))
		if got != want && !(math.Abs(got-want) <= allowed) {
			return fmt.Errorf("at iteration %d the replay's %s is %.9g and the record's %.9g, which is more than rounding; "+
				"run its grid again", tick.Iteration, chunk.Metric, got, want)
		}
		e.compared++
	}
	return nil
}
