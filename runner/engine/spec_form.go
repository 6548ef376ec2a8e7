package engine

import (
	"slices"

	"tracker/runner/engine/predict"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// Form is the way a run's steps are taken. The runs of a pack have the same.
type Form struct {
	stepping     stepping
	updating     updating
	negativeStep bool // an implicit step has a negative size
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

// updating names an updater: a way to bring the state's columns up to date.
type updating int

const (
	eagerUpdates     updating = iota // eagerColumns
	activeSetUpdates                 // activeColumns
	catchUpUpdates                   // catchUpColumns
	scaledUpdates                    // scaledColumns
)

// lazy reports whether a sparse step costs only its rows' non-zeros.
func (f Form) lazy() bool { return f.updating == catchUpUpdates || f.updating == scaledUpdates }

// singleRow reports whether each step reads one row, and takes a slope from it.
func (s *Spec) singleRow() bool {
	o := s.Plan.OnePass
	if o != nil {
		return s.samples() && s.Shared.Batch == 1 && predict.IsScalar(s.problem) && o.Slope != method.Solved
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
		return Form{stepping: byStages, negativeStep: s.Method.Implicit && lane.Eta < 0}
	}

	var numbers []float64
	if s.lazyUpdate != nil || o.Slope == method.Solved {
		first := method.Time{Steps: s.Steps, EpochLength: s.Plan.EpochLength(s.Seed, 0)}
		numbers = s.Plan.NumbersAt(lane.Eta, lane.Beta, first, make([]float64, 0, 64))
	}
	f := Form{updating: s.chooseUpdating(numbers), negativeStep: o.Slope == method.Solved && numbers[o.Reach] < 0}
	switch {
	case s.problem.Data == nil:
		f.stepping = onQuadratic
	case o.Slope == method.Solved:
		f.stepping = bySolver
	case f.updating == scaledUpdates:
		f.stepping = byScaling
	case s.chains():
		f.stepping = byChainedRow
	case s.singleRow():
		f.stepping = byRow
	case f.updating == eagerUpdates && s.stepsByLayer():
		f.stepping = byLayer
	default:
		f.stepping = byBatch
	}
	return f
}

// sharedForm is the form of a pack's runs. A run in a pack of another form would silently get other bits.
func (s *Spec) sharedForm(runs []Lane) Form {
	form := s.Form(runs[0])
	for _, run := range runs[1:] {
		if s.Form(run) != form {
			panic("engine: the runs of a pack differ in form")
		}
	}
	return form
}

// stepsByLayer reports whether a layer's gradient is whole after one block of rows, and can be applied at once.
func (s *Spec) stepsByLayer() bool {
	return !predict.IsScalar(s.problem) && s.Plan.OnePass.Points == nil && s.rowsHeld() <= predict.LayerBlock
}

// chains reports whether one walk can finish a step and read the next row.
func (s *Spec) chains() bool {
	o := s.Plan.OnePass
	// A table's mean moves after the step, too late for the next row to read it.
	readsTable := o.Slope == method.LessTable &&
		slices.ContainsFunc(o.Program.Read, func(t program.Term) bool { return t.Value == method.MeanVector })
	return s.singleRow() && !s.samplesSparseRows() && !o.ReadVaries && !readsTable
}

// chooseUpdating is given the numbers of a run's first step.
func (s *Spec) chooseUpdating(numbers []float64) updating {
	o := s.Plan.OnePass
	columns := float64(s.problem.Dimension())
	d := s.lazyUpdate
	if d != nil {
		first := make([]float64, d.Coefficients)
		d.OneStep(first, 1, numbers, 1)
		if s.canScale() && staysInScale(first[0]) {
			return scaledUpdates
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
			return catchUpUpdates
		}
	}
	readsFewColumns := s.singleRow() || o.Slope == method.Solved || 3*s.batchWeights() < columns
	if s.samplesSparseRows() && readsFewColumns {
		return activeSetUpdates
	}
	return eagerUpdates
}

// canScale reports whether only x moves, and the only other vector in its step is the mean gradient.
func (s *Spec) canScale() bool {
	o := s.Plan.OnePass
	g, fixed := s.lazyUpdate.Fixed()
	return s.lazyUpdate.Scales() && predict.IsScalar(s.problem) && o.Slope != method.Solved && o.Points == nil &&
		fixed == o.Slope.Corrected() && (!fixed || g == method.MeanVector)
}
