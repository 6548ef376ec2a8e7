package method

import (
	"slices"

	"tracker/runner/lanes/program"
)

// Slope says what a step takes from each row of its batch.
type Slope int

const (
	Explicit     Slope = iota + 1 // the loss's slope at the read point
	LessSnapshot                  // that, less its slope at the snapshot
	LessTable                     // that, less its slope when the row was last read
	Implicit                      // the slope where the row's own implicit step ends
	Solved                        // no slope: the program's gradient is the implicit step's end point
)

// meanGradient names the vector that the engine fills with the snapshot's or the table's mean gradient.
const meanGradient = "∇f"

// Recorder turns a rule into a program and its coefficients. It reuses its memory, so a recording
// lasts until the next. A rule that breaks the terms of Step panics, which the conformance tests show.
type Recorder struct {
	// SolveProximal leaves implicit steps to a solver: for l1, joint steps and quadratics.
	SolveProximal bool

	Program      program.Program
	Coefficients []float64
	Slope        Slope
	Reach        float64 // an implicit step's size
	Shrink       float64 // with Implicit: the read point is scaled by this before the rows act
	Varies       bool    // the coefficients change at every step

	step       Step
	names      []string // of the vectors after the iterate
	terms      []term
	savedTerms []program.Term
	decay      struct{ t, d, power float64 }
}

// RecordStep records one step.
func (r *Recorder) RecordStep(m *Method, setting *Setting, at Time) {
	m.Step(r.begin(setting, at))
	if r.Slope == 0 {
		panic(m.Name + ": a step must read the rows")
	}
	if (r.Slope == LessSnapshot) != (m.EpochLength != nil && m.NextSnapshot != nil) {
		panic(m.Name + ": ReducedGradient, EpochLength and NextSnapshot go together")
	}
}

// RecordEpochEnd records the end of an epoch. The next snapshot is left in the MeanGradient vector.
func (r *Recorder) RecordEpochEnd(m *Method, setting *Setting, at Time) {
	s := r.begin(setting, at)
	s.Set(s.Vector(meanGradient), m.NextSnapshot(s))
}

// Vectors is the number of state vectors in the recordings so far.
func (r *Recorder) Vectors() int { return 1 + len(r.names) }

// MeanGradient is the vector that holds the snapshot's or the table's mean gradient.
func (r *Recorder) MeanGradient() int { return int(r.vector(meanGradient)) }

func (r *Recorder) begin(setting *Setting, at Time) *Step {
	p := &r.Program
	p.Read, p.Instructions, p.Stores = nil, p.Instructions[:0], p.Stores[:0]
	r.Coefficients, r.terms, r.savedTerms = r.Coefficients[:0], r.terms[:0], r.savedTerms[:0]
	r.Slope, r.Varies = 0, false
	r.step.Setting, r.step.Time, r.step.recorder = *setting, at, r
	return &r.step
}

func (r *Recorder) vector(name string) program.Value {
	i := slices.Index(r.names, name)
	if i < 0 {
		i, r.names = len(r.names), append(r.names, name)
	}
	if i+1 >= program.MaxVectors {
		panic("a method has too many state vectors")
	}
	return program.Value(i + 1)
}

// copyTerms returns a copy of terms with room for more.
func (r *Recorder) copyTerms(terms []term, room int) []term {
	start, size := len(r.terms), len(terms)+room
	r.terms = slices.Grow(r.terms, size)[:start+size]
	copied := r.terms[start : start+len(terms) : start+size]
	copy(copied, terms)
	return copied
}

func (r *Recorder) single(v program.Value) Vector {
	return Vector{r, append(r.copyTerms(nil, 1), term{v, true, 1})}
}

func (r *Recorder) constant(c float64) Vector {
	return Vector{r, append(r.copyTerms(nil, 1), term{program.One, false, c})}
}

// sum records the terms of v. Plain ones come first, to spare a multiplication.
func (r *Recorder) sum(v Vector) []program.Term {
	start := len(r.savedTerms)
	for _, t := range v.terms {
		if t.plain {
			sign := int16(program.Plus)
			if t.weight < 0 {
				sign = program.Minus
			}
			r.savedTerms = append(r.savedTerms, program.Term{Value: t.value, Coefficient: sign})
		}
	}
	for _, t := range v.terms {
		if !t.plain {
			r.savedTerms = append(r.savedTerms, program.Term{Value: t.value, Coefficient: int16(len(r.Coefficients))})
			r.Coefficients = append(r.Coefficients, t.weight)
		}
	}
	return r.savedTerms[start:]
}

func (r *Recorder) record(in program.Instruction) program.Value {
	r.Program.Instructions = append(r.Program.Instructions, in)
	return program.Results + program.Value(len(r.Program.Instructions)-1)
}

// value returns the result of an instruction that equals v.
func (r *Recorder) value(v Vector) program.Value {
	if t := v.terms[0]; len(v.terms) == 1 && t.plain && t.weight == 1 && t.value >= program.Results {
		return t.value
	}
	return r.record(program.Instruction{Terms: r.sum(v)})
}

func (r *Recorder) apply(op program.Op, a, b Vector) Vector {
	return r.single(r.record(program.Instruction{Op: op, A: r.value(a), B: r.value(b)}))
}

func (r *Recorder) store(state, next Vector) Vector {
	target := state.terms[0]
	if len(state.terms) > 1 || !target.plain || !target.value.IsVector() {
		panic("Set takes a state vector")
	}
	if slices.ContainsFunc(r.Program.Stores, func(s program.Store) bool { return s.Vector == target.value }) {
		panic("a step sets a vector once")
	}
	value := r.value(next)
	r.Program.Stores = append(r.Program.Stores, program.Store{Vector: target.value, Value: value})
	return r.single(value)
}

func (r *Recorder) read(slope Slope, at Vector) Vector {
	if r.Slope != 0 {
		panic("a step reads the rows once")
	}
	if slices.ContainsFunc(at.terms, func(t term) bool { return !t.value.IsVector() }) {
		panic("a step reads the rows at a linear combination of its state vectors")
	}
	r.Slope, r.Program.Read = slope, r.sum(at)
	return r.single(program.Gradient)
}
