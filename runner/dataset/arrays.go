package dataset

import (
	"context"
	"strings"

	"tracker/runner/mistake"
)

// Array is a NumPy array of one or two dimensions, row after row.
type Array struct {
	Shape  []int
	Values []float64
}

// ReadArrays reads every array of an .npz file but the skipped one, by name. It refuses a value that is not finite.
func ReadArrays(ctx context.Context, path, skipped string) (map[string]Array, error) {
	f, err := open(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.close()
	if f.format != NumPy {
		return nil, mistake.Errorf("%s: this is not an .npz file; save the arrays with numpy.savez", f.name)
	}
	room := newBudget(f.name)
	archive, err := openArchive(f, room)
	if err != nil {
		return nil, err
	}
	arrays := map[string]Array{}
	for _, member := range archive.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray {
			return nil, mistake.Errorf("%s: %s is not a NumPy array; save the arrays with numpy.savez", f.name, quote(name))
		}
		if name == skipped {
			continue
		}
		read, err := readArray(ctx, member, f.name+": array "+tidy(name), room)
		if err != nil {
			return nil, err
		}
		arrays[tidy(name)] = Array{read.shape, read.values}
	}
	return arrays, nil
}
