package lanes

import (
	"gonum.org/v1/gonum/floats"

	"tracker/runner/lanes/kernel"
	"tracker/runner/loss"
)

// Loss applies one ℓ(z, b) to a vector z for each row. It adds its offset to every z first. It is for one goroutine.
type Loss struct {
	described        *loss.Loss
	kernels          [MaxWidth + 1]*kernel.Loss // for each width
	offset           float64
	byLane           bool
	scratch, shifted Array
}

// Loss returns one of loss.All. A loss of the residual must have no offset: its labels are centred instead.
func (k *Kernels) Loss(described *loss.Loss, offset float64) *Loss {
	l := &Loss{described: described, offset: offset}
	for width, set := range k.sets {
		l.kernels[width] = set.Losses[described.Name]
	}
	if l.kernels[1] == nil {
		panic("the loss " + described.Name + " has no kernels yet: run go generate ./runner/lanes/kernel")
	}
	return l
}

// ByLane returns the same loss for lanes that read rows of their own. Each row then has a label,
// and a norm, for every lane.
func (l *Loss) ByLane() *Loss {
	return &Loss{described: l.described, kernels: l.kernels, offset: l.offset, byLane: true}
}

func (l *Loss) at(width int) *kernel.Loss { return l.kernels[width] }

// Slopes replaces each z by its slope.
func (l *Loss) Slopes(z Array, labels []float64) {
	n, w := z.Count, z.Width
	if l.isFlat(z) {
		applyFlat(z.Flat(), l.withOffset(z).Flat(), labels,
			func(width int) kernel.Elementwise { return l.at(width).LaneSlopes })
		return
	}
	l.at(w).Slopes(z.packed(n, w), z.packed(n, w), first(labels, n), &l.offset, n, w)
}

// withOffset is for the kernels that do not add the offset themselves. It leaves z as it is.
func (l *Loss) withOffset(z Array) Array {
	if l.offset == 0 {
		return z
	}
	l.shifted.Resize(z.Count, z.Width)
	copy(l.shifted.Flat(), z.Flat())
	floats.AddConst(l.offset, l.shifted.Flat())
	return l.shifted
}

// Add adds to out each row's loss, less its reference.
func (l *Loss) Add(out []float64, z Array, labels, reference []float64) {
	if !l.isFlat(z) {
		l.addLosses(Repeat(out[:z.Width], z.Count), z, labels, reference)
		return
	}
	l.scratch.Resize(z.Count, z.Width)
	l.Each(l.scratch, z, labels, reference)
	losses := l.scratch.Flat()
	for lane, sum := range out[:z.Width] {
		for i := lane; i < len(losses); i += z.Width {
			sum += losses[i]
		}
		out[lane] = sum
	}
}

// Each sets out to each row's loss, less its reference.
func (l *Loss) Each(out, z Array, labels, reference []float64) {
	if !l.isFlat(z) {
		clear(out.Flat())
		l.addLosses(out, z, labels, reference)
		return
	}
	z = l.withOffset(z)
	l.prepare(out, z)
	applyFlat(out.Flat(), z.Flat(), labels, func(width int) kernel.Elementwise { return l.at(width).LaneLosses })
	losses := out.Flat()
	for lane := range out.Width {
		for row, less := range reference[:out.Count] {
			losses[row*out.Width+lane] -= less
		}
	}
}

func (l *Loss) addLosses(out, z Array, labels, reference []float64) {
	n, w := z.Count, z.Width
	l.scratch.Resize(n, w)
	z = l.withOffset(z)
	l.prepare(l.scratch, z)
	l.at(w).Losses(out.start(n, w), out.step(), l.scratch.data, z.packed(n, w),
		first(labels, n), first(reference, n), n, w)
}

func (l *Loss) prepare(out, z Array) {
	if l.at(1).Prepare != nil {
		applyFlat(out.Flat(), z.Flat(), z.Flat(), func(width int) kernel.Elementwise { return l.at(width).Prepare })
	}
}

// rowLanes is how many rows of a single run are taken as the lanes of one vector.
const rowLanes = 16

// isFlat reports whether there is a label for each number of z, and enough of them to fill registers.
func (l *Loss) isFlat(z Array) bool { return l.byLane || z.Width == 1 && z.Count >= rowLanes }

// applyFlat applies an elementwise kernel to plain numbers, rowLanes at a time.
func applyFlat(out, a, b []float64, at func(width int) kernel.Elementwise) {
	for done := 0; done < len(out); {
		w := min(rowLanes, len(out)-done)
		count := (len(out) - done) / w
		at(w)(&out[done], w, first(a[done:], count*w), w, first(b[done:], count*w), w, count, w)
		done += count * w
	}
}

// ImplicitSlopes replaces each z by the s with s = ℓ′(shrink·z + offset − reach·norm·s, b).
// Shrink and reach go by lane, and norms and labels by row.
func (l *Loss) ImplicitSlopes(z Array, shrink, reach, labels, norms []float64) {
	n, w := z.Count, z.Width
	l.scratch.Resize(n*loss.Slots, w)
	solve := l.at(w).Implicit
	count := n
	if l.byLane {
		solve = l.at(w).LaneImplicit
		count = n * w
	}
	solve(z.packed(n, w), z.packed(n, w), first(shrink, w), first(reach, w), first(labels, count), first(norms, count),
		&l.offset, l.scratch.data, n, w)
}
