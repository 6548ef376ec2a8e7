package lanes

// What the layers of a network are made of.

// MultiplyAdd adds a·b to out.
func (k *Kernels) MultiplyAdd(out, a, b Array) { elementwise(k.sets[out.Width].MultiplyAdd, out, a, b) }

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
	set := f.k.sets[z.Width]
	if f.tanh {
		elementwise(set.Tanh, z, z, z)
	} else {
		elementwise(set.Greater, z, z, like(z, Zeros))
	}
}

// TimesSlope multiplies v by the slope where the activation has the given values.
func (f Activation) TimesSlope(v, values Array) {
	set := f.k.sets[v.Width]
	if f.tanh {
		elementwise(set.TimesTanhSlope, v, values, v)
	} else {
		elementwise(set.WherePositive, v, values, v)
	}
}

// AddCurvature adds to out v times the change of the slope, where the values change by change. It uses up change.
func (f Activation) AddCurvature(out, v, values, change Array) {
	if f.tanh { // its slope is 1 − value²
		f.k.Multiply(change, change, values)
		f.k.Multiply(change, change, v)
		f.k.AddScaled(out, NewVector(out.Width, -2), change)
	}
}
