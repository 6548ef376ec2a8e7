package engine

import (
	"tracker/runner/engine/predict"
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
	"tracker/runner/problem"
)

// Options are what the runs of a pack share, but for their seed and budget.
type Options struct {
	Batch      int // a full-batch method ignores it
	Parameters map[string]float64
	Schedule   method.Schedule
	Joint      bool // an implicit step solves for its whole batch at once
	Sampling   string

	General  bool // take the general stepper, against which the faster ones are tested
	OwnBasis bool // keep to the data's own columns, even where the eigenbasis is cheaper
}

// Spec is all that the runs of a pack share. Copies that differ in Seed and Steps share the plan.
type Spec struct {
	Seed  int64
	Steps int64 // in the budget

	Method *method.Method
	Shared method.Shared
	Plan   *method.Plan

	options    Options
	problem    *problem.Problem
	lazyUpdate *program.LazyUpdate // where steps can be lazy
	idleStep   *program.Program    // on sparse rows, that of a column which they do not touch
}

// Lane is what the runs of a pack do not share.
type Lane struct{ Eta, Beta float64 }

// NewSpec lowers a method's rule for a solved problem.
func NewSpec(p *problem.Problem, m *method.Method, o Options) *Spec {
	s := &Spec{Method: m, options: o, problem: p}
	s.Shared = method.Shared{
		Rows: Rows(p), Batch: Rows(p), L2: p.L2, L1: p.L1, L: p.Record.Smoothness, Mu: p.Record.StrongConvexity,
		Fused: p.Fused, Parameters: o.Parameters, Schedule: o.Schedule,
	}
	if p.Graph != nil {
		s.Shared.GraphNorm = p.Graph.Bound
	}
	if s.samples() {
		s.Shared.Batch = o.Batch
		s.Shared.L = p.Record.BatchSmoothness(o.Batch)
	}
	s.Plan = m.Plan(s.Shared, method.Options{
		SolveProximal: s.needsSolver(),
		HasRows:       p.Data != nil, SingleRows: s.samples() && o.Batch == 1 && predict.IsScalar(p),
		NoSlopes: p.Network != nil, Staged: o.General,
	})
	onePass := s.Plan.OnePass
	if onePass != nil && s.samplesSparseRows() {
		s.idleStep = onePass.Program.WithoutGradient()
		if !s.counted() {
			s.lazyUpdate = program.LazyUpdateOf(onePass.Program)
		}
	}
	return s
}

func (s *Spec) joint() bool { return s.options.Joint || s.Method.FullBatch }

// needsSolver reports whether an implicit step would have no short form.
func (s *Spec) needsSolver() bool { return s.problem.Data == nil || s.problem.L1 > 0 || s.joint() }

// samples reports whether a step draws rows.
func (s *Spec) samples() bool { return s.problem.Data != nil && !s.Method.FullBatch }

func (s *Spec) samplesSparseRows() bool { return s.samples() && s.problem.Data.Train.Sparse() }

// rowsHeld is the most rows that a step works on.
func (s *Spec) rowsHeld() int {
	if s.counted() {
		return s.Shared.Rows
	}
	return s.Shared.Batch
}

// batchEntries is the mean number of stored values in a step's rows.
func (s *Spec) batchEntries() float64 {
	data := s.problem.Data
	if data == nil {
		return float64(s.problem.Dimension())
	}
	return float64(s.rowsHeld()) * float64(len(data.Train.Values)) / float64(data.Train.Rows)
}

// rowWork is the multiplications that give the outputs of so many rows, which hold so many values.
func (s *Spec) rowWork(rows int, values float64) float64 {
	units := firstUnits(s.problem)
	return float64(float64(units)*values) + float64(float64(rows)*float64(s.problem.Dimension()-units*s.problem.Columns()))
}

// batchWeights is about the number of weights that a step's sparse rows act on.
func (s *Spec) batchWeights() float64 { return s.rowWork(1, s.batchEntries()) }

func (s *Spec) stream(seed int64) sampling.Stream {
	return sampling.NewStream(s.options.Sampling, seed, s.Shared.Rows)
}
