package dataset

import (
	"archive/zip"
	"context"
	"slices"
	"strings"

	"tracker/runner/support/mistake"
)

// numpyReader reads an .npz file: X and y, Keras's four arrays, or a SciPy sparse matrix and y.
type numpyReader struct {
	wantsTest bool // the problem names no other test rows
	trained   bool
}

func (r *numpyReader) read(ctx context.Context, f *file) (*sample, error) {
	z := &npz{name: f.name, archive: f.archive, room: newBudget(f.name)}
	forTesting := r.trained
	r.trained = true
	switch {
	case z.has("X"):
		return z.denseSample(ctx, "X", "y")
	case z.has("x_test") && forTesting:
		return z.denseSample(ctx, "x_test", "y_test")
	case z.has("x_train"):
		return z.kerasSample(ctx, r.wantsTest)
	case z.has("format") && z.has("data"):
		return z.sparseSample(ctx)
	}
	return nil, z.lacks("X")
}

// npz is an archive of arrays.
type npz struct {
	name    string
	archive *zip.Reader
	room    *budget
}

// member finds an array by its name, or else by that in other letter case. It returns nil if there is none.
func (z *npz) member(name string) *zip.File {
	var found *zip.File
	for _, member := range z.archive.File {
		if member.Name == name+".npy" {
			return member
		} else if found == nil && strings.EqualFold(member.Name, name+".npy") {
			found = member
		}
	}
	return found
}

func (z *npz) has(name string) bool { return z.member(name) != nil }

func (z *npz) lacks(name string) error {
	var names []string
	for _, member := range z.archive.File {
		names = append(names, tidy(strings.TrimSuffix(member.Name, ".npy")))
	}
	return mistake.Errorf("%s: the archive has no array %s, only %s; save it with numpy.savez(file, X=X, y=y)",
		z.name, name, list(names))
}

func (z *npz) array(ctx context.Context, name string) (Array, error) {
	if !z.has(name) {
		return Array{}, z.lacks(name)
	}
	return readArray(ctx, z.member(name), z.name+": array "+name, z.room)
}

// labels reads the array that has one label for each of a matrix's rows.
func (z *npz) labels(ctx context.Context, name, matrix string, rows int) ([]float64, error) {
	y, err := z.array(ctx, name)
	if err != nil {
		return nil, err
	}
	if len(y.Values) != rows || y.rows() != 1 && y.columns() != 1 {
		return nil, mistake.Errorf("%s: %s has %s, but %s is %d × %d; it needs one label a row",
			z.name, matrix, count(rows, "row"), name, y.rows(), y.columns())
	}
	return y.Values, z.room.spend(rowBytes * int64(rows))
}

func (z *npz) denseSample(ctx context.Context, features, labels string) (*sample, error) {
	x, err := z.array(ctx, features)
	if err != nil {
		return nil, err
	}
	y, err := z.labels(ctx, labels, features, x.rows())
	if err != nil {
		return nil, err
	}
	if err := z.room.spend(columnBytes * int64(x.columns())); err != nil {
		return nil, err
	}
	s := matrixSample(z.name, Matrix{Rows: x.rows(), Columns: x.columns(), Values: x.Values})
	s.labels = y
	what := "NumPy"
	if features != "X" {
		what += "'s " + features
	}
	flattened := ""
	if len(x.Shape) > 2 {
		flattened = ", flattened from " + strings.ReplaceAll(list(x.Shape[1:]), ",", " ×")
	}
	s.note("%s, %s, %s%s", what, count(s.Rows, "row"), count(s.Columns, "feature"), flattened)
	return s, nil
}

// kerasSample reads x_train and y_train, with x_test and y_test as their test rows if those are wanted.
func (z *npz) kerasSample(ctx context.Context, wantsTest bool) (*sample, error) {
	s, err := z.denseSample(ctx, "x_train", "y_train")
	if err != nil || !z.has("x_test") {
		return s, err
	}
	if !wantsTest {
		s.note("x_test is not used, since the problem has `test` or `holdout`")
		return s, nil
	}
	if s.ownTest, err = z.denseSample(ctx, "x_test", "y_test"); err != nil {
		return nil, err
	}
	if !slices.Equal(s.columns, s.ownTest.columns) {
		return nil, mistake.Errorf("%s: x_train has %s, but x_test has %d",
			z.name, count(s.Columns, "feature"), s.ownTest.Columns)
	}
	s.ownTest.name += ", test rows"
	return s, nil
}
