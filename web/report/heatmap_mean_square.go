package report

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"tracker/runner/problem"
	"tracker/runner/record"
	"tracker/runner/theory"
	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// Theory is overlays that took time to compute.
type Theory struct {
	Overlays []Overlay `json:"overlays"`
	Notes    []string  `json:"notes"` // why one is left out
}

const (
	// blownUp is the median relative gap above which a cell counts as unstable in mean square.
	// A stable run's noise floor can exceed 1.
	blownUp = 1e3
	// maxBetas is the most values of β at which a boundary is computed; others are interpolated.
	maxBetas = 24
	// maxBoundaries bounds the cache.
	maxBoundaries = 1024
)

// boundaries keeps what MeanSquare has computed. No change to the database makes it stale.
type boundaries struct {
	turn  chan struct{} // held while computing, which takes every core
	known sync.Map      // from a boundary's inputs, as text, to its intervals for each β
	count int
}

// sampled reports whether the mean-square boundary covers the plane.
func (s theoryPlane) sampled() bool {
	return problem.ModelNamed(s.anchor.problem.record.Model).LeastSquares() && !s.known.FullBatch && s.implicit != "joint" &&
		s.anchor.parameters["sampling"].word == "uniform" && s.etas.at(float64(len(s.etas.values)-1)) > 0
}

// MeanSquare is the mean-square boundary for each of Heatmaps' panels that it covers. The first
// call for a grid may take seconds; cancelling ctx stops it.
func (r *Report) MeanSquare(ctx context.Context, view View) (*Theory, error) {
	sc, err := r.scope(ctx, view)
	if err != nil {
		return nil, err
	}
	_, x, y, err := sc.axes()
	if err != nil {
		return nil, err
	}
	result := &Theory{Overlays: []Overlay{}, Notes: []string{}}
	data := sync.OnceValues(func() (theory.Sampled, error) { return sampledData(ctx, sc.problem.record) })
	for _, m := range sc.methods {
		s, ok := sc.planes(m, x, y)[0].forTheory()
		if view.NoTheory || !ok || !s.sampled() {
			continue
		}
		overlay, err := r.boundaries.overlay(ctx, s, data)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, theory.ErrTooLarge):
			result.Notes = lists.Include(result.Notes, fmt.Sprintf("Left out: %v.", err))
		case err != nil:
			result.Notes = lists.Include(result.Notes, fmt.Sprintf("The mean-square boundary is left out: %v.", err))
		default:
			result.Overlays = append(result.Overlays, overlay)
		}
	}
	return result, nil
}

func sampledData(ctx context.Context, stored *record.Problem) (theory.Sampled, error) {
	if err := theory.MeanSquareFits(stored.Rows, int(stored.Features)); err != nil {
		return theory.Sampled{}, err
	}
	p, err := problem.Restore(ctx, *stored)
	if err != nil {
		return theory.Sampled{}, err
	}
	return theory.Sampled{Data: p.Data.Train.Dense(), Features: p.Data.Train.Columns, L2: stored.L2}, nil
}

func (b *boundaries) overlay(ctx context.Context, s theoryPlane, data func() (theory.Sampled, error)) (Overlay, error) {
	rows := len(s.betas.values)
	betas := make([]float64, min(rows, maxBetas))
	perBeta := float64(rows-1) / float64(max(len(betas)-1, 1))
	for i := range betas {
		betas[i] = s.betas.at(float64(i) * perBeta)
	}
	low := s.etas.at(-0.5)
	high := s.etas.at(float64(len(s.etas.values)) - 0.5)
	if low <= 0 {
		low = s.etas.values[slices.IndexFunc(s.etas.values, func(eta float64) bool { return eta > 0 })] / 2
	}
	stable, err := b.stableSteps(ctx, s, betas, low*s.unit, high*s.unit, data)
	if err != nil {
		return Overlay{}, err
	}
	inside := func(alongEta, alongBeta float64) bool {
		eta := s.etas.at(alongEta) * s.unit
		// An end at the search's edge is no crossing.
		inward := min(max(eta, low*s.unit*(1+1e-9)), high*s.unit*(1-1e-9))
		return eta > 0 && stableBetween(stable, alongBeta/max(perBeta, 1), inward)
	}
	assumes := theory.MeanSquareAssumes + "; a cell counts as unstable above a relative gap of " + num.Digits(blownUp, 3)
	return s.overlay(Overlay{Name: "mean square", Assumes: assumes}, inside,
		func(cell *setting, inside bool) (bool, bool) { return (cell.gap <= blownUp) == inside, cell.eta > 0 }), nil
}

// stableBetween interpolates between the intervals of two neighbouring values of β where they
// are alike in number, and otherwise takes the nearer.
func stableBetween(stable [][]theory.Interval, place, eta float64) bool {
	place = min(max(place, 0), float64(len(stable)-1))
	below := stable[int(place)]
	above := stable[int(math.Ceil(place))]
	share := place - math.Floor(place)
	if len(below) != len(above) {
		below = stable[int(math.Round(place))]
		above = below
	}
	for i := range below {
		between := theory.Interval{
			Low:  below[i].Low * math.Pow(above[i].Low/below[i].Low, share),
			High: below[i].High * math.Pow(above[i].High/below[i].High, share),
		}
		if between.Contains(eta) {
			return true
		}
	}
	return false
}

func (b *boundaries) stableSteps(ctx context.Context, s theoryPlane, betas []float64, low, high float64,
	data func() (theory.Sampled, error)) ([][]theory.Interval, error) {
	batch := s.anchor.first.Batch
	key := fmt.Sprint(s.anchor.problem.record.Key, s.family, batch, betas, low, high)
	if stable, ok := b.known.Load(key); ok {
		return stable.([][]theory.Interval), nil
	}
	select {
	case b.turn <- struct{}{}:
		defer func() { <-b.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if stable, ok := b.known.Load(key); ok {
		return stable.([][]theory.Interval), nil
	}
	sampled, err := data()
	if err != nil {
		return nil, err
	}
	sampled.Family = s.family
	sampled.Batch = batch
	stable, err := sampled.StableSteps(ctx, betas, low, high)
	if err != nil {
		return nil, err
	}
	b.count++
	if b.count%maxBoundaries == 0 {
		b.known.Clear()
	}
	b.known.Store(key, stable)
	return stable, nil
}
