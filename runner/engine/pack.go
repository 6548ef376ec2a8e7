package engine

import (
	"context"
	"slices"

	"tracker/runner/engine/predict"
	"tracker/runner/lanes"
	"tracker/runner/method"
)

// Pack is up to lanes.MaxWidth runs of one form, in step with each other. It is for one goroutine.
type Pack struct {
	Clock
	*Problem
	spec  *Spec
	plan  *method.Plan
	form  Form
	lanes []Lane  // the last is repeated to fill the width
	seeds []int64 // of each lane, unless they all have the spec's
	tiles []*tile

	singleRow bool         // see Spec.singleRow
	rows      []int32      // of the steps being taken, and some more
	locations []lanes.Draw // where those rows lie in memory, for steps that take them one at a time
	counts    []float64    // of rows, where the batch is counted
	model
	*Memory
}

// model gives a pack the losses and gradients of its problem.
type model struct {
	outputs   int
	predictor predict.Predictor
	loss      predict.Loss
	drawnLoss predict.Loss // for the rows that steps draw, which may differ by lane
}

func newModel(p *Problem, blocks *predict.RowBlocks) model {
	blocks.Kernels = p.k
	loss := predict.NewLoss(p.Problem, p.k, p.zeros)
	return model{outputs: p.Outputs(), predictor: predict.New(p.Problem, p.k, blocks), loss: loss, drawnLoss: loss}
}

// rowsIn is the number of rows whose outputs z holds.
func (m *model) rowsIn(z lanes.Array) int { return z.Count / m.outputs }

// output views one of the outputs in z, for every row.
func (m *model) output(z lanes.Array, i int) lanes.Array { return z.Slice(i*m.rowsIn(z), m.rowsIn(z)) }

type perLane = [lanes.MaxWidth]float64

// Memory is a pack's large arrays. Handing it from one pack to the next spares the system's work on new pages.
type Memory struct {
	states        lanes.Array
	edges         lanes.Array // the state of the vectors on a graph's edges
	onEdges       lanes.Array // scratch for one of those
	numbers       lanes.Array // the plan's, for one tile after another
	uniform       []float64   // those that all lanes share, for each of the steps being taken
	slopes        lanes.Array // of each output and row, at the snapshot or when it was last read
	meanProducts  lanes.Array // see scaledColumns
	draws         draws
	rowBlocks     predict.RowBlocks
	trace         Trace
	held          iterateBuffer
	rootProducts  lanes.Array // scratch for a gap
	sum, blockSum perLane     // scratch for a gap
	buffers
}

// buffers hold a vector for each column, and are made when first needed.
type buffers struct{ point, gradient lanes.Array }

// NewPack returns the runs at x₀. It panics unless they have the same Form.
func NewPack(p *Problem, spec *Spec, runs []Lane) *Pack { return new(Memory).NewPack(p, spec, runs) }

// NewPack makes a pack in this memory. The pack that had the memory before must not be used again.
func (m *Memory) NewPack(p *Problem, spec *Spec, runs []Lane) *Pack {
	return m.NewSeededPack(p, spec, runs, nil)
}

// NewSeededPack gives each run a seed of its own, unless seeds is nil. They may differ only if the spec MixesSeeds.
func (m *Memory) NewSeededPack(p *Problem, spec *Spec, runs []Lane, seeds []int64) *Pack {
	if seeds != nil {
		seeded := *spec
		seeded.Seed = seeds[0]
		spec = &seeded
	}
	plan := spec.Plan
	width := p.k.Width(len(runs))
	if !spec.options.OwnBasis && plan.Linear() && p.inEigenbasis() != nil {
		p = p.inEigenbasis()
	}
	pack := &Pack{
		Problem: p, spec: spec, plan: plan, form: spec.sharedForm(runs), singleRow: spec.singleRow(),
		lanes: padded(runs, width), model: newModel(p, &m.rowBlocks), Memory: m,
	}
	if slices.ContainsFunc(seeds, func(seed int64) bool { return seed != spec.Seed }) {
		if !spec.MixesSeeds() {
			panic("engine: these runs cannot have different seeds in one pack")
		}
		pack.seeds = padded(seeds, width)
		pack.drawnLoss = pack.loss.ByLane()
	}
	storedSlopes := 0
	widest := tileWidth(p, spec)
	if plan.Correction != 0 {
		storedSlopes = spec.Shared.Rows * pack.outputs
	}
	m.slopes.Reset(storedSlopes, width)
	m.states.Reset(p.Dimension()*plan.Vectors, width)
	m.edges.Reset(p.differences.Rows*plan.EdgeVectors, width)
	m.numbers.Resize(len(plan.Numbers)*((width+widest-1)/widest), lanes.MaxWidth)
	for first := 0; first < width; first += widest {
		pack.tiles = append(pack.tiles, newTile(pack, first, min(widest, width-first)))
	}
	pack.setStart()
	m.draws.open(pack)
	m.trace.open(pack)
	m.held.open(pack, lanes.MaxWidth, len(runs))
	return pack
}

