package method

import (
	"math"
	"math/rand/v2"
	"strings"

	"tracker/runner/lanes/program"
)

// Plan is a rule as programs, for one problem and one setting of all but η and β. It does not change.
//
// Its programs work on a state of Vectors vectors, with x first, and share one list of numbers,
// each of which has a value for every lane.
type Plan struct {
	Vectors     int
	EdgeVectors int // these are in a state of their own, whose columns are the graph's edges
	// Correction is LessSnapshot or LessTable if a slope is kept for every row. MeanVector then has their mean gradient.
	Correction Slope

	// Numbers has their first values. η and β come first, then StateNumbers that last between steps.
	Numbers      []float64
	StateNumbers int
	Logged       []int32 // the number of each name in the method's Log

	Start, EpochStart, EpochEnd Block
	// Prepare follows EpochStart, and works out the step's numbers that stay the same through the epoch.
	Prepare Block
	// Step has no stages if there is a OnePass.
	Step    Block
	OnePass *OnePass
	// RowWise has the stages of Step work on the one row itself, in place of gradients: see Read.
	RowWise bool
	Chain   *Chain // for such a step, if its form allows

	method                               *Method
	shared                               Shared
	defaultEta, defaultBeta, epochLength formula
	requires                             []formula
	numbers                              formula // all of them
}

// The places of some numbers and vectors.
const (
	EtaNumber, BetaNumber, FirstStateNumber = 0, 1, 2
	MeanVector                              = 1
	None                                    = -1
)

// Block is some lines of a rule.
type Block struct {
	// Uniform lists the numbers that are the same in every lane, and that Plan.Uniform gives.
	Uniform []int32
	Stages  []Stage
	Work    int64 // the rows that it reads

	uniform formula
}

// Stage works out numbers, walks over the columns and the edges, and then reads the data and applies
// the graph. Any part may be missing.
type Stage struct {
	Numbers        []*program.Program
	Walk, EdgeWalk *program.Program
	Reads          []Read
	Maps           []Map
}

// Map sets an edge vector to D times a vector or, transposed, that vector to Dᵀ times the edge vector.
type Map struct {
	Vector, EdgeVector int32
	Transposed         bool
}

// Read takes a gradient or a loss, or both, at one point.
type Read struct {
	Slope Slope
	Full  bool // it reads all the rows
	// Point is a vector, and Gradient is the one that gets the sum of slope × row, or None.
	// In a RowWise step they are numbers: the row's product with the point, and its slope.
	Point, Gradient int32
	Loss            int32 // the number that gets the batch's mean loss, or None
	Reach, Shrink   int32 // numbers, for an implicit step: see Slope
	First           bool  // its loss is the one that is logged
}

// Slope says what a read takes from each row.
type Slope int

const (
	Explicit     Slope = iota + 1 // the loss's slope at the point
	LessSnapshot                  // that, less its slope at the snapshot
	LessTable                     // that, less its slope when the row was last read
	Implicit                      // the slope where the row's own step of size Reach ends, from Shrink times the point
	Solved                        // no slope: the gradient is what the rows add to the penalty's own implicit step
	Kept                          // Explicit, but the gradient is the mean, and with a Correction each slope is kept
)

// Corrected reports whether a slope is kept for every row, and taken from the one that a step reads.
func (s Slope) Corrected() bool { return s == LessSnapshot || s == LessTable }

// OnePass is a step that reads the rows at linear combinations of its state vectors, and then takes one walk
// over the columns. It has no inner products, so the columns can be stepped in any order, or late.
type OnePass struct {
	Program       *program.Program
	Slope         Slope
	Reach, Shrink int32
	Product       int32 // a number that is left for one row's product, and then its slope
	// A step that reads at several points takes the sum of Weight × slope over them. The first is Program's own.
	Points []Point

	Before, After []*program.Program // numbers, worked out at every step
	Varies        bool               // the program's coefficients change at every step
	ReadVaries    bool               // those of a point do
	Steady        bool               // they never change
}

// Point is one of several at which a step reads its rows.
type Point struct {
	Program *program.Program // only its Read
	Weight  int32
}

// Time says where in its run a step is.
type Time struct {
	Step, Steps        int64
	Epoch, EpochLength int64
}

// Uniform appends the values of a block's uniform numbers.
func (p *Plan) Uniform(b *Block, at Time, out []float64) []float64 {
	in := at.inputs()
	if b.uniform.inputs.has(scheduleInput) {
		in[scheduleInput] = p.shared.Schedule.Factor(in[stepInput], in[stepsInput])
	}
	return b.uniform.evaluate(&in, out)
}

