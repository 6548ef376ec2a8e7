package chunk

import (
	"encoding/binary"
	"math"
	"slices"

	"tracker/runner/record"
)

// EncodeOptimum packs weights: their count, then for each its Δfeature and its name's length as
// signed varints, its name and its value; then the last one's baseline, unless all are 0; then the place
// and baseline of each other weight that has one; then the checksum.
func EncodeOptimum(weights []record.Weight) []byte {
	buffer := binary.AppendVarint(make([]byte, 0, 18*len(weights)), int64(len(weights)))
	var feature int64
	for _, w := range weights {
		buffer = binary.AppendVarint(buffer, w.Feature-feature)
		buffer = binary.AppendVarint(buffer, int64(len(w.Name)))
		buffer = append(buffer, w.Name...)
		buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(w.Value))
		feature = w.Feature
	}
	if !slices.ContainsFunc(weights, func(w record.Weight) bool { return w.Baseline != 0 }) {
		return Seal(buffer, 0)
	}
	last := len(weights) - 1
	buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(weights[last].Baseline))
	for place, w := range weights[:last] {
		if w.Baseline != 0 {
			buffer = binary.AppendVarint(buffer, int64(place))
			buffer = binary.LittleEndian.AppendUint64(buffer, math.Float64bits(w.Baseline))
		}
	}
	return Seal(buffer, 0)
}

// DecodeOptimum undoes EncodeOptimum.
func DecodeOptimum(data []byte) ([]record.Weight, error) {
	body, err := Unseal(data)
	if err != nil {
		return nil, err
	}
	r := reader{rest: body}
	count := r.varint()
	if r.failed || count < 0 || count > int64(len(body))/8 {
		return nil, ErrDamaged
	}
	weights := make([]record.Weight, count)
	var feature int64
	for i := range weights {
		feature += r.varint()
		name := r.bytes(r.varint())
		value := r.bytes(8)
		if r.failed {
			return nil, ErrDamaged
		}
		weights[i] = record.Weight{
			Feature: feature, Name: string(name), Value: math.Float64frombits(binary.LittleEndian.Uint64(value)),
		}
	}
	for place := count - 1; len(r.rest) > 0; place = r.varint() {
		baseline := r.bytes(8)
		if r.failed || place < 0 || place >= count {
			return nil, ErrDamaged
		}
		weights[place].Baseline = math.Float64frombits(binary.LittleEndian.Uint64(baseline))
	}
	return weights, nil
}
