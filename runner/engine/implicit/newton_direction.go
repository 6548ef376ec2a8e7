package implicit

import (
	"context"

	"tracker/runner/lanes"
	"tracker/runner/problem/linalg"
)

// conjugateGradients solves a system in each lane. It is its own linalg.Arithmetic.
type conjugateGradients struct {
	method  linalg.Conjugate[lanes.Array, perLane]
	k       *lanes.Kernels
	free    lanes.Array // by column: 1 where an entry may move
	going   laneSet     // the others wait unchanged
	numbers perLane     // for the kernels, since a local copy would be allocated
}

// findDirection solves (I + AᵀCA)·direction = residual on the free entries, for the curvatures C.
func (n *newton) findDirection(ctx context.Context) error {
	const squaredTolerance = 1e-12
	method := n.startConjugateGradients()
	first := method.Size
	n.cg.going = n.lanesWhere(func(lane int) bool { return !n.lanes[lane].done })

	// In exact arithmetic the rank of A would do; rounding costs more.
	for range 50 + 4*min(n.b.Rows, n.b.Columns) {
		n.cg.going &= n.lanesWhere(func(lane int) bool { return method.Size[lane] > squaredTolerance*first[lane] })
		if n.cg.going == 0 || ctx.Err() != nil {
			break
		}
		method.Step(method.Curvature())
	}
	return ctx.Err()
}

func (n *newton) startConjugateGradients() *linalg.Conjugate[lanes.Array, perLane] {
	method := &n.cg.method
	if method.Arithmetic == nil {
		n.cg.k = n.k
		method.Arithmetic = &n.cg
		method.Apply = n.applyHessian
		method.Precondition = func(_, v lanes.Array) lanes.Array { return v }
	}
	for _, a := range []*lanes.Array{&method.Residual, &method.Direction, &method.Image, &n.cg.free} {
		a.Resize(n.b.Columns, n.Width)
	}
	n.k.Multiply(n.cg.free, n.orthant, n.orthant)
	n.k.Copy(method.Residual, n.residual)
	method.X = n.direction
	clear(method.X.Flat())
	clear(method.Direction.Flat())
	method.Start()
	return method
}

// applyHessian sets dst to (I + AᵀCA)·v on the free entries.
func (n *newton) applyHessian(dst, v lanes.Array) {
	n.RowBlocks.Gradient(dst, &n.b.Matrix, v, func(from int, z lanes.Array) {
		n.k.Multiply(z, z, n.curvature.Slice(from, z.Count))
	})
	n.k.AddScaled(dst, lanes.Ones, v)
	if n.L1 > 0 {
		n.k.Multiply(dst, dst, n.cg.free)
	}
}

func (c *conjugateGradients) Dot(u, v lanes.Array) perLane {
	c.k.Inner(c.numbers[:u.Width], u, v)
	return c.numbers
}

func (c *conjugateGradients) Div(a, b perLane) (ratios perLane) {
	for lane := range c.free.Width {
		if c.going.has(lane) {
			ratios[lane] = a[lane] / b[lane]
		}
	}
	return ratios
}

func (c *conjugateGradients) Neg(a perLane) perLane {
	for lane := range c.free.Width {
		a[lane] = -a[lane]
	}
	return a
}

func (c *conjugateGradients) AddScaled(dst lanes.Array, factors perLane, v lanes.Array) {
	c.numbers = factors
	c.k.AddScaled(dst, c.numbers[:], v)
}

func (c *conjugateGradients) ScaleAndAdd(dst lanes.Array, factors perLane, v lanes.Array) {
	c.numbers = factors
	c.k.Scale(dst, c.numbers[:], dst)
	c.k.AddScaled(dst, lanes.Ones, v)
}
