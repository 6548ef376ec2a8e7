// Package sampling says which rows a step reads, and gathers them into a batch.
package sampling

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/lanes"
)

// Stream is the endless order of rows of one seed. Any part of it can be had directly,
// so a saved run needs no generator state.
type Stream struct {
	sampling string
	seed     uint64
	size     int64   // of a pass
	order    []int32 // with "shuffle": the order of pass number pass
	pass     int64
	drawn    []int32 // scratch for Count
}

// NewStream returns a seed's order of so many rows. Sampling is "uniform", "shuffle" or "cyclic".
func NewStream(sampling string, seed int64, rows int) Stream {
	return Stream{sampling: sampling, seed: uint64(seed), size: int64(rows)}
}

// byPasses reports whether each pass reads every row once.
func (s *Stream) byPasses() bool { return s.sampling == "cyclic" || s.sampling == "shuffle" }

// Fill sets rows to the stream from a position on.
func (s *Stream) Fill(rows []int32, position int64) {
	switch s.sampling {
	case "cyclic":
		for i := range rows {
			rows[i] = int32((position + int64(i)) % s.size)
		}
	case "shuffle":
		for len(rows) > 0 {
			s.shuffle(position / s.size)
			n := copy(rows, s.order[position%s.size:])
			rows = rows[n:]
			position = position + int64(n)
		}
	default:
		start := SplitMix(0, s.seed)
		for i := range rows {
			row, _ := bits.Mul64(SplitMix(start, uint64(position)+uint64(i)), uint64(s.size))
			rows[i] = int32(row)
		}
	}
}

// Count adds to counts how often each row comes among so many, from a position on. It fails only if ctx ends.
func (s *Stream) Count(ctx context.Context, counts []float64, position, length int64) error {
	const mostAtOnce = 1 << 14
	for length > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		some := min(length, mostAtOnce)
		if s.byPasses() {
			some = min(some, s.size-position%s.size)
		}
		if s.byPasses() && position%s.size == 0 && length >= s.size { // whole passes need no drawing
			some = length - length%s.size
			floats.AddConst(float64(length/s.size), counts)
		} else {
			s.drawn = slices.Grow(s.drawn[:0], int(some))[:some]
			s.Fill(s.drawn, position)
			for _, row := range s.drawn {
				counts[row]++
			}
		}
		position += some
		length -= some
	}
	return nil
}

func (s *Stream) shuffle(pass int64) {
	if s.order != nil && s.pass == pass {
		return
	}
	s.order = lanes.Counting(int(s.size))
	s.pass = pass
	random := rand.New(s.Source(pass))
	random.Shuffle(len(s.order), func(i, j int) { s.order[i], s.order[j] = s.order[j], s.order[i] })
}

// Source returns the seed's generator number n.
func (s *Stream) Source(n int64) *rand.PCG {
	start := SplitMix(0, s.seed)
	return rand.NewPCG(start, SplitMix(start, uint64(n)))
}

// SplitMix is output n of SplitMix64 (Steele, Lea and Flood 2014) from a state.
func SplitMix(state, n uint64) uint64 {
	z := state + (n+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
