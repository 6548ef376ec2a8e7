package bunzip

import (
	"encoding/binary"
	"io"
	"math/bits"
	"slices"
)

const (
	blockMark = 0x314159265359 // then the block's checksum and content
	endMark   = 0x177245385090 // then the checksum of the stream's checksums
	markBits  = 48
	sumBits   = 32

	headerBytes = 4       // "BZh" and the block size
	largestGap  = 4 << 20 // between two marks of a sound file
)

// split hands each block to emit as a file of its own, until emit returns false. It reports
// whether the blocks made up the whole file, by the streams' checksums.
func split(file io.Reader, emit func([]byte) bool) bool {
	s := newScanner(file)
	if !s.fill(headerBytes) {
		return false
	}
	header := [headerBytes]byte(s.data)
	var combined uint32
	mark, at := s.next()
	if mark == 0 || at != 8*headerBytes {
		return false
	}
	for mark != 0 {
		at = s.forget(at)
		following, end := s.next()
		if end-at < markBits+sumBits {
			return false
		}
		sum := uint32(bitsAt(s.data, at+markBits, sumBits))
		if mark == blockMark {
			if combined = bits.RotateLeft32(combined, 1) ^ sum; following == 0 || !emit(wrap(header, s.data, at, end, sum)) {
				return false
			}
		} else {
			// After padding to a whole byte comes the file's end, or another stream's header.
			gap := end - (at+markBits+sumBits+7)/8*8
			if sum != combined || following == 0 && gap != 0 || following != 0 && gap != 8*headerBytes {
				return false
			}
			combined = 0
		}
		mark, at = following, end
	}
	return s.err == io.EOF
}

// scanner finds marks. Places are counted in bits from the start of data.
type scanner struct {
	file    io.Reader
	err     error
	data    []byte
	scanned int    // bytes
	window  uint64 // the last bytes scanned
	// hint tells which values the last byte but one can have when a mark ends in the last.
	hint [256]bool
}

func newScanner(file io.Reader) *scanner {
	s := &scanner{file: file}
	for shift := range 8 {
		s.hint[byte(uint64(blockMark)<<shift>>8)], s.hint[byte(uint64(endMark)<<shift>>8)] = true, true
	}
	return s
}

// fill reads until data holds the given number of bytes.
func (s *scanner) fill(size int) bool {
	for len(s.data) < size && s.err == nil && len(s.data) < largestGap {
		s.data = slices.Grow(s.data, 1<<16)
		var read int
		read, s.err = s.file.Read(s.data[len(s.data):][:1<<16])
		s.data = s.data[:len(s.data)+read]
	}
	return len(s.data) >= size
}

// next returns the next mark and its place, or 0 and the end of the data.
func (s *scanner) next() (mark uint64, at int) {
	for s.fill(s.scanned + 1) {
		window := s.window
		for i := s.scanned; i < len(s.data); i++ {
			if window = window<<8 | uint64(s.data[i]); !s.hint[byte(window>>8)] {
				continue
			}
			for shift := range 8 {
				if mark = window >> shift & (1<<markBits - 1); mark == blockMark || mark == endMark {
					s.scanned, s.window = i+1, 0
					return mark, 8*s.scanned - shift - markBits
				}
			}
		}
		s.scanned, s.window = len(s.data), window
	}
	return 0, 8 * len(s.data)
}

// forget drops the whole bytes before a place, and returns what that place is then.
func (s *scanner) forget(at int) int {
	s.data, s.scanned = s.data[at/8:], s.scanned-at/8
	return at % 8
}

// bitsAt reads up to 56 bits.
func bitsAt(data []byte, at, count int) uint64 {
	var word [8]byte
	copy(word[:], data[at/8:])
	return binary.BigEndian.Uint64(word[:]) << (at % 8) >> (64 - count)
}

// wrap makes a file of the block that lies between two places.
func wrap(header [headerBytes]byte, data []byte, from, to int, sum uint32) []byte {
	file := append(make([]byte, 0, (to-from)/8+16), header[:]...)
	for ; from+8 <= to; from += 8 {
		file = append(file, data[from/8]<<(from%8)|data[from/8+1]>>(8-from%8))
	}
	pending, count := bitsAt(data, from, to-from), to-from
	put := func(value uint64, size int) {
		for pending, count = pending<<size|value, count+size; count >= 8; count -= 8 {
			file = append(file, byte(pending>>(count-8)))
		}
	}
	put(endMark, markBits)
	put(uint64(sum), sumBits)
	put(0, (8-count)%8)
	return file
}
