package dataset

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tracker/runner/mistake"
)

// Format is a kind of data file.
type Format string

const (
	LIBSVM Format = "LIBSVM"
	Table  Format = "CSV or TSV"
	NumPy  Format = "NumPy"
)

// file is an open data file, unpacked.
type file struct {
	name   string
	format Format
	text   *text     // LIBSVM and tables
	binary io.Reader // NumPy
	plain  *os.File  // the file itself, where it is regular and not compressed
	size   int64     // on disk
	close  func()
}

func open(ctx context.Context, path string) (*file, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, mistake.Errorf("cannot read the data file %s: %w", path, cause(err))
	}
	ctx, cancel := context.WithCancel(ctx)
	f := &file{name: shortPath(path), close: func() { cancel(); handle.Close() }}
	if err := f.recognise(ctx, handle); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

// cause strips the operation and path from a file's error.
func cause(err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return failure.Err
	}
	return err
}

// shortPath names a file as seen from the working folder if it lies in it, and else by its last part.
func shortPath(path string) string {
	if folder, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Base(path)
	}
	return path
}

// recognise tells the file's format.
func (f *file) recognise(ctx context.Context, handle *os.File) error {
	unpacked, err := f.unpack(ctx, handle)
	if err != nil {
		return err
	}
	content := bufio.NewReader(unpacked)
	start, err := content.Peek(6)
	switch {
	case err != nil && err != io.EOF:
		return err
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		f.format, f.binary = NumPy, content
		return nil
	case bytes.HasPrefix(start, []byte("\x93NUMPY")):
		return mistake.Errorf("%s: this is a single NumPy array; save features and labels together with numpy.savez(file, X=X, y=y)", f.name)
	}
	f.text = &text{name: f.name, source: transform.NewReader(content, unicode.BOMOverride(transform.Nop))}
	head, err := f.text.head()
	switch {
	case err != nil:
		return err
	case bytes.IndexByte(head, 0) >= 0:
		return mistake.Errorf("%s: this is not a text file; data must be LIBSVM, CSV or TSV in UTF-8, or NumPy .npz", f.name)
	}
	f.format = textFormat(f.name, head)
	return nil
}

var libsvmLine = pattern(`(?m)^[ \t]*([-+.,\deE]+[ \t]+)?(qid|\d+):[^\s,;:]*(\s|$)`)

// textFormat goes by the name's ending and, where that says nothing, by the first lines.
func textFormat(name string, head []byte) Format {
	for _, ending := range slices.Backward(strings.Split(strings.ToLower(filepath.Base(name)), ".")[1:]) {
		switch ending {
		case "csv", "tsv":
			return Table
		case "libsvm", "svm", "svmlight":
			return LIBSVM
		}
	}
	if libsvmLine().Match(head[:min(len(head), 1<<16)]) {
		return LIBSVM
	}
	return Table
}
