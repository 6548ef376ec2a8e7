package lanes

import "tracker/runner/lanes/kernel"

// Loss applies one ℓ(z, b), whose slope is h(z) − b, to a vector z for each row. It is for one goroutine.
type Loss struct {
	k       *Kernels
	model   int
	scratch Array
}

// Linear is (z − b)²/2.
func (k *Kernels) Linear() *Loss { return &Loss{k: k, model: kernel.Linear} }

// Logistic is log(1 + eᶻ) − bz, for labels 0 and 1.
func (k *Kernels) Logistic() *Loss { return &Loss{k: k, model: kernel.Logistic} }

// Poisson is eᶻ − bz.
func (k *Kernels) Poisson() *Loss { return &Loss{k: k, model: kernel.Poisson} }

func (l *Loss) at(width int) *kernel.Model { return &l.k.sets[width].Models[l.model] }

// Slopes replaces each z by its slope.
func (l *Loss) Slopes(z Array, labels []float64) {
	n, w := z.Count, z.Width
	l.at(w).Slopes(z.packed(n, w), z.packed(n, w), first(labels, n), n, w)
}

// Add adds to out each row's loss, less its reference.
func (l *Loss) Add(out []float64, z Array, labels, reference []float64) {
	n, w := z.Count, z.Width
	l.at(w).Losses(first(out, w), z.packed(n, w), first(labels, n), first(reference, n), n, w)
}

// ImplicitSlopes replaces each z by the s with s = h(shrink·z − reach·norm·s) − b.
// Shrink and reach go by lane, and norms and labels by row.
func (l *Loss) ImplicitSlopes(z Array, shrink, reach, labels, norms []float64) {
	n, w := z.Count, z.Width
	l.scratch.Resize(n*kernel.ImplicitScratch, w)
	l.at(w).Implicit(z.packed(n, w), z.packed(n, w), first(shrink, w), first(reach, w), first(labels, n), first(norms, n), l.scratch.data, n, w)
}
