package problem

import (
	"math"
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/portable"
	"tracker/runner/problem/linalg"
)

// separatedMargin is a margin at which a row's loss is lost in rounding.
const separatedMargin = 45

// margin is the least of the rows' margins. It is not positive if there is a penalty.
func (s *solver) margin(here *point) float64 {
	if s.L1+s.L2+s.Fused > 0 || !s.Model.mayEscape() {
		return 0
	}
	least := math.Inf(1)
	for i, b := range s.Data.Train.Labels {
		least = min(least, s.Model.GLM.Margin(here.z[i], b))
	}
	return least
}

// pastSeparation returns a point with no loss left if every row is well on its side, and nil otherwise.
// The loss then falls to zero along the weights themselves.
func (s *solver) pastSeparation(here *point) []float64 {
	margin := s.f.margin(here)
	if !(margin >= 1) {
		return nil
	}
	return here.moved(max(0, separatedMargin/margin-1), s.Weights(here.x))
}

// separate returns a stationary point at the infimum if all but a few rows can be separated, and nil
// otherwise. Newton's method would creep there, through ever worse systems. But the part of x that
// the few do not see drives the others' loss to zero, which leaves a small problem on the few alone.
func (s *solver) separate(here *point) *point {
	labels := s.Data.Train.Labels
	var few []int
	for i, b := range labels {
		if s.Model.GLM.Margin(here.z[i], b) < 2 {
			few = append(few, i)
		}
	}
	for tries := 0; tries < 4 && len(few) > 0 && len(few) <= len(labels)/16; tries++ {
		small, columns := s.onRows(few)
		if small.outOfWork() {
			return nil
		}
		seen, converged := linalg.ProjectIteratively(s.ctx, small.gram(), gather(here.x, columns))
		if !converged {
			return nil
		}
		away := slices.Clone(here.x)
		for k, j := range columns {
			away[j] -= seen[k]
		}
		change := linalg.Times(s.a, away)
		lagging := []int(nil)
		for i, b := range labels {
			_, among := slices.BinarySearch(few, i)
			if !among && s.Model.GLM.Margin(change[i], b) < 0.5 {
				lagging = append(lagging, i)
			}
		}
		if lagging == nil {
			return s.escape(away, change, few, small, columns)
		}
		few = slices.Sorted(slices.Values(append(few, lagging...)))
	}
	return nil
}

// escape solves the problem on the few rows, and goes along away, which adds change to Ax, until
// the other rows have no loss. It returns nil unless that point is stationary.
func (s *solver) escape(away, change []float64, few []int, small *solver, columns []int) *point {
	x := make([]float64, len(away))
	optimum, _ := small.newton(small.start)
	for k, j := range columns {
		x[j] = optimum.x[k]
	}
	t := 0.0
	for i, z := range linalg.Times(s.a, x) {
		_, among := slices.BinarySearch(few, i)
		if !among {
			b := s.Data.Train.Labels[i]
			t = max(t, (separatedMargin-s.Model.GLM.Margin(z+s.Offset(), b))/s.Model.GLM.Margin(change[i], b))
		}
	}
	portable.AddScaled(x, t, away)
	far := s.at(x)
	if far.stationary() {
		return far
	}
	return nil
}

// onRows returns a solver for some of the rows, on the columns that they use.
func (s *solver) onRows(rows []int) (small *solver, columns []int) {
	data := &dataset.Dataset{}
	data.Train.Matrix, columns = linalg.SelectRows(s.a, rows)
	data.Train.Labels = gather(s.Data.Train.Labels, rows)
	small = newSolver(s.ctx, &Problem{Model: s.Model, Data: data, Baseline: s.Baseline}, false)
	small.budget = &s.separating
	return small, columns
}

func gather[T any](values []T, places []int) []T {
	picked := make([]T, len(places))
	for k, place := range places {
		picked[k] = values[place]
	}
	return picked
}
