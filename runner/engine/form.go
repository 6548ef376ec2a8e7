package engine

import (
	"slices"

	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// Form is the way a run's steps are taken. The runs of a pack have the same.
type Form struct {
	stepping stepping
	keeping  keeping
	backward bool // an implicit step has a negative size
}

// stepping names a stepper: a way to read a step's rows.
type stepping int

const (
	// These take a rule of any form.
	byStages      stepping = iota // stagedSteps
	byStagesOnRow                 // stagedRowSteps

	// These take a rule of one pass.
	byBatch      // batchSteps
	byLayer      // layerSteps
	byRow        // rowSteps
	byChainedRow // chainedSteps
	bySolver     // solvedSteps
	byScaling    // scaledColumns
	onQuadratic  // quadraticSteps
)

// keeping names a keeper: a way to keep the state's columns.
type keeping int

const (
	everyKept  keeping = iota // everyColumn
	movingKept                // movingColumns
	lateKept                  // lateColumns
	scaledKept                // scaledColumns
)

// lazy reports whether a sparse step costs only its rows' non-zeros.
func (f Form) lazy() bool { return f.keeping == lateKept || f.keeping == scaledKept }

// singly reports whether each step reads one row, and takes a slope from it.
func (s *Spec) singly() bool {
	if o := s.Plan.OnePass; o != nil {
		return s.samples() && s.Shared.Batch == 1 && isScalar(s.problem) && o.Slope != method.Solved
	}
	return s.Plan.RowWise
}

// Form chooses the cheapest way to take a run's steps.
func (s *Spec) Form(lane Lane) Form {
	o := s.Plan.OnePass
	switch {
	case o == nil && s.Plan.RowWise:
		return Form{stepping: byStagesOnRow}
	case o == nil:
		return Form{stepping: byStages, backward: s.Method.Implicit && lane.Eta < 0}
	}

	var numbers []float64
	if s.drift != nil || o.Slope == method.Solved {
		first := method.Time{Steps: s.Steps, EpochLength: s.Plan.EpochLength(s.Seed, 0)}
		numbers = s.Plan.NumbersAt(lane.Eta, lane.Beta, first, make([]float64, 0, 64))
	}
	f := Form{keeping: s.chooseKeeping(numbers), backward: o.Slope == method.Solved && numbers[o.Reach] < 0}
	switch {
	case s.problem.Data == nil:
		f.stepping = onQuadratic
	case o.Slope == method.Solved:
		f.stepping = bySolver
	case f.keeping == scaledKept:
		f.stepping = byScaling
	case s.chains():
		f.stepping = byChainedRow
	case s.singly():
		f.stepping = byRow
	case !isScalar(s.problem) && f.keeping == everyKept && o.Points == nil && s.rowsHeld() <= layerBlock:
		f.stepping = byLayer
	default:
		f.stepping = byBatch
	}
	return f
}

// chains reports whether one walk can finish a step and read the next row.
func (s *Spec) chains() bool {
	o := s.Plan.OnePass
	// A table's mean moves after the step, too late for the next row to read it.
	readsTable := o.Slope == method.LessTable &&
		slices.ContainsFunc(o.Program.Read, func(t program.Term) bool { return t.Value == method.MeanVector })
	return s.singly() && !s.samplesSparseRows() && !o.ReadVaries && !readsTable
}

// chooseKeeping is given the numbers of a run's first step.
func (s *Spec) chooseKeeping(numbers []float64) keeping {
	o, columns := s.Plan.OnePass, float64(s.problem.Dimension())
	if d := s.drift; d != nil {
		first := make([]float64, d.Coefficients)
		d.OneStep(first, 1, numbers, 1)
		if s.canScale() && staysInScale(first[0]) {
			return scaledKept
		}
		// A pulled column has no short cut if a step may change its sign.
		_, pulled := d.Pull()
		canCatchUp := !pulled || o.Steady && first[0] > 0
		// In steps of one column: a catch-up costs about three, and keeping a varying table many more.
		cost := float64(3 * s.batchWeights())
		if o.Varies {
			cost += float64(100 * d.Coefficients)
		}
		if canCatchUp && cost < columns {
			return lateKept
		}
	}
	readsFewColumns := s.singly() || o.Slope == method.Solved || 3*s.batchWeights() < columns
	if s.samplesSparseRows() && readsFewColumns {
		return movingKept
	}
	return everyKept
}

// canScale reports whether only x moves, and the only other vector in its step is the mean gradient.
func (s *Spec) canScale() bool {
	o := s.Plan.OnePass
	g, fixed := s.drift.Fixed()
	return s.drift.Scales() && isScalar(s.problem) && o.Slope != method.Solved && o.Points == nil &&
		fixed == o.Slope.Corrected() && (!fixed || g == method.MeanVector)
}
