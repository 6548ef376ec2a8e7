package chunk

import (
	"encoding/binary"
	"math"
	"slices"

	"tracker/runner/record"
)

// Points are values of one metric with their places.
type Points struct {
	Ticks  []record.Tick
	Values []float64
}

// Encoder encodes chunks. It reuses its work while it is given the same slice of ticks, as the
// runs of a pack have, so that slice must not change during its life.
type Encoder struct {
	ticks []record.Tick
	head  []byte
}

// Append adds a chunk of 1 to record.ChunkLength points to buffer. It is the count of points, then
// (count, Δiteration, Δwork) for each stretch of equal steps starting from (0, 0), all as signed
// varints; then the values as little-endian float64; then the checksum.
func (e *Encoder) Append(buffer []byte, p Points) []byte {
	if len(p.Ticks) != len(e.ticks) || &p.Ticks[0] != &e.ticks[0] {
		e.ticks = p.Ticks
		e.head = appendTicks(e.head[:0], p.Ticks)
	}
	from := len(buffer)
	size := len(e.head) + 8*len(p.Values)
	buffer = slices.Grow(buffer, size+sealSize)[:from+size]
	out := buffer[from+copy(buffer[from:], e.head):]
	for i, value := range p.Values {
		binary.LittleEndian.PutUint64(out[8*i:8*i+8], math.Float64bits(value))
	}
	return Seal(buffer, from)
}

func appendTicks(buffer []byte, ticks []record.Tick) []byte {
	buffer = binary.AppendVarint(buffer, int64(len(ticks)))
	var last record.Tick
	for len(ticks) > 0 {
		step := difference(ticks[0], last)
		count := 1
		for count < len(ticks) && difference(ticks[count], ticks[count-1]) == step {
			count++
		}
		buffer = binary.AppendVarint(buffer, int64(count))
		buffer = binary.AppendVarint(buffer, step.Iteration)
		buffer = binary.AppendVarint(buffer, step.Work)
		last = ticks[count-1]
		ticks = ticks[count:]
	}
	return buffer
}

func difference(a, b record.Tick) record.Tick {
	return record.Tick{Iteration: a.Iteration - b.Iteration, Work: a.Work - b.Work}
}

// Decode replaces p's points by a chunk's, reusing p's slices.
func (p *Points) Decode(data []byte) error {
	body, err := Unseal(data)
	if err != nil {
		return err
	}
	r := reader{rest: body}
	length := r.varint()
	if length < 1 || length > record.ChunkLength {
		return ErrDamaged
	}
	p.Ticks = slices.Grow(p.Ticks[:0], int(length))[:length]
	var tick record.Tick
	for left := p.Ticks; len(left) > 0; {
		count := r.varint()
		iterations := r.varint()
		work := r.varint()
		if r.failed || count < 1 || count > int64(len(left)) {
			return ErrDamaged
		}
		for i := range left[:count] {
			tick.Iteration += iterations
			tick.Work += work
			left[i] = tick
		}
		left = left[count:]
	}
	if int64(len(r.rest)) != 8*length {
		return ErrDamaged
	}
	p.Values = slices.Grow(p.Values[:0], int(length))[:length]
	for i := range p.Values {
		p.Values[i] = math.Float64frombits(binary.LittleEndian.Uint64(r.rest[8*i : 8*i+8]))
	}
	return nil
}

// Slice returns the points from one index up to another.
func (p Points) Slice(from, to int) Points { return Points{p.Ticks[from:to], p.Values[from:to]} }

// AppendOutline adds to p the points that give the shape of more: its first and last, its
// minimum and maximum, and its first NaN. The outline of outlines is the outline of the whole.
func (p *Points) AppendOutline(more Points) {
	var lowest, highest int
	firstNaN := -1
	low, high := math.Inf(1), math.Inf(-1)
	for i, value := range more.Values {
		if value >= low && value <= high {
			continue
		}
		if value < low {
			low = value
			lowest = i
		}
		if value > high {
			high = value
			highest = i
		}
		if firstNaN < 0 && math.IsNaN(value) {
			firstNaN = i
		}
	}
	kept := []int{0, lowest, highest, max(firstNaN, 0), len(more.Values) - 1}
	slices.Sort(kept)
	for _, i := range slices.Compact(kept) {
		p.Ticks = append(p.Ticks, more.Ticks[i])
		p.Values = append(p.Values, more.Values[i])
	}
}

// Append adds more to p.
func (p *Points) Append(more Points) {
	p.Ticks = append(p.Ticks, more.Ticks...)
	p.Values = append(p.Values, more.Values...)
}
