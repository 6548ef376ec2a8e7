package report

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tracker/runner/problem"
	"tracker/runner/record"
	"tracker/runner/theory"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// cellScale gives the number at any place along a heatmap's axis, where cell i is at i.
type cellScale struct {
	values []float64
	log    bool
}

func newCellScale(values []value) cellScale {
	numbers := lists.Map(values, func(v value) float64 { return v.number })
	return cellScale{numbers, plot.LogSpaced(numbers)}
}

func (s cellScale) at(place float64) float64 {
	i := min(max(int(place), 0), len(s.values)-1)
	if place == float64(i) || len(s.values) == 1 {
		return s.values[i]
	}
	i = min(i, len(s.values)-2)
	low, high, share := s.values[i], s.values[i+1], place-float64(i)
	if s.log {
		return low * math.Pow(high/low, share)
	}
	return low + share*(high-low)
}

// Overlay is the predicted edge of a panel's stable region.
type Overlay struct {
	Panel   string `json:"panel"` // its key
	Name    string `json:"name"`
	Assumes string `json:"assumes"`
	Dashed  bool   `json:"dashed"`
	Dotted  bool   `json:"dotted"`
	// Lines are in units of cells: {0, 0} is the first cell's centre, and the panel starts at -0.5.
	Lines     [][][2]float64 `json:"lines"`
	Agree     int            `json:"agree"`
	Compared  int            `json:"compared"`
	Agreement string         `json:"agreement"` // "480 of 500 cells agree"
}

// Dash is the pattern of the overlay's line, as a Stroke has it.
func (o Overlay) Dash() []float64 {
	switch {
	case o.Dotted:
		return []float64{2, 3}
	case o.Dashed:
		return []float64{6, 4}
	}
	return nil
}

// theoryPlane is a plane over η, or over η and β, which is where theory can be drawn.
type theoryPlane struct {
	*plane
	family     theory.Family
	transposed bool // η runs up the rows
	etas       cellScale
	betas      cellScale
	unit       float64 // the absolute η of a typed 1
}

// forTheory is false where no theory covers the plane. All of it assumes a constant η, no l1, no fused penalty and
// no hidden layers.
func (p *plane) forTheory() (s theoryPlane, ok bool) {
	s = theoryPlane{plane: p, transposed: p.y == etaName, unit: num.Missing}
	s.family, ok = theory.FamilyOf(p.anchor.analysed())
	etaAxis := p.x
	betaAxis := p.y
	etas := p.columns
	betas := p.rows
	if s.transposed {
		etaAxis = p.y
		betaAxis = p.x
		etas = p.rows
		betas = p.columns
	}
	if !ok || p.anchor.problem.network() || etaAxis != etaName || betaAxis != betaName && betaAxis != "" ||
		p.anchor.problem.record.L1+p.anchor.problem.record.Fused != 0 || p.anchor.parameters["eta_decay"].number != 0 {
		return s, false
	}
	for _, t := range p.places {
		if t.eta != 0 {
			s.unit = t.first.Eta / t.eta
			break
		}
	}
	if len(betas) == 1 {
		betas = []value{numberValue(num.Or(p.anchor.beta, 0))}
	}
	s.etas, s.betas = newCellScale(etas), newCellScale(betas)
	return s, len(etas) > 1 && num.Finite(s.unit)
}

// region says whether a place is inside, given in cells along η and along β.
type region func(alongEta, alongBeta float64) bool

// region is where a condition on the absolute η and on β holds.
func (s theoryPlane) region(holds func(eta, beta float64) bool) region {
	// The last row reaches half a cell beyond its β. That must not take it to 1, where nothing is stable.
	highest := num.Infinity
	if last := slices.Max(s.betas.values); last < 1 {
		highest = 1 - (1-last)/1000
	}
	return func(alongEta, alongBeta float64) bool {
		return holds(s.unit*s.etas.at(alongEta), min(s.betas.at(alongBeta), highest))
	}
}

// overlay traces a region's edge, and counts the cells for which agrees is true among those
// that it compares. A step of 0 goes nowhere, so no theory speaks of it.
func (s theoryPlane) overlay(
	o Overlay, inside region, agrees func(cell *setting, inside bool) (agree, compared bool),
) Overlay {
	at := inside
	if s.transposed {
		at = func(column, row float64) bool { return inside(row, column) }
	}
	o.Panel = s.key()
	o.Lines = plot.Contour(at, len(s.columns), len(s.rows))
	for _, t := range s.places {
		if t.outcome == Pending || t.eta == 0 {
			continue
		}
		if agree, compared := agrees(t.setting, at(float64(t.column), float64(t.row))); compared {
			o.Compared++
			if agree {
				o.Agree++
			}
		}
	}
	o.Agreement = fmt.Sprintf("%d of %d cells agree", o.Agree, o.Compared)
	if o.Compared == 0 {
		o.Agreement = "no cell to compare"
	}
	return o
}

