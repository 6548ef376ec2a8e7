package dataset

import (
	"cmp"
	"context"
	"slices"

	"github.com/dustin/go-humanize"

	"tracker/runner/support/mistake"
)

// MaxEdges is the most edges that a graph of features may have.
const MaxEdges = 5_000_000

// join gives a sample the edges that its source asks for, and a column for every feature that is in one.
func (s *sample) join(ctx context.Context, source Source) (err error) {
	switch {
	case source.Edges != "":
		s.edges, err = s.readEdges(ctx, source.Edges)
	case source.Chain:
		s.edges, err = s.chain()
	}
	if err != nil || s.edges == nil {
		return err
	}
	s.joined = slices.Grow(s.joined, 2*len(s.edges))
	for _, edge := range s.edges {
		s.joined = append(s.joined, edge[:]...)
	}
	slices.Sort(s.joined)
	s.joined = slices.Compact(s.joined)

	columns := slices.Clone(s.columns)
	for _, feature := range s.joined {
		if _, found := placeOf(s.columns, feature); !found { // only a LIBSVM file leaves features out
			columns = append(columns, numberedColumn(feature, feature-s.indexOffset))
		}
	}
	slices.SortFunc(columns, func(a, b Column) int { return cmp.Compare(a.Feature, b.Feature) })
	if len(columns) > len(s.columns) {
		s.adoptColumns(&sample{Matrix: Matrix{Columns: len(columns)}, columns: columns})
	}
	return nil
}

func (s *sample) chain() (edges [][2]int64, err error) {
	switch {
	case s.features < 2:
		return nil, mistake.Errorf("%s: a chain needs at least two features, and there is only one", s.name)
	case s.features-1 > MaxEdges:
		return nil, mistake.Errorf("%s: a chain of its %s features has more than the limit of %s edges",
			s.name, humanize.Comma(s.features), humanize.Comma(MaxEdges))
	}
	for feature := int64(1); feature < s.features; feature++ {
		edges = append(edges, [2]int64{feature, feature + 1})
	}
	return edges, nil
}

// inEdge reports whether a column's feature is in an edge.
func (s *sample) inEdge(column Column) bool {
	_, found := slices.BinarySearch(s.joined, column.Feature)
	return found
}

// storedEdges turns pairs of features into pairs of columns.
func storedEdges(columns []Column, edges [][2]int64) (stored [][2]int32) {
	for _, edge := range edges {
		from, _ := placeOf(columns, edge[0])
		to, _ := placeOf(columns, edge[1])
		stored = append(stored, [2]int32{int32(from), int32(to)})
	}
	return stored
}

func placeOf(columns []Column, feature int64) (place int, found bool) {
	return slices.BinarySearchFunc(columns, feature, func(c Column, feature int64) int {
		return cmp.Compare(c.Feature, feature)
	})
}
