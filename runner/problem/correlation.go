package problem

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"

	"tracker/runner/dataset"
	"tracker/runner/problem/linalg"
)

const (
	// maxCorrelated is the most features whose correlations are worked out, all at once.
	maxCorrelated = 5000
	// correlationRounding keeps rounding from joining a pair whose correlation equals the threshold.
	correlationRounding = 1e-9
)

// correlated returns the pairs of columns whose Pearson correlation over the training rows is above a threshold in
// size. A constant column, such as the intercept's, has none.
func correlated(ctx context.Context, data *dataset.Dataset, threshold float64) (edges [][2]int32, err error) {
	a := &data.Train.Matrix
	d := a.Columns
	if data.Columns[d-1].Intercept {
		d--
	}
	if d > maxCorrelated {
		return nil, fmt.Errorf("a graph by correlation is limited to %s features, and the data has %s; "+
			"give its edges in a file",
			humanize.Comma(maxCorrelated), humanize.Comma(int64(d)))
	}
	if err := (footprint{workspace: 2*shapeOf(a).matrixBytes() + float64(16*d*d)}).check(); err != nil {
		return nil, err
	}
	shifted := shiftedToUnitRange(a)
	gram := linalg.NewGram(shifted, nil)
	gram.Form(ctx)
	means := linalg.ExactGradient(shifted, slices.Repeat([]float64{1}, a.Rows))
	covariance := func(j, k int) float64 { return gram.Entry(j, k) - float64(means[j].High*means[k].High) }
	deviations := make([]float64, d)
	for j := range deviations {
		deviations[j] = math.Sqrt(covariance(j, j))
	}

	greatest := 0.0
	for j := range d {
		for k := j + 1; k < d && deviations[j] > 0; k++ {
			if deviations[k] == 0 {
				continue
			}
			size := math.Abs(covariance(j, k)) / (deviations[j] * deviations[k])
			greatest = max(greatest, size)
			if size > threshold+correlationRounding {
				edges = append(edges, [2]int32{int32(j), int32(k)})
			}
		}
		if len(edges) > dataset.MaxEdges {
			return nil, fmt.Errorf("more than the limit of %s pairs of features have a correlation above %g; raise it",
				humanize.Comma(dataset.MaxEdges), threshold)
		}
	}
	if edges == nil {
		return nil, fmt.Errorf("the graph has no edges: no two features have a correlation above %g in size, "+
			"and the largest is %.3g", threshold, greatest)
	}
	return edges, nil
}

// shiftedToUnitRange returns a with each column moved and scaled to a range of length 1 that holds zero, so that no
// mean is large enough to cost a covariance its digits. A column that varies by no more than rounding becomes zero.
func shiftedToUnitRange(a *dataset.Matrix) *dataset.Matrix {
	column := func(k int) int {
		if a.Sparse() {
			return int(a.Indices[k])
		}
		return k % a.Columns
	}
	type extent struct {
		least, greatest float64
		stored          int
	}
	extents := slices.Repeat([]extent{{least: math.Inf(1), greatest: math.Inf(-1)}}, a.Columns)
	for k, value := range a.Values {
		e := &extents[column(k)]
		*e = extent{min(e.least, value), max(e.greatest, value), e.stored + 1}
	}
	shifted := *a
	shifted.Values = make([]float64, len(a.Values))
	for k, value := range a.Values {
		e := extents[column(k)]
		switch {
		case e.stored < a.Rows:
			shifted.Values[k] = value / (max(e.greatest, 0) - min(e.least, 0))
		case e.greatest-e.least > linalg.Collinear*math.Abs(e.greatest):
			shifted.Values[k] = (value - e.least) / (e.greatest - e.least)
		}
	}
	return &shifted
}
