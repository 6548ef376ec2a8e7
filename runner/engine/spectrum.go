package engine

import (
	"gonum.org/v1/gonum/mat"

	"tracker/runner/dataset"
)

// spectrum is a linear model's mean loss in the eigenbasis of its Hessian, where a joint step of
// any size and either sign is one division for each direction.
type spectrum struct {
	basis      dataset.Matrix // a direction in each row
	curvatures []float64
	slopes     []float64 // the gradient at zero
}

// newSpectrum takes a root R of the Hessian RᵀR·scale, which keeps the small curvatures accurate.
func newSpectrum(root *dataset.Matrix, scale float64, gradientAtZero []float64) *spectrum {
	var svd mat.SVD
	var directions mat.Dense
	if !svd.Factorize(asDense(root), mat.SVDThinV) {
		panic("the singular values of a finite matrix did not converge")
	}
	svd.VTo(&directions)

	s := &spectrum{basis: dataset.Matrix{Columns: root.Columns}}
	for k, sigma := range svd.Values(nil)[:svd.Rank(float64(max(root.Rows, root.Columns))*0x1p-52)] {
		s.basis.Rows++
		s.basis.Values = append(s.basis.Values, mat.Col(nil, k, &directions)...)
		s.curvatures = append(s.curvatures, sigma*sigma*scale)
		s.slopes = append(s.slopes, mat.Dot(directions.ColView(k), mat.NewVecDense(root.Columns, gradientAtZero)))
	}
	return s
}

func (p *Problem) newSpectrum() *spectrum {
	if p.train.Rows <= p.train.Columns {
		return spectrumOfBatch(p.train)
	}
	return newSpectrum(p.Root(), 1, p.Gradient(p.zeros[:p.Dimension()]))
}

func spectrumOfBatch(b *batch) *spectrum {
	var gradient mat.VecDense
	gradient.MulVec(asDense(&b.Matrix).T(), mat.NewVecDense(b.Rows, b.Labels))
	gradient.ScaleVec(-1/float64(b.Rows), &gradient)
	return newSpectrum(&b.Matrix, 1/float64(b.Rows), gradient.RawVector().Data)
}

// spectral solves x = start − reach·∇loss(x).
func (s *solver) spectral(h *spectrum) {
	if h.basis.Rows == 0 {
		clear(s.move.Flat())
		return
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
}
