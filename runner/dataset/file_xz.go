package dataset

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/ulikunitz/xz/lzma"
)

var errWindow = errors.New("xz: the dictionary is too large")

// xzGuard makes two checks that the library lacks. That allocates whatever dictionary a block's
// header asks for, up to 4 GB, and takes a file cut between two blocks for whole.
type xzGuard struct {
	source *bufio.Reader
	limit  int64
	offset int64
	last   [2]byte // before any padding with zeros
}

func (x *xzGuard) Read(buffer []byte) (int, error) {
	// Only unpacking tells where blocks start, so every place that could hold a header is tried.
	const alignment, longestHeader = 4, 1024
	buffer = buffer[:min(len(buffer), x.source.Size()-longestHeader)]
	ahead, err := x.source.Peek(len(buffer) + longestHeader)
	if err != nil && err != io.EOF {
		return 0, err
	}
	for at := int(-x.offset & (alignment - 1)); at < min(len(buffer), len(ahead)); at += alignment {
		if xzDictionary(ahead[at:]) > x.limit {
			return 0, errWindow
		}
	}

	size, err := x.source.Read(buffer)
	x.offset += int64(size)
	read := bytes.TrimRight(buffer[:size], "\x00")
	for _, b := range read[max(0, len(read)-2):] {
		x.last = [2]byte{x.last[1], b}
	}
	if err == io.EOF && string(x.last[:]) != "YZ" {
		err = errors.New("xz: no footer")
	}
	return size, err
}

// xzDictionary returns the size that a block header at the start of data asks for, or 0 if there is
// none. See section 3.1 of https://tukaani.org/xz/xz-file-format.txt. The library takes one filter, LZMA2.
func xzDictionary(data []byte) int64 {
	const hasPackedSize, hasUnpackedSize = 0x40, 0x80
	end := 4 * int(data[0])
	if end == 0 || len(data) < end+4 || data[1]&^(hasPackedSize|hasUnpackedSize) != 0 ||
		crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return 0
	}
	// The sizes that are present come first, then the filter's id, then the length of its one property.
	rest := data[2:end]
	for range 1 + bits.OnesCount8(data[1]) {
		_, length := binary.Uvarint(rest)
		rest = rest[max(length, 0):]
	}
	if len(rest) < 2 {
		return 0
	}
	size, _ := lzma.DecodeDictCap(rest[1]) // the library refuses a code that is not valid
	return size
}
