package compiler

import (
	"slices"

	"tracker/runner/lanes/machine"
	"tracker/runner/lanes/program"
)

// Kernels that bring columns up to date from a table of stretches.

const routeBytes = 4

func (e *evaluator) catchUp() {
	e.startWalk()
	route := e.list(e.argument("routes"), routeBytes)
	sources := sourcesOf(e.program, e.program.Stores)
	e.eachListedColumn(sources, func() { e.follow(route, sources, func(int) { e.execute() }) })
}

func (e *evaluator) catchUpDot() {
	e.startWalk()
	route := e.list(e.argument("routes"), routeBytes)
	sources := sourcesOf(e.program, e.program.Stores)
	value := e.numbers("values")
	sum := e.copyOf(e.number(0))
	stepCoefficient := e.coefficient
	e.eachListedColumn(sources, func() {
		a := e.broadcast(value)
		e.follow(route, sources, func(i int) {
			e.execute()
			e.coefficient = stepCoefficient
			e.accumulate(sum[i:i+1], e.sum(e.program.Read), a)
		})
	})
	e.put(e.inLane("out"), sum)
}

func (e *evaluator) peek() {
	iterate := program.Store{}
	for _, store := range e.program.Stores {
		if store.Vector == 0 {
			iterate = store
		}
	}
	e.startWalk()
	out := e.inLane("out")
	outStride := e.bytes("outStride")
	routes := e.argument("routes")
	step := e.list(e.argument("steps"), 4)
	e.eachColumn(func() {
		route := address{Base: routes, Index: e.LoadInteger(step, 4), Scale: routeBytes}
		e.follow(route, sourcesOf(e.program, []program.Store{iterate}), func(int) { e.put(out, e.value(iterate.Value)) })
		e.Increase(out, outStride)
	})
}

// sourcesOf lists the vectors that some of a lazy update's stores read.
func sourcesOf(d *program.Program, stores []program.Store) (vectors []program.Value) {
	var visit func(v program.Value)
	visit = func(v program.Value) {
		if v.IsVector() {
			vectors = append(vectors, v)
		} else if v >= program.Results {
			for _, operand := range d.Instructions[v-program.Results].Operands() {
				visit(operand)
			}
		}
	}
	for _, store := range stores {
		visit(store.Value)
	}
	slices.Sort(vectors)
	return slices.Compact(vectors)
}

// follow calls finish for each register of the column, with the coefficients of its route's near stretch.
// If the route has a far one, the given vectors have by then been taken over that, without being stored.
func (e *evaluator) follow(route address, vectors []program.Value, finish func(register int)) {
	near := e.stretch(e.LoadInteger(route, 2))
	route.Offset = 2
	far := e.LoadInteger(route, 2)
	arrive := func(approach func()) {
		e.eachRegister(func(i int) {
			e.values = map[program.Value]vector{}
			approach()
			e.useStretch(near)
			finish(i)
		})
	}
	e.IfZeroElse(far, func() { arrive(func() {}) }, func() {
		far := e.stretch(far)
		arrive(func() {
			e.useStretch(far)
			moved := map[program.Value]vector{}
			for _, v := range vectors {
				moved[v] = e.value(v)
			}
			for _, store := range e.program.Stores {
				if moved[store.Vector] != nil {
					moved[store.Vector] = e.value(store.Value)
				}
			}
			e.values = moved
		})
	})
}

// stretch returns the place of an entry of the table, whose number it uses up.
func (e *evaluator) stretch(entry scalar) scalar {
	e.ScaleBy(entry, len(coefficientsOf(termsOf(e.program, true)))*e.vectorBytes())
	return e.OffsetFrom(e.inLane("table"), entry)
}

// useStretch takes the coefficients from a place in the table.
func (e *evaluator) useStretch(place scalar) {
	e.coefficient = func(c int32) vector { return e.memory(at(place, int(c)*e.vectorBytes())) }
}

// pulledCatchUp is static, since every lazy update with a pull has the same form.
var pulledCatchUp = Kernel{
	"PulledCatchUp",
	"state *float64, stride, apart, width int, " +
		"table *float64, entries *uint16, indices *int32, crossed *uint32, count, far int",
	4, 0, func(w *writer) {
		w.eachBundle(func() {
			k := w.newWalk(w.argument("count"))
			state := w.inLane("state")
			stride := w.bytes("stride")
			apart := w.bytes("apart")
			width := w.bytes("width")
			index := k.list(w.argument("indices"), 4)
			entry := k.list(w.argument("entries"), 2)
			crossed := k.list(w.argument("crossed"), 4)
			places := func(column scalar) []address { return correction{fixed: true}.places(column, apart) }
			k.run(func() {
				w.lookAhead(state, index, stride, places)
				column := places(w.columnAt(state, index, stride))
				offset := w.LoadInteger(entry, 2)
				w.ScaleBy(offset, 3)
				w.Scale(offset, width)
				stretch := w.OffsetFrom(w.inLane("table"), offset)
				coefficient := func(i int) vector { return w.memory(multiple(stretch, width, nil, i)) }
				w.markCrossings(crossed, w.shrinkUnlessCrossing(column[0], w.memory(column[1]),
					coefficient(0), coefficient(1), coefficient(2)))
			})
		})
	},
}

// shrinkUnlessCrossing is x ← S(c·x + k·g, t), but skips and returns the lanes where g is strong
// enough to carry x through zero, and does: the formula does not hold there.
func (w *writer) shrinkUnlessCrossing(place address, g, c, k, t vector) (crosses vector) {
	x := w.copyOf(w.memory(place))
	kept, pull := w.mul(x, c), w.mul(g, k)
	next := w.threshold(w.add(kept, pull), t)
	// On x's own side of zero, the pull and the threshold together take away |k·g| + t.
	opposed := w.less(w.mul(x, pull), w.number(0))
	strong := w.apply(machine.Both, opposed, w.less(t, w.abs(pull)))
	crosses = w.apply(machine.Both, strong, w.less(w.abs(kept), w.add(w.abs(pull), t)))
	w.putAt(place, w.choose(crosses, x, next))
	return crosses
}

func (w *writer) markCrossings(crossed address, crosses vector) {
	bits := w.Integer(0)
	for i, mask := range crosses {
		w.MarkLanes(bits, w.laneNumber(i), mask)
	}
	w.StoreOr(crossed, bits)
}
