package lanes

import (
	"slices"
	"testing"

	"tracker/runner/dataset"
	"tracker/runner/loss"
)

const scaledColumns = 9

var corrections = []Correction{Plain, Snapshot, Table}

func (p *pack) scaled(state State, correction Correction, loss *Loss) *Scaled {
	s := p.NewScaled(state, correction, loss)
	for lane, r := range p.own {
		s.C[lane] = 1 - r.Float64()/10
		s.K[lane] = -r.Float64() / 10
		s.Push[lane] = -r.Float64() / 1000
	}
	return s
}

func TestScaledParts(t *testing.T) {
	forEveryPack(t, func(p *pack) {
		for _, correction := range corrections {
			for _, planar := range []bool{false, true} {
				checkScaledParts(p, State{p.array(2 * scaledColumns), 2, planar}, correction)
			}
		}
	})
}

// checkScaledParts compares a step's parts with plain arithmetic.
func checkScaledParts(p *pack, state State, correction Correction) {
	const peekFrom = 2
	s := p.scaled(state, correction, p.Loss(loss.Linear, 0))
	x := state.Vector(0).Lane(0)
	g := state.Vector(1).Lane(0)
	if correction == Plain {
		clear(g)
	}
	for _, values := range []int{scaledColumns, 3, 0, 5, 3} {
		row := p.row(values, scaledColumns)
		z := p.vector()
		withG := p.vector()
		slope := p.vector()
		change := p.vector()
		a := spelledOut(row, scaledColumns)
		s.Dot(z, row, withG, false)
		p.expect("Dot", One(z), func(int) float64 { return sumOf(scaledColumns, func(j int) float64 { return a[j] * x[j] }) })
		recalled := p.vector()
		if correction != Plain {
			s.Dot(recalled, row, withG, true)
			p.expectSame("Dot with a known product", One(recalled), One(z))
		}

		s.Advance()
		s.Move(slope, change, row)
		for j := range x {
			x[j] = s.C[0]*x[j] + s.K[0]*g[j] + s.Push[0]*slope[0]*a[j]
			if correction == Table {
				g[j] += change[0] * a[j]
			}
		}
		moved := p.strided(scaledColumns - peekFrom)
		s.Peek(moved, peekFrom)
		p.expect("Move and Peek", moved, func(j int) float64 { return x[peekFrom+j] })
	}
}

func TestScaledStepsAreTheirParts(t *testing.T) {
	forEveryPack(t, func(p *pack) {
		_, all := p.matrices(4, scaledColumns)
		rows := append([]int32{2, 0, 1, 3, 2, 1}, make([]int32, RowsAhead)...)
		var draws []Draw
		for _, i := range rows {
			draws = append(draws, Draw{From: all.Starts[i], To: all.Starts[i+1], Label: [1]float64{float64(i % 2)}})
		}
		for _, described := range loss.All {
			offsets := []float64{0, -1.3}
			if described.OfResidual {
				offsets = offsets[:1]
			}
			for _, offset := range offsets {
				for _, correction := range corrections {
					checkScaledSteps(p, all, rows, draws, p.Loss(described, offset), correction)
				}
			}
		}
	})
}

func checkScaledSteps(p *pack, all *dataset.Matrix, rows []int32, draws []Draw, loss *Loss, correction Correction) {
	steps := len(rows) - RowsAhead
	state := State{Array: p.array(2 * scaledColumns), Vectors: 2}
	kept := p.array(all.Rows)
	twinState := State{Array: clone(state.Array), Vectors: 2}
	twinKept := clone(kept)
	s := p.scaled(state, correction, loss)
	twin := p.NewScaled(twinState, correction, loss)
	p.Copy(twin.numbers, s.numbers)
	products := p.array(steps)
	iterates := NewArray(scaledColumns, steps*p.width)
	twin.Steps(all, twinKept, rows, draws, products, iterates)

	for step, i := range rows[:steps] {
		row := &Row{}
		z := p.vector()
		change := p.vector()
		x := p.array(scaledColumns)
		row.Indices, row.Values = all.Row(int(i))
		s.Dot(z, row, change, false)
		p.expectSame("a product of Steps", products.Slice(step, 1), One(z))
		s.Advance()
		loss.Slopes(One(z), draws[step].Label[:])
		fresh := slices.Clone(z)
		if correction != Plain {
			p.Subtract(One(z), kept.Slice(int(i), 1))
			if correction == Table {
				p.Scale(One(change), NewVector(p.width, 1/float64(all.Rows)), One(z))
				copy(kept.At(int(i)), fresh)
			}
		}
		s.Move(z, change, row)
		s.Peek(x, 0)
		p.expectSame("an iterate of Steps", iterates.Lanes(step*p.width, p.width), x)
	}
	p.expectSame("the state after Steps", twinState.Array, state.Array)
	p.expectSame("the table after Steps", twinKept, kept)
}
