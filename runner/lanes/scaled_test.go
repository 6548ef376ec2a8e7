package lanes

import "testing"

func TestScaled(t *testing.T) {
	forEveryPack(t, func(p *pack) {
		for _, correction := range []Correction{Plain, Snapshot, Table} {
			checkScaledSteps(p, correction)
		}
	})
}

// checkScaledSteps compares a step's parts with plain arithmetic.
func checkScaledSteps(p *pack, correction Correction) {
	const columns, peekFrom = 9, 2
	state := State{p.array(2 * columns), 2}
	s := p.NewScaled(state, correction)
	for lane, r := range p.own {
		s.C[lane], s.K[lane], s.Push[lane] = 1-r.Float64()/10, -r.Float64()/10, -r.Float64()/1000
	}
	x, g := state.Vector(0).Lane(0), state.Vector(1).Lane(0)
	if correction == Plain {
		clear(g)
	}
	for _, values := range []int{columns, 3, 0, 5, 3} {
		row, z, slope, change := p.row(values, columns), p.vector(), p.vector(), p.vector()
		a := spelledOut(row, columns)
		s.Dot(z, row)
		p.expect("Dot", One(z), func(int) float64 { return sumOf(columns, func(j int) float64 { return a[j] * x[j] }) })

		s.Advance()
		s.Move(slope, change, row)
		for j := range x {
			if x[j] = s.C[0]*x[j] + s.K[0]*g[j] + s.Push[0]*slope[0]*a[j]; correction == Table {
				g[j] += change[0] * a[j]
			}
		}
		moved := p.strided(columns - peekFrom)
		s.Peek(moved, peekFrom)
		p.expect("Move and Peek", moved, func(j int) float64 { return x[peekFrom+j] })
	}
}
