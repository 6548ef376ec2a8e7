package lanes

import (
	"tracker/runner/lanes/kernel"
	"tracker/runner/lanes/program"
)

// Drift brings columns up to date from a table, whose entries each hold a stretch's coefficients.
type Drift struct {
	table       Array
	size        int // of an entry, in vectors
	measured    *kernel.Drift
	interpreter interpreter
	gathered    Array
}

// Entry is the place of a stretch in the table.
type Entry = int32

// CanDrift reports whether NewDrift can run d. The interpreter does not look for crossings.
func (k *Kernels) CanDrift(d *program.Drift) bool {
	_, pulled := d.Pull()
	return !pulled || k.sets[1].Drifts[d.String()] != nil
}

// NewDrift returns a drift with a table of so many entries.
func (k *Kernels) NewDrift(d *program.Drift, entries, width int) *Drift {
	return &Drift{
		table: NewArray(entries*d.Coefficients, width), size: d.Coefficients,
		measured: k.sets[width].Drifts[d.String()], interpreter: interpreter{k: k, program: &d.Program},
	}
}

// Spacing is the difference between one entry and the next. The first is 0.
func (d *Drift) Spacing() Entry { return Entry(d.size * d.table.Width * 8) }

// Stretch returns the coefficients of the table's entry number i.
func (d *Drift) Stretch(i int) []float64 { return d.table.Slice(i*d.size, d.size).Flat() }

// CatchUp applies each listed column's entry. A drift with a pull skips the lanes that cross zero,
// and sets their bits in crossed.
func (d *Drift) CatchUp(state State, columns []int32, entries []Entry, crossed []uint32) {
	n := len(columns)
	if d.measured != nil {
		d.measured.CatchUp(state.data, state.columnStride(), state.Width, d.table.start(0, state.Width), first(entries, n), first(columns, n), first(crossed, n), n)
		return
	}
	in := &d.interpreter
	in.state = state
	in.coefficient = func(c int16, _ int) Array { return (&State{d.gathered, d.size}).Vector(int(c)) }
	in.eachPart(columns, func(from, count int) {
		d.gathered.Resize(count*d.size, state.Width)
		for j, entry := range entries[from:][:count] {
			copy(d.gathered.Slice(j*d.size, d.size).Flat(), d.Stretch(int(entry/d.Spacing())))
		}
		in.run(columns[from:][:count], Array{}, nil)
	})
}

// CatchUpDot is CatchUp on the row's columns and then s.RowDot, in one walk. It reports false,
// having done nothing, where there is no kernel for that.
func (d *Drift) CatchUpDot(s *Step, out []float64, row *Row, entries []Entry) bool {
	if d.measured == nil || d.measured.CatchUpDot == nil {
		return false
	}
	n, w := len(row.Values), s.state.Width
	d.measured.CatchUpDot(s.state.data, s.state.columnStride(), w, d.table.start(0, w), first(entries, n), s.coefficients.data, first(out, w), row.indices(), row.values(), n)
	return true
}
