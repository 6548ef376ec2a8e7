package lanes

// The parts of Newton's method for share·loss(x) + ‖x − start‖²/2 + limit·‖x‖₁, which keeps to an orthant.
// The arrays have no gaps.

// OrthantResidual turns the loss's gradient into minus the least subgradient of the whole.
// It sets orthant to the sign that each entry of x may take, or to 0 for one that must stay at zero.
func (k *Kernels) OrthantResidual(gradient, orthant, x, start Array, share, limit []float64) {
	n, w := x.Count, x.Width
	k.sets[w].Orthant.Residual(gradient.packed(n, w), orthant.packed(n, w), x.packed(n, w), start.packed(n, w),
		first(share, w), first(limit, w), n, w)
}

// BlockWrongSigns holds at zero the entries that a direction would take out of their orthant at once.
// It sets blocked to 1 in each lane that has any.
func (k *Kernels) BlockWrongSigns(blocked []float64, residual, orthant, x, direction Array) {
	n, w := x.Count, x.Width
	k.sets[w].Orthant.Block(residual.packed(n, w), orthant.packed(n, w), x.packed(n, w), direction.packed(n, w),
		first(blocked, w), n, w)
}

// FindKinks sets kinks to the step along a direction at which each entry reaches zero, or to infinity.
// It lowers least to the least of them.
func (k *Kernels) FindKinks(least []float64, kinks, x, direction Array) {
	n, w := x.Count, x.Width
	k.sets[w].Orthant.Kinks(kinks.packed(n, w), x.packed(n, w), direction.packed(n, w), first(least, w), n, w)
}

// MoveInOrthant sets out to x + step·direction, but stops each entry at zero.
func (k *Kernels) MoveInOrthant(out, kinks, x, direction Array, step []float64) {
	n, w := x.Count, x.Width
	k.sets[w].Orthant.Move(out.packed(n, w), kinks.packed(n, w), x.packed(n, w),
		direction.packed(n, w), first(step, w), n, w)
}

// AddProximalPenalty adds ‖x − start‖²/2 + limit·‖x‖₁ to sum.
func (k *Kernels) AddProximalPenalty(sum []float64, x, start Array, limit []float64) {
	n, w := x.Count, x.Width
	k.sets[w].Orthant.AddPenalty(x.packed(n, w), start.packed(n, w), first(limit, w), first(sum, w), n, w)
}
