package compiler

import (
	"tracker/runner/lanes/program"
	"tracker/runner/loss"
)

// Kernels for a state that holds w and perhaps g, where x = scale·w + pull·g.

// Stride leads from one column to the next, and apart from a column's w to its g.
const scaledParameters = "state *float64, stride, apart, width int, numbers *float64, "

// The vectors of numbers, as package kernel lists them.
const (
	numberScale = iota
	numberPull
	numberC
	numberK
	numberPush
	numberFactor
	numberOffset
)

// correction is what a step takes from a row's slope.
type correction struct {
	name           string
	fixed, updates bool // there is a g; the step changes it
}

var corrections = []correction{{"Plain", false, false}, {"Snapshot", true, false}, {"Table", true, true}}

// sparseRow returns new pointers into a row, and its length.
type sparseRow func() (indices, values, count scalar)

func (w *writer) walkRow(row sparseRow, body func(index, value address)) {
	indices, values, count := row()
	walk := w.newWalk(count)
	index, value := walk.list(indices, 4), walk.list(values, wordBytes)
	walk.run(func() { body(index, value) })
}

func (w *writer) givenRow() (indices, values, count scalar) {
	return w.argument("indices"), w.argument("values"), w.argument("count")
}

func (w *writer) scaledNumber(i int) address {
	return at(w.inLane("numbers"), i*program.MaxWidth*wordBytes)
}

func (w *writer) scaled(i int) vector { return w.memory(w.scaledNumber(i)) }

// places gives those of a column's w and, if there is one, its g.
func (c correction) places(column, apart scalar) []address {
	if c.fixed {
		return []address{at(column, 0), {Base: column, Index: apart, Scale: 1}}
	}
	return []address{at(column, 0)}
}

// dots returns a row's products with w and, if there is one, with g.
func (c correction) dots(w *writer, row sparseRow, looksAhead bool) (sums []vector) {
	state := w.inLane("state")
	stride := w.bytes("stride")
	apart := w.bytes("apart")
	for range c.places(state, apart) {
		sums = append(sums, w.copyOf(w.number(0)))
	}
	w.walkRow(row, func(index, value address) {
		if looksAhead {
			w.lookAhead(state, index, stride, func(column scalar) []address { return c.places(column, apart) })
		}
		column := w.columnAt(state, index, stride)
		a := w.broadcast(value)
		for v, place := range c.places(column, apart) {
			w.accumulate(sums[v], a, w.memory(place))
		}
	})
	return sums
}

// unscaled returns scale·w + pull·g, for parts that stand for w and perhaps g.
func (w *writer) unscaled(scale, pull vector, parts ...vector) vector {
	x := w.mul(scale, parts[0])
	if len(parts) > 1 {
		w.accumulate(x, pull, parts[1])
	}
	return x
}

func (w *writer) scaledProduct(dots ...vector) vector {
	return w.unscaled(w.scaled(numberScale), w.scaled(numberPull), dots...)
}

func (w *writer) scaledAdvance() {
	c := w.copyOf(w.scaled(numberC))
	scale := w.mul(c, w.scaled(numberScale))
	w.putAt(w.scaledNumber(numberScale), scale)
	w.putAt(w.scaledNumber(numberPull), w.horner(c, w.scaled(numberPull), w.scaled(numberK)))
	w.putAt(w.scaledNumber(numberFactor), w.div(w.scaled(numberPush), scale))
}

func (c correction) move(w *writer, row sparseRow, slope, change vector) {
	moves := []vector{w.mul(slope, w.scaled(numberFactor))}
	if c.updates { // as g moves, w must make up for it
		moves = append(moves, change)
		w.accumulate(moves[0], change, w.neg(w.div(w.scaled(numberPull), w.scaled(numberScale))))
	}
	state := w.inLane("state")
	stride := w.bytes("stride")
	apart := w.bytes("apart")
	w.walkRow(row, func(index, value address) {
		column := w.columnAt(state, index, stride)
		a := w.broadcast(value)
		for v, move := range moves {
			for i, entry := range w.memory(c.places(column, apart)[v]) {
				w.addTo(entry, a[i], move[i])
			}
		}
	})
}

// peek writes x from out on, which it uses up.
func (c correction) peek(w *writer, out scalar) {
	column := w.inLane("state")
	stride := w.bytes("stride")
	outStride := w.bytes("outStride")
	scale := w.copyOf(w.scaled(numberScale))
	pull := w.copyOf(w.scaled(numberPull))
	var parts []vector
	for _, place := range c.places(column, w.bytes("apart")) {
		parts = append(parts, w.memory(place))
	}
	w.newWalk(w.argument("columns")).run(func() {
		w.put(out, w.unscaled(scale, pull, parts...))
		w.Increase(column, stride)
		w.Increase(out, outStride)
	})
}

