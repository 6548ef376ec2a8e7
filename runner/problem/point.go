package problem

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/problem/dd"
	"tracker/runner/problem/linalg"
)

// Residuals, as shares of the size of the terms that make up the gradient.
const (
	stationaryResidual = 1e-12
	roundingResidual   = 1e-16
)

// leastRowCurvature keeps Newton's method from chasing the gradient's rounding along rows that have no loss left.
const leastRowCurvature = 1e-16

// solver finds the optimum of a problem with data. When ctx ends its loops stop early, with nonsense.
type solver struct {
	*Problem
	f      smoothPart
	ctx    context.Context
	a      *dataset.Matrix
	narrow bool
	start  *point // x₀
	// columnSizes holds each column's root mean square, and labelSize the labels'.
	columnSizes []float64
	labelSize   float64
	// terms is the last result of termSizes, and termsAt its x.
	terms, termsAt []float64
	// space is the rows' span, once rowSpace has found it.
	space *linalg.RowSpace
	// formed is the last Hessian that was formed, and formedAt its point.
	formed   *linalg.Gram
	formedAt *point
	// factored is the last factor with l2, and factoredOf its Hessian.
	factored   *linalg.Factor
	factoredOf *linalg.Gram
	// jacobi is the last preconditioner for wide data, and jacobiAt its point.
	jacobi   linalg.Operator
	jacobiAt *point
	// secantShare is addSecantCurvature's.
	secantShare float64
	*budget
	// separating is for the attempts of separate, which must not starve Newton's method if they fail.
	separating budget
}

func newSolver(ctx context.Context, p *Problem, narrow bool) *solver {
	s := &solver{Problem: p, ctx: ctx, a: &p.Data.Train.Matrix, narrow: narrow, budget: new(budget)}
	s.f, s.secantShare = s, 1
	s.workLimit = max(1e10, 4000*linalg.ProductWork(s.a))
	s.separating.workLimit = s.workLimit / 10
	s.labelSize = rootMeanProduct(p.Data.Train.Labels, nil)
	s.columnSizes = columnSizes(s.gram())
	s.start = s.at(make([]float64, s.a.Columns))
	return s
}

func columnSizes(gram *linalg.Gram) []float64 {
	sizes := gram.Diagonal()
	for j, square := range sizes {
		sizes[j] = math.Sqrt(square)
	}
	return sizes
}

// point is x with what the solver knows there.
type point struct {
	x, z       []float64 // z = Ax + Offset
	slopes     []float64 // each row's ℓ′
	curvatures []float64 // each row's ℓ″
	shares     []float64 // each row's softmax, for that model
	gradient   []float64 // of f + (l2/2)‖x‖²
	objective  float64
	rounding   float64 // the rounding error to expect in objective
	// residual is the largest entry of F's shortest subgradient. In relativeResidual each entry is
	// divided by the size of the terms that it is summed from, so it does not depend on units.
	residual, relativeResidual float64
}

// Gradient returns ∇f(x), without the penalty.
func (p *Problem) Gradient(x []float64) []float64 {
	if p.Quadratic != nil {
		gradient := floats.MulTo(make([]float64, len(x)), p.Quadratic.Eigenvalues, x)
		floats.Sub(gradient, p.Quadratic.B)
		return gradient
	}
	if p.Classes > 0 {
		_, gradient := p.fitClasses(linalg.NewOutputs(&p.Data.Train.Matrix, p.Classes), x)
		return gradient
	}
	_, gradient := p.fit(x)
	return gradient
}

// fit returns the losses' state at x, and ∇f(x).
func (p *Problem) fit(x []float64) (rows rowLosses, gradient []float64) {
	a := &p.Data.Train.Matrix
	labels := p.Data.Train.Labels
	if p.Model.LeastSquares() {
		residuals, gradient := linalg.LeastSquares(a, x, labels)
		return p.rowsAt(residuals), gradient
	}
	rows = newRowLosses(a.Rows)
	rows.z, gradient = linalg.Gradient(a, x, func() func(int, []float64) []float64 {
		l := p.Model.losses()
		return func(from int, z []float64) []float64 {
			floats.AddConst(p.Offset(), z)
			return rows.fill(l, from, z, labels[from:])
		}
	})
	return rows, gradient
}

