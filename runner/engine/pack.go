package engine

import (
	"context"
	"slices"

	"tracker/runner/lanes"
	"tracker/runner/method"
)

// Pack is up to lanes.MaxWidth runs of one form, in step with each other. It is for one goroutine.
type Pack struct {
	Clock
	*Problem
	spec  *Spec
	form  Form
	lanes []Lane // the last is repeated to fill the width
	tiles []*tile

	recorder *method.Recorder
	draws    draws
	rows     []int32 // of the steps being taken, and some more
	found    []draw  // the same, for steps that take them one at a time
	loss     *lanes.Loss
	sweeper  sweeper
	// slopes holds each row's slope at the snapshot, or when it was last read.
	slopes    lanes.Array
	batchLoss []float64
	buffers
}

// buffers hold a vector for each column, and are made when first needed.
type buffers struct{ point, gradient lanes.Array }

// NewPack returns the runs at x₀. They must have the same Form.
func NewPack(p *Problem, spec *Spec, runs []Lane) *Pack {
	former := NewFormer(p.Problem, spec, p.k)
	form, width := former.Form(runs[0]), p.k.Width(len(runs))
	if form.program.Linear() && !spec.Unturned && p.rotated() != nil {
		p = p.rotated()
	}
	pack := &Pack{
		Problem: p, spec: spec, form: form, recorder: &former.recorder,
		lanes: slices.Concat(runs, slices.Repeat(runs[len(runs)-1:], width-len(runs))),
		draws: draws{stream: stream{sampling: spec.Sampling, seed: uint64(spec.Seed), size: int64(spec.Shared.Rows)}},
		loss:  p.newLoss(), sweeper: sweeper{k: p.k}, batchLoss: lanes.NewVector(width, 0),
	}
	coefficients := len(pack.recorder.Coefficients)
	if pack.form.slope == method.LessSnapshot {
		// The end of an epoch may name vectors that a step does not.
		pack.recorder.RecordEpochEnd(spec.Method, spec.setting(runs[0]), method.At(0, 0, 1))
	}
	if pack.form.slope.Corrected() {
		pack.slopes = lanes.NewArray(spec.Shared.Rows, width)
	}
	widest := tileWidth(p, spec, pack.form, pack.recorder.Vectors())
	for first := 0; first < width; first += widest {
		pack.tiles = append(pack.tiles, newTile(pack, first, min(widest, width-first), coefficients, former.drift))
	}
	if pack.draws.ahead = 2; len(pack.tiles) > 1 {
		pack.draws.ahead = stretchRows
	}
	return pack
}

// Width is the number of lanes, with those that only fill the last register.
func (p *Pack) Width() int { return len(p.lanes) }

const (
	// stretchRows is how many rows the tiles take turns on: few enough to stay in cache.
	stretchRows = 128
	// flushEvery is how often negligible numbers become zero. One that shrinks slowly enough to
	// linger among the subnormals takes longer than this to get there.
	flushEvery = 256
)

// Advance takes steps until the given iteration, and returns each lane's batch loss at the last.
// It fails only if ctx ends inside a long step, and the pack is then of no more use.
func (p *Pack) Advance(ctx context.Context, until int64) ([]float64, error) {
	for p.Iteration < until {
		if p.Iteration == p.EpochEnd {
			p.nextEpoch()
		}
		steps := min(until, p.EpochEnd) - p.Iteration
		steps = min(steps, flushEvery-p.Iteration%flushEvery, int64(max(1, stretchRows/p.spec.Shared.Batch)))
		if lazy := p.tiles[0].lazy; lazy != nil {
			steps = min(steps, lazy.stepsLeft())
		}
		if size := p.spec.Shared.Batch; p.Data != nil && !p.spec.Method.FullBatch {
			var all *batch
			if p.spec.takesSingleRows(p.form) || p.form.laziness == scaled {
				all = p.train
			}
			p.rows, p.found = p.draws.from(p.Iteration*int64(size), int(steps)*size, all)
		}
		for _, t := range p.tiles {
			if err := t.takeSteps(ctx, int(steps), p.Iteration+steps == until); err != nil {
				return nil, err
			}
		}
		p.advance(p.spec, steps)
		p.tidy()
	}
	return p.batchLoss, nil
}

// tidy does what falls due at fixed iterations.
func (p *Pack) tidy() {
	for _, t := range p.tiles {
		if t.lazy != nil && t.lazy.stepsLeft() == 0 {
			t.lazy.settle()
		} else if t.lazy == nil && p.Iteration%flushEvery == 0 {
			p.k.Flush(t.state.Array)
		}
	}
}
