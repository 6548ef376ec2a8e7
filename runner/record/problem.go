package record

import "math"

import "slices"

// Problem is a solved problem, without its data.
type Problem struct {
	ID       int64 // set by the database
	Key      Key
	Name     string
	Model    string
	Rows     int   // 0 for a quadratic
	Features int64 // counts the columns that no row uses too
	L2, L1   float64
	DataHash string
	// Fused is the weight of the fused penalty. Where it is 0 there are no Edges and no GraphHash.
	Fused     float64
	Edges     int
	GraphHash string
	Settings  string   // a flat JSON object of the [[problem]] keys that make it again
	Notes     []string // what to know about the optimum
	// DataNotes says how the files were understood. Like Name, Settings and the names in Optimum,
	// it can differ between experiments that share the problem.
	DataNotes []string
	Solution
}

// AllNotes returns the notes on the data, then those on the optimum.
func (p *Problem) AllNotes() []string { return slices.Concat(p.DataNotes, p.Notes) }

// Solution is a problem's optimum and constants.
type Solution struct {
	Case             Case
	Certified        bool
	Residual         float64 // the optimality residual at the optimum
	OptimalObjective float64
	InitialGap       float64 // F(x₀) − F*; NaN for a network, whose runs each have their own
	// ConstantGap is the gap of the best constant prediction, without penalties. It is 0 but for a network.
	ConstantGap float64
	// GapBound is the most by which OptimalObjective can be above F's true infimum; +Inf where that is not known.
	GapBound float64
	// GapRounding is how far rounding can put a measured gap below its true value, if a sum's errors are independent.
	// It is NaN for a problem of format 1, which did not work it out.
	GapRounding float64

	Smoothness      float64 // L
	RowSmoothness   float64 // L_max
	StrongConvexity float64 // μ
	// LeastCurvature and GreatestCurvature are the extreme positive eigenvalues of the Hessian
	// at the optimum, with l2; NaN where unknown.
	LeastCurvature, GreatestCurvature float64

	Optimum []Weight // one for each stored column, in order; for many classes, those of each in turn
}

// Case says what kind of optimum a problem has.
type Case string

const (
	Unique    Case = "unique"
	LeastNorm Case = "least norm"
	Infimum   Case = "infimum" // there is no minimiser; the solver's last point stands in
	Unknown   Case = "unknown" // a network: OptimalObjective is the least loss that any prediction could have
)

// Weight is one coordinate of a point.
type Weight struct {
	Feature int64 // from 1
	Name    string
	Value   float64
	// Baseline is the fixed part of an intercept, which is an output's last weight. It is kept apart so that
	// a large one costs Value no digits.
	Baseline float64
}

// Total is the weight as it is shown.
func (w Weight) Total() float64 { return w.Baseline + w.Value }

// BatchSmoothness is the L of a method that samples so many rows a step.
func (s *Solution) BatchSmoothness(batch int) float64 {
	b := float64(batch)
	return s.RowSmoothness/b + float64((1-1/b)*s.Smoothness)
}

// Objective is F(x) for a point with the given gap.
func (s *Solution) Objective(gap float64) float64 { return s.OptimalObjective + gap }

// RelativeGap divides a gap by the one at x₀, or by 1 where x₀ is already optimal.
func (s *Solution) RelativeGap(gap float64) float64 {
	if s.InitialGap > 0 {
		return gap / s.InitialGap
	}
	return gap
}

// Untrained reports whether a network that ends at a gap is about where a constant prediction is,
// or between there and its start.
func (s *Solution) Untrained(gap float64) bool {
	const about = 0.02
	return s.ConstantGap > 0 && gap >= (1-about)*s.ConstantGap && gap <= max((1+about)*s.ConstantGap, s.InitialGap)
}

// StartingAt returns the problem as a run with the given initial gap sees it. Only a network's runs differ in that.
// p may be nil.
func (p *Problem) StartingAt(initialGap float64) *Problem {
	if p == nil || p.Case != Unknown {
		return p
	}
	own := *p
	own.InitialGap = initialGap
	return &own
}

// OwnInitialGap is what a Summary keeps for StartingAt.
func (p *Problem) OwnInitialGap() float64 {
	if p.Case != Unknown {
		return 0
	}
	return p.InitialGap
}

// Passes converts a Tick's Work, and is NaN where that is not known. On a quadratic, which has no rows,
// the two are the same. p may be nil.
func (p *Problem) Passes(work int64) float64 {
	if p == nil || work == NoWork {
		return math.NaN()
	}
	return float64(work) / float64(max(p.Rows, 1))
}

// Uncertainty is the most by which a true gap can be above a measured one.
func (s *Solution) Uncertainty() float64 {
	if math.IsNaN(s.GapRounding) {
		return s.GapBound
	}
	return s.GapBound + s.GapRounding
}

// Within reports whether a point with the given gap is sure to be within a relative tolerance of the true optimum.
func (s *Solution) Within(gap, tolerance float64) bool {
	return s.RelativeGap(gap+s.Uncertainty()) <= tolerance
}

// RoundingAllowance is how far below zero rounding may put a gap. It errs on the high side, since a gap beyond it
// withdraws the optimum: a sum of equal terms can round the same way each time.
func (p *Problem) RoundingAllowance() float64 {
	if math.IsNaN(p.GapRounding) {
		return 1e-10 * (math.Abs(p.OptimalObjective) + p.InitialGap)
	}
	return p.GapRounding * math.Sqrt(float64(p.Features+2))
}

// DisprovedBy reports whether a measured gap is further below zero than the bound and rounding allow.
func (p *Problem) DisprovedBy(gap float64) bool {
	return p.Case != Unknown && gap < -(p.GapBound+p.RoundingAllowance())
}
