package dataset

import (
	"bytes"
	"context"
	"io"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"tracker/runner/support/mistake"
)

// libsvmReader reads LIBSVM and svmlight files.
type libsvmReader struct {
	trained bool
	offset  int64 // a feature's number less its index: 1 where the training file counts from 0
}

func (r *libsvmReader) read(ctx context.Context, f *file) (*sample, error) {
	room := newBudget(f.name)
	parts, err := parseBlocks(ctx, f, room)
	if err != nil {
		return nil, err
	}
	var highest int64
	fromZero := false
	for _, part := range parts {
		highest = max(highest, int64(part.highest))
		fromZero = fromZero || part.hasIndexZero
	}
	s, indices := joinBlocks(parts, uint32(highest))
	s.name = f.name
	if s.Rows == 0 {
		return nil, mistake.Errorf("%s: the file has no rows", f.name)
	}
	if err := room.spend(columnBytes * int64(len(indices))); err != nil {
		return nil, err
	}
	if fromZero && !r.trained {
		r.offset = 1
	}
	s.features, s.indexOffset = highest+r.offset, r.offset
	s.columns = make([]Column, len(indices))
	for j, index := range indices {
		s.columns[j] = numberedColumn(int64(index)+r.offset, int64(index))
	}
	s.note("LIBSVM, %s, %s, indices from %d", count(s.Rows, "row"), count(s.features, "feature"), 1-r.offset)
	if fromZero && r.offset == 0 {
		s.note("has index 0, which the training file lacks; check that both number their features alike")
	}
	r.trained = true
	return s, nil
}

// parseBlocks parses the file's blocks on all cores, and reports the file's first error.
func parseBlocks(ctx context.Context, f *file, room *budget) ([]*libsvmBlock, error) {
	var parts []*libsvmBlock
	workers, running := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	var readErr error
	for running.Err() == nil {
		var text block
		if text, readErr = f.text.next(); readErr != nil {
			break
		}
		entries := bytes.Count(text.bytes, []byte{':'})
		if readErr = room.spend(12*int64(entries) + rowBytes*int64(text.lines)); readErr != nil {
			break
		}
		part := &libsvmBlock{}
		parts = append(parts, part)
		workers.Go(func() error {
			part.err = part.parse(text, entries)
			return part.err
		})
	}
	_ = workers.Wait() // the earliest error counts, not the quickest
	for _, part := range parts {
		if part.err != nil {
			return nil, mistake.Errorf("%s: %w", f.name, part.err)
		}
	}
	if readErr != nil && readErr != io.EOF {
		return nil, readErr
	}
	return parts, ctx.Err()
}

// joinBlocks makes one matrix with a column for each index in use, and returns those indices.
func joinBlocks(parts []*libsvmBlock, highest uint32) (*sample, []uint32) {
	var rows, nonzeros int
	for _, part := range parts {
		rows, nonzeros = rows+len(part.labels), nonzeros+len(part.values)
	}
	var used []uint32
	if int(highest) < 4*nonzeros {
		used = renumberByTable(parts, highest)
	} else {
		used = renumberByMap(parts)
	}
	s := &sample{
		Matrix: newSparse(rows, len(used), nonzeros), labels: make([]float64, 0, rows), lines: make([]int, 0, rows),
	}
	for _, part := range parts {
		for _, end := range part.ends {
			s.Starts = append(s.Starts, len(s.Values)+end)
		}
		for _, column := range part.indices {
			s.Indices = append(s.Indices, int32(column))
		}
		s.Values = append(s.Values, part.values...)
		s.labels = append(s.labels, part.labels...)
		s.lines = append(s.lines, part.lines...)
	}
	return s, used
}

// renumberByTable replaces each index by its rank among those in use, which it returns.
func renumberByTable(parts []*libsvmBlock, highest uint32) (used []uint32) {
	rank := make([]uint32, int(highest)+1)
	for _, part := range parts {
		for _, index := range part.indices {
			rank[index] = 1
		}
	}
	for index, seen := range rank {
		if seen != 0 {
			rank[index] = uint32(len(used))
			used = append(used, uint32(index))
		}
	}
	for _, part := range parts {
		for k, index := range part.indices {
			part.indices[k] = rank[index]
		}
	}
	return used
}

// renumberByMap does the same for hashed indices, where a table would dwarf the data.
func renumberByMap(parts []*libsvmBlock) []uint32 {
	rank := map[uint32]uint32{}
	for _, part := range parts {
		for _, index := range part.indices {
			rank[index] = 0
		}
	}
	used := slices.Sorted(maps.Keys(rank))
	for place, index := range used {
		rank[index] = uint32(place)
	}
	for _, part := range parts {
		for k, index := range part.indices {
			part.indices[k] = rank[index]
		}
	}
	return used
}
