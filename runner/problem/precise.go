package problem

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/problem/dd"
	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

const (
	// fewColumns is the most columns with which a problem is either certified or refused.
	fewColumns = 60
	// maxPreciseWork bounds the operations in twice the precision on any other problem.
	maxPreciseWork = 1e10
	// cheapPreciseWork is the linalg.ExactWork up to which they are spent on merely tightening a bound.
	cheapPreciseWork = 2e6
	maxPreciseSteps  = 300
)

// precise is Newton's method, proximal if there is l1, with its linear algebra in twice the precision.
// It is slow, but neither the columns' units nor their nearly repeating each other can mislead it.
type precise struct {
	*solver
	steps preciseSteps
	basis *linalg.Basis
	// linearFactor is a linear model's Hessian on the basis, which never changes.
	linearFactor       *linalg.ExactFactor
	workLeft, stepWork float64
}

// preciseSteps is the part of the method that depends on the smoothPart. The method itself has that of one output.
type preciseSteps interface {
	newtonStep(here dualPoint, rows *keptRows) preciseStep
	greatestMove(here dualPoint, change []float64) float64
	correction(here dualPoint, rows *keptRows, step preciseStep) correction
}

func (s *solver) newPrecise(work float64) *precise {
	p := &precise{solver: s, basis: s.gram().Basis(s.ctx), stepWork: linalg.ExactWork(s.a)}
	p.steps, p.workLeft = p, work-p.stepWork
	return p
}

// improve returns a better candidate than the one given, if that needs it and can have it.
func (s *solver) improve(best candidate) candidate {
	work := linalg.ExactWork(s.a)
	workLeft := maxPreciseWork
	switch {
	case best.bound <= s.goal(best.point), s.certified(best) && work > cheapPreciseWork:
		return best
	case s.a.Columns <= fewColumns:
		workLeft = math.Inf(1)
	case s.a.Columns > linalg.MaxFactored || 4*work > maxPreciseWork:
		return best
	}
	return s.newPrecise(workLeft).improve(best)
}

func (p *precise) improve(best candidate) candidate {
	starts := [][]float64{best.x, p.start.x}
	if !(best.objective < p.start.objective) {
		starts = starts[1:]
	}
	for _, x := range starts {
		found := p.solve(x)
		if found.bound < best.bound || p.basis.Deficient() && p.certified(found) {
			best = found
		}
		if p.certified(best) {
			break
		}
	}
	return best
}

// solve goes from x to the shortest minimiser.
func (p *precise) solve(x []float64) candidate {
	if p.L1+p.L2 == 0 {
		x = p.basis.Basic(x)
	}
	here := p.descend(x)
	found := candidate{point: here.point, kind: record.Unique, knownShortest: true, bound: p.bound(here)}
	if p.L2 > 0 {
		return found
	}

	var shortest []float64
	last := p.steps.newtonStep(here, p.keep(here, vanishedLoss))
	if p.L1 > 0 && last.solved {
		shortest, found.knownShortest = p.shortestLasso(here.x, last.gradient)
	} else if p.L1 == 0 && p.basis.Deficient() {
		shortest = p.basis.Shortest(p.ctx, here.x)
	}
	if shortest != nil {
		found = p.preferShortest(found, shortest)
	}
	if p.L1 == 0 && p.Model.mayEscape() && last.rank < p.basis.Matrix.Columns {
		found.kind, found.knownShortest = record.Infimum, true // only rows with no loss left see some direction
	}
	return found
}

// preferShortest returns the candidate at the shortest minimiser, unless rounding that costs the certificate.
func (p *precise) preferShortest(found candidate, x []float64) candidate {
	here := p.f.exactAt(x)
	if p.L1 == 0 {
		here = p.descend(x)
	}
	shortest := candidate{
		point: here.point, kind: record.LeastNorm, knownShortest: found.knownShortest, bound: p.bound(here),
	}
	if !p.certified(shortest) {
		found.kind = record.LeastNorm
		found.knownShortest = false
		return found
	}
	if found.bound <= max(shortest.bound, p.goal(found.point)) {
		// Where columns are collinear only up to rounding, F at the first point depends least on their units.
		shortest.objective = found.objective
		shortest.bound = max(shortest.bound, found.bound)
	}
	return shortest
}

// descend takes Newton steps until only the rounding of x is left to gain.
func (p *precise) descend(x []float64) dualPoint {
	here := p.f.exactAt(x)
	lastGain := math.Inf(1)
	for range maxPreciseSteps {
		if p.workLeft < 2*p.stepWork || p.ctx.Err() != nil {
			break
		}
		far := p.pastSeparation(here.point)
		if far != nil {
			return p.f.exactAt(far)
		}
		rows := p.keep(here, 1e-30)
		if p.Model.merelyConvex() {
			rows.weights = p.at(here.x).curvatures // with their secant curvatures
		}
		step := p.steps.newtonStep(here, rows)
		t := 1.0
		moved := p.steps.greatestMove(here, step.change)
		if !p.modelHolds(step.change) {
			slopeAt := func(t float64) float64 { return step.slope + p.f.slopeChange(here.point, step.change, t) }
			t = searchBySlope(slopeAt, step.slope, 1)
		}
		p.adaptSecantShare(t)
		next := dd.Vector(here.x)
		dd.AddScaled(next, dd.From(t), step.move)
		x = dd.Rounded(next)
		if !(step.slope < 0) || floats.Equal(x, here.x) || floats.HasNaN(x) {
			break
		}
		here = p.f.exactAt(x)
		if moved < 1e-3 && -step.slope > lastGain/4 {
			break
		}
		lastGain = -step.slope
	}
	return here
}

