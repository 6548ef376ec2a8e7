package main

import (
	"slices"

	"tracker/runner/lanes/program"
)

// Kernels that bring columns up to date from a table of stretches.

const (
	tableParameters = stateParameters + "table *float64, spacing int, "
	routeParameters = tableParameters + "routes *uint16, "
	routeBytes      = 4
)

func driftKernels(d *program.Drift) []kernel {
	all := sourcesOf(d, d.Stores)
	if g, pulled := d.Pull(); pulled {
		return []kernel{{"Apply", tableParameters + "entries *uint16, indices *int32, crossed *uint32, count, far int", 4, 0, func(w *writer) {
			w.eachBundle(func() {
				e, entries, crossed := w.newEvaluator(&d.Program, nil), w.argument("entries"), w.argument("crossed")
				e.eachColumn(all, func() {
					e.useStretch(e.stretch(w.loadInteger(at(entries, 0), 2)))
					w.increaseBy(entries, 2)
					e.catchUpUnlessCrossing(g, crossed)
				})
			})
		}}}
	}
	return []kernel{
		{"CatchUp", routeParameters + "indices *int32, count, far int", 4, 0, func(w *writer) {
			w.eachBundle(func() {
				e, routes := w.newEvaluator(&d.Program, nil), w.argument("routes")
				e.eachColumn(all, func() {
					e.follow(at(routes, 0), all, func(int) { e.run() })
					w.increaseBy(routes, routeBytes)
				})
			})
		}},
		{"CatchUpDot", routeParameters + "coefficients, out *float64, " + rowParameters + ", far int", 4, 0, func(w *writer) {
			w.eachBundle(func() {
				e, routes := w.newEvaluator(&d.Program, d.Read), w.argument("routes")
				values, sum, stepCoefficient := w.argument("values"), w.copyOf(w.number(0)), e.coefficient
				e.eachColumn(all, func() {
					a := w.nextNumber(values)
					e.follow(at(routes, 0), all, func(i int) {
						e.run()
						e.coefficient = stepCoefficient
						w.accumulate(sum[i:i+1], e.sum(d.Read), a)
					})
					w.increaseBy(routes, routeBytes)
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
				routes, steps := w.argument("routes"), w.argument("steps")
				e.column = e.state
				w.repeat(w.argument("count"), func() {
					route := address{base: routes, index: w.nextIndex(steps), scale: routeBytes}
					e.follow(route, sourcesOf(d, []program.Store{iterate}), func(int) { w.put(out, e.value(iterate.Value)) })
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
func (e *evaluator) follow(route address, vectors []program.Value, finish func(register int)) {
	near := e.stretch(e.loadInteger(route, 2))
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
	e.ifZero(far, func() { arrive(func() {}) })
	e.ifAtLeast(far, 1, func() {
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
	e.scale(entry, e.argument("spacing"))
	place := e.inLane("table")
	e.increase(place, entry)
	return place
}

// useStretch takes the coefficients from a place in the table. A drift uses them in order.
func (e *evaluator) useStretch(place scalar) {
	passed := 0
	e.coefficient = func(c int16) vector {
		for ; int(c)-passed > 4 && !e.alone(); passed += 3 {
			place = e.moved(place, e.threeWidths)
		}
		return e.memory(e.nth(place, int(c)-passed))
	}
}

// catchUpUnlessCrossing is x ← S(c·x + k·g, t), but marks and skips the lanes where g is strong
// enough to carry x through zero, and does: the formula does not hold there.
func (e *evaluator) catchUpUnlessCrossing(g program.Value, crossed scalar) {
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
	e.storeOr(at(crossed, 0), bits)
	e.increaseBy(crossed, 4)
}
