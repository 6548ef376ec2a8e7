// Package chunk packs series and optima into checksummed bytes.
package chunk

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
)

// ErrDamaged says that bytes are not what was stored.
var ErrDamaged = errors.New("damaged data")

const sealSize = 4

// checksum is CRC-32C. The library builds its table once, at the first call.
func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

// Seal appends the checksum of buffer[from:].
func Seal(buffer []byte, from int) []byte {
	return binary.LittleEndian.AppendUint32(buffer, checksum(buffer[from:]))
}

// Unseal checks the checksum that ends data, and returns what comes before it.
func Unseal(data []byte) ([]byte, error) {
	end := len(data) - sealSize
	if end < 0 || checksum(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, ErrDamaged
	}
	return data[:end], nil
}

// reader takes numbers off the front of rest. After a failure it gives zeros.
type reader struct {
	rest   []byte
	failed bool
}

func (r *reader) varint() int64 {
	value, size := binary.Varint(r.rest)
	if size <= 0 {
		r.failed = true
		return 0
	}
	r.rest = r.rest[size:]
	return value
}

func (r *reader) bytes(size int64) []byte {
	if size < 0 || size > int64(len(r.rest)) {
		r.failed = true
		return nil
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}
