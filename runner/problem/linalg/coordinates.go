package linalg

import (
	"math"

	"tracker/runner/dataset"
	"tracker/runner/portable"
)

// Coordinates follows Hp, for some columns of H = AᵀWA/n, while p changes from zero an entry at a time.
type Coordinates struct {
	Diagonal []float64

	columns       dataset.Matrix // of (W/n)^½A, each as a row
	image, before []float64      // that matrix times p, now and at the last Extrapolate
	work          *int
}

// NewCoordinates takes Aᵀ and the columns that p's entries stand for. It adds the numbers that it reads to work.
func NewCoordinates(transposed *dataset.Matrix, weights []float64, chosen []int, work *int) *Coordinates {
	n := transposed.Columns
	c := &Coordinates{
		columns: pickRows(transposed, chosen), image: make([]float64, n), before: make([]float64, n), work: work,
	}
	roots := make([]float64, n)
	for i, weight := range weights {
		roots[i] = math.Sqrt(weight / float64(n))
	}
	for j := range chosen {
		indices, values := c.columns.Row(j)
		for k := range values {
			values[k] *= roots[column(indices, k)]
		}
	}
	c.Diagonal = SquaredRowLengths(&c.columns)
	return c
}

// ProductAt returns (Hp)ⱼ.
func (c *Coordinates) ProductAt(j int) float64 {
	_, values := c.columns.Row(j)
	*c.work += len(values) + 4
	return rowDot(&c.columns, j, c.image)
}

// Move adds to pⱼ.
func (c *Coordinates) Move(j int, by float64) { addRow(c.image, by, &c.columns, j) }

// QuadraticTerm returns pᵀHp/2.
func (c *Coordinates) QuadraticTerm() float64 { return portable.Dot(c.image, c.image) / 2 }

// Extrapolate follows p through the same call of the package's Extrapolate.
func (c *Coordinates) Extrapolate(momentum float64) { Extrapolate(c.image, c.before, momentum) }

// Extrapolate moves v on by momentum times its change since before, which it sets to the old v.
func Extrapolate(v, before []float64, momentum float64) {
	for j, now := range v {
		v[j] = now + float64(momentum*(now-before[j]))
		before[j] = now
	}
}
