package export

import (
	"archive/zip"
	"bufio"
	"cmp"
	"context"
	"io"
	"maps"
	"slices"

	"codeberg.org/sbinet/npyio/npy"
	"gonum.org/v1/gonum/mat"

	"tracker/runner/problem"
)

// Weights writes a problem's x as an .npz file.
func Weights(ctx context.Context, file io.Writer, p *problem.Problem, x []float64) error {
	arrays, err := p.Arrays(x)
	if err != nil {
		return err
	}
	values := map[string]any{}
	if p.Classes > 0 {
		values[problem.ClassesArray] = p.Data.Classes
	}
	for name, array := range arrays {
		if values[name] = array.Values; len(array.Shape) == 2 {
			values[name] = mat.NewDense(array.Shape[0], array.Shape[1], array.Values)
		}
	}
	return writeArchive(ctx, file, values)
}

func writeArchive(ctx context.Context, file io.Writer, arrays map[string]any) error {
	archive := zip.NewWriter(file)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store})
		if err != nil {
			return err
		}
		out := bufio.NewWriterSize(member, 1<<20)
		if err := cmp.Or(npy.Write(out, arrays[name]), out.Flush(), ctx.Err()); err != nil {
			return err
		}
	}
	return archive.Close()
}
