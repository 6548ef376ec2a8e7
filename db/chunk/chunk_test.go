package chunk

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tracker/runner/record"
)

func sameBits(a, b Points) bool {
	return slices.Equal(a.Ticks, b.Ticks) &&
		slices.EqualFunc(a.Values, b.Values, func(x, y float64) bool { return math.Float64bits(x) == math.Float64bits(y) })
}

func TestAChunkKeepsEveryBitAndShowsAnyChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var p Points
		var tick record.Tick
		step := rapid.OneOf(rapid.Int64Range(0, 1), rapid.Int64())
		for _, bits := range rapid.SliceOfN(rapid.Uint64(), 1, 200).Draw(t, "values") {
			tick.Iteration += step.Draw(t, "iterations")
			tick.Work += step.Draw(t, "work")
			p.Append(Points{[]record.Tick{tick}, []float64{math.Float64frombits(bits)}})
		}
		data := new(Encoder).Append([]byte("before"), p)[len("before"):]
		var back Points
		if err := back.Decode(data); err != nil || !sameBits(p, back) {
			t.Fatalf("got %v, %v", back, err)
		}
		at := rapid.IntRange(0, len(data)-1).Draw(t, "at")
		if back.Decode(data[:at]) == nil {
			t.Fatal("a chunk that was cut short passed")
		}
		data[at] ^= rapid.ByteMin(1).Draw(t, "change")
		if back.Decode(data) == nil {
			t.Fatal("a changed chunk passed")
		}
	})
}

func TestEvenTicksCostAlmostNothing(t *testing.T) {
	p := Points{make([]record.Tick, record.ChunkLength), make([]float64, record.ChunkLength)}
	for i := range p.Ticks {
		p.Ticks[i] = record.Tick{Iteration: 1e9 + int64(i), Work: 1e10 + 10*int64(i)}
	}
	if extra := len(new(Encoder).Append(nil, p)) - 8*record.ChunkLength; extra > 24 {
		t.Errorf("%d bytes beside the values", extra)
	}
}

func TestEachClassKeepsItsBaseline(t *testing.T) {
	weights := []record.Weight{
		{Feature: 1, Value: 1}, {Feature: 2, Value: 2, Baseline: -0.5}, {Feature: 3, Value: 3}, {Feature: 4, Value: 4, Baseline: -1},
	}
	for count := range len(weights) + 1 {
		if back, err := DecodeOptimum(EncodeOptimum(weights[:count])); err != nil || !slices.Equal(back, weights[:count]) {
			t.Errorf("%d weights came back as %v, with the error %v", count, back, err)
		}
	}
}

// FuzzDecode seals its input, or the checksum would stop nearly all of it at the door.
func FuzzDecode(f *testing.F) {
	points := Points{
		[]record.Tick{{}, {Iteration: 1, Work: 4}, {Iteration: 2, Work: 8}}, []float64{1, math.NaN(), math.Inf(1)},
	}
	for _, sealed := range [][]byte{
		new(Encoder).Append(nil, points), EncodeOptimum([]record.Weight{{Feature: 3, Name: "age", Value: 1}}),
	} {
		f.Add(sealed[:len(sealed)-sealSize])
	}
	f.Add([]byte{})
	f.Add(bytes.Repeat([]byte{0xff}, 20))
	f.Fuzz(func(t *testing.T, body []byte) {
		data := Seal(slices.Clone(body), 0)
		var p, back Points
		if p.Decode(data) == nil && (back.Decode(new(Encoder).Append(nil, p)) != nil || !sameBits(p, back)) {
			t.Error("a chunk changed on being encoded again")
		}
		if weights, err := DecodeOptimum(data); err == nil {
			if again, err := DecodeOptimum(EncodeOptimum(weights)); err != nil ||
				!bytes.Equal(EncodeOptimum(again), EncodeOptimum(weights)) {
				t.Error("an optimum changed on being encoded again")
			}
		}
	})
}