// exactRows returns the losses' state at x, from products in twice the precision.
func (p *Problem) exactRows(x []float64) rowLosses {
	z := linalg.ExactTimes(&p.Data.Train.Matrix, x)
	for i, label := range p.Data.Train.Labels {
		if p.Model.LeastSquares() {
			z[i] = z[i].Sub(dd.From(label))
		} else {
			z[i] = z[i].Add(dd.From(p.Offset()))
		}
	}
	return p.rowsAt(dd.Rounded(z))
}

// rowsAt returns the losses' state at z. A linear model gives z − b, which is known more exactly.
func (p *Problem) rowsAt(z []float64) rowLosses {
	rows := newRowLosses(len(z))
	l := p.Model.losses()
	for from := 0; from < len(z); from += linalg.BlockRows {
		labels := p.Data.Train.Labels[from:]
		if p.Model.LeastSquares() {
			labels = zeros[:]
		}
		rows.fill(l, from, z[from:min(from+linalg.BlockRows, len(z))], labels)
	}
	rows.z = z
	if p.Model.LeastSquares() {
		floats.Add(rows.z, p.Data.Train.Labels)
	}
	return rows
}

// rowLosses holds each row's z, ℓ, ℓ′ and ℓ″.
type rowLosses struct{ z, values, slopes, curvatures []float64 }

func newRowLosses(n int) rowLosses {
	return rowLosses{values: make([]float64, n), slopes: make([]float64, n), curvatures: make([]float64, n)}
}

// fill works out the rows from the given one on, and returns their slopes.
func (r *rowLosses) fill(l *losses, from int, z, labels []float64) []float64 {
	to := from + len(z)
	l.fill(r.values[from:to], r.slopes[from:to], r.curvatures[from:to], z, labels)
	return r.slopes[from:to]
}

func (r *rowLosses) mean() float64 { return portable.Mean(r.values) }

func (p *Problem) penalty(x []float64) float64 {
	var sum portable.Sum
	for _, v := range x {
		sum = sum.Add(float64(p.L2/2*v*v) + float64(p.L1*math.Abs(v)))
	}
	return sum.Value() + p.variation(x)
}

func (s *solver) at(x []float64) *point {
	rows, gradient := s.fit(x)
	s.addSecantCurvature(rows)
	portable.AddScaled(gradient, s.L2, x)
	return s.newPoint(x, rows, gradient)
}

func (s *solver) newPoint(x []float64, rows rowLosses, gradient []float64) *point {
	here := &point{x: x, z: rows.z, slopes: rows.slopes, curvatures: rows.curvatures, gradient: gradient}
	here.objective = rows.mean() + s.penalty(x)

	// Each |z| is a lower bound on the terms that it is summed from, whose size matters only near the optimum.
	s.setResiduals(here, here.z)
	if here.relativeResidual < 1e-6 {
		s.setResiduals(here, s.f.termSizes(x))
	}
	return here
}

// termSizes returns linalg.TermSizes, or up to 2% less, which lets one pass serve all the last points.
func (s *solver) termSizes(x []float64) []float64 {
	const share = 0.01
	near := func(now, then float64) bool { return math.Abs(now-then) <= share*math.Abs(then) }
	if s.terms == nil || !slices.EqualFunc(x, s.termsAt, near) {
		s.terms = linalg.TermSizes(s.a, x)
		s.termsAt = x
		floats.Scale(1-share, s.terms)
	}
	return s.terms
}

