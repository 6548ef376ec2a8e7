package implicit

import (
	"context"

	"tracker/runner/dataset"
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/problem/linalg"
)

// rowSpace is a small batch in an orthonormal basis of its own rows. Without l1 a joint step moves only
// there, so it is solved in as many dimensions as the batch has rows.
type rowSpace struct {
	basis dataset.Matrix // a direction in each row
	batch sampling.Batch
	start lanes.Array
}

func hasSmallRowSpace(b *sampling.Batch) bool { return b.Rows <= 64 && 2*b.Rows <= b.Columns }

func (p *rowSpace) find(b *sampling.Batch) {
	reduced := &p.batch
	linalg.RowBasis(&b.Matrix, &reduced.Matrix, &p.basis)
	reduced.Labels = b.Labels
	reduced.Norms = b.Norms
	reduced.Counts = b.Counts
	reduced.Total = b.Total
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
