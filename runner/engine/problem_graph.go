package engine

import (
	"math"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/method"
	"tracker/runner/portable"
	"tracker/runner/problem"
)

// differences returns the graph's incidence matrix D, with a row for each edge. Without a graph it has no rows.
func differences(p *problem.Problem) *dataset.Matrix {
	d := &dataset.Matrix{Columns: p.Dimension(), Starts: []int{0}}
	if p.Graph != nil {
		for _, edge := range p.Graph.Edges {
			d.Indices = append(d.Indices, edge[0], edge[1])
			d.Values = append(d.Values, 1, -1)
			d.Rows++
			d.Starts = append(d.Starts, len(d.Values))
		}
	}
	return d
}

// applyGraph multiplies one of the tile's vectors by D or Dᵀ. The kernels need the edges' side without gaps.
func (t *tile) applyGraph(m method.Map) {
	p := t.pack
	vector := t.state.Vector(int(m.Vector))
	onEdges := t.edges.Vector(int(m.EdgeVector))
	p.onEdges.Resize(p.differences.Rows, t.width)
	if !m.Transposed {
		p.k.Dots(p.onEdges, p.differences, 0, vector)
		p.k.Copy(onEdges, p.onEdges)
		return
	}
	p.k.Copy(p.onEdges, onEdges)
	p.k.Copy(vector, zeros(vector))
	p.k.Spread(vector, false, p.differences, 0, p.onEdges)
}

// fusedPenalty is the fused penalty less its value at x*, as a function of Dx.
func (p *Problem) fusedPenalty() lanes.Quadratic {
	none := make([]float64, p.differences.Rows)
	penalty := lanes.Quadratic{HalfCurvature: none, Slope: none, L1: p.Fused}
	for _, edge := range p.Graph.Edges {
		penalty.Centre = append(penalty.Centre, p.optimum[edge[0]]-p.optimum[edge[1]])
	}
	return penalty
}

// fusedGradientNorms finds the length of each lane's least subgradient, once the pack has f's gradient at x.
func (p *Pack) fusedGradientNorms(out []float64, x lanes.Array) {
	point, gradient := make([]float64, x.Count), make([]float64, x.Count)
	for lane := range out {
		for j := range point {
			point[j] = x.At(j)[lane]
			gradient[j] = math.FMA(p.L2, point[j], p.gradient.At(j)[lane])
		}
		out[lane] = portable.Norm1(gradient)
		if out[lane] < math.MaxFloat64 { // no flow balances a run that has diverged
			out[lane] = portable.Norm(p.LeastSubgradient(point, gradient))
		}
	}
}
