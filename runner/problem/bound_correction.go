package problem

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/problem/dd"
	"tracker/runner/problem/linalg"
)

// A Newton step that adds δ to Ax gives a dual point: the slopes ℓ′ᵢ + ℓ″ᵢδᵢ. Its gap is the square of Newton's
// decrement. Towards an infimum some of those slopes leave their loss's range. Such rows have next to no
// loss, so they are dropped: given the slope 0, at the cost of all the loss that they have.

// keptRows is the slopes and curvatures of the rows, with zeros for those that are dropped.
type keptRows struct {
	slopes, weights []float64
	changed         bool    // from the point's own
	droppedLoss     float64 // as a part of F
}

// correction is what a Newton step on the kept rows proves.
type correction struct {
	change []float64 // δ
	// stepError is how far the step may be from the exact one, in the Hessian's norm.
	stepError float64
	gap       float64
}

// corrector takes such a step.
type corrector func(dualPoint, *keptRows) correction

// Losses, as shares of F's scale, under which a row is dropped from the start.
const (
	vanishedLoss = 1e-20
	smallLoss    = 1e-12
)

// keep drops the rows whose loss is under a share of F's scale.
func (s *solver) keep(here dualPoint, share float64) *keptRows {
	rows := &keptRows{slopes: slices.Clone(here.slopes), weights: slices.Clone(here.weights)}
	limit := share * s.scale(here.point)
	for i, slope := range here.slopes {
		if math.Abs(slope) < limit && s.f.canVanish(here, i) {
			s.setAside(here, rows, i)
		}
	}
	return rows
}

func (s *solver) canVanish(here dualPoint, i int) bool {
	return s.Model.mayEscape() && s.Model.GLM.Margin(here.z[i], s.Data.Train.Labels[i]) > 0
}

// setAside drops row i if its loss can vanish. Any other row keeps its slope, but takes no correction.
func (s *solver) setAside(here dualPoint, rows *keptRows, i int) {
	if s.f.canVanish(here, i) {
		slope := math.Abs(rows.slopes[i])
		rows.droppedLoss += slope * (1 + float64(2*slope*float64(s.Outputs()*s.Outputs()))) / float64(s.a.Rows)
		rows.slopes[i] = 0
	}
	rows.weights[i], rows.changed = 0, true
}

// boundByCorrection returns the best bound that correct gives, with few rows dropped or with more.
func (s *solver) boundByCorrection(here dualPoint, correct corrector) float64 {
	if s.Model.merelyConvex() {
		return s.boundByBrackets(here, correct)
	}
	bound := math.Inf(1)
	few := s.keep(here, vanishedLoss)
	more := s.keep(here, smallLoss)
	choices := []*keptRows{few, more}
	if more.droppedLoss <= max(few.droppedLoss, 100*s.goal(here.point)) {
		choices = choices[1:]
	}
	for _, rows := range choices {
		for tries := 0; tries < 8 && rows.droppedLoss < bound/4 && s.ctx.Err() == nil; tries++ {
			c := correct(here, rows)
			if !(c.gap < math.Inf(1)) {
				break
			}
			if s.setAsideOutOfRange(here, rows, c) == 0 {
				root := math.Sqrt(c.gap) + math.Sqrt(here.slopeGap)
				bound = least(bound, float64(root*root)+rows.droppedLoss)
				break
			}
			if c.stepError*c.stepError > certifiedShare*s.scale(here.point) {
				break // the system was not solved, and would not be with other rows
			}
		}
		if bound <= s.goal(here.point) {
			break
		}
	}
	return bound
}

