package main

import "tracker/runner/lanes/program"

// Kernels for a state that holds w, and beside it perhaps g, where x = scale·w + pull·g.

const scaledParameters = "state *float64, stride, width int, numbers *float64, "

// The vectors of numbers, as package kernel lists them.
const (
	numberScale = iota
	numberPull
	numberC
	numberK
	numberPush
	numberFactor
)

// correction is what a step takes from a row's slope.
type correction struct {
	name           string
	fixed, updates bool // there is a g; the step changes it
}

var corrections = []correction{{"Plain", false, false}, {"Snapshot", true, false}, {"Table", true, true}}

// sparseRow returns new cursors into a row, and its length.
type sparseRow func() (indices, values, count scalar)

func (w *writer) givenRow() (indices, values, count scalar) {
	return w.argument("indices"), w.argument("values"), w.argument("count")
}

func (w *writer) scaledNumber(i int) address {
	return at(w.inLane("numbers"), i*program.MaxWidth*wordBytes)
}

func (w *writer) scaled(i int) vector { return w.memory(w.scaledNumber(i)) }

// eachScaledEntry walks a row, giving the places of w and g.
func (w *writer) eachScaledEntry(row sparseRow, body func(ofW, ofG address, a vector)) {
	state, stride, width := w.inLane("state"), w.bytes("stride"), w.bytes("width")
	indices, values, count := row()
	w.repeat(count, func() {
		column := w.nextColumn(state, indices, stride)
		body(at(column, 0), address{base: column, index: width, scale: 1}, w.nextNumber(values))
	})
}

func (w *writer) scaledDot(c correction, row sparseRow) vector {
	withW, withG := w.copyOf(w.number(0)), w.copyOf(w.number(0))
	w.eachScaledEntry(row, func(ofW, ofG address, a vector) {
		if w.accumulate(withW, a, w.memory(ofW)); c.fixed {
			w.accumulate(withG, a, w.memory(ofG))
		}
	})
	z := w.mul(withW, w.scaled(numberScale))
	if c.fixed {
		w.accumulate(z, withG, w.scaled(numberPull))
	}
	return z
}

func (w *writer) scaledAdvance() {
	c := w.copyOf(w.scaled(numberC))
	scale := w.mul(c, w.scaled(numberScale))
	w.putAt(w.scaledNumber(numberScale), scale)
	w.putAt(w.scaledNumber(numberPull), w.horner(c, w.scaled(numberPull), w.scaled(numberK)))
	w.putAt(w.scaledNumber(numberFactor), w.div(w.scaled(numberPush), scale))
}

func (w *writer) scaledMove(c correction, row sparseRow, slope, change vector) {
	move := w.mul(slope, w.scaled(numberFactor))
	if c.updates { // as g moves, w must make up for it
		w.accumulate(move, change, w.neg(w.div(w.scaled(numberPull), w.scaled(numberScale))))
	}
	w.eachScaledEntry(row, func(ofW, ofG address, a vector) {
		for i := range a {
			w.addTo(w.memory(ofW)[i], a[i], move[i])
			if c.updates {
				w.addTo(w.memory(ofG)[i], a[i], change[i])
			}
		}
	})
}

func scaledKernels() []kernel {
	kernels := []kernel{{"ScaledAdvance", "numbers *float64, width int", 2, 0, func(w *writer) { w.eachBundle(w.scaledAdvance) }}}
	for _, c := range corrections {
		kernels = append(kernels,
			kernel{c.name + ".Dot", scaledParameters + "out *float64, " + rowParameters, 8, 0, func(w *writer) {
				w.eachBundle(func() {
					z := w.scaledDot(c, w.givenRow)
					w.put(w.inLane("out"), z)
				})
			}},
			kernel{c.name + ".Move", scaledParameters + "slope, change *float64, " + rowParameters, 8, 0, func(w *writer) {
				w.eachBundle(func() {
					var change vector
					if c.updates {
						change = w.get(w.inLane("change"))
					}
					w.scaledMove(c, w.givenRow, w.memory(at(w.inLane("slope"), 0)), change)
				})
			}})
		for _, m := range models {
			const parameters = scaledParameters + "kept, share *float64, rows *int32, starts *int, indices *int32, values, labels *float64, count int"
			kernels = append(kernels, kernel{m.name + "." + c.name + "Steps", parameters, 2, 0, func(w *writer) { w.scaledSteps(c, m) }})
		}
	}
	return kernels
}

// scaledSteps joins the parts of a step, for packs so narrow that calls would cost more than the work.
func (w *writer) scaledSteps(c correction, m model) {
	w.eachBundle(func() {
		rows := w.argument("rows")
		// item is the place, in an array, of the row that many steps on.
		item := func(array scalar, ahead int, bytes scalar) scalar {
			offset := w.loadInteger(at(rows, 4*ahead), 4)
			w.scale(offset, bytes)
			return w.moved(array, offset)
		}
		rowAt := func(ahead int) (indices, values, count scalar) {
			starts := item(w.argument("starts"), ahead, w.integer(wordBytes))
			start, count := w.loadInteger(at(starts, 0), wordBytes), w.loadInteger(at(starts, wordBytes), wordBytes)
			w.decrease(count, start)
			w.scaleBy(start, 4)
			indices = w.moved(w.argument("indices"), start)
			w.scaleBy(start, 2)
			return indices, w.moved(w.argument("values"), start), count
		}
		row := func() (indices, values, count scalar) { return rowAt(0) }

		w.repeat(w.argument("count"), func() {
			const ahead = 2
			indices, values, _ := rowAt(ahead)
			for _, line := range []address{at(indices, 0), at(indices, 64), at(values, 0), at(values, 64), at(values, 128)} {
				w.prefetch(line)
			}
			z := w.scaledDot(c, row)
			w.scaledAdvance()
			slope := m.slope(w, z, w.spread(at(item(w.argument("labels"), 0, w.integer(wordBytes)), 0)))
			var change vector
			if c.fixed {
				w.prefetch(at(item(w.inLane("kept"), ahead, w.bytes("width")), 0))
				kept, fresh := item(w.inLane("kept"), 0, w.bytes("width")), slope
				if slope = w.sub(fresh, w.memory(at(kept, 0))); c.updates {
					change = w.mul(slope, w.spread(at(w.argument("share"), 0)))
					w.put(kept, fresh)
				}
			}
			w.scaledMove(c, row, slope, change)
			w.increaseBy(rows, 4)
		})
	})
}
