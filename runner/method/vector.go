package method

import "tracker/runner/lanes/program"

// Vector is an expression for a vector with one entry a feature. It lasts for one call of a rule.
type Vector struct {
	recorder *Recorder
	terms    []term
}

// term is one part of a linear combination. Plain marks a weight of ±1 that no setting changes.
type term struct {
	value  program.Value
	plain  bool
	weight float64
}

// Times returns c·v.
func (v Vector) Times(c float64) Vector {
	scaled := v.recorder.copyTerms(v.terms, 0)
	for i := range scaled {
		scaled[i].weight *= c
		scaled[i].plain = false
	}
	return Vector{v.recorder, scaled}
}

// Plus returns v + w.
func (v Vector) Plus(w Vector) Vector { return v.add(1, w) }

// Minus returns v − w.
func (v Vector) Minus(w Vector) Vector { return v.add(-1, w) }

func (v Vector) add(sign float64, w Vector) Vector {
	sum := v.recorder.copyTerms(v.terms, len(w.terms))
next:
	for _, t := range w.terms {
		t.weight *= sign
		for i := range sum {
			if sum[i].value == t.value {
				sum[i] = term{t.value, false, sum[i].weight + t.weight}
				continue next
			}
		}
		sum = append(sum, t)
	}
	return Vector{v.recorder, sum}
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
func (v Vector) computed() Vector { return v.recorder.single(v.recorder.value(v)) }
