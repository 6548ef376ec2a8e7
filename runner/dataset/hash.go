package dataset

import (
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"math"
	"slices"
)

// Hash identifies the prepared numbers, feature numbers and labels. Paths and names are not in it.
func (d *Dataset) Hash() [32]byte {
	h := &hasher{Hash: sha256.New()}
	features := []int64{d.Features, int64(len(d.Columns))}
	for _, column := range d.Columns {
		features = append(features, column.Feature)
	}
	hashWords(h, features)
	for _, part := range []*Examples{&d.Train, d.Test} {
		if part != nil {
			hashWords(h, []int{part.Rows, len(part.Starts)})
			hashWords(h, part.Starts)
			hashWords(h, part.Indices)
			hashWords(h, part.Values)
			hashWords(h, part.Labels)
		}
	}
	return [32]byte(h.Sum(nil))
}

type hasher struct {
	hash.Hash
	buffer [1 << 14]byte
}

// hashWords hashes each number as eight bytes.
func hashWords[T int | int32 | int64 | float64](h *hasher, numbers []T) {
	for some := range slices.Chunk(numbers, len(h.buffer)/8) {
		if fractions, ok := any(some).([]float64); ok {
			for k, number := range fractions {
				binary.LittleEndian.PutUint64(h.buffer[8*k:], math.Float64bits(number+0)) // −0 + 0 is 0
			}
		} else {
			for k, number := range some {
				binary.LittleEndian.PutUint64(h.buffer[8*k:], uint64(number))
			}
		}
		h.Write(h.buffer[:8*len(some)])
	}
}
