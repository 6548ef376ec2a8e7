package grid

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tracker/runner/problem"
)

// layers is one value of the axes hidden and activation. The zero value is none.
type layers struct {
	widths     []int
	activation problem.Activation
}

// layers reads hidden, which is a list of widths or a list of such lists, and crosses it with activation.
func (r *reader) layers(t *node) (all []layers) {
	hidden := t.get("hidden")
	choices := []*node{hidden}
	if slices.ContainsFunc(hidden.list(), func(item *node) bool { return item.kind == list }) {
		choices = hidden.list()
	}
	activations := r.words(t.get("activation"), []string{string(problem.Tanh), string(problem.ReLU)}, string(problem.Tanh))
	for _, choice := range choices {
		var widths []int
		for _, width := range choice.list() {
			widths = append(widths, int(r.number(width, dimension, 1)))
		}
		if len(widths) > problem.MaxHiddenLayers {
			r.fail(hidden, "a network may have at most %d hidden layers", problem.MaxHiddenLayers)
		}
		if widths == nil {
			all = append(all, layers{})
			continue
		}
		for _, activation := range activations {
			all = append(all, layers{widths, problem.Activation(activation)})
		}
	}
	if t.has("activation") && !t.has("hidden") && !t.damaged {
		r.fail(t.get("activation"), "this key needs hidden layers, such as hidden = [32]")
	}
	return all
}

func (l layers) set(s *problem.Spec) {
	s.Hidden = l.widths
	s.Activation = l.activation
}

// layersLabel writes widths for a problem's name: "64x32".
func layersLabel(widths []int) string {
	if widths == nil {
		return "none"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(widths), "[]"), " ", "x")
}

// shareActivation reports whether there are networks among some problems, and all of those have one activation.
func shareActivation(specs []problem.Spec) bool {
	used := map[problem.Activation]bool{}
	for _, s := range specs {
		if s.Hidden != nil {
			used[s.Activation] = true
		}
	}
	return len(used) == 1
}

// toleranceOn returns the grid's tolerance or, where it gives none, the default. A network has no default,
// since its gap cannot be expected to vanish.
func toleranceOn(s *problem.Spec, given float64) float64 {
	if math.IsNaN(given) && s.Hidden == nil {
		return 1e-6
	}
	return given
}
