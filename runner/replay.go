package runner

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash"
	"math"
	"slices"
	"time"

	"tracker/runner/grid"
	"tracker/runner/lanes"
	"tracker/runner/mistake"
	"tracker/runner/record"
)

// Stored is a run as the database has it.
type Stored struct {
	Run     record.Run
	Summary record.Summary
	Problem record.Problem // with its optimum
	Chunks  func(each func(record.Chunk) error) error
}

// Replayed is a run that came out the same again.
type Replayed struct {
	Values  int64    // how many were compared
	Names   []string // of the columns
	Weights []float64
}

// Replay computes a stored run again, and fails unless every logged value has the same bits.
func Replay(ctx context.Context, stored Stored, k *lanes.Kernels) (*Replayed, error) {
	g, err := grid.Parse("the stored run", []byte(grid.Snippet(stored.Problem, stored.Run)))
	if err != nil {
		return nil, err
	}
	plan, err := NewPlan(ctx, g, k, func(_ context.Context, key record.Key) (record.Problem, bool, error) {
		if key != stored.Problem.Key {
			return record.Problem{}, false, mistake.Errorf("the data of problem %q has changed since the run was made", stored.Problem.Name)
		}
		return stored.Problem, true, nil
	})
	if err != nil {
		return nil, err
	}
	if runs := slices.Collect(plan.Runs()); len(runs) != 1 || runs[0].Key != stored.Run.Key {
		return nil, fmt.Errorf("the arithmetic of %s differs from that of the program that made this run", stored.Run.Method)
	}

	before, again, replayed := newTranscript(), newTranscript(), &Replayed{}
	if err := stored.Chunks(before.add); err != nil {
		return nil, err
	}
	keep := func(_ record.Key, weights []float64) { replayed.Weights = weights }
	if _, err := plan.Execute(ctx, again, Options{Jobs: 1, SaveEvery: time.Duration(math.MaxInt64), Weights: keep}); err != nil {
		return nil, err
	}
	for _, metric := range record.Metrics {
		if before.digest(metric) != again.digest(metric) {
			return nil, fmt.Errorf("the replay's %s differs from the record", metric)
		}
	}
	if fmt.Sprint(again.summary) != fmt.Sprint(stored.Summary) {
		return nil, fmt.Errorf("the replay's summary %+v differs from the record's %+v", again.summary, stored.Summary)
	}

	replayed.Values = again.values
	if p := plan.Problems[0]; p.Data != nil {
		replayed.Names, replayed.Weights = p.Data.OriginalWeights(p.Weights(replayed.Weights))
		return replayed, nil
	}
	for _, weight := range stored.Problem.Optimum {
		replayed.Names = append(replayed.Names, weight.Name)
	}
	return replayed, nil
}

// transcript is a Store that keeps only a hash of each series, however it is cut into chunks.
type transcript struct {
	series  map[string]hash.Hash
	values  int64
	summary record.Summary
}

func newTranscript() *transcript { return &transcript{series: map[string]hash.Hash{}} }

func (t *transcript) add(chunk record.Chunk) error {
	if t.series[chunk.Metric] == nil {
		t.series[chunk.Metric] = sha256.New()
	}
	var text []byte
	for i, tick := range chunk.Ticks {
		for _, word := range [...]uint64{uint64(tick.Iteration), uint64(tick.Work), math.Float64bits(chunk.Values[i])} {
			text = binary.LittleEndian.AppendUint64(text, word)
		}
	}
	t.values += int64(len(chunk.Values))
	_, err := t.series[chunk.Metric].Write(text)
	return err
}

func (t *transcript) digest(metric string) string {
	if t.series[metric] == nil {
		return ""
	}
	return string(t.series[metric].Sum(nil))
}

func (t *transcript) Claim(_ context.Context, keys []record.Key) ([]record.Claim, error) {
	return make([]record.Claim, len(keys)), nil
}

func (t *transcript) Write(updates []record.Update) error {
	for _, update := range updates {
		for _, chunk := range update.Chunks {
			if err := t.add(chunk); err != nil {
				return err
			}
		}
		if update.Summary != nil {
			t.summary = *update.Summary
		}
	}
	return nil
}
