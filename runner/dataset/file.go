package dataset

import (
	"archive/zip"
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

	"tracker/runner/support/mistake"
)

// Format is a kind of data file. Every kind of table is one format, since their cells are read alike.
type Format string

const (
	LIBSVM Format = "LIBSVM"
	Table  Format = "table"
	NumPy  Format = "NumPy"
	zipped Format = "zip"
)

// file is an open data file, unpacked.
type file struct {
	name      string
	format    Format
	openTable func(*file, Source) (*table, error)

	text    *text             // LIBSVM, CSV and ARFF
	whole   *io.SectionReader // the others; also any file on disk that is not compressed
	archive *zip.Reader       // NumPy, Excel and zip

	packed int64 // the bytes taken from the disk so far
	close  func()
}

// open opens a data file, or the one that a zip holds.
func open(ctx context.Context, path string) (*file, error) {
	f, err := openAsItIs(ctx, path)
	if err != nil || f.format != zipped {
		return f, err
	}
	if err := f.enterZip(ctx); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func openAsItIs(ctx context.Context, path string) (*file, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, mistake.Errorf("cannot read the data file %s: %w", path, cause(err))
	}
	f := &file{name: shortPath(path), close: func() { handle.Close() }}
	if info, err := handle.Stat(); err == nil && info.Mode().IsRegular() {
		f.whole = io.NewSectionReader(handle, 0, info.Size())
	}
	if err := f.recognise(ctx, countedReader{handle, &f.packed}); err != nil {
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
func (f *file) recognise(ctx context.Context, source io.Reader) error {
	unpacked, err := f.unpack(ctx, source)
	if err != nil {
		return err
	}
	content := bufio.NewReader(unpacked)
	start, err := content.Peek(6)
	switch {
	case err != nil && err != io.EOF:
		return err
	case bytes.HasPrefix(start, []byte("PK\x03\x04")):
		return f.recogniseArchive(content)
	// A text file may begin with a column of this name.
	case bytes.HasPrefix(start, []byte("PAR1")) && len(start) > 4 && start[4] < ' ' && start[4] != '\t':
		f.format = Table
		f.openTable = openParquet
		return f.holdWhole(content)
	case bytes.HasPrefix(start, []byte("\x93NUMPY")):
		return mistake.Errorf(
			"%s: this is a single NumPy array; save features and labels together with numpy.savez(file, X=X, y=y)", f.name)
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return mistake.Errorf("%s: this is Excel's old format, or a workbook with a password; save it as a plain .xlsx",
			f.name)
	}
	f.text = &text{name: f.name, source: transform.NewReader(content, unicode.BOMOverride(transform.Nop))}
	return f.recogniseText()
}

// holdWhole gives random access to the content, by reading it into memory unless it lies plain on disk.
func (f *file) holdWhole(content io.Reader) error {
	if f.whole != nil {
		f.packed = f.whole.Size()
		return nil
	}
	room := newBudget(f.name)
	held, err := io.ReadAll(io.LimitReader(content, room.left+1))
	if err != nil {
		return err
	}
	f.whole = io.NewSectionReader(bytes.NewReader(held), 0, int64(len(held)))
	return room.spend(f.whole.Size())
}

var (
	libsvmLine = pattern(`(?m)^[ \t]*([-+.,\deE]+[ \t]+)?(qid|\d+):[^\s,;:]*(\s|$)`)
	csvLine    = pattern(`(?m)^[^#\n]*[,;]`)
	arffStart  = pattern(`(?i)^(\s|%.*\n)*@(relation|attribute)\s`)
)

// recogniseText goes by the name's ending and, where that says nothing, by the first lines.
func (f *file) recogniseText() error {
	head, err := f.text.head()
	if err != nil {
		return err
	}
	first := head[:min(len(head), 1<<16)]
	named := namedFormat(f.name)
	hasEntries := libsvmLine().Match(first)
	switch {
	case bytes.IndexByte(head, 0) >= 0:
		return mistake.Errorf("%s: this is not a text file in UTF-8, nor Parquet, .xlsx, .npz or a zip of one of those",
			f.name)
	case arffStart().Match(head):
		f.format = Table
		f.openTable = openARFF
	case named == LIBSVM && !bytes.Contains(head, []byte(":")) && csvLine().Match(first):
		return mistake.Errorf(
			"%s: this looks like CSV, with no index:value as LIBSVM has; give it a name that ends in .csv", f.name)
	case named == LIBSVM, named == "" && hasEntries:
		f.format = LIBSVM
	default:
		f.format = Table
		f.openTable = openCSV
	}
	return nil
}

// namedFormat returns the text format that a name's endings promise, or "".
func namedFormat(name string) Format {
	for _, ending := range slices.Backward(endings(name)) {
		switch ending {
		case "csv", "tsv":
			return Table
		case "libsvm", "svm", "svmlight":
			return LIBSVM
		}
	}
	return ""
}

func endings(name string) []string {
	return strings.Split(strings.ToLower(filepath.Base(name)), ".")[1:]
}
