package linalg

import (
	"cmp"
	"math"
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/portable"
)

// The singular value decomposition of Golub and Reinsch. Gonum's rounds differently on different processors.

// Singular returns a finite matrix's singular values from the greatest down, and its right singular vectors as rows.
// It leaves out those that rounding alone could explain.
func Singular(a *dataset.Matrix) (values []float64, vectors dataset.Matrix) {
	work := &dataset.Matrix{Rows: a.Rows, Columns: a.Columns, Values: slices.Clone(a.Dense())}
	unit := portable.Unit(work.Values)
	for k := range work.Values {
		work.Values[k] /= unit
	}
	b, reflections := bidiagonalise(work)
	b.diagonalise()

	var order []int
	for k, value := range b.diagonal {
		order = append(order, k)
		b.diagonal[k] = math.Abs(value)
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(b.diagonal[j], b.diagonal[i]) })
	negligible := slices.Max(append(b.diagonal, 0)) * float64(max(a.Rows, a.Columns)) * 0x1p-52
	order = slices.DeleteFunc(order, func(k int) bool { return b.diagonal[k] <= negligible })

	values = make([]float64, len(order))
	vectors = dataset.Matrix{Rows: len(order), Columns: a.Columns, Values: make([]float64, len(order)*a.Columns)}
	split(len(order), pieces(&vectors, 0), func(_, from, to int) {
		for i := from; i < to; i++ {
			values[i] = b.diagonal[order[i]] * unit
			vector := denseRow(&vectors, i)
			copy(vector, b.vectors[order[i]])
			for k, r := range slices.Backward(reflections) {
				r.apply(vector[k:])
			}
		}
	})
	return values, vectors
}

// reflection is Householder's I − factor·vvᵀ.
type reflection struct {
	v      []float64
	factor float64
}

// reflectionOf returns the one that leaves only x's first entry, and what that becomes. It keeps x for itself.
func reflectionOf(x []float64) (r reflection, first float64) {
	if portable.Norm(x[1:]) == 0 {
		return reflection{x, 0}, x[0]
	}
	first = -math.Copysign(portable.Norm(x), x[0])
	lead := x[0] - first
	for j := range x {
		x[j] /= lead
	}
	x[0] = 1
	return reflection{x, -lead / first}, first
}

func (r reflection) apply(x []float64) { portable.AddScaled(x, -r.factor*portable.Dot(r.v, x), r.v) }

// bidiagonal is an upper bidiagonal matrix, and the product of the rotations that its columns have had, transposed.
type bidiagonal struct {
	diagonal, above []float64
	vectors         [][]float64
}

// bidiagonalise uses up a. Reflection k acts on the columns from k on.
func bidiagonalise(a *dataset.Matrix) (b bidiagonal, reflections []reflection) {
	size := min(a.Rows, a.Columns)
	b = bidiagonal{diagonal: make([]float64, size), above: make([]float64, size)}
	reflections = make([]reflection, size)
	below := make([]float64, size)
	column := make([]float64, a.Rows)
	mix := make([]float64, a.Columns)
	for k := range size {
		b.vectors = append(b.vectors, make([]float64, size))
		b.vectors[k][k] = 1

		reflections[k], b.diagonal[k] = reflectionOf(denseRow(a, k)[k:])
		if k+1 == a.Rows {
			break
		}
		for i := k + 1; i < a.Rows; i++ {
			reflections[k].apply(denseRow(a, i)[k:])
			column[i] = denseRow(a, i)[k]
		}
		var left reflection
		left, below[k] = reflectionOf(column[k+1:])
		clear(mix)
		for i, share := range left.v {
			portable.AddScaled(mix[k+1:], share, denseRow(a, k+1+i)[k+1:])
		}
		for i, share := range left.v {
			portable.AddScaled(denseRow(a, k+1+i)[k+1:], -left.factor*share, mix[k+1:])
		}
	}
	// That left the second diagonal below the first. Rotations of the rows take it above.
	for k := range size {
		var r rotation
		r, b.diagonal[k] = rotationOf(b.diagonal[k], below[k])
		if k+1 < size {
			b.above[k], b.diagonal[k+1] = r.apply(0, b.diagonal[k+1])
		}
	}
	return b, reflections
}

type rotation struct{ cos, sin float64 }

// rotationOf returns the one that turns (x, y) into (length, 0).
func rotationOf(x, y float64) (r rotation, length float64) {
	if y == 0 {
		return rotation{1, 0}, x
	}
	length = portable.Norm([]float64{x, y})
	return rotation{x / length, y / length}, length
}

func (r rotation) apply(x, y float64) (float64, float64) {
	return float64(r.cos*x) + float64(r.sin*y), float64(r.cos*y) - float64(r.sin*x)
}

// diagonalise leaves the singular values on the diagonal, with either sign. The matrix's largest entry must be about 1.
func (b bidiagonal) diagonalise() {
	const roundoff = 0x1p-53
	d, e := b.diagonal, b.above
	for last, sweeps := len(d)-1, 0; last > 0; sweeps++ {
		first := last
		for first > 0 && math.Abs(e[first-1]) > roundoff*max(math.Abs(d[first-1])+math.Abs(d[first]), roundoff) {
			first--
		}
		zero := slices.IndexFunc(d[first:last], func(x float64) bool { return math.Abs(x) <= roundoff*roundoff })
		switch {
		case sweeps > 100*len(d):
			panic("the singular values of a finite matrix did not converge")
		case first == last:
			last--
		case zero >= 0:
			b.clearRow(first+zero, last)
		default:
			b.sweep(first, last)
		}
	}
}

// clearRow splits the matrix at a row whose diagonal entry is as good as zero.
func (b bidiagonal) clearRow(row, last int) {
	stray := b.above[row]
	b.diagonal[row], b.above[row] = 0, 0
	for k := row + 1; k <= last; k++ {
		var r rotation
		r, b.diagonal[k] = rotationOf(b.diagonal[k], stray)
		b.above[k], stray = r.apply(b.above[k], 0)
	}
}

// sweep is a step of the QR method on the rows from first to last.
func (b bidiagonal) sweep(first, last int) {
	d, e := b.diagonal, b.above
	shift := lesserSingular(d[last-1], e[last-1], d[last])
	x := (d[first] - shift) * (d[first] + shift)
	bulge := d[first] * e[first]
	for k := first; k < last; k++ {
		r, length := rotationOf(x, bulge)
		if k > first {
			e[k-1] = length
		}
		d[k], e[k] = r.apply(d[k], e[k])
		bulge, d[k+1] = r.apply(0, d[k+1])
		u := b.vectors[k]
		v := b.vectors[k+1][:len(b.vectors[k])]
		for j := range u {
			u[j], v[j] = r.apply(u[j], v[j])
		}

		r, d[k] = rotationOf(d[k], bulge)
		e[k], d[k+1] = r.apply(e[k], d[k+1])
		if k+1 < last {
			bulge, e[k+1] = r.apply(0, e[k+1])
		}
		x = e[k]
	}
}

// lesserSingular is that of the matrix with the rows (f, g) and (0, h).
func lesserSingular(f, g, h float64) float64 {
	f = math.Abs(f)
	h = math.Abs(h)
	return 2 * f * h / (portable.Norm([]float64{f + h, g}) + portable.Norm([]float64{f - h, g}))
}
