package dataset

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"tracker/runner/mistake"
)

// numpyReader reads the arrays X and y of an .npz file.
type numpyReader struct{}

func (numpyReader) read(ctx context.Context, f *file) (*sample, error) {
	room := newBudget(f.name)
	archive, err := openArchive(f, room)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, member := range archive.File {
		names = append(names, tidy(strings.TrimSuffix(member.Name, ".npy")))
	}
	if slices.Contains(names, "[Content_Types].xml") || slices.Contains(names, "mimetype") {
		return nil, mistake.Errorf("%s: this is a spreadsheet's own format; save the sheet as CSV", f.name)
	}
	var arrays [2]array
	for k, name := range []string{"X", "y"} {
		at := slices.Index(names, name)
		if at < 0 {
			at = slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
		}
		if at < 0 {
			return nil, mistake.Errorf("%s: the archive has no array %s, only %s; save it with numpy.savez(file, X=X, y=y), or unzip it if it holds a text file", f.name, name, list(names))
		}
		if arrays[k], err = readArray(ctx, archive.File[at], f.name+": array "+name, room); err != nil {
			return nil, err
		}
	}
	x, y := arrays[0], arrays[1]
	if len(y.values) != x.rows || y.rows != 1 && y.columns != 1 {
		return nil, mistake.Errorf("%s: X has %s, but y is %d × %d; it needs one label a row", f.name, count(x.rows, "row"), y.rows, y.columns)
	}
	if err := room.spend(columnBytes*int64(x.columns) + rowBytes*int64(x.rows)); err != nil {
		return nil, err
	}
	s := matrixSample(f.name, Matrix{Rows: x.rows, Columns: x.columns, Values: x.values})
	s.labels = y.values
	s.note("NumPy, %s, %s", count(s.Rows, "row"), count(s.Columns, "feature"))
	return s, nil
}

// openArchive needs random access, so it holds an archive that was compressed again in memory.
func openArchive(f *file, room *budget) (*zip.Reader, error) {
	var source io.ReaderAt = f.plain
	size := f.size
	if f.plain == nil {
		content, err := io.ReadAll(io.LimitReader(f.binary, room.left+1))
		if err != nil {
			return nil, err
		}
		source, size = bytes.NewReader(content), int64(len(content))
		if err := room.spend(size); err != nil {
			return nil, err
		}
	}
	archive, err := zip.NewReader(source, size)
	if err != nil {
		return nil, damaged(f.name, err)
	}
	return archive, nil
}

// array is a NumPy array of one or two dimensions, row after row.
type array struct {
	rows, columns int
	shape         []int // as it was saved
	values        []float64
}

func readArray(ctx context.Context, member *zip.File, name string, room *budget) (array, error) {
	packed, err := member.Open()
	if err != nil {
		return array{}, damaged(name, err)
	}
	defer packed.Close()
	content := bufio.NewReaderSize(packed, 1<<16)
	header, err := readArrayHeader(content)
	if err != nil {
		return array{}, damaged(name, err)
	}
	shape := header.Descr.Shape
	if len(shape) == 1 {
		shape = append(shape, 1)
	}
	dtype := strings.Trim(header.Descr.Type, "'")
	size, decode := decoder(dtype)
	switch {
	case decode == nil:
		return array{}, mistake.Errorf("%s has the type %s, but must hold plain numbers; convert it with .astype(float), or .toarray() if it is sparse", name, quote(dtype))
	case len(shape) != 2 || shape[0] < 1 || shape[1] < 1:
		return array{}, mistake.Errorf("%s has the shape %v, but needs one or two dimensions and at least one number", name, header.Descr.Shape)
	}
	a := array{rows: shape[0], columns: shape[1], shape: header.Descr.Shape}
	if err := room.spend(int64(min(8*float64(a.rows)*float64(a.columns), 1<<62))); err != nil {
		return array{}, err
	}
	if member.UncompressedSize64 < uint64(size*a.rows*a.columns) {
		return array{}, damaged(name, io.ErrUnexpectedEOF)
	}
	a.values = make([]float64, a.rows*a.columns)
	buffer := make([]byte, 1<<16)
	for done := 0; done < len(a.values) && ctx.Err() == nil; {
		chunk := buffer[:min(len(buffer), size*(len(a.values)-done))]
		if _, err := io.ReadFull(content, chunk); err != nil {
			return array{}, damaged(name, err)
		}
		for ; len(chunk) > 0; chunk, done = chunk[size:], done+1 {
			at, value := done, decode(chunk)
			if header.Descr.Fortran {
				at = done%a.rows*a.columns + done/a.rows
			}
			if value-value != 0 {
				return array{}, mistake.Errorf("%s has a value that is not finite in row %d, column %d", name, at/a.columns+1, at%a.columns+1)
			}
			a.values[at] = value + 0 // never −0
		}
	}
	// Reading to the end makes zip compare its checksum.
	if _, err := content.ReadByte(); err != io.EOF && ctx.Err() == nil {
		return array{}, damaged(name, err)
	}
	return a, ctx.Err()
}

// readArrayHeader shields the library, which trusts the header's length and layout.
func readArrayHeader(content *bufio.Reader) (header npy.Header, err error) {
	malformed := errors.New("no valid array header")
	if start, err := content.Peek(12); err != nil || start[6] != 1 && binary.LittleEndian.Uint32(start[8:]) > 1<<20 {
		return header, malformed
	}
	defer func() {
		if recover() != nil {
			err = malformed
		}
	}()
	r, err := npy.NewReader(content)
	if err != nil {
		return header, fmt.Errorf("%w: %v", malformed, err)
	}
	return r.Header, nil
}

// decoder returns the size of one element of a dtype such as "<f8", and how to read it; nil for other types.
func decoder(dtype string) (size int, decode func([]byte) float64) {
	if len(dtype) != 3 {
		return 0, nil
	}
	var order binary.ByteOrder = binary.LittleEndian
	if dtype[0] == '>' {
		order = binary.BigEndian
	}
	switch dtype[1:] {
	case "f8":
		return 8, func(b []byte) float64 { return math.Float64frombits(order.Uint64(b)) }
	case "f4":
		return 4, func(b []byte) float64 { return float64(math.Float32frombits(order.Uint32(b))) }
	case "i8":
		return 8, func(b []byte) float64 { return float64(int64(order.Uint64(b))) }
	case "i4":
		return 4, func(b []byte) float64 { return float64(int32(order.Uint32(b))) }
	case "i2":
		return 2, func(b []byte) float64 { return float64(int16(order.Uint16(b))) }
	case "i1":
		return 1, func(b []byte) float64 { return float64(int8(b[0])) }
	case "u8":
		return 8, func(b []byte) float64 { return float64(order.Uint64(b)) }
	case "u4":
		return 4, func(b []byte) float64 { return float64(order.Uint32(b)) }
	case "u2":
		return 2, func(b []byte) float64 { return float64(order.Uint16(b)) }
	case "u1", "b1":
		return 1, func(b []byte) float64 { return float64(b[0]) }
	}
	return 0, nil
}
