package linalg

import "tracker/runner/dataset"

// Coordinates follows Hp, for H = AᵀWA/n, while p changes from zero an entry at a time.
type Coordinates struct {
	columns  *dataset.Matrix // Aᵀ
	weights  []float64       // W/n
	image    []float64       // WAp/n
	diagonal []float64
	work     *int
}

// NewCoordinates takes Aᵀ and the entries of p that may change. It adds the numbers that it reads to work.
func NewCoordinates(columns *dataset.Matrix, weights []float64, movable []int, work *int) *Coordinates {
	n := columns.Columns
	c := &Coordinates{columns, make([]float64, n), make([]float64, n), make([]float64, columns.Rows), work}
	for i, weight := range weights {
		c.weights[i] = weight / float64(n)
	}
	for _, j := range movable {
		indices, values := columns.Row(j)
		for k, value := range values {
			c.diagonal[j] += c.weights[column(indices, k)] * value * value
		}
	}
	return c
}

// Diagonal returns Hⱼⱼ.
func (c *Coordinates) Diagonal(j int) float64 { return c.diagonal[j] }

// Pull returns (Hp)ⱼ.
func (c *Coordinates) Pull(j int) float64 {
	_, values := c.columns.Row(j)
	*c.work += len(values)/2 + 4 // a product reads each value for a Pull and a Move, and counts it once
	return rowDot(c.columns, j, c.image)
}

// Move adds to pⱼ.
func (c *Coordinates) Move(j int, by float64) {
	indices, values := c.columns.Row(j)
	*c.work += len(values) / 2
	image, weights := c.image, c.weights[:len(c.image)]
	for k, value := range values {
		i := column(indices, k)
		image[i] += by * value * weights[i]
	}
}
