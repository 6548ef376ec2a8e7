package engine

import (
	"slices"

	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
)

// MixesSeeds reports whether runs with different seeds can share a pack. Each lane then reads rows of its own,
// which costs about twice as much as shared ones do, but far less than leaving lanes empty.
func (s *Spec) MixesSeeds() bool {
	return s.samples() && !s.samplesSparseRows() && !s.counted() && !s.solves() && !s.Plan.HasRandomEpochs()
}

// ownRows are the draws of a tile whose lanes have different seeds.
type ownRows struct {
	tile    *tile
	streams []sampling.Stream
	rows    []int32 // of the steps being taken: by draw and then by lane
	drawn   []int32 // one lane's

	recent [2]ownRow // at an even and at an odd index
}

// ownRow has each lane's row at one index among the draws.
type ownRow struct {
	lanes.Row
	index int
}

func newOwnRows(t *tile) *ownRows {
	o := &ownRows{tile: t}
	p := t.pack
	for _, seed := range p.seeds[t.first:][:t.width] {
		o.streams = append(o.streams, p.spec.stream(seed))
	}
	for i := range o.recent {
		values := lanes.NewArray(p.train.Columns, t.width).Flat()
		o.recent[i].Row = lanes.Row{Indices: p.train.ColumnList, Values: values, ByLane: true}
	}
	return o
}

// listedPerRow is the number of entries that each row has in the tile's lists of rows.
func (t *tile) listedPerRow() int {
	if t.ownRows != nil {
		return t.width
	}
	return 1
}

// draw finds so many rows of each lane, from a position in the streams on.
func (o *ownRows) draw(position int64, count int) {
	width := len(o.streams)
	o.drawn = slices.Grow(o.drawn[:0], count)[:count]
	o.rows = slices.Grow(o.rows[:0], (count+1)*width)[:(count+1)*width]
	for lane := range o.streams {
		o.streams[lane].Fill(o.drawn, position)
		for index, row := range o.drawn {
			o.rows[index*width+lane] = row
		}
	}
	clear(o.rows[count*width:]) // these are only prefetched
	o.recent[0].index, o.recent[1].index = -1, -1
}

// row returns the lanes' rows at an index. They last until those two further on are asked for.
func (o *ownRows) row(index int) *lanes.Row {
	p, r := o.tile.pack, &o.recent[index%2]
	if r.index != index {
		r.index = index
		p.k.Interleave(r.Vectors(), &p.train.Matrix, o.rows[index*o.tile.width:][:o.tile.width])
	}
	return &r.Row
}
