package implicit

import (
	"context"
	"errors"
	"math"
	"slices"

	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/portable"
	"tracker/runner/problem/dd"
)

// preciseNewton takes one lane's joint step by Newton's method in double-double arithmetic. It is for the steps whose
// Hessian float64 cannot resolve: on columns in large units, or nearly collinear ones, or at a huge η.
// Nothing in it compares one column's size with another's.
type preciseNewton struct {
	*shared
	b                *sampling.Batch
	share, threshold float64 // see newton
	start            []float64
	energy           float64 // see stepEnergy

	// By column. Orthant is the sign that an entry may take, and 0 for one that is held at zero.
	x, residual, direction []dd.Number
	orthant                []float64
	// By row. Change is the product with direction, and curvatures have the rows' weights.
	z, change, curvatures []float64
	slopes                lanes.Array

	factors bool // as opposed to iterating
	gram    gram
}

// errGaveUp is the failure of a solve, as opposed to its interruption.
var errGaveUp = errors.New("its joint implicit step could not be solved to full precision")

// solve improves x, in place, until it is the step from start.
func (s *preciseNewton) solve(
	ctx context.Context, b *sampling.Batch, x, start []float64, share, threshold float64,
) error {
	s.b, s.start, s.share, s.threshold = b, start, share, threshold
	for _, v := range []*[]dd.Number{&s.x, &s.residual, &s.direction} {
		*v = resized(*v, b.Columns)
	}
	for _, v := range []*[]float64{&s.z, &s.change, &s.curvatures} {
		*v = resized(*v, b.Rows)
	}
	s.orthant = resized(s.orthant, b.Columns)
	s.slopes.Resize(b.Rows, 1)
	for j := range x {
		s.x[j].High = x[j]
	}
	s.factors = b.Columns <= mostFactored
	// What is kept must be the same whichever lanes and steps came before.
	if !s.Model.LeastSquares() || b != s.train {
		s.gram.of = nil
	}

	isClose := false
	// A step may do no more than add 1 to a separated row's margin or, with l1, bring one entry to zero.
	for range 1000 + 4*b.Columns {
		s.linearise()
		for blocked := true; blocked; blocked = s.blockWrongSigns() {
			if err := s.findDirection(ctx); err != nil {
				return err
			}
		}
		left := s.measureDirection()
		if overflowed(left) || overflowed(s.energy) {
			break
		}
		whole := s.move()
		// The step just taken has removed most of this error too. Until then it may have hidden an entry
		// that should leave zero, so with l1 one more step must confirm it.
		wasClose := isClose
		isClose = whole && left <= 1e-22*s.energy
		if isClose && (wasClose || threshold == 0) {
			for j := range x {
				x[j] = s.x[j].High
			}
			return nil
		}
	}
	return errGaveUp
}

// resized returns so many zeros, in v's memory if they fit.
func resized[T any](v []T, size int) []T {
	v = slices.Grow(v[:0], size)[:size]
	clear(v)
	return v
}

// linearise sets the residual, which is minus the least subgradient, and all else that depends on x.
func (s *preciseNewton) linearise() {
	s.energy = 0
	for j, x := range s.x {
		s.residual[j] = dd.From(s.start[j]).Sub(x)
		s.energy += float64(x.High*x.High) + float64(s.start[j]*s.start[j])
	}
	for i := range s.z {
		s.z[i] = exactProduct(s.b, i, s.x).High
	}
	for i, slope := range s.slopesAt(0) {
		weight := s.b.Multiplicity(i)
		curvature := s.Model.Curvature(slope, s.b.Labels[i])
		s.curvatures[i] = weight * curvature
		s.energy += float64(math.Abs(s.share) * weight * s.stepEnergy(s.z[i], slope, curvature))
		addExactRow(s.b, s.residual, i, dd.From(-s.share*weight*slope))
	}
	for j, x := range s.x {
		side := x.High
		if side == 0 {
			side = portable.SoftThreshold(s.residual[j].High, s.threshold)
		}
		s.orthant[j] = math.Copysign(1, side)
		s.residual[j] = s.residual[j].Sub(dd.Product(s.orthant[j], s.threshold))
		if side == 0 && s.threshold > 0 {
			s.orthant[j] = 0
			s.residual[j] = dd.Number{}
		}
	}
}

