package record

import "math"

// The metrics of an iterate. Objective and RelativeGap follow from Gap and the problem's Solution,
// so the runner logs only Gap.
const (
	BatchLoss       = "batch_loss"
	SquaredDistance = "squared_distance"
	Objective       = "objective"
	Gap             = "gap"
	RelativeGap     = "relative_gap"
	TestLoss        = "test_loss"
	TestError       = "test_error"
	GradientNorm    = "gradient_norm"
	Nonzeros        = "nonzeros"
	Sharpness       = "sharpness"
)

// Metrics lists the metrics in the order of the iterates table's columns.
var Metrics = []string{
	BatchLoss, SquaredDistance, Objective, Gap, RelativeGap, TestLoss, TestError, GradientNorm, Nonzeros, Sharpness,
}

// Columns are the names, beside the metrics and final_*, of the columns in which results are shown and queried.
// A method's parameters and logged numbers stand beside them, and so cannot take them.
var Columns = []string{
	"id", "key", "run", "run_id", "experiment", "experiment_id", "problem_id", "method_id", "stage", "settings",
	"eta_scaled", "typed_eta", "typed_beta", "seed", "outcome", "iteration", "metric", "value", "rate", "speed",
	"iterations_to_tolerance", "passes_to_tolerance", "iterations_to_settle", "passes_to_settle", "initial_gap",
}

// OptionalMetrics are those that a grid asks for with its metrics key.
var OptionalMetrics = []string{GradientNorm, Nonzeros, Sharpness}

// ChunkLength is the most values that a chunk holds.
const ChunkLength = 4096

// Tick places an iterate in its run.
type Tick struct {
	Iteration int64
	Work      int64 // rows read so far; see Problem.Passes
}

// NoWork is the Work of a tick whose cost is not known, as in a run from outside.
const NoWork = -1

// Chunk is a stretch of one metric of one run. Values may be NaN or infinite.
type Chunk struct {
	Metric string
	Ticks  []Tick // by rising iteration; the runs of a pack share this slice
	Values []float64
}

// SeriesSummary is what a ranking needs of one series of one run. A Count of 0 stands for a series that the run lacks.
type SeriesSummary struct {
	Name  string
	Count int64

	First, Last     float64 // as logged, and so perhaps not finite
	Lowest, Highest float64 // of the finite values; NaN if there is none

	FirstStep, LastStep, LowestStep, HighestStep int64 // an extreme's is the earliest

	Rises bool // it is finite, never falls and ends above its start, as a clock does
}

// Summarise summarises a chunk that holds a whole series.
func (c Chunk) Summarise() SeriesSummary {
	last := len(c.Values) - 1
	s := SeriesSummary{
		Name: c.Metric, Count: int64(len(c.Values)), Lowest: math.NaN(),
		Highest: math.NaN(), Rises: c.Values[last] > c.Values[0],
		First: c.Values[0], FirstStep: c.Ticks[0].Iteration, Last: c.Values[last], LastStep: c.Ticks[last].Iteration,
	}
	for i, value := range c.Values {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			s.Rises = false
			continue
		}
		if value < s.Highest {
			s.Rises = false
		}
		if !(value >= s.Lowest) {
			s.Lowest = value
			s.LowestStep = c.Ticks[i].Iteration
		}
		if !(value <= s.Highest) {
			s.Highest = value
			s.HighestStep = c.Ticks[i].Iteration
		}
	}
	return s
}

// Checkpoint is all that a run needs to go on from an iterate.
type Checkpoint struct {
	Iteration int64
	State     []byte
}

// Update is the news of one run. With a Checkpoint or a Summary, the run's chunks up to that
// iterate are complete.
type Update struct {
	Run        Key
	Chunks     []Chunk
	Checkpoint *Checkpoint
	Summary    *Summary // the run has ended
	Disproves  bool     // with a Summary: the run got below its problem's optimum
}

// Claim answers a request to compute a run.
type Claim struct {
	Status     Status
	Checkpoint *Checkpoint // where a granted run resumes; nil to start from x₀
}

// Status says whether a run is the caller's to compute.
type Status int

const (
	Granted  Status = iota
	Busy            // another live process is computing it
	Finished        // it is stored already
)