// rowParameters are those of one sparse row.
const rowParameters = "indices *int32, values *float64, count int"

const stepsParameters = scaledParameters + "kept, share *float64, rows *int32, bounds *int, labels *float64, " +
	rowParameters + ", products, out *float64, outStride, columns int"

func scaledKernels() []Kernel {
	const dotParameters = scaledParameters + "out, withG *float64, " + rowParameters + ", far int"
	kernels := []Kernel{
		{"ScaledAdvance", "numbers *float64, width int", 2, 0, func(w *writer) { w.eachBundle(w.scaledAdvance) }},
		{"RecallingDot", dotParameters, 8, 0, func(w *writer) {
			w.eachBundle(func() {
				withW := correction{}.dots(w, w.givenRow, true)[0]
				w.put(w.inLane("out"), w.scaledProduct(withW, w.memory(at(w.inLane("withG"), 0))))
			})
		}},
	}
	for _, c := range corrections {
		kernels = append(kernels,
			Kernel{c.name + ".Dot", dotParameters, 8, 0, func(w *writer) {
				w.eachBundle(func() {
					dots := c.dots(w, w.givenRow, true)
					if c.fixed {
						w.put(w.inLane("withG"), dots[1])
					}
					w.put(w.inLane("out"), w.scaledProduct(dots...))
				})
			}},
			Kernel{c.name + ".Move", scaledParameters + "slope, change *float64, " + rowParameters, 8, 0, func(w *writer) {
				w.eachBundle(func() {
					var change vector
					if c.updates {
						change = w.get(w.inLane("change"))
					}
					c.move(w, w.givenRow, w.memory(at(w.inLane("slope"), 0)), change)
				})
			}},
			Kernel{c.name + ".Peek", scaledParameters + "out *float64, outStride, columns int", 4, 0, func(w *writer) {
				w.eachBundle(func() { c.peek(w, w.inLane("out")) })
			}})
		for _, described := range loss.All {
			l := lossWriter{described}
			kernels = append(kernels, Kernel{l.field(c.name + "Steps"), stepsParameters, 2, 0, func(w *writer) {
				w.eachBundle(func() { c.steps(w, l) })
			}})
		}
	}
	return kernels
}

// steps joins the parts of a step, for packs so narrow that calls would cost more than the work.
func (c correction) steps(w *writer, l lossWriter) {
	step := w.Integer(0)
	// item is the place in an array of this step's element, or of an index's.
	item := func(array, index, bytes scalar) scalar {
		w.Scale(bytes, index)
		w.Increase(array, bytes)
		return array
	}
	ofDraw := func(name string) scalar { return item(w.argument(name), step, w.Integer(program.DrawBytes)) }
	keptAt := func(ahead int) scalar {
		kept := w.inLane("kept")
		row := w.LoadInteger(address{Base: w.argument("rows"), Index: step, Scale: 4, Offset: 4 * ahead}, 4)
		return item(kept, row, w.bytes("width"))
	}
	rowAt := func(ahead int) (indices, values, count scalar) {
		bounds := at(ofDraw("bounds"), ahead*program.DrawBytes)
		start := w.LoadInteger(bounds, wordBytes)
		bounds.Offset += wordBytes
		count = w.LoadInteger(bounds, wordBytes)
		w.Decrease(count, start)
		return item(w.argument("indices"), start, w.Integer(4)),
			item(w.argument("values"), start, w.Integer(wordBytes)), count
	}
	row := func() (indices, values, count scalar) { return rowAt(0) }

	w.repeat(w.argument("count"), func() {
		z := w.scaledProduct(c.dots(w, row, false)...)
		w.put(item(w.inLane("products"), step, w.bytes("width")), z)
		if !l.OfResidual {
			z = w.add(z, w.scaled(numberOffset))
		}
		slope := l.slope(w, z, w.broadcast(at(ofDraw("labels"), 0)))
		w.scaledAdvance()
		indices, values, _ := rowAt(program.RowsAhead)
		for _, line := range []address{at(indices, 0), at(indices, 64), at(values, 0), at(values, 64), at(values, 128)} {
			w.Prefetch(line, true)
		}
		var change vector
		if c.fixed {
			w.Prefetch(at(keptAt(program.RowsAhead), 0), true)
			kept := keptAt(0)
			fresh := slope
			slope = w.sub(fresh, w.memory(at(kept, 0)))
			if c.updates {
				change = w.mul(slope, w.broadcast(at(w.argument("share"), 0)))
				w.put(kept, fresh)
			}
		}
		c.move(w, row, slope, change)
		c.peek(w, item(w.inLane("out"), step, w.bytes("width")))
		w.IncreaseBy(step, 1)
	})
}
