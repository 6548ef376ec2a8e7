package implicit

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/portable"
)

// rowSpace is a small batch in an orthonormal basis of its own rows. Without l1 a joint step moves only
// there, so it is solved in as many dimensions as the batch has rows.
type rowSpace struct {
	basis dataset.Matrix // a direction in each row
	batch sampling.Batch
	start lanes.Array
}

func hasSmallRowSpace(b *sampling.Batch) bool { return b.Rows <= 64 && 2*b.Rows <= b.Columns }

// find uses Gram–Schmidt twice over, which leaves the basis orthogonal to rounding.
func (p *rowSpace) find(b *sampling.Batch) {
	p.basis = dataset.Matrix{Columns: b.Columns, Values: p.basis.Values[:0]}
	reduced := &p.batch
	reduced.Rows, reduced.Columns, reduced.Labels = b.Rows, b.Rows, b.Labels
	reduced.Norms = b.Norms
	reduced.Counts = b.Counts
	reduced.Total = b.Total
	reduced.Values = append(reduced.Values[:0], make([]float64, b.Rows*b.Rows)...)
	for i := range b.Rows {
		p.basis.Values = append(p.basis.Values, make([]float64, b.Columns)...)
		_, rest := p.basis.Row(i)
		if indices, values := b.Row(i); b.Sparse() {
			for k, column := range indices {
				rest[column] = values[k]
			}
		} else {
			copy(rest, values)
		}
		_, coordinates := reduced.Row(i)
		length := portable.Norm(rest)
		for range 2 {
			for k := range i {
				_, direction := p.basis.Row(k)
				along := portable.Dot(direction, rest)
				portable.AddScaled(rest, -along, direction)
				coordinates[k] += along
			}
		}
		// A row that the others already span, such as one drawn twice, adds no direction.
		left := portable.Norm(rest)
		if left > 1e-14*length {
			coordinates[i] = left
			floats.Scale(1/left, rest)
		} else {
			clear(rest)
		}
	}
	p.basis.Rows = b.Rows
}

// jointInRowSpace sets the wanted lanes of move to the joint step's.
func (s *Solver) jointInRowSpace(ctx context.Context, b *sampling.Batch, wanted laneSet) error {
	p := &s.rowSpace
	p.find(b)
	p.batch.ColumnList = s.train.ColumnList
	p.start.Resize(b.Rows, s.Width)
	s.k.Dots(p.start, &p.basis, 0, s.Start)
	if err := s.newtonStep(ctx, &p.batch, p.start, wanted); err != nil {
		return err
	}
	s.k.Subtract(s.newton.end, p.start)
	s.k.Spread(s.Move, true, &p.basis, 0, s.newton.end)
	return nil
}
