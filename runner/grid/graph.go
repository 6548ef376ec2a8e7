package grid

import (
	"math"
	"strings"

	"tracker/runner/problem"
)

const graphWhat = `"chain", { correlation = 0.25 } or the name of a file of edges`

var correlations = domain{"a number above 0 and under 1, such as 0.25", tiny, math.Nextafter(1, 0), false}

func (r *reader) graph(n *node) problem.GraphSpec {
	switch {
	case n == nil:
	case n.kind == table && len(n.items) == 1 && n.has("correlation"):
		return problem.GraphSpec{Correlation: r.number(n.get("correlation"), correlations, 0)}
	case n.kind == table && len(n.items) > 0 && !n.has("correlation"):
		r.fail(n.items[0], "unknown key; did you mean correlation?")
	case n.kind != quoted || strings.TrimSpace(n.text) == "":
		r.expected(n, graphWhat)
	case strings.EqualFold(strings.TrimSpace(n.text), problem.ChainName):
		return problem.GraphSpec{Chain: true}
	case strings.EqualFold(strings.TrimSpace(n.text), "correlation"):
		r.expected(n, graphWhat)
	default:
		return problem.GraphSpec{File: r.file(n)}
	}
	return problem.GraphSpec{}
}

// checkFused reports a fused penalty or a graph that does not fit the model, or lacks the other.
func (r *reader) checkFused(t *node, model *problem.Model) {
	fused, graph := t.get("fused"), t.get("graph")
	switch {
	case fused == nil && graph == nil:
	case model.Known() && !model.Fusable():
		for _, n := range []*node{fused, graph} {
			if n != nil {
				r.fail(n, "only model = %s takes a fused penalty, which joins the one weight of each feature",
					quotedChoice(problem.ModelNames((*problem.Model).Fusable)))
			}
		}
	case t.has("hidden"):
		r.fail(t.get("hidden"), "a fused penalty joins the one weight of each feature, so it allows no hidden layers")
	case t.damaged:
	case graph == nil:
		r.fail(fused, "the penalty needs a graph of the features to join: set graph to %s", graphWhat)
	case fused == nil:
		r.fail(graph, "a graph does nothing without the penalty on its edges; add fused, such as fused = 0.01")
	}
}