// setResiduals sets a point's rounding and residuals, given the size of the terms of each z.
func (s *solver) setResiduals(here *point, terms []float64) {
	here.residual, here.relativeResidual = 0, 0
	fromProducts := rootMeanProduct(terms, here.slopes) / math.Sqrt(float64(s.a.Rows))
	here.rounding = 3e-16 * (math.Abs(here.objective) + fromProducts)

	// The slopes h(z) − b are worked out from b, h and the terms of z. The cap on the last keeps a wild x
	// from excusing its own residual.
	slopeSize := s.labelSize
	switch {
	case s.Model.merelyConvex(): // where there is no curvature, the label does not reach the slope
		slopeSize = rootMeanProduct(here.slopes, nil) + rootMeanProduct(s.Data.Train.Labels, here.curvatures)
	case !s.Model.LeastSquares():
		slopeSize += 0.5 // h at x₀, roughly, for labels that are nearly all zero
	}
	slopeSize += min(rootMeanProduct(terms, here.curvatures), 1e3*slopeSize)
	for j, g := range here.gradient {
		residual := math.Abs(portable.SoftThreshold(g, s.L1))
		x := here.x[j]
		if x != 0 {
			residual = math.Abs(g + math.Copysign(s.L1, x))
		}
		if !(residual <= here.residual) { // seldom, and max is slow
			here.residual = max(here.residual, residual)
		}
		size := s.columnSizes[j] * slopeSize
		if residual != 0 && !(residual/size <= here.relativeResidual) {
			here.relativeResidual = max(here.relativeResidual, residual/size)
		}
	}
}

// rootMeanProduct returns the root mean square of uᵢvᵢ, or of uᵢ if v is nil.
func rootMeanProduct(u, v []float64) float64 {
	sum := 0.0
	for i, product := range u {
		if v != nil {
			product *= v[i]
		}
		sum += float64(product * product)
	}
	if sum > 1e-280 && sum < 1e280 {
		return math.Sqrt(sum / float64(len(u)))
	}
	if v != nil {
		u = floats.MulTo(make([]float64, len(u)), u, v)
	}
	return portable.Norm(u) / math.Sqrt(float64(len(u))) // slow, but safe from overflow
}

// largest returns the greatest |vᵢ|.
func largest(v []float64) float64 {
	var most uint64 // sizes are in the order of their bits, with NaN last
	for _, value := range v {
		most = max(most, math.Float64bits(math.Abs(value)))
	}
	return math.Float64frombits(most)
}

// stationary reports whether the residual is near rounding. That ends a descent, but proves nothing about F.
func (p *point) stationary() bool { return p.relativeResidual <= stationaryResidual }

// below reports whether F is lower at p than at other by more than rounding.
func (p *point) below(other *point) bool {
	return p.objective < other.objective-max(p.rounding, other.rounding)
}

// better ranks points by whether they are stationary, then by F and, where rounding hides that, by residual.
func (p *point) better(other *point) bool {
	if p.stationary() != other.stationary() {
		return p.stationary()
	}
	return p.below(other) || !other.below(p) && p.relativeResidual < other.relativeResidual
}

// settled reports whether the step from before to p found nothing left to gain.
func (p *point) settled(before *point) bool {
	return p.relativeResidual <= roundingResidual ||
		p.stationary() && p.relativeResidual > 0.7*before.relativeResidual
}

// tolerance is the factor by which an iterative solver should shrink the gradient: the one wanted,
// unless that is beyond what rounding can show.
func (p *point) tolerance(wanted float64) float64 {
	return min(0.1, max(wanted, 0.3*roundingResidual/p.relativeResidual))
}

// slack is the share by which the Hessian may be off without costing another step.
func (p *point) slack() float64 { return min(1e-3, 10*roundingResidual/p.relativeResidual) }

// distance is the most by which a row's z differs at other.
func (p *point) distance(other *point) float64 { return largest(difference(p.z, other.z)) }

// moved returns x + t·step.
func (p *point) moved(t float64, step []float64) []float64 {
	return portable.AddScaledTo(make([]float64, len(p.x)), p.x, t, step)
}
