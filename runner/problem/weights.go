package problem

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tracker/runner/dataset"
	"tracker/runner/support/memory"
	"tracker/runner/support/mistake"
)

// In an .npz file, weights act on the data as the methods see it, after scale, and include the baseline.
// So what one run writes is, but for rounding in the baseline, where another starts.

// ClassesArray holds the names of a softmax model's classes, which are only for people.
const ClassesArray = "classes"

// part is one array of such a file.
type part struct {
	name  string
	shape []int
	first int // its place among the weights
}

// parts lists a network's arrays as PyTorch's Linear has them, or else x with the given number of columns.
func (p *Problem) parts(columns int) (parts []part) {
	switch {
	case p.Network == nil && p.Classes > 0:
		return []part{{"x", []int{p.Classes, columns}, 0}}
	case p.Network == nil:
		return []part{{"x", []int{columns}, 0}}
	}
	for i, layer := range p.Network.Layers() {
		parts = append(parts,
			part{fmt.Sprint("W", i+1), []int{layer.Outputs, layer.Inputs}, layer.Weights},
			part{fmt.Sprint("b", i+1), []int{layer.Outputs}, layer.Biases})
	}
	return parts
}

// Arrays returns x as it is written, with a weight for every feature.
func (p *Problem) Arrays(x []float64) (map[string]dataset.Array, error) {
	weights := p.Weights(x)
	features := int(p.Record.Features)
	if p.Columns() < features {
		if int64(8*features*p.Outputs()) > memory.Limit()/4 {
			return nil, mistake.Errorf("a weight for each of %s features takes too much memory; write a CSV file, "+
				"which lists only those in use", humanize.Comma(p.Record.Features))
		}
		all := make([]float64, features*p.Outputs())
		for j, weight := range weights {
			all[p.placeAmongFeatures(j)] = weight
		}
		weights = all
	}
	arrays := map[string]dataset.Array{}
	for _, part := range slices.Backward(p.parts(features)) {
		arrays[part.name] = dataset.Array{Shape: part.shape, Values: weights[part.first:]}
		weights = weights[:part.first]
	}
	return arrays, nil
}

// OriginalWeights names the weights of a problem without layers, and gives them in the data's own units.
func (p *Problem) OriginalWeights(x []float64) (names []string, weights []float64) {
	if p.Data == nil {
		for _, weight := range p.Record.Optimum {
			names = append(names, weight.Name)
		}
		return names, x
	}
	for output, stored := range slices.Collect(slices.Chunk(p.Weights(x), p.Columns())) {
		columns, original := p.Data.OriginalWeights(stored)
		for _, name := range columns {
			if p.Classes > 0 {
				name = p.Data.Classes[output] + ": " + name
			}
			names = append(names, name)
		}
		weights = append(weights, original...)
	}
	return names, weights
}

// placeAmongFeatures is where a stored weight lies once the features that no row uses have theirs too.
func (p *Problem) placeAmongFeatures(j int) int {
	return j/p.Columns()*int(p.Record.Features) + int(p.Data.Columns[j%p.Columns()].Feature) - 1
}

// readStart is the inverse of Arrays. It also takes an x of the stored columns alone, as in an export of the data.
func (p *Problem) readStart(ctx context.Context, path string) ([]float64, error) {
	arrays, err := dataset.ReadArrays(ctx, path, ClassesArray)
	if err != nil {
		return nil, err
	}
	columns := int(p.Record.Features)
	if len(arrays["x"].Values) == p.Dimension() {
		columns = p.Columns()
	}
	parts := p.parts(columns)
	if err := checkArrays(arrays, parts); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var x []float64
	for _, part := range parts {
		x = append(x, arrays[part.name].Values...)
	}
	if columns > p.Columns() {
		for j := range p.Dimension() {
			x[j] = x[p.placeAmongFeatures(j)]
		}
		x = x[:p.Dimension()]
	}
	for output, baseline := range p.Baselines() {
		x[p.constantAt(output)] -= baseline
	}
	most := largest(x)
	if most > maxMagnitude {
		return nil, fmt.Errorf("%s: it holds a weight as large as %.3g, and the limit is %g", path, most, maxMagnitude)
	}
	return x, nil
}

func checkArrays(arrays map[string]dataset.Array, parts []part) error {
	var needed []string
	for _, part := range parts {
		needed = append(needed, part.name)
	}
	given := slices.Sorted(maps.Keys(arrays))
	all := func(names []string) string {
		return english.WordSeries(names[:min(len(names), 2*MaxHiddenLayers+2)], "and")
	}
	for _, name := range needed {
		if !slices.Contains(given, name) {
			return fmt.Errorf("it has no array %s; this problem starts from %s, and the file has %s",
				name, all(needed), all(given))
		}
	}
	for _, name := range given {
		if !slices.Contains(needed, name) {
			return fmt.Errorf("it has an array %s, but this problem starts from %s alone", name, all(needed))
		}
	}
	for _, part := range parts {
		shape, hint := arrays[part.name].Shape, ""
		if slices.Equal(shape, part.shape) {
			continue
		}
		if len(shape) == 2 && slices.Equal([]int{shape[1], shape[0]}, part.shape) {
			hint = "; transpose it, to outputs × inputs"
		}
		return fmt.Errorf("array %s has the shape %s, but needs %s%s",
			part.name, shapeText(shape), shapeText(part.shape), hint)
	}
	return nil
}

// shapeText writes a shape as NumPy does.
func shapeText(shape []int) string {
	if len(shape) == 1 {
		return fmt.Sprintf("(%d,)", shape[0])
	}
	return strings.NewReplacer("[", "(", " ", ", ", "]", ")").Replace(fmt.Sprint(shape))
}
