package problem

import (
	"hash/maphash"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/problem/linalg"
)

// interpolate solves a wide, sparse linear or Poisson problem without a penalty, if its different rows are
// independent. Then h(aᵢ·x) can be the mean label of row i's copies, and x* is the shortest x that makes it so.
// It returns nil unless that point is certified. A mean count of zero makes it the way to an infimum.
func (s *solver) interpolate() (optimum *point, escaping bool) {
	rows, targets := s.distinctRows()
	for k, mean := range targets {
		if s.Model == Poisson && mean == 0 {
			targets[k], escaping = -lossless, true
		} else if s.Model == Poisson {
			targets[k] = math.Log(mean)
		}
	}
	system := linalg.NewRowSystem(s.ctx, s.a, rows)
	x, misses, tolerance := make([]float64, s.a.Columns), slices.Clone(targets), 10*roundingResidual
	floats.AddConst(-s.Offset(), misses)
	for round := range 4 {
		x = floats.AddTo(make([]float64, len(x)), x, system.Solve(s.ctx, misses, tolerance))
		next, missed := s.at(x), floats.Norm(misses, 2)
		for k, i := range rows {
			if misses[k] = targets[k] - next.z[i]; s.Model == Linear {
				misses[k] = targets[k] - s.Data.Train.Labels[i] - next.slopes[i] // z − b is known more exactly than z
			}
		}
		if !(floats.Norm(misses, 2) < missed/2) {
			break
		}
		if optimum = next; round > 0 && optimum.relativeResidual <= roundingResidual {
			break
		}
		tolerance = optimum.tolerance(0) / 10
	}
	if optimum == nil || !optimum.certified() {
		return nil, false
	}
	return optimum, escaping
}

// distinctRows returns the first copy of each row that is not empty, and the mean label of its copies.
func (s *solver) distinctRows() (rows []int, means []float64) {
	var copies []float64
	seed, alike := maphash.MakeSeed(), map[uint64][]int{} // places in rows
	for i, label := range s.Data.Train.Labels {
		indices, values := s.a.Row(i)
		if len(indices) == 0 {
			continue
		}
		key := uint64(0)
		for k, j := range indices {
			key = maphash.Comparable(seed, [2]uint64{key + uint64(j), math.Float64bits(values[k])})
		}
		at := slices.IndexFunc(alike[key], func(place int) bool {
			otherIndices, otherValues := s.a.Row(rows[place])
			return slices.Equal(indices, otherIndices) && slices.Equal(values, otherValues)
		})
		if at < 0 {
			at, alike[key] = len(alike[key]), append(alike[key], len(rows))
			rows, means, copies = append(rows, i), append(means, 0), append(copies, 0)
		}
		means[alike[key][at]] += label
		copies[alike[key][at]]++
	}
	floats.Div(means, copies)
	return rows, means
}
