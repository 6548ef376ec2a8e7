package problem

import (
	"math"
	"math/rand/v2"
)

// Network is fully connected layers. Its weights go layer by layer: W, as outputs × inputs, and then b.
type Network struct {
	Widths     []int // of the stored columns, each hidden layer, and the outputs
	Activation Activation
}

// Activation follows every layer but the last.
type Activation string

const (
	Tanh Activation = "tanh"
	ReLU Activation = "relu"
)

// Layer says where one is among a network's weights.
type Layer struct {
	Inputs, Outputs int
	Weights, Biases int // the places of the first of each
}

// End is the place after the layer's last bias.
func (l Layer) End() int { return l.Biases + l.Outputs }

// Layers lists them from the inputs on.
func (n *Network) Layers() (layers []Layer) {
	place := 0
	for i, outputs := range n.Widths[1:] {
		inputs := n.Widths[i]
		layers = append(layers, Layer{inputs, outputs, place, place + inputs*outputs})
		place = layers[i].End()
	}
	return layers
}

// Dimension is the number of weights and biases.
func (n *Network) Dimension() (count int) {
	for i, outputs := range n.Widths[1:] {
		count += (n.Widths[i] + 1) * outputs
	}
	return count
}

// draw gives each weight and bias a uniform value within ±1/√inputs, as PyTorch's Linear does.
func (n *Network) draw(seed int64) []float64 {
	const stream = 0x6e6574776f726b // keeps the start apart from the seed's other random numbers
	random := rand.New(rand.NewPCG(uint64(seed), stream))
	x := make([]float64, n.Dimension())
	for _, layer := range n.Layers() {
		bound := 1 / math.Sqrt(float64(layer.Inputs))
		for j := layer.Weights; j < layer.End(); j++ {
			x[j] = (2*float64(random.Float64()) - 1) * bound
		}
	}
	return x
}
