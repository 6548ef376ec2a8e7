package problem

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"

	"tracker/runner/dataset"
)

// ChainName is how a grid asks for the graph that joins each feature to the next.
const ChainName = "chain"

// GraphSpec is a grid's graph. At most one field is set.
type GraphSpec struct {
	Chain       bool
	File        string  // absolute
	Correlation float64 // joins the features whose correlation is larger in size
}

type correlationKey struct {
	Correlation float64 `json:"correlation"`
}

// MarshalJSON writes the graph as a grid does.
func (g GraphSpec) MarshalJSON() ([]byte, error) {
	switch {
	case g.Chain:
		return json.Marshal(ChainName)
	case g.File != "":
		return json.Marshal(g.File)
	}
	return json.Marshal(correlationKey{g.Correlation})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (g *GraphSpec) UnmarshalJSON(text []byte) error {
	var table correlationKey
	if json.Unmarshal(text, &table) == nil {
		*g = GraphSpec{Correlation: table.Correlation}
		return nil
	}
	err := json.Unmarshal(text, &g.File)
	if g.File == ChainName {
		*g = GraphSpec{Chain: true}
	}
	return err
}

// Fusable reports whether a model takes a fused penalty: it has one weight for each feature of its rows.
func (m *Model) Fusable() bool { return m.FitsData() && m != Softmax }

// graph is the graph that matters: without a fused penalty there is none.
func (s Spec) graph() GraphSpec {
	if s.Fused.Weight == 0 {
		return GraphSpec{}
	}
	return s.Graph
}

func (s Spec) checkFused() error {
	if s.Fused.Weight != 0 && (!s.Model.Fusable() || s.hasLayers() || s.Graph == GraphSpec{}) {
		return errors.New("a fused penalty needs a graph, and a model with one weight for each feature")
	}
	return nil
}

// newGraph returns a problem's graph, or nil if it has none.
func newGraph(ctx context.Context, spec GraphSpec, data *dataset.Dataset) (g *Graph, err error) {
	if spec == (GraphSpec{}) {
		return nil, nil
	}
	g = &Graph{Edges: data.Edges}
	if spec.Correlation > 0 {
		g.Edges, err = correlated(ctx, data, spec.Correlation)
		if err != nil {
			return nil, err
		}
	}
	degrees := make([]float64, len(data.Columns))
	for _, e := range g.Edges {
		degrees[e[0]]++
		degrees[e[1]]++
	}
	for _, e := range g.Edges {
		g.Bound = max(g.Bound, degrees[e[0]]+degrees[e[1]])
	}
	return g, nil
}

// hash identifies the edges and their order, which sets a run's last bits.
func (g *Graph) hash() string {
	text := make([]byte, 0, 8*len(g.Edges))
	for _, e := range g.Edges {
		text = binary.LittleEndian.AppendUint64(text, uint64(e[0])<<32|uint64(e[1]))
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:])
}

// fuse gives a problem its fused penalty, if it has a graph.
func (p *Problem) fuse(weight Penalty, g *Graph) error {
	if g == nil {
		return nil
	}
	r := &p.Record
	p.Fused = weight.resolve(r.Rows)
	p.Graph = g
	r.Fused = p.Fused
	r.Edges = len(g.Edges)
	r.GraphHash = g.hash()
	if p.Fused < 1/maxMagnitude || p.Fused > maxMagnitude {
		return fmt.Errorf("fused is %g, but must be 0 or lie between %g and %g", p.Fused, 1/maxMagnitude, maxMagnitude)
	}
	return nil
}
