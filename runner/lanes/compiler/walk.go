package compiler

import "tracker/runner/lanes/program"

// walk goes along some lists together. Its one index counts up to zero, which spares an addition
// for each list and a comparison: in a narrow pack those are a fifth of the work.
type walk struct {
	*writer
	index scalar
}

func (w *writer) newWalk(count scalar) walk {
	index := w.Integer(0)
	w.Decrease(index, count)
	return walk{w, index}
}

// list returns the place of the current element. It moves the pointer to the list's end.
func (k walk) list(pointer scalar, elementBytes int) address {
	length := k.CopyScalar(k.index)
	k.ScaleBy(length, -elementBytes)
	k.Increase(pointer, length)
	return address{Base: pointer, Index: k.index, Scale: elementBytes}
}

func (k walk) numbers(name string) address { return k.list(k.argument(name), wordBytes) }

// row returns what reads the row's value in the current column, and is called once for each.
func (k walk) row(name string) func() vector {
	if k.byLane {
		pointer := k.data(name)
		return func() vector { return k.nextDatum(pointer) }
	}
	place := k.numbers(name)
	return func() vector { return k.broadcast(place) }
}

func (k walk) run(body func()) { k.CountUp(k.index, body) }

// columnAt returns base + stride × the index at an address.
func (w *writer) columnAt(base scalar, index address, stride scalar) scalar {
	offset := w.LoadInteger(index, 4)
	w.Scale(offset, stride)
	return w.OffsetFrom(base, offset)
}

// lookAhead starts to load places in a column further down the indices, if the argument "far" asks
// for that. Left alone, the processor runs too few entries ahead to overlap the waits.
func (w *writer) lookAhead(base scalar, index address, stride scalar, places func(column scalar) []address) {
	if !w.Prefetches() {
		return
	}
	w.IfAtLeast(w.argument("far"), 1, func() {
		index.Offset += 4 * program.LookAhead
		for _, place := range places(w.columnAt(base, index, stride)) {
			for end := place.Offset + w.bundle*w.registerBytes(); place.Offset < end; place.Offset += lineBytes {
				w.Prefetch(place, true)
			}
		}
	})
}
