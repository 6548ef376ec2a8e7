package compiler

// Kernels that apply rows of data to the lanes.

const productParameters = "out, start *float64, startStride int, " +
	"a *float64, rowStride, innerStride int, x *float64, stride, rows, inner, width int"

var productKernels = []Kernel{
	{"Product", productParameters, 4, 0, product},

	{"SparseProduct", "out, x *float64, stride int, " + sparseRows, 8, 0, func(w *writer) {
		w.eachSparseRow("out", func(out scalar, eachValue func(func(column scalar, a vector))) {
			sum := w.copyOf(w.number(0))
			eachValue(func(column scalar, a vector) { w.accumulate(sum, a, w.memory(at(column, 0))) })
			w.put(out, sum)
		})
	}},

	{"SparseSpread", "slopes, x *float64, stride int, " + sparseRows, 8, 0, func(w *writer) {
		w.eachSparseRow("slopes", func(slopes scalar, eachValue func(func(column scalar, a vector))) {
			slope := w.get(slopes)
			eachValue(func(column scalar, a vector) {
				for i, entry := range w.memory(at(column, 0)) {
					w.addTo(entry, a[i], slope[i])
				}
			})
		})
	}},

	{"Piece", "offset, weight, " + thresholdedRow, 2, 0, func(w *writer) {
		w.eachBundle(func() {
			offset, weight := w.copyOf(w.number(0)), w.copyOf(w.number(0))
			w.eachMovedEntry(func(_ scalar, a, v, moved, limit vector) {
				activeA := w.choose(w.less(limit, w.abs(moved)), a, w.number(0))
				w.accumulate(offset, activeA, w.sub(v, w.clamp(moved, limit)))
				w.accumulate(weight, activeA, a)
			})
			w.put(w.inLane("offset"), offset)
			w.put(w.inLane("weight"), weight)
		})
	}},

	{"AddThresholdedMove", "out, " + thresholdedRow, 2, 0, func(w *writer) {
		w.eachBundle(func() {
			out := w.inLane("out")
			w.eachMovedEntry(func(offset scalar, _, v, moved, limit vector) {
				entry := address{Base: out, Index: offset, Scale: 1}
				w.putAt(entry, w.add(w.sub(w.threshold(moved, limit), w.threshold(v, limit)), w.memory(entry)))
			})
		})
	}},
}

// product keeps a block of rows × lanes in registers, so that it loads less than it multiplies.
func product(w *writer) {
	w.eachBundle(func() {
		out := w.inLane("out")
		start := w.inLane("start")
		a := w.argument("a")
		rows := w.argument("rows")
		rowStride := w.bytes("rowStride")
		innerStride := w.bytes("innerStride")
		stride := w.bytes("stride")
		threeRows := w.CopyScalar(rowStride)
		w.ScaleBy(threeRows, 3)
		for _, block := range []int{5, 2, 1} {
			w.WhileAtLeast(rows, block, func() {
				sums := make([]vector, block)
				for r := range sums {
					sums[r] = w.get(start)
					w.Increase(start, w.bytes("startStride"))
				}
				entry := w.CopyScalar(a)
				x := w.inLane("x")
				prefetchNext := func() {}
				if block == 5 {
					prefetchNext = w.blockPrefetcher(a, rowStride, block)
				}
				w.repeat(w.argument("inner"), func() {
					prefetchNext()
					lanes := w.get(x)
					for r := range sums {
						w.accumulate(sums[r], w.broadcast(multiple(entry, rowStride, threeRows, r)), lanes)
					}
					w.Increase(entry, innerStride)
					w.Increase(x, stride)
				})
				for _, sum := range sums {
					w.put(out, sum)
					w.Increase(out, w.bytes("width"))
					w.Increase(a, rowStride)
				}
				w.IncreaseBy(rows, -block)
			})
		}
	})
}

// blockPrefetcher returns what, called once for each column, asks for the next block of rows that lie end to end.
// The processor does not foresee several short rows that are read side by side.
func (w *writer) blockPrefetcher(a, rowStride scalar, block int) func() {
	next := w.CopyScalar(rowStride)
	w.ScaleBy(next, block)
	next = w.OffsetFrom(a, next)
	return func() {
		w.Prefetch(at(next, 0), false)
		w.IncreaseBy(next, block*wordBytes)
	}
}

// multiple returns base + k·step, for the k that one address can reach: 0 to 4, 6 and 8.
func multiple(base, step, threeSteps scalar, k int) address {
	switch {
	case k == 0:
		return at(base, 0)
	case k%3 == 0:
		return address{Base: base, Index: threeSteps, Scale: k / 3}
	}
	return address{Base: base, Index: step, Scale: k}
}

const sparseRows = "starts *int, indices *int32, values *float64, rows, width, far int"

// eachSparseRow walks compressed rows beside perRow, an array with a vector of lanes for each.
func (w *writer) eachSparseRow(
	perRow string, body func(rowLanes scalar, eachValue func(func(column scalar, a vector))),
) {
	w.eachBundle(func() {
		rowLanes := w.inLane(perRow)
		x := w.inLane("x")
		stride := w.bytes("stride")
		starts := w.argument("starts")
		indices := w.argument("indices")
		values := w.argument("values")
		w.repeat(w.argument("rows"), func() {
			body(rowLanes, func(use func(column scalar, a vector)) {
				count := w.LoadInteger(at(starts, wordBytes), wordBytes)
				w.Decrease(count, w.LoadInteger(at(starts, 0), wordBytes))
				walk := w.newWalk(count)
				index, value := walk.list(indices, 4), walk.list(values, wordBytes)
				walk.run(func() {
					w.lookAhead(x, index, stride, func(column scalar) []address { return []address{at(column, 0)} })
					use(w.columnAt(x, index, stride), w.broadcast(value))
				})
			})
			w.IncreaseBy(starts, wordBytes)
			w.Increase(rowLanes, w.bytes("width"))
		})
	})
}

const thresholdedRow = "x, push, limit *float64, indices *int32, values *float64, count, width int"

// eachMovedEntry walks one row, giving each entry v of x and v − push·a.
func (w *writer) eachMovedEntry(body func(offset scalar, a, v, moved, limit vector)) {
	x := w.inLane("x")
	stride := w.bytes("width")
	indices := w.argument("indices")
	values := w.argument("values")
	pull := w.neg(w.get(w.inLane("push")))
	limit := w.memory(at(w.inLane("limit"), 0))
	w.repeat(w.argument("count"), func() {
		offset := w.nextIndex(indices)
		w.Scale(offset, stride)
		a := w.nextNumber(values)
		v := w.memory(address{Base: x, Index: offset, Scale: 1})
		body(offset, a, v, w.fma(pull, a, v), limit)
	})
}
