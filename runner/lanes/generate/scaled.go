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

func (w *writer) scaledNumber(i int) address {
	return at(w.inLane("numbers"), i*program.MaxWidth*wordBytes)
}

func (w *writer) scaled(i int) vector { return w.memory(w.scaledNumber(i)) }

// places gives those of w and, if there is one, g.
func (c correction) places(column, width scalar) []address {
	if c.fixed {
		return []address{at(column, 0), {base: column, index: width, scale: 1}}
	}
	return []address{at(column, 0)}
}

func (c correction) dot(w *writer) {
	state, stride, width := w.inLane("state"), w.bytes("stride"), w.bytes("width")
	indices, values := w.argument("indices"), w.argument("values")
	sums := []vector{w.copyOf(w.number(0)), w.copyOf(w.number(0))}
	w.repeat(w.argument("count"), func() {
		w.lookAhead(state, indices, stride, func(column scalar) []address { return c.places(column, width) })
		column, a := w.nextColumn(state, indices, stride), w.nextNumber(values)
		for v, place := range c.places(column, width) {
			w.accumulate(sums[v], a, w.memory(place))
		}
	})
	z := w.mul(sums[0], w.scaled(numberScale))
	if c.fixed {
		w.accumulate(z, sums[1], w.scaled(numberPull))
	}
	w.put(w.inLane("out"), z)
}

func (c correction) move(w *writer) {
	moves := []vector{w.mul(w.memory(at(w.inLane("slope"), 0)), w.scaled(numberFactor))}
	if c.updates { // as g moves, w must make up for it
		moves = append(moves, w.get(w.inLane("change")))
		w.accumulate(moves[0], moves[1], w.neg(w.div(w.scaled(numberPull), w.scaled(numberScale))))
	}
	state, stride, width := w.inLane("state"), w.bytes("stride"), w.bytes("width")
	indices, values := w.argument("indices"), w.argument("values")
	w.repeat(w.argument("count"), func() {
		column, a := w.nextColumn(state, indices, stride), w.nextNumber(values)
		for v, move := range moves {
			for i, entry := range w.memory(c.places(column, width)[v]) {
				w.addTo(entry, a[i], move[i])
			}
		}
	})
}

func (c correction) peek(w *writer) {
	column, stride, width := w.inLane("state"), w.bytes("stride"), w.bytes("width")
	out, outStride := w.inLane("out"), w.bytes("outStride")
	scale, pull, places := w.copyOf(w.scaled(numberScale)), w.copyOf(w.scaled(numberPull)), c.places(column, width)
	w.repeat(w.argument("count"), func() {
		x := w.mul(scale, w.memory(places[0]))
		if c.fixed {
			w.accumulate(x, pull, w.memory(places[1]))
		}
		w.put(out, x)
		w.increase(column, stride)
		w.increase(out, outStride)
	})
}

func scaledAdvance(w *writer) {
	c := w.copyOf(w.scaled(numberC))
	scale := w.mul(c, w.scaled(numberScale))
	w.putAt(w.scaledNumber(numberScale), scale)
	w.putAt(w.scaledNumber(numberPull), w.horner(c, w.scaled(numberPull), w.scaled(numberK)))
	w.putAt(w.scaledNumber(numberFactor), w.div(w.scaled(numberPush), scale))
}

func scaledKernels() []kernel {
	bundled := func(write func(*writer)) func(*writer) {
		return func(w *writer) { w.eachBundle(func() { write(w) }) }
	}
	kernels := []kernel{{"ScaledAdvance", "numbers *float64, width int", 2, 0, bundled(scaledAdvance)}}
	for _, c := range corrections {
		kernels = append(kernels,
			kernel{c.name + ".Dot", scaledParameters + "out *float64, " + rowParameters + ", far int", 8, 0, bundled(c.dot)},
			kernel{c.name + ".Move", scaledParameters + "slope, change *float64, " + rowParameters, 8, 0, bundled(c.move)},
			kernel{c.name + ".Peek", scaledParameters + "out *float64, outStride, count int", 4, 0, bundled(c.peek)})
	}
	return kernels
}
