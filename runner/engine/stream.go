package engine

import (
	"math/bits"
	"math/rand/v2"

	"tracker/runner/lanes"
)

// stream is the endless order of rows of one seed. Any stretch of it can be had directly,
// so a saved run needs no generator state.
type stream struct {
	sampling string
	seed     uint64
	size     int64   // of a pass
	order    []int32 // with "shuffle": the order of pass number pass
	pass     int64
}

func (s *Spec) stream(seed int64) stream {
	return stream{sampling: s.options.Sampling, seed: uint64(seed), size: int64(s.Shared.Rows)}
}

// byPasses reports whether each pass reads every row once.
func (s *stream) byPasses() bool { return s.sampling == "cyclic" || s.sampling == "shuffle" }

// fill sets rows to the stream from a position on.
func (s *stream) fill(rows []int32, position int64) {
	switch s.sampling {
	case "cyclic":
		for i := range rows {
			rows[i] = int32((position + int64(i)) % s.size)
		}
	case "shuffle":
		for len(rows) > 0 {
			s.shuffle(position / s.size)
			n := copy(rows, s.order[position%s.size:])
			rows, position = rows[n:], position+int64(n)
		}
	default:
		start := splitMix(0, s.seed)
		for i := range rows {
			row, _ := bits.Mul64(splitMix(start, uint64(position)+uint64(i)), uint64(s.size))
			rows[i] = int32(row)
		}
	}
}

func (s *stream) shuffle(pass int64) {
	if s.order != nil && s.pass == pass {
		return
	}
	s.order, s.pass = lanes.Counting(int(s.size)), pass
	random := rand.New(s.source(pass))
	random.Shuffle(len(s.order), func(i, j int) { s.order[i], s.order[j] = s.order[j], s.order[i] })
}

// source returns the seed's generator number n.
func (s *stream) source(n int64) *rand.PCG {
	start := splitMix(0, s.seed)
	return rand.NewPCG(start, splitMix(start, uint64(n)))
}

// splitMix is output n of SplitMix64 (Steele, Lea and Flood 2014) from a state.
func splitMix(state, n uint64) uint64 {
	z := state + (n+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
