package implicit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/engine/sampling"
	"tracker/runner/portable"
	"tracker/runner/problem/dd"
	"tracker/runner/problem/linalg"
)

// Spectrum is a linear model's mean loss in the eigenbasis of its Hessian, where a joint step of
// any size and either sign is one division for each direction.
type Spectrum struct {
	Basis      dataset.Matrix // a direction in each row
	Curvatures []float64
	slopes     []float64 // the gradient at zero

	fromGram bool    // the root came from the Hessian, whose rounding is the square of the rows'
	missed   float64 // about the greatest curvature in the directions that were cut
}

// newSpectrum takes a root R of the Hessian RᵀR·scale, which keeps the small curvatures accurate.
func newSpectrum(root *dataset.Matrix, scale float64, gradientAtZero []float64) *Spectrum {
	s := &Spectrum{}
	s.Curvatures, s.Basis = linalg.Singular(root)
	for k, sigma := range s.Curvatures {
		_, direction := s.Basis.Row(k)
		s.Curvatures[k] = sigma * sigma * scale
		s.slopes = append(s.slopes, portable.Dot(direction, gradientAtZero))
	}
	return s
}

func (p *Problem) newSpectrum() *Spectrum {
	if p.train.Rows <= p.train.Columns {
		return spectrumOfBatch(p.train)
	}
	s := newSpectrum(p.Root(), 1, p.Gradient(make([]float64, p.Dimension())))
	s.fromGram = true
	s.probeCut(p.train)
	return s
}

// probeCut measures the rows' curvature along a random direction outside the basis.
func (s *Spectrum) probeCut(b *sampling.Batch) {
	if s.Basis.Rows == min(b.Rows, b.Columns) {
		return
	}
	outside := make([]dd.Number, b.Columns)
	for j := range outside {
		outside[j].High = float64(int64(sampling.SplitMix(0, uint64(j)))) * 0x1p-63
	}
	basis := &sampling.Batch{Examples: dataset.Examples{Matrix: s.Basis}}
	for k := range 2 * basis.Rows { // twice over, as the basis is orthogonal only to rounding
		addExactRow(basis, outside, k%basis.Rows, exactProduct(basis, k%basis.Rows, outside).Neg())
	}
	for i := range b.Rows {
		product := exactProduct(b, i, outside).High
		s.missed += b.Multiplicity(i) * product * product / b.Drawn()
	}
}

// resolves reports whether a step of this reach is within jointError.
func (s *Spectrum) resolves(reach float64) bool {
	reach = math.Abs(reach)
	condition := 1.0
	rank := len(s.Curvatures)
	if rank > 0 {
		condition = (1 + float64(reach*s.Curvatures[0])) / (1 + float64(reach*s.Curvatures[rank-1]))
	}
	if !s.fromGram {
		condition = math.Sqrt(condition)
	}
	return 1e-15*condition <= jointError && reach*s.missed <= jointError*jointError
}

func spectrumOfBatch(b *sampling.Batch) *Spectrum {
	root := &dataset.Matrix{Rows: b.Rows, Columns: b.Columns, Values: slices.Clone(b.Dense())}
	gradient := make([]float64, b.Columns)
	for i, label := range b.Labels {
		_, row := root.Row(i)
		portable.AddScaled(gradient, -label*b.Multiplicity(i)/b.Drawn(), row)
		floats.Scale(math.Sqrt(b.Multiplicity(i)), row)
	}
	s := newSpectrum(root, 1/b.Drawn(), gradient)
	s.probeCut(b)
	return s
}

// spectral solves x = start − reach·∇loss(x). It returns the lanes that need a better answer.
func (s *Solver) spectral(h *Spectrum) (left laneSet) {
	left = s.live & s.lanesWhere(func(lane int) bool { return !h.resolves(s.reach[lane]) })
	if h.Basis.Rows == 0 {
		clear(s.Move.Flat())
		return left
	}
	moves := &s.spare
	moves.Resize(h.Basis.Rows, s.Width)
	s.k.Dots(*moves, &h.Basis, 0, s.Start)
	s.k.Affine(*moves, *moves, h.Curvatures, h.slopes)
	for k, curvature := range h.Curvatures {
		move := moves.At(k)
		for lane, reach := range s.reach {
			move[lane] *= -reach / (1 + float64(reach*curvature))
		}
	}
	s.k.Spread(s.Move, true, &h.Basis, 0, *moves)
	return left
}
