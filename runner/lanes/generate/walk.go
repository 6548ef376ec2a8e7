package main

import "tracker/runner/lanes/program"

// walk goes along some lists together. Its one index counts up to zero, which spares an addition
// for each list and a comparison: in a narrow pack those are a fifth of the work.
type walk struct {
	*writer
	index scalar
}

func (w *writer) newWalk(count scalar) walk {
	index := w.integer(0)
	w.decrease(index, count)
	return walk{w, index}
}

// list returns the place of the current element. It moves the pointer to the list's end.
func (k walk) list(pointer scalar, elementBytes int) address {
	length := k.copyScalar(k.index)
	k.scaleBy(length, -elementBytes)
	k.increase(pointer, length)
	return address{base: pointer, index: k.index, scale: elementBytes}
}

func (k walk) numbers(name string) address { return k.list(k.argument(name), wordBytes) }

func (k walk) run(body func()) { k.countUp(k.index, body) }

// columnAt returns base + stride × the index at an address.
func (w *writer) columnAt(base scalar, index address, stride scalar) scalar {
	offset := w.loadInteger(index, 4)
	w.scale(offset, stride)
	return w.offsetFrom(base, offset)
}

// lookAhead starts to load places in a column further down the indices, if the argument "far" asks
// for that. Left alone, the processor runs too few entries ahead to overlap the waits.
func (w *writer) lookAhead(base scalar, index address, stride scalar, places func(column scalar) []address) {
	if _, plain := w.machine.(*portable); plain {
		return
	}
	w.ifAtLeast(w.argument("far"), 1, func() {
		index.offset += 4 * program.LookAhead
		for _, place := range places(w.columnAt(base, index, stride)) {
			for end := place.offset + w.bundle*w.registerBytes(); place.offset < end; place.offset += lineBytes {
				w.prefetch(place, true)
			}
		}
	})
}
