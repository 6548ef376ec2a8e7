package method

import "tracker/runner/lanes/program"

// Vector is an expression for a vector with one entry a feature. It lasts for one call of a rule.
type Vector struct {
	recorder *Recorder
	sum      int // in the recorder
}

// Times returns c·v.
func (v Vector) Times(c float64) Vector {
	if v.recorder.repeating {
		v.recorder.give(c)
		return v
	}
	return v.recorder.scale(v, c)
}

// Plus returns v + w.
func (v Vector) Plus(w Vector) Vector {
	if v.recorder.repeating {
		return v
	}
	return v.recorder.add(v, one, w)
}

// Minus returns v − w.
func (v Vector) Minus(w Vector) Vector {
	if v.recorder.repeating {
		return v
	}
	return v.recorder.add(v, minusOne, w)
}

// Product multiplies v by w, entry by entry.
func (v Vector) Product(w Vector) Vector { return v.recorder.apply(program.Product, v, w) }

// Over divides v by w, entry by entry.
func (v Vector) Over(w Vector) Vector { return v.recorder.apply(program.Quotient, v, w) }

// Root takes the square root of each entry.
func (v Vector) Root() Vector {
	v = v.computed()
	return v.recorder.apply(program.Root, v, v)
}

// Threshold moves each entry of v towards zero by that of t: soft thresholding.
func (v Vector) Threshold(t Vector) Vector { return v.recorder.apply(program.Threshold, v, t) }

// computed returns v as a single value, so that later uses do not work it out again.
func (v Vector) computed() Vector {
	if v.recorder.repeating {
		return v
	}
	return v.recorder.single(v.recorder.value(v), one)
}
