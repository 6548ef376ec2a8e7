package method

import "tracker/runner/lanes/program"

// Slope says what a step takes from each row of its batch.
type Slope int

const (
	Explicit     Slope = iota + 1 // the loss's slope at the read point
	LessSnapshot                  // that, less its slope at the snapshot
	LessTable                     // that, less its slope when the row was last read
	Implicit                      // the slope where the row's own implicit step ends
	Solved                        // no slope: the program's gradient is what the rows add to the penalty's own implicit step
)

// Corrected reports whether a slope is kept for every row, and taken from the one that a step reads.
func (s Slope) Corrected() bool { return s == LessSnapshot || s == LessTable }

// meanGradient names the vector that the engine fills with the snapshot's or the table's mean gradient.
const meanGradient = "∇f"

// Recorder turns a rule into a program and its coefficients. It reuses its memory, so a recording
// lasts until the next. A rule that breaks the terms of Step panics, which the conformance tests show.
type Recorder struct {
	// SolveProximal leaves implicit steps to a solver: for l1, joint steps and quadratics.
	SolveProximal bool

	Program program.Program
	Slope   Slope
	Varies  bool // the coefficients change at every step

	// These have one lane after a recording, and one for each setting after Repeat.
	Coefficients []float64                 // [coefficient][lane]
	Reach        [program.MaxWidth]float64 // an implicit step's size
	Shrink       [program.MaxWidth]float64 // with Implicit: the read point is scaled by this before the rows act

	method  *Method
	rule    func(*Step)
	step    Step
	names   []string // of the vectors after the iterate
	weights weights
	expressions

	// While repeating, a rule only gives its numbers, for one lane.
	repeating   bool
	lane, input int
	decay       float64 // for DecayedEta
}

// RecordStep records one step.
func (r *Recorder) RecordStep(m *Method, setting *Setting, at Time) {
	r.record(m, m.Step, setting, at)
	if r.Slope == 0 {
		panic(m.Name + ": a step must read the rows")
	}
	if (r.Slope == LessSnapshot) != (m.EpochLength != nil && m.NextSnapshot != nil) {
		panic(m.Name + ": ReducedGradient, EpochLength and NextSnapshot go together")
	}
}

// RecordEpochEnd records the end of an epoch. The next snapshot is left in the MeanGradient vector.
func (r *Recorder) RecordEpochEnd(m *Method, setting *Setting, at Time) {
	r.record(m, func(s *Step) { s.Set(s.Vector(meanGradient), m.NextSnapshot(s)) }, setting, at)
}

func (r *Recorder) record(m *Method, rule func(*Step), setting *Setting, at Time) {
	p := &r.Program
	p.Read, p.Instructions, p.Stores = nil, p.Instructions[:0], p.Stores[:0]
	r.terms, r.sums, r.recorded = r.terms[:0], r.sums[:0], r.recorded[:0]
	r.weights.reset()
	r.method, r.rule, r.Slope, r.Varies, r.repeating, r.lane = m, rule, 0, false, false, 0
	r.step = Step{*setting, at, r}
	rule(&r.step)
	r.Coefficients = r.weights.evaluate(r.Coefficients[:0])
}

// Repeat works out the last recording's numbers for other settings of η and β, and another time.
func (r *Recorder) Repeat(settings []*Setting, at Time) {
	r.repeating, r.step.Time = true, at
	r.weights.widen(len(settings))
	for lane, setting := range settings {
		r.lane, r.input, r.step.Eta, r.step.Beta = lane, 0, setting.Eta, setting.Beta
		if r.rule(&r.step); r.input != len(r.weights.inputs) {
			panic(r.method.Name + ": the form of a step must not change during a run")
		}
	}
	r.Coefficients = r.weights.evaluate(r.Coefficients[:0])
}

func (r *Recorder) give(c float64) {
	if w := &r.weights; r.input < len(w.inputs) {
		w.values[int(w.inputs[r.input])*w.width+r.lane] = c
	}
	r.input++
}

// Vectors is the number of state vectors in the recordings so far.
func (r *Recorder) Vectors() int { return 1 + len(r.names) }

// MeanGradient is the vector that holds the snapshot's or the table's mean gradient.
func (r *Recorder) MeanGradient() int { return int(r.vector(meanGradient)) }
