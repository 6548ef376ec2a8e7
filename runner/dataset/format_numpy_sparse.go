package dataset

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"sort"
	"strings"

	"tracker/runner/support/mistake"
)

// sparseSample reads the arrays that scipy.sparse.save_npz writes, and y beside them.
func (z *npz) sparseSample(ctx context.Context) (*sample, error) {
	if !z.has("y") {
		return nil, mistake.Errorf(
			`%s: this sparse matrix has no labels; add them with numpy.savez("both.npz", y=y, **numpy.load(%q))`, z.name, z.name)
	}
	layout, err := z.sparseLayout()
	if err != nil {
		return nil, damaged(z.name, err)
	}
	names := map[string][]string{"csr": {"indptr", "indices"}, "csc": {"indices", "indptr"}, "coo": {"row", "col"}}[layout]
	if names == nil {
		return nil, mistake.Errorf("%s: the sparse matrix is held as %s; convert it with .tocsr()", z.name, quote(layout))
	}
	var arrays [4][]float64
	for k, name := range append(names, "data", "shape") {
		read, err := z.array(ctx, name)
		if err != nil {
			return nil, err
		}
		arrays[k] = read.Values
	}
	values, shape := arrays[2], arrays[3]
	if len(shape) != 2 || !areIndices(shape, maxIndex+1) {
		return nil, mistake.Errorf("%s: the sparse matrix needs two dimensions, of at most 4,294,967,295 each", z.name)
	}
	if err := z.room.spend(20 * int64(len(values))); err != nil {
		return nil, err
	}
	for axis, name := range names {
		if name == "indptr" {
			arrays[axis] = expandPointers(arrays[axis], len(values))
		}
		if len(arrays[axis]) != len(values) || !areIndices(arrays[axis], shape[axis]) {
			return nil, damaged(z.name, errors.New(name+" does not fit the matrix"))
		}
	}
	labels, err := z.labels(ctx, "y", "the matrix", int(shape[0]))
	if err != nil {
		return nil, err
	}
	rows := gatherRows(arrays[0], arrays[1], values, labels)
	if slices.ContainsFunc(rows.values, func(value float64) bool { return math.IsInf(value, 0) }) {
		return nil, mistake.Errorf("%s: repeated entries add up to a value that is not finite", z.name)
	}
	s, indices := joinBlocks([]*libsvmBlock{rows}, uint32(shape[1]))
	if err := z.room.spend(columnBytes * int64(len(indices))); err != nil {
		return nil, err
	}
	s.name = z.name
	s.lines = nil
	s.features = int64(shape[1])
	for _, index := range indices {
		s.columns = append(s.columns, numberedColumn(int64(index)+1, int64(index)+1))
	}
	s.note("SciPy's sparse %s, %s, %s", layout, count(s.Rows, "row"), count(s.features, "feature"))
	return s, nil
}

// sparseLayout reads the array "format", one short word that follows its header's line end.
func (z *npz) sparseLayout() (string, error) {
	content, err := z.member("format").Open()
	if err != nil {
		return "", err
	}
	defer content.Close()
	whole, err := io.ReadAll(io.LimitReader(content, 1<<10))
	word := whole[bytes.LastIndexByte(whole, '\n')+1:]
	return strings.ReplaceAll(string(word), "\x00", ""), err
}

func areIndices(numbers []float64, end float64) bool {
	return !slices.ContainsFunc(numbers, func(index float64) bool {
		return index < 0 || index >= end || index != math.Trunc(index)
	})
}

// expandPointers turns where each row or column starts into each entry's row or column.
// It returns nil if they do not fit.
func expandPointers(starts []float64, entries int) []float64 {
	if starts[0] != 0 || !slices.IsSorted(starts) || !areIndices(starts, float64(entries+1)) {
		return nil
	}
	places := make([]float64, 0, entries)
	for place, end := range starts[1:] {
		for len(places) < int(end) {
			places = append(places, float64(place))
		}
	}
	return places
}

// gatherRows sorts entries by row and column. It adds up repeated ones, as SciPy does, and drops zeros.
func gatherRows(rows, columns, values, labels []float64) *libsvmBlock {
	next := make([]int, len(labels)+1) // where each row's next entry goes, and so in the end where the row ends
	for _, i := range rows {
		next[int(i)+1]++
	}
	for i := range labels {
		next[i+1] += next[i]
	}
	all := entries{make([]uint32, len(values)), make([]float64, len(values))}
	for k, i := range rows {
		at := next[int(i)]
		all.indices[at] = uint32(columns[k])
		all.values[at] = values[k]
		next[int(i)]++
	}
	// Entries only move towards the start, so they stay in the same memory.
	kept := &libsvmBlock{labels: labels, indices: all.indices[:0], values: all.values[:0]}
	start := 0
	for _, end := range next[:len(labels)] {
		row := entries{all.indices[start:end], all.values[start:end]}
		if !slices.IsSorted(row.indices) {
			sort.Stable(row)
		}
		for k := 0; k < row.Len(); {
			column := row.indices[k]
			sum := 0.0
			for ; k < row.Len() && row.indices[k] == column; k++ {
				sum += row.values[k]
			}
			if sum != 0 {
				kept.indices = append(kept.indices, column)
				kept.values = append(kept.values, sum)
			}
		}
		kept.ends = append(kept.ends, len(kept.values))
		start = end
	}
	return kept
}
