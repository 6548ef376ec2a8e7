// Package engine takes the steps of a pack: runs that read the same rows, one in each lane.
//
// How a run is computed depends only on its own setting and its problem, never on the rest of its
// pack or on when it is measured, so that its bits are the same however a grid is cut up.
package engine

import (
	"math"

	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
	"tracker/runner/problem"
)

// Spec is what the runs of a pack share.
type Spec struct {
	Method   *method.Method
	Shared   method.Shared
	Joint    bool // an implicit step solves for its whole batch at once
	Sampling string
	Seed     int64
	Eager    bool // step every column of sparse data, even where the row's would do
	Unturned bool // keep to the data's own columns, even where another basis is cheaper
}

// Lane is what they do not.
type Lane struct{ Eta, Beta float64 }

// NewShared returns the numbers that a method sees. It ignores batch for a full-batch method.
// L and Mu mean something once the problem is solved.
func NewShared(p *problem.Problem, m *method.Method, batch int, parameters map[string]float64) method.Shared {
	s := method.Shared{
		Rows: Rows(p), Batch: Rows(p), L2: p.L2, L1: p.L1,
		L: p.Record.Smoothness, Mu: p.Record.StrongConvexity, Parameters: parameters,
	}
	if !m.FullBatch && p.Data != nil {
		s.Batch, s.L = batch, p.Record.BatchSmoothness(batch)
	}
	return s
}

func (s *Spec) setting(lane Lane) *method.Setting {
	return &method.Setting{Shared: s.Shared, Eta: lane.Eta, Beta: lane.Beta}
}

func (s *Spec) joint() bool { return s.Joint || s.Method.FullBatch }

func (s *Spec) epochLength(number int64) int64 {
	if s.Method.EpochLength == nil {
		return math.MaxInt64
	}
	return max(1, s.Method.EpochLength(method.NewEpoch(s.Shared, s.Seed, number)))
}

// Form is the way a run's steps are taken. The runs of a pack have the same.
type Form struct {
	program  *program.Program
	slope    method.Slope
	varies   bool
	laziness laziness
	backward bool // an implicit step has a negative size
}

// Equal reports whether runs of the two forms can share a pack.
func (f Form) Equal(g Form) bool {
	same := f.program.Equal(g.program)
	f.program = g.program
	return same && f == g
}

// Former finds the forms of one spec's runs.
type Former struct {
	spec     *Spec
	problem  *problem.Problem
	k        *lanes.Kernels
	recorder method.Recorder
	last     *program.Program
	drift    *program.Drift // last's, where the steps can be lazy
	mixed    bool           // it has seen several programs, and its recorder names the vectors of all
}

// NewFormer returns a Former, which is for one goroutine. The problem need not be solved.
func NewFormer(p *problem.Problem, spec *Spec, k *lanes.Kernels) *Former {
	f := &Former{spec: spec, problem: p, k: k}
	f.recorder.SolveProximal = p.Data == nil || p.L1 > 0 || spec.joint()
	return f
}

// Form returns a run's form.
func (f *Former) Form(lane Lane) Form {
	r := &f.recorder
	r.RecordStep(f.spec.Method, f.spec.setting(lane), method.At(0, 0, f.spec.epochLength(0)))
	if f.last == nil || !f.last.Equal(&r.Program) {
		f.last, f.mixed = r.Program.Frozen(), f.last != nil
		data := f.problem.Data
		if f.drift = nil; data != nil && data.Train.Sparse() && !f.spec.Eager && !f.spec.Method.FullBatch && !f.spec.counted() {
			f.drift = program.DriftOf(f.last)
		}
	}
	return Form{program: f.last, slope: r.Slope, varies: r.Varies, laziness: f.chooseLaziness(), backward: r.Slope == method.Solved && r.Reach[0] < 0}
}

// rowsHeld is the most rows that a step works on.
func (s *Spec) rowsHeld() int {
	if s.counted() {
		return s.Shared.Rows
	}
	return s.Shared.Batch
}

// batchEntries is the mean number of stored values in a step's rows.
func batchEntries(p *problem.Problem, s *Spec) float64 {
	if p.Data == nil {
		return float64(p.Dimension())
	}
	return float64(s.rowsHeld()) * float64(len(p.Data.Train.Values)) / float64(p.Data.Train.Rows)
}
