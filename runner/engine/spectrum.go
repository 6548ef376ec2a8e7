package engine

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
)

// spectrum is a linear model's mean loss in the eigenbasis of its Hessian, where a joint step of
// any size and either sign is one division for each direction.
type spectrum struct {
	basis      dataset.Matrix // a direction in each row
	curvatures []float64
	slopes     []float64 // the gradient at zero

	fromGram bool    // the root came from the Hessian, whose rounding is the square of the rows'
	missed   float64 // about the greatest curvature in the directions that were cut
}

// newSpectrum takes a root R of the Hessian RᵀR·scale, which keeps the small curvatures accurate.
func newSpectrum(root *dataset.Matrix, scale float64, gradientAtZero []float64) *spectrum {
	s := &spectrum{}
	s.curvatures, s.basis = linalg.Singular(root)
	for k, sigma := range s.curvatures {
		_, direction := s.basis.Row(k)
		s.curvatures[k] = sigma * sigma * scale
		s.slopes = append(s.slopes, portable.Dot(direction, gradientAtZero))
	}
	return s
}

func (p *Problem) newSpectrum() *spectrum {
	if p.train.Rows <= p.train.Columns {
		return spectrumOfBatch(p.train)
	}
	s := newSpectrum(p.Root(), 1, p.Gradient(p.zeros[:p.Dimension()]))
	s.fromGram = true
	s.probeCut(p.train)
	return s
}

// probeCut measures the rows' curvature along a random direction outside the basis.
func (s *spectrum) probeCut(b *batch) {
	if s.basis.Rows == min(b.Rows, b.Columns) {
		return
	}
	outside := make([]doubled, b.Columns)
	for j := range outside {
		outside[j].high = float64(int64(splitMix(0, uint64(j)))) * 0x1p-63
	}
	basis := &batch{Examples: dataset.Examples{Matrix: s.basis}, columns: lanes.Counting(b.Columns)}
	for k := range 2 * basis.Rows { // twice over, as the basis is orthogonal only to rounding
		basis.spreadDoubled(outside, k%basis.Rows, basis.dotDoubled(k%basis.Rows, outside).scaled(-1))
	}
	for i := range b.Rows {
		product := b.dotDoubled(i, outside).high
		s.missed += b.weight(i) * product * product / b.drawn()
	}
}

// resolves reports whether a step of this reach is within jointError.
func (s *spectrum) resolves(reach float64) bool {
	reach, condition := math.Abs(reach), 1.0
	if rank := len(s.curvatures); rank > 0 {
		condition = (1 + float64(reach*s.curvatures[0])) / (1 + float64(reach*s.curvatures[rank-1]))
	}
	if !s.fromGram {
		condition = math.Sqrt(condition)
	}
	return 1e-15*condition <= jointError && reach*s.missed <= jointError*jointError
}

func spectrumOfBatch(b *batch) *spectrum {
	root := &dataset.Matrix{Rows: b.Rows, Columns: b.Columns, Values: slices.Clone(b.Dense())}
	gradient := make([]float64, b.Columns)
	for i, label := range b.Labels {
		_, row := root.Row(i)
		portable.AddScaled(gradient, -label*b.weight(i)/b.drawn(), row)
		floats.Scale(math.Sqrt(b.weight(i)), row)
	}
	s := newSpectrum(root, 1/b.drawn(), gradient)
	s.probeCut(b)
	return s
}

// spectral solves x = start − reach·∇loss(x). It returns the lanes that need a better answer.
func (s *solver) spectral(h *spectrum) (left laneSet) {
	left = s.live & s.lanesWhere(func(lane int) bool { return !h.resolves(s.reach[lane]) })
	if h.basis.Rows == 0 {
		clear(s.move.Flat())
		return left
	}
	moves := &s.spare
	moves.Resize(h.basis.Rows, s.Width())
	s.k.Dots(*moves, &h.basis, 0, s.start)
	s.k.Affine(*moves, *moves, h.curvatures, h.slopes)
	for k, curvature := range h.curvatures {
		move := moves.At(k)
		for lane, reach := range s.reach {
			move[lane] *= -reach / (1 + float64(reach*curvature))
		}
	}
	s.k.Spread(s.move, true, &h.basis, 0, *moves)
	return left
}