func (at Time) inputs() inputs {
	return inputs{
		stepInput: float64(at.Step), stepsInput: float64(at.Steps),
		epochInput: float64(at.Epoch), epochLengthInput: float64(at.EpochLength),
	}
}

// NumbersAt appends all the numbers of one lane, as they would be without a schedule.
// Those that depend on the state or the data are NaN.
func (p *Plan) NumbersAt(eta, beta float64, at Time, out []float64) []float64 {
	in := at.inputs()
	in[etaInput] = eta
	in[betaInput] = beta
	in[scheduleInput] = 1
	return p.numbers.evaluate(&in, out)
}

// HasEqualEpochs reports whether the length of an epoch depends on neither its number nor chance.
func (p *Plan) HasEqualEpochs() bool { return !p.epochLength.inputs.has(epochInput, randomInput) }

// HasRandomEpochs reports whether it depends on the seed.
func (p *Plan) HasRandomEpochs() bool { return p.epochLength.inputs.has(randomInput) }

// EpochLength is the steps in a seed's epoch of that number, from 0. A method without epochs has an endless one.
func (p *Plan) EpochLength(seed, number int64) int64 {
	if p.method.EpochLength == "" {
		return math.MaxInt64
	}
	in := inputs{epochInput: float64(number)}
	if p.HasRandomEpochs() {
		in[randomInput] = 1 - float64(rand.New(rand.NewPCG(uint64(seed), ^uint64(number))).Float64())
	}
	// A product such as 0.1 × 30 must not round up to 4.
	length := math.Ceil(p.epochLength.value(in) * (1 - 1e-15))
	if !(length >= 1) {
		return 1
	}
	return int64(min(length, 1<<60))
}

// Complete fills in the defaults for an η or β that is NaN. β stays NaN for a method that has none.
func (p *Plan) Complete(eta, beta float64) (float64, float64) {
	if math.IsNaN(eta) && !p.defaultEta.inputs.has(betaInput) {
		eta = p.defaultEta.value(inputs{})
	}
	if math.IsNaN(beta) && p.method.Momentum {
		beta = p.defaultBeta.value(inputs{etaInput: eta})
	}
	if math.IsNaN(eta) {
		eta = p.defaultEta.value(inputs{betaInput: beta})
	}
	return eta, beta
}

// Decline says why the method cannot run at a setting, or returns "".
func (p *Plan) Decline(eta, beta float64) string {
	m := p.method
	switch {
	case p.shared.L1 > 0 && !m.applies.has(l1Input):
		return "its rule never applies l1, as shrink, prox and proximal do"
	case p.shared.L2 > 0 && !m.applies.has(l2Input):
		return "its rule never applies l2, as gradient, prox and proximal do"
	case p.shared.Fused > 0 && !m.applies.has(fusedInput):
		return "its rule never applies fused, as the ADMM methods do"
	case p.shared.Fused == 0 && m.usesGraph:
		return "it needs a problem with a fused penalty on a graph"
	case m.Momentum && (math.IsNaN(beta) || math.IsInf(beta, 0)):
		return "its default β is not a finite number here, so give beta"
	}
	for i := range p.requires {
		holds := p.requires[i].value(inputs{etaInput: eta, betaInput: beta})
		if holds == 0 || math.IsNaN(holds) {
			return "it needs " + strings.TrimSpace(m.Requires[i])
		}
	}
	if m.EpochLength != "" && !(p.epochLength.value(inputs{randomInput: 0.5}) > 0) {
		return "its epoch_length is not a positive number here"
	}
	return ""
}

// Linear reports whether the rule only forms linear combinations of vectors, in one pass.
// It then does the same in any orthonormal basis.
func (p *Plan) Linear() bool {
	for _, b := range []*Block{&p.Start, &p.EpochStart, &p.EpochEnd} {
		for _, stage := range b.Stages {
			if stage.Walk != nil && !stage.Walk.Linear() {
				return false
			}
		}
	}
	return p.OnePass != nil && p.OnePass.Program.Linear() && !p.method.usesGraph
}

// NumbersEveryStep reports whether some number changes from one step to the next.
func (p *Plan) NumbersEveryStep() bool {
	return p.OnePass == nil || p.OnePass.Varies || len(p.OnePass.After) > 0 || len(p.Step.Uniform) > 0
}

// Instructions counts those that a step runs in each column.
func (p *Plan) Instructions() (count int) {
	if p.OnePass != nil {
		return len(p.OnePass.Program.Instructions)
	}
	for _, stage := range p.Step.Stages {
		for _, walk := range []*program.Program{stage.Walk, stage.EdgeWalk} {
			if walk != nil {
				count += len(walk.Instructions)
			}
		}
	}
	return count
}
