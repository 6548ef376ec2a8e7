package lanes

import (
	"slices"
	"unsafe"

	"tracker/runner/lanes/kernel"
	"tracker/runner/lanes/program"
)

// Zeros and Ones are vectors of the greatest width. Nothing writes to them.
var (
	Zeros      = make([]float64, MaxWidth)
	Ones       = slices.Repeat([]float64{1}, MaxWidth)
	minusOnes  = slices.Repeat([]float64{-1}, MaxWidth)
	negligible = slices.Repeat([]float64{program.Negligible}, MaxWidth)
)

func elementwise(f kernel.Elementwise, out, a, b Array) {
	n, w := out.Count, out.Width
	f(out.start(n, w), out.step(), a.start(n, w), a.step(), b.start(n, w), b.step(), n, w)
}

// like repeats the first lanes of v in the shape of a.
func like(a Array, v []float64) Array { return Repeat(v[:a.Width], a.Count) }

// Multiply sets out = a·b.
func (k *Kernels) Multiply(out, a, b Array) { elementwise(k.sets[out.Width].Multiply, out, a, b) }

// Scale sets out = c·a, with a c for each lane.
func (k *Kernels) Scale(out Array, c []float64, a Array) { k.Multiply(out, a, like(out, c)) }

// Copy sets out = a.
func (k *Kernels) Copy(out, a Array) { k.Scale(out, Ones, a) }

// CopyLanes is Copy in the lanes where chosen is positive.
func (k *Kernels) CopyLanes(out, a Array, chosen []float64) {
	elementwise(k.sets[out.Width].CopyWhere, out, a, like(out, chosen))
}

// AddScaled adds c·a to out, with a c for each lane.
func (k *Kernels) AddScaled(out Array, c []float64, a Array) {
	elementwise(k.sets[out.Width].MultiplyAdd, out, a, like(out, c))
}

// Subtract takes a from out.
func (k *Kernels) Subtract(out, a Array) { k.AddScaled(out, minusOnes, a) }

// Inner sets out = Σ aⱼ·bⱼ.
func (k *Kernels) Inner(out []float64, a, b Array) {
	n, w := a.Count, a.Width
	k.sets[w].Inner(first(out, w), a.start(n, w), a.step(), b.start(n, w), b.step(), n, w)
}

// Divide sets out = a/b.
func (k *Kernels) Divide(out, a, b Array) { elementwise(k.sets[out.Width].Divide, out, a, b) }

// Threshold sets out to a, moved towards zero by each lane's t.
func (k *Kernels) Threshold(out, a Array, t []float64) {
	elementwise(k.sets[out.Width].Threshold, out, a, like(out, t))
}

// Flush sets the negligible numbers of a to zero.
func (k *Kernels) Flush(a Array) { elementwise(k.sets[a.Width].Flush, a, a, like(a, negligible)) }

// Affine sets outⱼ = scaleⱼ·xⱼ + shiftⱼ.
func (k *Kernels) Affine(out, x Array, scale, shift []float64) {
	n, w := out.Count, out.Width
	k.sets[w].Affine(out.start(n, w), out.step(), x.start(n, w), x.step(), first(scale, n), first(shift, n), n, w)
}

// Broadcast sets every lane of outⱼ to numbersⱼ, which must be finite.
func (k *Kernels) Broadcast(out Array, numbers []float64) {
	k.Affine(out, like(out, Zeros), numbers, numbers)
}

// AddDistance adds ‖x − centre‖² to out.
func (k *Kernels) AddDistance(out []float64, x Array, centre []float64) {
	n, w := x.Count, x.Width
	k.sets[w].Distance(first(out, w), x.start(n, w), x.step(), first(centre, n), n, w)
}

// Quadratic is the function Σ HalfCurvatureⱼ·e² + Slopeⱼ·e + L1·(|xⱼ| − |Centreⱼ|) of e = xⱼ − Centreⱼ.
type Quadratic struct {
	Centre, HalfCurvature, Slope []float64
	L1                           float64
}

// AddQuadratic adds its value at x to out.
func (k *Kernels) AddQuadratic(out []float64, x Array, b *Quadratic) {
	n, w := x.Count, x.Width
	k.sets[w].Quadratic(first(out, w), x.start(n, w), x.step(), first(b.Centre, n),
		first(b.HalfCurvature, n), first(b.Slope, n), &b.L1, n, w)
}

// Prefetch starts to load a row, and some more numbers, into the cache.
func (k *Kernels) Prefetch(values []float64, indices []int32, more []float64) {
	k.sets[0].Prefetch(unsafe.SliceData(values), len(values),
		(*float64)(unsafe.Pointer(unsafe.SliceData(indices))), len(indices)/2, unsafe.SliceData(more), len(more))
}
