package dataset

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"

	"codeberg.org/sbinet/npyio/npy"

	"tracker/runner/support/mistake"
)

// Array is a NumPy array, in C order.
type Array struct {
	Shape  []int
	Values []float64
}

func (a Array) rows() int    { return a.Shape[0] }
func (a Array) columns() int { return len(a.Values) / a.Shape[0] }

// ReadArrays reads every array of an .npz file but the skipped one, by name. Each has one or two dimensions,
// and only finite values.
func ReadArrays(ctx context.Context, path, skipped string) (map[string]Array, error) {
	f, err := openAsItIs(ctx, path)
	if err != nil {
		return nil, err
	}
	defer f.close()
	if f.archive == nil {
		return nil, mistake.Errorf("%s: this is not an .npz file; save the arrays with numpy.savez", f.name)
	}
	room := newBudget(f.name)
	arrays := map[string]Array{}
	for _, member := range f.archive.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray {
			return nil, mistake.Errorf("%s: %s is not a NumPy array; save the arrays with numpy.savez", f.name, quote(name))
		}
		if name == skipped {
			continue
		}
		where := f.name + ": array " + tidy(name)
		read, err := readArray(ctx, member, where, room)
		if err != nil {
			return nil, err
		}
		if len(read.Shape) > 2 {
			return nil, mistake.Errorf("%s has the shape %v, but needs one or two dimensions", where, read.Shape)
		}
		arrays[tidy(name)] = read
	}
	return arrays, nil
}

func readArray(ctx context.Context, member *zip.File, name string, room *budget) (Array, error) {
	packed, err := member.Open()
	if err != nil {
		return Array{}, damaged(name, err)
	}
	defer packed.Close()
	content := bufio.NewReaderSize(packed, 1<<16)
	header, err := readArrayHeader(content, name)
	if err != nil {
		return Array{}, err
	}
	shape := header.Descr.Shape
	dtype := strings.Trim(header.Descr.Type, "'")
	element, known := elements[strings.TrimLeft(dtype, "<>|=")]
	switch {
	case !known:
		return Array{}, mistake.Errorf("%s has the type %s, but must hold plain numbers; "+
			"convert it with .astype(float), or save a sparse matrix with scipy.sparse.save_npz",
			name, quote(dtype))
	case len(shape) == 0 || slices.Min(shape) < 1:
		return Array{}, mistake.Errorf("%s has the shape %v, but needs a dimension and at least one number", name, shape)
	}
	size := 1.0
	for _, length := range shape {
		size *= float64(length)
	}
	if err := room.spend(wholeBytes(8 * size)); err != nil {
		return Array{}, err
	}
	if float64(member.UncompressedSize64) < element.bytes*size {
		return Array{}, damaged(name, io.ErrUnexpectedEOF)
	}
	var order binary.ByteOrder = binary.LittleEndian
	if dtype[0] == '>' {
		order = binary.BigEndian
	}
	a := Array{shape, make([]float64, int(size))}
	some := make([]float64, 1<<13)
	for done := 0; done < len(a.Values) && ctx.Err() == nil; done += len(some) {
		some = some[:min(len(some), len(a.Values)-done)]
		if err := element.read(content, order, some); err != nil {
			return Array{}, damaged(name, err)
		}
		for k, value := range some {
			at := done + k
			if header.Descr.Fortran {
				at = placeInC(at, shape)
			}
			if value-value != 0 {
				return Array{}, mistake.Errorf("%s has a value that is not finite in row %d, column %d",
					name, at/a.columns()+1, at%a.columns()+1)
			}
			a.Values[at] = value + 0 // never −0
		}
	}
	// Reading to the end makes zip compare its checksum.
	if _, err := content.ReadByte(); err != io.EOF && ctx.Err() == nil {
		return Array{}, damaged(name, err)
	}
	return a, ctx.Err()
}

// placeInC turns a place in Fortran order into one in C order.
func placeInC(fortran int, shape []int) (place int) {
	for _, length := range shape {
		place, fortran = place*length+fortran%length, fortran/length
	}
	return place
}

// readArrayHeader shields the library, which trusts the header's length and layout.
func readArrayHeader(content *bufio.Reader, name string) (header npy.Header, err error) {
	err = shielded(name, func() error {
		if start, err := content.Peek(12); err != nil || start[6] != 1 && binary.LittleEndian.Uint32(start[8:]) > 1<<20 {
			return errors.New("no valid array header")
		}
		r, err := npy.NewReader(content)
		if err == nil {
			header = r.Header
		}
		return err
	})
	return header, err
}

// elements are the types that an array may hold. The library would read all of one at once, and only as its own type.
var elements = map[string]struct {
	bytes float64
	read  func(io.Reader, binary.ByteOrder, []float64) error
}{
	"f8": {8, readAs[float64]}, "f4": {4, readAs[float32]}, "b1": {1, readAs[uint8]},
	"i8": {8, readAs[int64]}, "i4": {4, readAs[int32]}, "i2": {2, readAs[int16]}, "i1": {1, readAs[int8]},
	"u8": {8, readAs[uint64]}, "u4": {4, readAs[uint32]}, "u2": {2, readAs[uint16]}, "u1": {1, readAs[uint8]},
}

func readAs[T float64 | float32 | int64 | int32 | int16 | int8 | uint64 | uint32 | uint16 | uint8](
	source io.Reader, order binary.ByteOrder, into []float64) error {
	stored := make([]T, len(into))
	err := binary.Read(source, order, stored)
	for k, value := range stored {
		into[k] = float64(value)
	}
	return err
}