// overlays is the theory that takes no time.
func (s theoryPlane) overlays(ctx context.Context) ([]Overlay, error) {
	overlays := []Overlay{}
	p := s.anchor.problem.record
	if p.LeastCurvature > 0 && p.GreatestCurvature > 0 {
		spectrum, err := s.spectrum(ctx)
		if err != nil {
			return nil, err
		}
		overlays = append(overlays, s.overlay(
			Overlay{Name: "noiseless", Assumes: theory.NoiselessAssumes, Dashed: true},
			s.region(func(eta, beta float64) bool {
				return s.family.Rate(eta, beta, decidingEigenvalues(p, spectrum, eta)) < 1
			}),
			func(cell *setting, inside bool) (bool, bool) { return cell.stable() == inside, true }))
	}
	if _, ok := s.anchor.sppam(); ok && s.known.Momentum {
		// The analysis starts at β = 0, but a row at 0 reaches half a cell lower.
		lowest := min(s.betas.values[0], 0)
		analysis := func(eta, beta float64) theory.SPPAM {
			return theory.SPPAM{Eta: eta, Beta: max(beta, lowest), Mu: p.StrongConvexity}
		}
		forgets := s.overlay(
			Overlay{Name: "forgets its start", Assumes: "at large η; sufficient only, for " + theory.SPPAMAssumes},
			s.region(func(eta, beta float64) bool { return analysis(eta, beta).ForgetsStart() }),
			func(cell *setting, inside bool) (bool, bool) { return cell.stable(), inside })
		beats := s.overlay(
			Overlay{Name: "bound beats SPPA's", Assumes: "at large η and small β, for " + theory.SPPAMAssumes, Dotted: true},
			s.region(func(eta, beta float64) bool { return analysis(eta, beta).BeatsSPPA() }),
			func(*setting, bool) (bool, bool) { return false, false })
		beats.Agreement = "compares bounds, not runs"
		overlays = append(overlays, lists.Filter([]Overlay{forgets, beats}, func(o Overlay) bool {
			return len(o.Lines) > 0 || o.Compared > 0
		})...)
	}
	return overlays, nil
}

// spectrum is a quadratic's sorted eigenvalues where the inner ones matter: at a proximal method's negative η.
func (s theoryPlane) spectrum(ctx context.Context) ([]float64, error) {
	stored := s.anchor.problem.record
	if s.family != theory.Proximal || s.etas.at(-0.5) >= 0 || !problem.ModelNamed(stored.Model).Rowless {
		return nil, nil
	}
	p, err := problem.Restore(ctx, *stored)
	if err != nil {
		return nil, err
	}
	spectrum := lists.Map(p.Quadratic.Eigenvalues, func(eigenvalue float64) float64 { return eigenvalue + stored.L2 })
	slices.Sort(spectrum)
	return spectrum, nil
}

// decidingEigenvalues is the eigenvalues that decide the rate: the extremes, and those beside the implicit step's
// pole at −1/η. Without a spectrum, an eigenvalue may lie on the pole itself.
func decidingEigenvalues(p *record.Problem, spectrum []float64, eta float64) []float64 {
	eigenvalues := []float64{p.LeastCurvature, p.GreatestCurvature}
	switch pole := -1 / eta; {
	case pole <= p.LeastCurvature || pole >= p.GreatestCurvature:
	case spectrum == nil:
		eigenvalues = append(eigenvalues, pole)
	default:
		i, _ := slices.BinarySearch(spectrum, pole)
		eigenvalues = append(eigenvalues, spectrum[max(i-1, 0):min(i+1, len(spectrum))]...)
	}
	return eigenvalues
}

// sppam is the analysis of SPPA or SPPAM under additive noise, if that is what the setting ran.
func (s *setting) sppam() (theory.SPPAM, bool) {
	family, _ := theory.FamilyOf(s.analysed())
	if family != theory.Proximal || s.known.FullBatch || s.parameters["eta_decay"].number != 0 {
		return theory.SPPAM{}, false
	}
	p := s.problem.record
	analysis := theory.SPPAM{
		Eta: s.first.Eta, Beta: num.Or(s.beta, 0), Mu: p.StrongConvexity, Noise: s.problem.parameters["noise"].number,
	}
	return analysis, problem.ModelNamed(p.Model).Rowless && p.L1 == 0
}
