package problem

import (
	"math"

	"tracker/runner/dataset"
	"tracker/runner/portable"
)

// MaxTeacherUnits bounds the network that draws synthetic labels.
const MaxTeacherUnits = 1000

// teacherOutputs returns the hidden units of a random network, from which labels are drawn in place of the rows.
// Each is |w·a|, standardised. That is even in a, so the best linear model is about a constant.
func teacherOutputs(s Spec, m *dataset.Matrix) *dataset.Matrix {
	size := 1 / math.Sqrt(float64(s.Teacher))
	if s.Model.Classifies() {
		size *= 4 // or most labels would be chance
	}
	units := &dataset.Matrix{Rows: m.Rows, Columns: s.Teacher, Values: make([]float64, m.Rows*s.Teacher)}
	random := stream(s.DataSeed, teacherStream)
	outputs := make([]float64, m.Rows)
	n := float64(m.Rows)
	for unit := range s.Teacher {
		weights := normals(random, m.Columns)
		for i := range outputs {
			outputs[i] = math.Abs(rowProduct(m, i, weights))
		}
		mean := portable.Mean(outputs)
		variance := 0.0
		for _, output := range outputs {
			variance += float64((output-mean)*(output-mean)) / n
		}
		for i := 0; i < m.Rows && variance > 0; i++ {
			units.Values[i*s.Teacher+unit] = (outputs[i] - mean) / math.Sqrt(variance) * size
		}
	}
	return units
}