// greatestMove is the most by which a step moves a row whose curvature matters, before or after it.
func (p *precise) greatestMove(here dualPoint, change []float64) (most float64) {
	switch {
	case p.Model.LeastSquares():
		return 0
	case p.Model.merelyConvex() && p.secantShare > leastSecantShare:
		return math.Inf(1) // steps with secant curvature may be short while there is far to go
	case p.Model.merelyConvex():
		return largest(change)
	}
	least := vanishedLoss / 100 * p.scale(here.point)
	after := p.Model.trueCurvatures(floats.AddTo(make([]float64, len(change)), here.z, change))
	for i, c := range change {
		if max(here.weights[i], after[i]) > least {
			most = max(most, math.Abs(c))
		}
	}
	return most
}

// preciseStep leads to the minimiser of f's quadratic model plus the penalty.
type preciseStep struct {
	move   []dd.Number
	solved bool
	correction
	slope    float64   // F's along it, with the penalty's chord in place of its slope
	gradient []float64 // of the model's smooth terms, at its end
	factor   *linalg.ExactFactor
	rank     int
}

func (p *precise) newtonStep(here dualPoint, rows *keptRows) preciseStep {
	return p.stepFrom(here.x, linalg.ExactGradient(p.basis.Matrix, rows.slopes), rows.weights)
}

// stepFrom takes f's gradient on the basis, and the weights of the basis's rows in its Hessian.
func (p *precise) stepFrom(from []float64, gradient []dd.Number, weights []float64) preciseStep {
	a, factor := p.basis.Matrix, p.linearFactor
	if factor == nil {
		factor = linalg.NewGram(a, weights).FactorExactly(p.ctx, 0, a.Columns)
		p.workLeft -= linalg.ExactWork(a)
	}
	if p.Model.LeastSquares() {
		p.linearFactor = factor
	}
	step := preciseStep{factor: factor, rank: len(factor.Pivots), solved: true}
	residual := factor.Forward(gradient)
	if p.L1+p.L2 == 0 {
		step.move = make([]dd.Number, len(from))
		dd.AddScaled(step.move, dd.From(-1), p.basis.Spread(factor.Backward(residual)))
	} else {
		lasso := linalg.Lasso{
			Columns: p.basis.AllColumns(factor), C: residual, X: from,
			L2: p.L2, L1: p.L1, Sizes: p.columnSizes, Work: &p.workLeft,
		}
		step.move, step.gradient, step.solved = lasso.Minimise(p.ctx)
	}

	folded := p.basis.Fold(step.move)
	step.change = linalg.RoundedTimes(a, folded)
	step.gap = portable.Dot(step.change, product(weights, step.change)) / float64(a.Rows)
	slope := dd.Dot(gradient, folded)
	for j, move := range step.move {
		x := dd.From(from[j])
		end := x.Add(move)
		slope = slope.Add(move.Mul(x.Add(end)).Mul(dd.From(p.L2 / 2))).Add(end.Abs().Sub(x.Abs()).Mul(dd.From(p.L1)))
		step.gap += float64(p.L2 / 2 * move.High * move.High)
		if p.L1 > 0 && step.solved && !(end.High*x.High > 0) {
			unbalanced := float64(p.L1*math.Abs(x.High)) + float64(step.gradient[j]*x.High)
			step.gap += max(0, unbalanced) + float64(4*roundoff*p.L1*math.Abs(x.High))
		}
	}
	step.slope = slope.High
	return step
}

// bound is the gap of the dual point that the next step gives, or of a cheaper one if that is less.
func (p *precise) bound(here dualPoint) float64 {
	for j, size := range p.columnSizes {
		if size < linalg.LeastSize && math.Abs(here.gradient[j]) > p.L1 {
			return p.boundWithoutSystem(here) // the steps cannot see this column
		}
	}
	return least(p.boundWithoutSystem(here), p.boundByCorrection(here, func(here dualPoint, rows *keptRows) correction {
		step := p.steps.newtonStep(here, rows)
		if !step.solved {
			step.gap = math.Inf(1)
		}
		step.gap *= 1.5 // the factor's least pivots have but a few digits
		return p.steps.correction(here, rows, step)
	}))
}

// correction marks the rows of which a step says nothing: the factor may have lost a direction
// that only rows of tiny curvature see.
func (p *precise) correction(_ dualPoint, rows *keptRows, step preciseStep) correction {
	for i, seen := range step.factor.RowsOutsideRank(p.basis.Matrix) {
		if seen && (rows.slopes[i] != 0 || rows.weights[i] != 0) {
			step.change[i] = math.NaN()
		}
	}
	return step.correction
}
