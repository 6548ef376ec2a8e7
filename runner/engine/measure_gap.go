package engine

import (
	"math"
	"slices"
	"sync"

	"tracker/runner/dataset"
	"tracker/runner/engine/predict"
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// gapTerms gives F(x) − F* as a sum of terms that each vanish at x*, so that a small gap keeps its digits.
// It is a quadratic around x*, plus for a linear model ‖root·(x − x*)‖²·rootScale, and for the others the
// mean of each row's loss less its loss at x*.
type gapTerms struct {
	quadratic    lanes.Quadratic
	hasQuadratic bool // it is not zero
	root         *dataset.Matrix
	rootScale    float64
	triangular   bool
	minusOptimum []float64
	bestLosses   []float64

	fused lanes.Quadratic
	loss  lanes.Quadratic // a quadratic's f itself
}

// hasSmallRoot reports whether a linear model's triangular root has fewer entries than its rows have.
func hasSmallRoot(p *problem.Problem) bool {
	const mostFeatures = 1000
	d := p.Dimension()
	r := min(d, Rows(p))
	return p.Model.LeastSquares() && predict.IsScalar(p) && d <= mostFeatures && r*d-r*r/2 < len(p.Data.Train.Values)
}

func (p *Problem) newGapTerms() *gapTerms {
	d := p.Dimension()
	g := &gapTerms{quadratic: lanes.Quadratic{
		Centre: p.optimum, HalfCurvature: slices.Repeat([]float64{p.L2 / 2}, d), Slope: make([]float64, d), L1: p.L1,
	}}
	// The slope at x* of the terms that are written as a quadratic; zero if they are all of F.
	slope := make([]float64, d)
	switch {
	case p.Model.Rowless:
		g.loss.Centre = p.zeros
		for j, curvature := range p.Quadratic.Eigenvalues {
			g.quadratic.HalfCurvature[j] += float64(curvature / 2)
			g.loss.HalfCurvature = append(g.loss.HalfCurvature, curvature/2)
			g.loss.Slope = append(g.loss.Slope, -p.Quadratic.B[j])
			slope[j] = float64(curvature*p.optimum[j]) - p.Quadratic.B[j]
		}
	case p.Network != nil:
		g.bestLosses = slices.Repeat([]float64{p.Record.OptimalObjective}, p.train.Rows)
	case p.Model.LeastSquares():
		slope = p.Gradient(p.optimum)
		if p.eigenbasis != nil {
			for j, curvature := range p.eigenbasis.Curvatures {
				g.quadratic.HalfCurvature[j] += float64(curvature / 2)
			}
			break
		}
		g.root = &p.train.Matrix
		g.rootScale = 0.5 / float64(p.train.Rows)
		g.triangular = hasSmallRoot(p.Problem)
		if g.triangular {
			g.root = p.Root()
			g.rootScale = 0.5
		}
		for _, x := range p.optimum {
			g.minusOptimum = append(g.minusOptimum, -x)
		}
	default:
		g.bestLosses = p.lossesAtOptimum()
	}
	// Where x* is exact but for its last bits, the slope is rounding, and without it no gap is negative.
	// So it is in the eigenbasis, which only well-conditioned problems have.
	sloped := p.eigenbasis == nil && !(p.Record.GapBound <= 1e-22*p.Record.InitialGap)
	g.hasQuadratic = p.Quadratic != nil || p.eigenbasis != nil || p.L2 > 0 || p.L1 > 0 || sloped && g.bestLosses == nil
	if p.Graph != nil {
		g.fused = p.fusedPenalty()
		g.hasQuadratic = true
	}
	if p.L1 > 0 || p.Graph != nil || g.bestLosses != nil || sloped {
		for j, x := range p.optimum {
			g.quadratic.Slope[j] = slope[j] + float64(p.L2*x)
		}
	}
	return g
}

// onlyRounding reports whether rounding explains a negative gap at a lane's x. It grows with the distance from x*:
// far along collinear columns, F is no more than the rounding of large terms that cancel.
func (p *Problem) onlyRounding(gap float64, x lanes.Array, lane int) bool {
	if p.Network != nil {
		return true // no prediction can have a lower loss
	}
	rounding := p.Record.RoundingAllowance()
	if p.Record.Certified {
		rounding += p.Record.GapBound
	}
	if -gap <= rounding {
		return true
	}
	for j, rate := range p.roundingRates() {
		rounding += float64(rate * math.Abs(x.At(j)[lane]-p.optimum[j]))
	}
	return -gap <= rounding && !math.IsInf(gap, -1)
}

// lossesAtOptimum uses the kernels, so that their rounding cancels.
func (p *Problem) lossesAtOptimum() []float64 {
	best := p.inOneLane(p.optimum)
	losses := lanes.NewArray(p.train.Rows, 1)
	single := best.pack
	single.predictor.Outputs(p.train, best.x, func(from int, z lanes.Array) {
		single.loss.Each(losses.Slice(from, single.rowsIn(z)), z, p.train.Labels[from:], p.zeros)
	})
	return losses.Flat()
}

// inOneLane returns a point, or for nil zero, in a pack of one lane that can measure but not step.
func (p *Problem) inOneLane(x []float64) Iterate {
	single := &Pack{Problem: p, lanes: make([]Lane, 1), Memory: &Memory{}}
	single.model = newModel(p, &single.rowBlocks)
	it := Iterate{pack: single, x: lanes.NewArray(p.Dimension(), 1)}
	copy(it.x.Flat(), x)
	return it
}

// AtStart returns a seed's x₀, to be measured in one lane.
func (p *Problem) AtStart(seed int64) Iterate { return p.inOneLane(p.Start(seed)) }

// InitialGap is the gap at a seed's x₀ as a pack measures it, so that a run that stays there has a relative gap
// of exactly 1.
func (p *Problem) InitialGap(seed int64) float64 {
	// On a network it takes as long as a whole pack's, so the seed's packs share it.
	gap, _ := p.initialGaps.LoadOrStore(seed, sync.OnceValue(func() float64 {
		start := p.AtStart(seed)
		gap := make([]float64, 1)
		start.Gap(gap)
		return gap[0]
	}))
	return gap.(func() float64)()
}
