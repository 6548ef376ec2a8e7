package problem

import (
	"hash/maphash"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/problem/dd"
	"tracker/runner/problem/linalg"
	"tracker/runner/record"
)

// interpolable reports whether interpolate is worth trying.
func (s *solver) interpolable() bool {
	return !s.narrow && s.a.Sparse() && s.a.Columns > s.a.Rows && s.L1+s.L2 == 0 && !s.Model.merelyConvex()
}

// interpolate solves a wide, sparse problem without a penalty, if its different rows are independent. Then
// h(aᵢ·x) can be the mean label of row i's copies, and x* is the shortest x that makes it so. A mean that h
// only tends to makes it the way to an infimum. It reports whether it got near.
func (s *solver) interpolate() (found candidate, near bool) {
	found = candidate{kind: record.LeastNorm, knownShortest: true}
	var rows []int
	var targets []float64
	for _, group := range s.distinctRows() {
		target := s.Model.GLM.Link(group.meanLabel.High)
		if math.IsInf(target, 0) {
			target = math.Copysign(separatedMargin, target)
			found.kind = record.Infimum
		}
		rows = append(rows, group.first)
		targets = append(targets, target)
	}
	system := linalg.NewRowSystem(s.ctx, s.a, rows)
	x := make([]float64, s.a.Columns)
	misses := slices.Clone(targets)
	tolerance := 10 * roundingResidual
	floats.AddConst(-s.Offset(), misses)
	for round := range 4 {
		x = floats.AddTo(make([]float64, len(x)), x, system.Solve(s.ctx, misses, tolerance))
		next := s.at(x)
		missed := portable.Norm(misses)
		for k, i := range rows {
			misses[k] = targets[k] - next.z[i]
			if s.Model.LeastSquares() {
				misses[k] = targets[k] - s.Data.Train.Labels[i] - next.slopes[i] // z − b is known more exactly than z
			}
		}
		if !(portable.Norm(misses) < missed/2) {
			break
		}
		found.point = next
		if round > 0 && next.relativeResidual <= roundingResidual {
			break
		}
		tolerance = next.tolerance(0) / 10
	}
	return found, found.point != nil && (found.stationary() || largest(misses) <= 1e-6*largest(targets))
}

// rowGroup is the copies of one row.
type rowGroup struct {
	first     int
	copies    float64
	meanLabel dd.Number
}

// distinctRows groups the rows that are not empty.
func (s *solver) distinctRows() (groups []rowGroup) {
	seed := maphash.MakeSeed()
	alike := map[uint64][]int{} // places in groups
	for i, label := range s.Data.Train.Labels {
		indices, values := s.a.Row(i)
		if largest(values) == 0 {
			continue
		}
		key := uint64(0)
		for _, value := range values {
			key = maphash.Comparable(seed, [2]uint64{key, math.Float64bits(value)})
		}
		for _, j := range indices {
			key = 1_000_003*key + uint64(j)
		}
		at := slices.IndexFunc(alike[key], func(place int) bool {
			otherIndices, otherValues := s.a.Row(groups[place].first)
			return slices.Equal(indices, otherIndices) && slices.Equal(values, otherValues)
		})
		if at < 0 {
			at = len(alike[key])
			alike[key] = append(alike[key], len(groups))
			groups = append(groups, rowGroup{first: i})
		}
		group := &groups[alike[key][at]]
		group.copies++
		group.meanLabel = group.meanLabel.Add(dd.From(label))
	}
	for k, group := range groups {
		groups[k].meanLabel = group.meanLabel.Div(dd.From(group.copies))
	}
	return groups
}
