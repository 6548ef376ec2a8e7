// Package dd is double-double arithmetic: a number is the sum of two float64s, and has about 32 digits.
//
// An operation errs by a few units of 2⁻¹⁰⁶ of its operands' size. The conversions keep the compiler from
// fusing a product with a sum, which would spoil the error terms.
package dd

import "math"

// Number is High + Low, where High is the sum rounded.
type Number struct{ High, Low float64 }

// From returns x as a Number.
func From(x float64) Number { return Number{High: x} }

// twoSum returns a + b rounded, and what the rounding lost.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	kept := sum - a
	return sum, (a - (sum - kept)) + (b - kept)
}

func normalised(high, low float64) Number {
	sum := high + low
	return Number{sum, low - (sum - high)}
}

// Product returns ab exactly.
func Product(a, b float64) Number {
	high := float64(a * b)
	return Number{high, math.FMA(a, b, -high)}
}

// Add returns a + b.
func (a Number) Add(b Number) Number {
	high, lost := twoSum(a.High, b.High)
	return normalised(high, lost+(a.Low+b.Low))
}

// Neg returns −a.
func (a Number) Neg() Number { return Number{-a.High, -a.Low} }

// Abs returns |a|.
func (a Number) Abs() Number {
	if a.High < 0 {
		return a.Neg()
	}
	return a
}

// Sub returns a − b.
func (a Number) Sub(b Number) Number { return a.Add(b.Neg()) }

// Mul returns ab.
func (a Number) Mul(b Number) Number {
	p := Product(a.High, b.High)
	return normalised(p.High, p.Low+(float64(a.High*b.Low)+float64(a.Low*b.High)))
}

// Scale returns ca.
func (a Number) Scale(c float64) Number {
	p := Product(a.High, c)
	return normalised(p.High, math.FMA(a.Low, c, p.Low))
}

// Div returns a/b.
func (a Number) Div(b Number) Number {
	first := a.High / b.High
	return normalised(first, a.Sub(b.Mul(From(first))).High/b.High)
}

// Sqrt returns √a for a > 0.
func (a Number) Sqrt() Number {
	first := math.Sqrt(a.High)
	return normalised(first, a.Sub(Product(first, first)).High/(2*first))
}

// Vector returns v as Numbers.
func Vector(v []float64) []Number {
	numbers := make([]Number, len(v))
	for j, x := range v {
		numbers[j].High = x
	}
	return numbers
}

// Rounded returns v as float64s.
func Rounded(v []Number) []float64 {
	rounded := make([]float64, len(v))
	for j, x := range v {
		rounded[j] = x.High
	}
	return rounded
}

// Dot returns u·v. The vector v may be longer.
func Dot(u, v []Number) Number {
	var high, low, lost float64
	for j, b := range v[:len(u)] {
		a := u[j]
		p := Product(a.High, b.High)
		high, lost = twoSum(high, p.High)
		low += lost + (p.Low + (float64(a.High*b.Low) + float64(a.Low*b.High)))
	}
	high, low = twoSum(high, low)
	return Number{high, low}
}

// AddScaled adds c·v to the start of dst.
func AddScaled(dst []Number, c Number, v []Number) {
	for j, x := range v {
		dst[j] = dst[j].Add(c.Mul(x))
	}
}

// DotSparse returns u·v for a u with the given values at the given indices, or dense if those are nil.
func DotSparse(indices []int32, values, v []float64) Number {
	var high, low, lost float64
	for k, value := range values {
		if indices != nil {
			k = int(indices[k])
		}
		p := Product(value, v[k])
		high, lost = twoSum(high, p.High)
		low += lost + p.Low
	}
	high, low = twoSum(high, low)
	return Number{high, low}
}

// DotMixed is DotSparse for a v of Numbers.
func DotMixed(indices []int32, values []float64, v []Number) (sum Number) {
	for k, value := range values {
		if indices != nil {
			k = int(indices[k])
		}
		sum = sum.Add(v[k].Scale(value))
	}
	return sum
}

// AddSparse adds c·u to dst, for a u like DotSparse's.
func AddSparse(dst []Number, c Number, indices []int32, values []float64) {
	for k, value := range values {
		if indices != nil {
			k = int(indices[k])
		}
		p := Product(c.High, value)
		high, lost := twoSum(dst[k].High, p.High)
		dst[k] = normalised(high, lost+(dst[k].Low+(p.Low+float64(c.Low*value))))
	}
}