// padded repeats the last item to fill the width.
func padded[T any](items []T, width int) []T {
	return slices.Concat(items, slices.Repeat(items[len(items)-1:], width-len(items)))
}

func (p *Pack) setStart() {
	start := p.Start(p.spec.Seed)
	if start == nil {
		return
	}
	for _, t := range p.tiles {
		p.k.Broadcast(t.state.Vector(0), start)
	}
	for lane, seed := range p.seeds {
		t, inTile := p.tileOf(lane)
		t.state.Vector(0).SetLane(inTile, p.Start(seed))
	}
}

// defersLosses reports whether steps leave their products in the trace, which works out their losses together.
func (p *Pack) defersLosses() bool { return p.singleRow && p.seeds == nil }

// UseIdleThreads lets passes over the data use as many more threads as idle says that there are.
func (p *Pack) UseIdleThreads(idle func() int) { p.rowBlocks.IdleThreads = idle }

// Width is the number of lanes, with those that only fill the last register.
func (p *Pack) Width() int { return len(p.lanes) }

const (
	// roundRows is the most rows of a round, in which each tile in turn takes the same steps.
	// They are few enough to stay in cache.
	roundRows = 128
	// flushEvery is how often negligible numbers become zero. One that shrinks slowly enough to
	// linger among the subnormals takes longer than this to get there.
	flushEvery = 256
)

// Advance takes steps until the given iteration, or a little beyond one at which a run diverges. The
// trace lasts until the pack next moves, and can hold TraceLength logged iterates.
// It fails only if ctx ends inside a long step, and the pack is then of no more use.
func (p *Pack) Advance(ctx context.Context, until int64, log Logging) (*Trace, error) {
	size := p.spec.Shared.Batch
	p.trace.begin(log, p.Iteration)
	for p.Iteration < until && len(p.trace.Divergences) == 0 {
		if p.Iteration == p.EpochEnd {
			p.nextEpoch()
		}
		steps := min(until, p.EpochEnd) - p.Iteration
		steps = min(steps, flushEvery-p.Iteration%flushEvery)
		for _, t := range p.tiles {
			steps = min(steps, t.updater.stepsLeft())
		}
		if steps*int64(size) > roundRows {
			steps = int64(max(1, roundRows/size))
		}
		if err := p.drawRows(ctx, int(steps)); err != nil {
			return nil, err
		}
		p.computeUniform(&p.plan.Step, p.Iteration, steps)
		slot := p.trace.extend(&p.Clock, steps, p.Iteration+steps == until)
		for _, t := range p.tiles {
			if err := t.takeSteps(ctx, int(steps), slot); err != nil {
				return nil, err
			}
		}
		p.advance(p.spec, steps)
	}
	p.trace.finish()
	return &p.trace, nil
}

// drawRows finds the rows of the next steps.
func (p *Pack) drawRows(ctx context.Context, steps int) error {
	size := p.spec.Shared.Batch
	position := p.Iteration * int64(size)
	switch {
	case p.spec.counted():
		return p.countRows(ctx)
	case p.seeds != nil:
		for _, t := range p.tiles {
			t.ownRows.draw(position, steps*size)
		}
	case p.spec.samples():
		p.rows, p.locations = p.draws.from(position, steps*size)
	}
	return nil
}
