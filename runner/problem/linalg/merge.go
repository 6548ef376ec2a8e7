package linalg

import (
	"context"
	"slices"

	"tracker/runner/dataset"
)

// Merge returns the matrix whose column g is the sum of a's columns in group g. A negative group leaves a column out.
func Merge(a *dataset.Matrix, groups []int32, count int) *dataset.Matrix {
	merged := &dataset.Matrix{Rows: a.Rows, Columns: count}
	if !a.Sparse() {
		merged.Values = make([]float64, a.Rows*count)
		for i := range a.Rows {
			_, values := a.Row(i)
			_, sums := merged.Row(i)
			addByGroup(sums, groups, values)
		}
		return merged
	}
	merged.Starts = make([]int, a.Rows+1)
	merged.Indices = make([]int32, 0, len(a.Values))
	merged.Values = make([]float64, 0, len(a.Values))
	sums := make([]float64, count)
	var used []int32
	for i := range a.Rows {
		indices, values := a.Row(i)
		used = used[:0]
		for k, j := range indices {
			g := groups[j]
			if g >= 0 {
				sums[g] += values[k]
				used = append(used, g)
			}
		}
		slices.Sort(used)
		for _, g := range slices.Compact(used) {
			merged.Indices = append(merged.Indices, g)
			merged.Values = append(merged.Values, sums[g])
			sums[g] = 0
		}
		merged.Starts[i+1] = len(merged.Values)
	}
	return merged
}

func addByGroup(sums []float64, groups []int32, values []float64) {
	for j, g := range groups {
		if g >= 0 {
			sums[g] += values[j]
		}
	}
}

// SolveMerged is SolveWithin for the columns that Merge gives.
func (h *Gram) SolveMerged(ctx context.Context, groups []int32, shift, rhs []float64, tolerance float64) []float64 {
	count := len(rhs)
	if count == 0 {
		return nil
	}
	merged := &Gram{Work: h.Work, a: &dataset.Matrix{Columns: count}, weights: h.weights, count: h.count}
	if h.entries == nil {
		merged.a = Merge(h.a, groups, count)
	} else {
		merged.entries = make([]float64, count*count)
		for j, g := range groups {
			if g >= 0 {
				addByGroup(merged.row(int(g)), groups, h.row(j))
			}
		}
	}
	all := make([]int, count)
	for g := range all {
		all[g] = g
	}
	return merged.SolveWithin(ctx, all, shift, rhs, tolerance)
}

// Entry returns an entry of an H that has been formed.
func (h *Gram) Entry(j, k int) float64 { return h.row(j)[k] }