// slopesAt returns the rows' slopes at x + t·direction.
func (s *preciseNewton) slopesAt(t float64) []float64 {
	slopes := s.slopes.Flat()
	for i, z := range s.z {
		slopes[i] = math.FMA(t, s.change[i], z)
	}
	s.Loss.Scalar.Slopes(s.slopes, s.b.Labels)
	return slopes
}

// blockWrongSigns is newton's.
func (s *preciseNewton) blockWrongSigns() (blocked bool) {
	for j, d := range s.direction {
		if s.threshold > 0 && s.x[j].High == 0 && d.High*s.orthant[j] < 0 {
			s.orthant[j] = 0
			s.residual[j] = dd.Number{}
			blocked = true
		}
	}
	return blocked
}

// measureDirection sets change, and returns the direction's squared length in the Hessian's norm.
func (s *preciseNewton) measureDirection() float64 {
	squared := dd.Dot(s.direction, s.direction).High
	for i, curvature := range s.curvatures {
		s.change[i] = exactProduct(s.b, i, s.direction).High
		squared += float64(math.Abs(s.share) * curvature * s.change[i] * s.change[i])
	}
	return squared
}

// move goes along the direction while the objective falls and no entry changes sign.
// It reports whether no entry stopped it.
func (s *preciseNewton) move() (whole bool) {
	kink := dd.From(1)
	stopped := -1
	for j, d := range s.direction {
		if s.threshold > 0 && s.x[j].High*d.High < 0 && -s.x[j].High/d.High <= kink.High {
			kink = s.x[j].Neg().Div(d)
			stopped = j
		}
	}
	t := s.search(kink.High)
	if t < kink.High {
		dd.AddScaled(s.x, dd.From(t), s.direction)
		return true
	}
	dd.AddScaled(s.x, kink, s.direction)
	if stopped >= 0 {
		s.x[stopped] = dd.Number{}
	}
	return stopped < 0
}

// search returns the best step up to longest, to within a change of any product over which the losses are
// nearly quadratic. It goes by the objective's slope, which rounding blurs far less than its value.
func (s *preciseNewton) search(longest float64) float64 {
	fine := quadraticRange / max(slices.Max(s.change), -slices.Min(s.change))
	if s.Model.LeastSquares() || longest <= fine {
		return longest
	}
	var penalty dd.Number // the slope of all but the losses, at x
	for j, d := range s.direction {
		gradient := s.x[j].Sub(dd.From(s.start[j])).Add(dd.Product(s.orthant[j], s.threshold))
		penalty = penalty.Add(gradient.Mul(d))
	}
	squared := dd.Dot(s.direction, s.direction).High
	falls := func(t float64) bool {
		sum := 0.0
		for i, slope := range s.slopesAt(t) {
			sum += float64(s.b.Multiplicity(i) * slope * s.change[i])
		}
		return float64(s.share*sum)+penalty.High+float64(t*squared) <= 0
	}
	if falls(longest) {
		return longest
	}
	low, high := fine, longest
	for high-low > max(fine, 1e-15*high) {
		middle := math.Sqrt(low) * math.Sqrt(high) // where no row has curvature, the direction is decades too long
		if falls(middle) {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// exactProduct returns row i · x.
func exactProduct(b *sampling.Batch, i int, x []dd.Number) dd.Number {
	indices, values := b.Row(i)
	return dd.DotMixed(indices, values, x)
}

// addExactRow adds c × row i to out.
func addExactRow(b *sampling.Batch, out []dd.Number, i int, c dd.Number) {
	indices, values := b.Row(i)
	dd.AddSparse(out, c, indices, values)
}
