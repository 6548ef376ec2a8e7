package lanes

import (
	"math"
	"slices"
	"testing"

	"tracker/runner/lanes/program"
)

const longestStretch = 6

// tabulate returns a drift whose entry i stands for i steps.
func tabulate(k *Kernels, d *program.Drift, step *Step) *Drift {
	width := step.state.Width
	drift := k.NewDrift(d, step.state, longestStretch+1)
	d.NoSteps(drift.Stretch(0), width)
	d.OneStep(drift.Stretch(1), width, step.coefficients.Flat(), MaxWidth)
	for i := 2; i <= longestStretch; i++ {
		d.Join(drift.Stretch(i), drift.Stretch(i-1), drift.Stretch(1), width)
	}
	return drift
}

// allRoutes is every pair of entries, first those without a far stretch.
var allRoutes = func() (routes []Route) {
	for far := range Entry(longestStretch + 1) {
		for near := range Entry(longestStretch + 1) {
			routes = append(routes, Route{near, far})
		}
	}
	return routes
}()

// lateColumns is a row whose columns are each some steps behind.
type lateColumns struct {
	*Row
	picks  []int32
	routes []Route
	behind []int
}

func (p *pack) lateColumns(count int, routes []Route) lateColumns {
	late := lateColumns{Row: p.row(count, stateColumns)}
	for range count {
		i := p.shared.IntN(len(routes))
		late.picks, late.routes = append(late.picks, int32(i)), append(late.routes, routes[i])
		late.behind = append(late.behind, int(routes[i].Near+routes[i].Far))
	}
	return late
}

func (p plainly) idle(steps int, column []float64) []float64 {
	for range steps {
		column = p.step(column, 0)
	}
	return column
}

func TestDrifts(t *testing.T) {
	for _, r := range recordings() {
		d := program.DriftOf(&r.Program)
		if d == nil {
			continue
		}
		t.Run(r.name, func(t *testing.T) {
			forEveryPack(t, func(p *pack) {
				for _, count := range []int{0, stateColumns - 2} {
					if g, pulled := d.Pull(); pulled {
						p.tryPulledDrift(p.twins(r), d, g, count)
					} else {
						p.tryDrift(p.twins(r), d, count)
					}
				}
			})
		})
	}
}

func (p *pack) tryDrift(s twins, d *program.Drift, count int) {
	drifts := map[*Step]*Drift{
		s.measured:    tabulate(p.Kernels, d, s.measured),
		s.interpreted: tabulate(interpreted(p.Kernels), d, s.interpreted),
	}
	all, before := p.lateColumns(stateColumns, allRoutes), s.snapshot()
	peeked := p.expectOutput("Peek", s, stateColumns-1, func(step *Step, out Array) { drifts[step].Peek(out, 1, allRoutes, all.picks[1:], all.Indices) })
	p.expect("Peek", peeked, func(j int) float64 { return s.idle(all.behind[j+1], columnOf(before, int32(j+1)))[0] })
	p.expectSame("the state after Peek", s.measured.state.Array, before.Array)

	late := p.lateColumns(count, allRoutes)
	caughtUp := func(i int, old []float64) []float64 { return s.idle(late.behind[i], old) }
	p.expectOutput("CatchUp", s, 0, func(step *Step, _ Array) { drifts[step].CatchUp(late.Indices, late.routes) })
	p.expectColumns("CatchUp", s.measured.state, before, late.Indices, caughtUp)

	before = s.snapshot()
	dot := p.expectOutput("CatchUpDot", s, 1, func(step *Step, out Array) { drifts[step].CatchUpDot(step, out.At(0), late.Row, late.routes) })
	p.expectColumns("CatchUpDot", s.measured.state, before, late.Indices, caughtUp)
	p.expect("CatchUpDot", dot, func(int) float64 { return s.dot(late.Row) })
}

// A lane is either caught up, or marked and left as it was; and it is marked only if it reaches zero.
func (p *pack) tryPulledDrift(s twins, d *program.Drift, g program.Value, count int) {
	drift := tabulate(p.Kernels, d, s.measured)
	late, before, crossed := p.lateColumns(count, allRoutes[:longestStretch+1]), s.snapshot(), make([]uint32, count)
	drift.Cross = func(_ State, _ []int32, _ []Entry, lanes []uint32) { copy(crossed, lanes) }
	drift.CatchUp(late.Indices, late.routes)

	marks := NewArray(count, p.width)
	for i, bits := range crossed {
		if uint64(bits)>>p.width != 0 {
			p.Fatalf("%s marks %b in %d lanes", p.Name(), bits, p.width)
		}
		for lane := range p.width {
			marks.At(i)[lane] = float64(bits >> lane & 1)
		}
	}
	p.keep(marks)
	p.expectColumns("CatchUp", s.measured.state, before, late.Indices, func(i int, old []float64) []float64 {
		next := s.idle(late.behind[i], old)
		if at(marks, i) == 0 {
			return next
		}
		if next[0]*old[0] > 0 || math.Signbit(old[g]) != math.Signbit(old[0]) {
			p.Fatalf("%v is marked as crossing zero on its way to %v", old, next)
		}
		return slices.Clone(old)
	})
}
