package lanes

// What the layers of a network are made of.

// MultiplyAdd adds a·b to out.
func (k *Kernels) MultiplyAdd(out, a, b Array) { elementwise(k.sets[out.Width].MultiplyAdd, out, a, b) }

// LaneProducts sets outᵢ = startᵢ + Σ a[i·rowStep + k·innerStep]·xₖ. Unlike a matrix of data, a differs from lane to lane.
func (k *Kernels) LaneProducts(out, start, a Array, rowStep, innerStep int, x Array) {
	rows, inner, w := out.Count, x.Count, out.Width
	k.sets[w].LaneProduct(out.packed(rows, w), start.start(rows, w), start.step(),
		a.packed((rows-1)*rowStep+(inner-1)*innerStep+1, w), rowStep*w, innerStep*w, x.start(inner, w), x.step(), rows, inner, w)
}

// Every views count vectors, from the given one on and so many apart.
func (a Array) Every(from, apart, count int) Array {
	whole := a.Slice(from, (count-1)*apart+1)
	return view(whole.data, count, a.Width, apart*a.step())
}

// Activation applies one to the entries of arrays.
type Activation struct {
	k    *Kernels
	tanh bool
}

// Tanh is the hyperbolic tangent, to within about 2e-16.
func (k *Kernels) Tanh() Activation { return Activation{k, true} }

// ReLU is max(z, 0), whose slope at 0 is taken to be 0.
func (k *Kernels) ReLU() Activation { return Activation{k, false} }

// Apply replaces each z by its value.
func (f Activation) Apply(z Array) {
	if set := f.k.sets[z.Width]; f.tanh {
		elementwise(set.Tanh, z, z, z)
	} else {
		elementwise(set.Greater, z, z, like(z, Zeros))
	}
}

// TimesSlope multiplies v by the slope where the activation has the given values.
func (f Activation) TimesSlope(v, values Array) {
	if set := f.k.sets[v.Width]; f.tanh {
		elementwise(set.TimesTanhSlope, v, values, v)
	} else {
		elementwise(set.WherePositive, v, values, v)
	}
}

// AddBend adds to out v times the change of the slope, where the values change by change. It uses up change.
func (f Activation) AddBend(out, v, values, change Array) {
	if f.tanh { // its slope is 1 − value²
		f.k.Multiply(change, change, values)
		f.k.Multiply(change, change, v)
		f.k.AddScaled(out, NewVector(out.Width, -2), change)
	}
}
