package lanes

import (
	"slices"
	"unsafe"

	"tracker/runner/lanes/compiler"
	"tracker/runner/lanes/program"
)

// LazyUpdate brings a state's columns up to date from a table, whose entries each hold a stretch's coefficients.
type LazyUpdate struct {
	// Cross finishes the lanes that a lazy update with a pull has skipped because they cross zero.
	Cross func(state State, columns []int32, entries []Entry, crossed []uint32)

	emitted
	table  Array
	size   int // of an entry, in vectors
	pulled bool
	pull   program.Value
	joiner *LazyUpdate // whose columns are the table's entries

	// For a lazy update that is taken a stretch at a time.
	routes      []Route
	entries     []Entry
	columns     []int32
	crossed     []uint32
	peeked      Array
	interpreter *interpreter
}

// Entry is the number of a stretch in the table. Entry 0 must change nothing.
type Entry = uint16

// Route is two stretches, of which the far one is taken first.
type Route struct{ Near, Far Entry }

// NewLazyUpdate returns a lazy update with a table of so many entries.
func (k *Kernels) NewLazyUpdate(d *program.LazyUpdate, state State, entries int) *LazyUpdate {
	lazyUpdate := &LazyUpdate{
		emitted: emitted{k: k, program: &d.Program, state: state},
		table:   NewArray(entries*d.Coefficients, state.Width), size: d.Coefficients,
	}
	lazyUpdate.pull, lazyUpdate.pulled = d.Pull()
	lazyUpdate.joiner = &LazyUpdate{
		emitted: emitted{k: k, program: d.Join, state: State{Array: lazyUpdate.table, Vectors: d.Coefficients}},
		table:   lazyUpdate.table, size: d.Coefficients,
	}
	return lazyUpdate
}

// Lengthen adds to each listed entry of the table the steps of a route, which uses none of those entries.
func (d *LazyUpdate) Lengthen(entries []int32, by []Route) { d.joiner.CatchUp(entries, by) }

// Join sets one entry of the table to two others, taken one after the other.
func (d *LazyUpdate) Join(both, earlier, later int) {
	copy(d.Stretch(both), d.Stretch(earlier))
	d.Lengthen([]int32{int32(both)}, []Route{{Near: Entry(later)}})
	d.Flush(both, 1)
}

// Flush zeroes the negligible coefficients of some entries.
func (d *LazyUpdate) Flush(from, count int) { d.k.Flush(d.table.Slice(from*d.size, count*d.size)) }

// Stretch returns the coefficients of the table's entry number i.
func (d *LazyUpdate) Stretch(i int) []float64 { return d.table.Slice(i*d.size, d.size).Flat() }

func entriesOf(routes []Route, count int) *Entry {
	return (*Entry)(unsafe.Pointer(first(routes, count)))
}

// CatchUp takes each listed column along its route.
func (d *LazyUpdate) CatchUp(columns []int32, routes []Route) {
	s := &d.state
	n := len(columns)
	if d.pulled || !d.has(compiler.CatchUp) {
		d.byStretches(*s, columns, routes)
		return
	}
	d.run(compiler.CatchUp, nil, &compiler.Arguments{
		Table: d.table.data, Routes: entriesOf(routes, n), Indices: first(columns, n), Count: n, Far: s.looksAhead(columns),
	})
}

// CatchUpDot is CatchUp on the row's columns and then step.RowDot.
func (d *LazyUpdate) CatchUpDot(step *Step, out []float64, row *Row, routes []Route) {
	s := &d.state
	n := len(row.Values)
	if d.pulled || !d.has(compiler.CatchUpDot) {
		d.CatchUp(row.Indices, routes)
		step.RowDot(out, row)
		return
	}
	d.run(compiler.CatchUpDot, step.coefficients.data, &compiler.Arguments{
		Table: d.table.data, Routes: entriesOf(routes, n), Out: first(out, s.Width),
		Indices: row.indices(), Values: row.values(), Count: n, Far: s.looksAhead(row.Indices),
	})
}

// Peek sets out to the iterate that CatchUp would leave in the columns from the given one on.
// It changes none of them. Their steps pick their routes. Counting is 0, 1, 2, …
func (d *LazyUpdate) Peek(out Array, from int, routes []Route, steps, counting []int32) {
	n, w, vectors := out.Count, d.state.Width, d.state.Vectors
	part := d.state.Slice(from*vectors, n*vectors)
	if !d.pulled && d.has(compiler.Peek) {
		d.kernels[compiler.Peek].Run(&compiler.Arguments{
			State: part.data, Stride: vectors * w, Spill: d.spill.data, Table: d.table.data, Routes: entriesOf(routes, 0),
			Steps: first(steps, n), Out: out.start(n, w), OutStride: out.step(), Count: n,
		})
		return
	}
	d.peeked.Resize(part.Count, w)
	copy(d.peeked.Flat(), part.Flat())
	d.routes = d.routes[:0]
	for _, step := range steps[:n] {
		d.routes = append(d.routes, routes[step])
	}
	peeked := State{Array: d.peeked, Vectors: vectors}
	d.byStretches(peeked, counting[:n], d.routes)
	d.k.Copy(out, peeked.Vector(0))
}

// byStretches is CatchUp in two walks: over the far stretches, and then over the near ones.
func (d *LazyUpdate) byStretches(state State, columns []int32, routes []Route) {
	n := len(columns)
	if len(d.entries) < 2*n {
		d.entries = make([]Entry, 4*n)
		d.columns = make([]int32, 2*n+LookAhead)
		d.crossed = make([]uint32, 2*n)
	}
	near := d.entries[:n]
	far := d.entries[n:][:n]
	farColumns := d.columns[:n]
	count := 0
	for k, route := range routes[:n] {
		// Without a branch, which would be mispredicted.
		near[k] = route.Near
		far[count] = route.Far
		farColumns[count] = columns[k]
		count += int(-uint32(route.Far) >> 31)
	}
	d.apply(state, farColumns[:count], far)
	d.apply(state, columns, near)
}

func (d *LazyUpdate) apply(state State, columns []int32, entries []Entry) {
	n := len(columns)
	if d.pulled {
		crossed := d.crossed[:n]
		d.k.sets[state.Width].PulledCatchUp(state.data, state.columnStride(), int(d.pull)*state.Width, state.Width,
			d.table.data, first(entries, n), first(columns, n), first(crossed, n), n, state.looksAhead(columns))
		if slices.ContainsFunc(crossed, func(lanes uint32) bool { return lanes != 0 }) {
			d.Cross(state, columns, entries, crossed)
			clear(crossed)
		}
		return
	}
	if d.interpreter == nil {
		d.interpreter = d.k.newInterpreter(d.program, d.table, state)
		d.interpreter.tabled = true
	}
	d.interpreter.use(state)
	d.interpreter.catchUp(columns, entries, d.size)
}
