package lanes

import (
	"slices"
	"testing"

	"tracker/runner/dataset"
	"tracker/runner/lanes/kernel"
)

func TestScaled(t *testing.T) {
	const columns = 9
	forEveryPack(t, func(p *pack) {
		all := &dataset.Examples{Matrix: dataset.Matrix{Rows: 4, Columns: columns, Starts: []int{0}}, Labels: []float64{1, 0, 0, 1}}
		for _, values := range []int{3, 0, columns, 5} {
			row := p.row(values, columns)
			all.Indices, all.Values = append(all.Indices, row.Indices...), append(all.Values, row.Values...)
			all.Starts = append(all.Starts, len(all.Values))
		}
		for _, loss := range []*Loss{p.Linear(), p.Logistic(), p.Poisson()} {
			for _, correction := range []Correction{Plain, Snapshot, Table} {
				checkScaledSteps(p, all, loss, correction)
			}
		}
	})
}

// checkScaledSteps compares a step's parts with plain arithmetic, and whole steps with their parts.
func checkScaledSteps(p *pack, all *dataset.Examples, loss *Loss, correction Correction) {
	rows := []int32{2, 0, 1, 3, 2, 0, 0}
	state, kept := State{p.array(2 * all.Columns), 2}, p.array(all.Rows)
	twinState, twinKept := State{clone(state.Array), 2}, clone(kept)
	s, twin := p.NewScaled(state, correction, loss), p.NewScaled(twinState, correction, loss)
	for lane, r := range p.own {
		s.C[lane], s.K[lane], s.Push[lane] = 1-r.Float64()/10, -r.Float64()/10, -r.Float64()/1000
	}
	p.Copy(twin.numbers, s.numbers)
	g := func(j int) float64 { return float64(min(correction, 1)) * at(state.Vector(1), j) }
	x := func() (x []float64) {
		for j := range all.Columns {
			x = append(x, s.Scale[0]*at(state.Vector(0), j)+s.Pull[0]*g(j))
		}
		return x
	}

	steps := len(rows) - 2
	for _, i := range rows[:steps] {
		row, z, change := &Row{}, p.vector(), make([]float64, p.width)
		row.Indices, row.Values = all.Row(int(i))
		a, want := spelledOut(row, all.Columns), x()
		s.Dot(z, row)
		p.expect("Dot", One(z), func(int) float64 { return sumOf(all.Columns, func(j int) float64 { return a[j] * want[j] }) })
		s.Advance()
		loss.Slopes(One(z), all.Labels[i:])
		if fresh := slices.Clone(z); correction != Plain {
			if p.Subtract(One(z), kept.Slice(int(i), 1)); correction == Table {
				p.Scale(One(change), NewVector(p.width, 1/float64(all.Rows)), One(z))
				copy(kept.At(int(i)), fresh)
			}
		}
		for j := range want {
			want[j] = s.C[0]*want[j] + s.K[0]*g(j) + s.Push[0]*z[0]*a[j]
		}
		s.Move(z, change, row)
		// Poisson slopes can be so large that w and g cancel.
		if moved := NewArray(all.Columns, p.width); loss.model != kernel.Poisson {
			p.Scale(moved, s.Scale, state.Vector(0))
			if correction != Plain {
				p.AddScaled(moved, s.Pull, state.Vector(1))
			}
			p.expect("Move", moved, func(j int) float64 { return want[j] })
		}
	}
	twin.Steps(all, twinKept, rows, steps)
	p.expectSame("the state after Steps", twinState.Array, state.Array)
	p.expectSame("the table after Steps", twinKept, kept)
}
