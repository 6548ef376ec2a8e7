package predict

import (
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// Loss applies a model's loss to the outputs z of a block of rows. It is for one goroutine.
type Loss struct {
	rowLoss
	// One of these is the rowLoss.
	Scalar  *lanes.Loss
	Softmax *lanes.Softmax

	k       *lanes.Kernels
	outputs int
	zeros   []float64
	each    lanes.Array // scratch for AddBatch
}

type rowLoss interface {
	Slopes(z lanes.Array, labels []float64)
	Each(out, z lanes.Array, labels, reference []float64)
	Add(out []float64, z lanes.Array, labels, reference []float64)
}

// NewLoss takes as many zeros as a block can have rows, which it only reads.
func NewLoss(p *problem.Problem, k *lanes.Kernels, zeros []float64) Loss {
	l := Loss{k: k, outputs: p.Outputs(), zeros: zeros}
	if p.Classes > 0 {
		l.Softmax = k.Softmax(p.Classes)
		l.rowLoss = l.Softmax
	} else {
		l.Scalar = p.Model.Kernels(k, p.Offset())
		l.rowLoss = l.Scalar
	}
	return l
}

// ByLane returns the same loss for lanes that read rows of their own.
func (l *Loss) ByLane() Loss {
	own := Loss{k: l.k, outputs: l.outputs, zeros: l.zeros}
	if l.Softmax != nil {
		own.Softmax = l.Softmax.ByLane()
		own.rowLoss = own.Softmax
	} else {
		own.Scalar = l.Scalar.ByLane()
		own.rowLoss = own.Scalar
	}
	return own
}

// AddBatch adds to out the losses of a batch's rows from the given one on, each as often as it was drawn.
func (l *Loss) AddBatch(out []float64, z lanes.Array, b *sampling.Batch, from int) {
	if b.Counts == nil {
		l.Add(out, z, b.Labels[from*b.LabelsPerRow():], l.zeros)
		return
	}
	l.each.Resize(z.Count/l.outputs, z.Width)
	l.Each(l.each, z, b.Labels[from:], l.zeros)
	l.Weigh(l.each, b, from)
	for i := range l.each.Count {
		l.k.AddScaled(lanes.One(out), lanes.Ones, l.each.Slice(i, 1))
	}
}

// Weigh multiplies a vector for each of a batch's rows, from the given one on, by how often the row was drawn.
func (l *Loss) Weigh(perRow lanes.Array, b *sampling.Batch, from int) {
	if b.Counts != nil {
		l.k.Affine(perRow, perRow, b.Counts[from:], l.zeros)
	}
}
