package portable

// Sum is a running sum that keeps its rounding errors, which doubles its precision.
type Sum struct{ high, low float64 }

// Add returns s + x.
func (s Sum) Add(x float64) Sum {
	x = float64(x) // which may be a product
	high := s.high + x
	kept := high - s.high
	return Sum{high, s.low + ((s.high - (high - kept)) + (x - kept))}
}

// Value rounds the sum.
func (s Sum) Value() float64 { return s.high + s.low }

// Total returns Σ vᵢ.
func Total(v []float64) float64 {
	var sum Sum
	for _, x := range v {
		sum = sum.Add(x)
	}
	return sum.Value()
}

// Mean returns the mean of v. Gonum's sums in an order that depends on the processor and on where v lies.
func Mean(v []float64) float64 { return Total(v) / float64(len(v)) }

// MeanOf returns the mean of f(vᵢ).
func MeanOf(v []float64, f func(float64) float64) float64 {
	var sum Sum
	for _, x := range v {
		sum = sum.Add(f(x))
	}
	return sum.Value() / float64(len(v))
}
