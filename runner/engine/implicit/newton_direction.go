package implicit

import (
	"context"

	"tracker/runner/lanes"
)

// conjugateGradients holds that method's vectors, by column.
type conjugateGradients struct{ residual, search, product, free lanes.Array }

// findDirection solves (I + AᵀCA)·direction = residual on the free entries, for the curvatures C.
func (n *newton) findDirection(ctx context.Context) error {
	const squaredTolerance = 1e-12
	k := n.k
	width := n.Width
	cg := &n.cg
	for _, a := range []*lanes.Array{&cg.residual, &cg.search, &cg.product, &cg.free} {
		a.Resize(n.b.Columns, width)
	}
	clear(n.direction.Flat())
	k.Multiply(cg.free, n.orthant, n.orthant)
	k.Copy(cg.residual, n.residual)
	k.Copy(cg.search, n.residual)

	var squared, goal, next, along, forward, back, beta perLane
	k.Inner(squared[:width], cg.residual, cg.residual)
	for lane := range width {
		goal[lane] = squaredTolerance * squared[lane]
		if n.lanes[lane].done {
			goal[lane] = squared[lane]
		}
	}
	going := func(lane int) bool { return squared[lane] > goal[lane] }

	// In exact arithmetic the rank of A would do; rounding costs more.
	for range 50 + 4*min(n.b.Rows, n.b.Columns) {
		if err := ctx.Err(); err != nil {
			return err
		}
		n.RowBlocks.Gradient(cg.product, &n.b.Matrix, cg.search, func(from int, z lanes.Array) {
			k.Multiply(z, z, n.curvature.Slice(from, z.Count))
		})
		k.AddScaled(cg.product, lanes.Ones, cg.search)
		if n.L1 > 0 {
			k.Multiply(cg.product, cg.product, cg.free)
		}
		k.Inner(along[:width], cg.search, cg.product)
		for lane := range width {
			forward[lane] = 0
			if going(lane) {
				forward[lane] = squared[lane] / along[lane]
			}
			back[lane] = -forward[lane]
		}
		k.AddScaled(n.direction, forward[:], cg.search)
		k.AddScaled(cg.residual, back[:], cg.product)
		k.Inner(next[:width], cg.residual, cg.residual)

		more := false
		for lane := range width {
			beta[lane] = 0
			if going(lane) {
				beta[lane] = next[lane] / squared[lane]
				squared[lane] = next[lane]
			}
			more = more || going(lane)
		}
		if !more {
			break
		}
		k.Scale(cg.search, beta[:], cg.search)
		k.AddScaled(cg.search, lanes.Ones, cg.residual)
	}
	return nil
}
