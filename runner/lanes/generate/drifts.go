package main

import (
	"slices"

	"tracker/runner/lanes/program"
)

// Kernels that bring columns up to date from a table of stretches.

const (
	tableParameters = stateParameters + "table *float64, "
	routeParameters = tableParameters + "routes *uint16, "
	routeBytes      = 4
)

func driftKernels(d *program.Drift) []kernel {
	all := sourcesOf(d, d.Stores)
	if g, pulled := d.Pull(); pulled {
		return []kernel{{"Apply", tableParameters + "entries *uint16, indices *int32, crossed *uint32, count, far int", 4, 0, func(w *writer) {
			w.eachBundle(func() {
				e := w.newEvaluator(&d.Program, nil)
				entry, crossed := e.list(w.argument("entries"), 2), e.list(w.argument("crossed"), 4)
				e.eachColumn(all, func() {
					e.useStretch(e.stretch(d, w.loadInteger(entry, 2)))
					e.catchUpUnlessCrossing(g, crossed)
				})
			})
		}}}
	}
	return []kernel{
		{"CatchUp", routeParameters + "indices *int32, count, far int", 4, 0, func(w *writer) {
			w.eachBundle(func() {
				e := w.newEvaluator(&d.Program, nil)
				route := e.list(w.argument("routes"), routeBytes)
				e.eachColumn(all, func() { e.follow(d, route, all, func(int) { e.execute() }) })
			})
		}},
		{"CatchUpDot", routeParameters + "coefficients, out *float64, " + rowParameters + ", far int", 4, 0, func(w *writer) {
			w.eachBundle(func() {
				e := w.newEvaluator(&d.Program, d.Read)
				route, value := e.list(w.argument("routes"), routeBytes), e.numbers("values")
				sum, stepCoefficient := w.copyOf(w.number(0)), e.coefficient
				e.eachColumn(all, func() {
					a := w.spread(value)
					e.follow(d, route, all, func(i int) {
						e.execute()
						e.coefficient = stepCoefficient
						w.accumulate(sum[i:i+1], e.sum(d.Read), a)
					})
				})
				w.put(w.inLane("out"), sum)
			})
		}},
		{"Peek", routeParameters + "steps *int32, out *float64, outStride, count int", 4, 0, func(w *writer) {
			iterate := program.Store{}
			if i := slices.IndexFunc(d.Stores, func(s program.Store) bool { return s.Vector == 0 }); i >= 0 {
				iterate = d.Stores[i]
			}
			w.eachBundle(func() {
				e, out, outStride := w.newEvaluator(&d.Program, nil), w.inLane("out"), w.bytes("outStride")
				routes, step := w.argument("routes"), e.list(w.argument("steps"), 4)
				e.column = e.state
				e.run(func() {
					route := address{base: routes, index: w.loadInteger(step, 4), scale: routeBytes}
					e.follow(d, route, sourcesOf(d, []program.Store{iterate}), func(int) { w.put(out, e.value(iterate.Value)) })
					w.increase(out, outStride)
					w.increase(e.column, e.stride)
				})
			})
		}},
	}
}

// sourcesOf lists the vectors that some of a drift's stores read.
func sourcesOf(d *program.Drift, stores []program.Store) (vectors []program.Value) {
	for v := range program.Value(program.MaxVectors) {
		if slices.ContainsFunc(stores, func(s program.Store) bool { return d.Reads(s.Value, v) }) {
			vectors = append(vectors, v)
		}
	}
	return vectors
}

// follow calls finish for each register of the column, with the coefficients of its route's near stretch.
// If the route has a far one, the given vectors have by then been taken over that, in registers.
func (e *evaluator) follow(d *program.Drift, route address, vectors []program.Value, finish func(register int)) {
	near := e.stretch(d, e.loadInteger(route, 2))
	route.offset = 2
	far := e.loadInteger(route, 2)
	arrive := func(approach func()) {
		e.eachRegister(func(i int) {
			e.values = map[program.Value]vector{}
			approach()
			e.useStretch(near)
			finish(i)
		})
	}
	e.ifZeroElse(far, func() { arrive(func() {}) }, func() {
		far := e.stretch(d, far)
		arrive(func() {
			e.useStretch(far)
			moved := map[program.Value]vector{}
			for _, v := range vectors {
				moved[v] = e.value(v)
			}
			for _, store := range d.Stores {
				if moved[store.Vector] != nil {
					moved[store.Vector] = e.value(store.Value)
				}
			}
			e.values = moved
		})
	})
}

// stretch returns the place of an entry of the table, whose number it uses up.
func (e *evaluator) stretch(d *program.Drift, entry scalar) scalar {
	if e.alone() {
		e.scaleBy(entry, d.Coefficients*wordBytes)
	} else {
		e.scaleBy(entry, d.Coefficients)
		e.scale(entry, e.width)
	}
	return e.offsetFrom(e.inLane("table"), entry)
}

// useStretch takes the coefficients from a place in the table. A drift uses them in order.
func (e *evaluator) useStretch(place scalar) {
	passed := 0
	e.coefficient = func(c int32) vector {
		for ; int(c)-passed > 4 && !e.alone(); passed += 3 {
			place = e.moved(place, e.threeWidths)
		}
		return e.memory(e.nth(place, int(c)-passed))
	}
}

// catchUpUnlessCrossing is x ← S(c·x + k·g, t), but marks and skips the lanes where g is strong
// enough to carry x through zero, and does: the formula does not hold there.
func (e *evaluator) catchUpUnlessCrossing(g program.Value, crossed address) {
	x := e.value(0)
	kept := e.mul(x, e.coefficient(0))
	pull := e.mul(e.value(g), e.coefficient(1))
	limit := e.coefficient(2)
	next := e.threshold(e.add(kept, pull), limit)
	// On x's own side of zero, the pull and the threshold together take away |k·g| + t.
	opposed := e.less(e.mul(x, pull), e.number(0))
	strong := e.apply(opBoth, opposed, e.less(limit, e.abs(pull)))
	crosses := e.apply(opBoth, strong, e.less(e.abs(kept), e.add(e.abs(pull), limit)))
	e.putAt(e.vectorAt(0), e.choose(crosses, x, next))

	bits := e.integer(0)
	for i, mask := range crosses {
		e.markLanes(bits, e.laneNumber(i), mask)
	}
	e.storeOr(crossed, bits)
}