// setAsideOutOfRange sets aside the rows whose corrected slope may be near the end of its range, and counts them.
func (s *solver) setAsideOutOfRange(here dualPoint, rows *keptRows, c correction) (count int) {
	for i, weight := range rows.weights {
		change := c.change[i]
		outOfRange := math.IsNaN(change)
		if weight > 0 && !s.Model.LeastSquares() {
			rowError := float64(c.stepError * math.Sqrt(float64(s.a.Rows)/weight)) // no row's leverage exceeds 1
			outwards := -change
			if s.Model.GLM.MeanIsShare && here.z[i] > 0 {
				outwards = change
			}
			outOfRange = !(outwards+rowError <= 0.5) || s.Model.GLM.MeanIsShare && weight*(rowError-outwards) > 0.25
		}
		if outOfRange {
			s.setAside(here, rows, i)
			count++
		}
	}
	return count
}

func (s *solver) newtonCorrection(here dualPoint, rows *keptRows) correction {
	h := s.hessian(here.point, 1e-12)
	residual := slices.Clone(here.exactGradient)
	if rows.changed {
		h = linalg.NewGram(s.a, rows.weights)
		dd.AddScaled(residual, dd.From(1), linalg.ExactGradient(s.a, difference(rows.slopes, here.slopes)))
	}
	return s.refine(here, rows, residual, newtonSystem{
		diagonal: h.Diagonal(),
		solve:    s.inverse(here.point, h),
		times:    func(step []float64) []float64 { return linalg.Times(s.a, step) },
		gradient: func(slopes []float64) []dd.Number { return linalg.ExactGradient(s.a, slopes) },
	})
}

// newtonSystem is the Hessian of the kept rows.
type newtonSystem struct {
	diagonal []float64
	solve    inverse
	times    func(step []float64) (change []float64)
	gradient func(slopes []float64) []dd.Number
}

// refine solves for the step in ordinary precision, and refines it with exact residuals. What is left
// of those is charged at the least curvature that there can be: l2, or else that of columns that only just
// fail to be collinear. So the bound rests on neither the system's solver nor an estimate of its condition.
func (s *solver) refine(here dualPoint, rows *keptRows, residual []dd.Number, system newtonSystem) correction {
	n := float64(s.a.Rows)
	diagonal := system.diagonal
	slopeSquare := 0.0
	for i, weight := range rows.weights {
		if weight > 0 {
			slopeSquare += squareOver(rows.slopes[i], weight) / n
		}
	}
	slopeError := here.gradientError * math.Sqrt(slopeSquare)
	errorOf := func(residual []dd.Number) float64 {
		square := 0.0
		for j, r := range residual {
			size := math.Sqrt(diagonal[j])
			curvature := s.L2
			if s.L2 == 0 {
				curvature = linalg.Collinear * linalg.Collinear * diagonal[j]
			}
			square += squareOver(math.Abs(r.High)+float64(slopeError*size), curvature)
		}
		return math.Sqrt(square)
	}

	best := correction{change: make([]float64, len(rows.weights)), stepError: errorOf(residual)}
	best.gap = best.stepError * best.stepError
	enough := 1e-14 * math.Sqrt(s.scale(here.point))
	total := make([]float64, len(residual))
	for range 4 {
		step := system.solve(dd.Rounded(residual), max(1e-10, enough/best.stepError/10))
		floats.Scale(-1, step)
		floats.Add(total, step)
		change := system.times(step)
		dd.AddScaled(residual, dd.From(1), system.gradient(product(rows.weights, change)))
		dd.AddScaled(residual, dd.From(s.L2), dd.Vector(step))
		stepError := errorOf(residual)
		if !(stepError < best.stepError/4) {
			break
		}
		floats.Add(change, best.change)
		ofRows := portable.Dot(change, product(rows.weights, change)) / n
		decrement := math.Sqrt(ofRows + float64(s.L2*portable.Dot(total, total)))
		best = correction{change: change, stepError: stepError, gap: (decrement + stepError) * (decrement + stepError)}
		if stepError <= enough || best.gap <= s.goal(here.point)/1e4 {
			break
		}
	}
	return best
}

func product(u, v []float64) []float64 { return floats.MulTo(make([]float64, len(u)), u, v) }
