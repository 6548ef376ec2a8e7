package dataset

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
)

// Hash identifies the prepared numbers, feature numbers and labels. Paths and names are not in it.
func (d *Dataset) Hash() [32]byte {
	hash := sha256.New()
	buffer := make([]byte, 0, 1<<14)
	put := func(word uint64) {
		if len(buffer) == cap(buffer) {
			hash.Write(buffer)
			buffer = buffer[:0]
		}
		buffer = binary.LittleEndian.AppendUint64(buffer, word)
	}
	put(uint64(d.Features))
	put(uint64(len(d.Columns)))
	for _, column := range d.Columns {
		put(uint64(column.Feature))
	}
	for _, part := range []*Examples{&d.Train, d.Test} {
		if part == nil {
			continue
		}
		put(uint64(part.Rows))
		put(uint64(len(part.Starts)))
		for _, start := range part.Starts {
			put(uint64(start))
		}
		for _, index := range part.Indices {
			put(uint64(index))
		}
		for _, numbers := range [][]float64{part.Values, part.Labels} {
			for _, number := range numbers {
				put(math.Float64bits(number + 0)) // −0 + 0 is 0
			}
		}
	}
	hash.Write(buffer)
	return [32]byte(hash.Sum(nil))
}
