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
	drift := k.NewDrift(d, longestStretch+1, width)
	d.NoSteps(drift.Stretch(0), width)
	d.OneStep(drift.Stretch(1), width, clone(step.coefficients.Lanes(0, width)).Flat())
	for i := 2; i <= longestStretch; i++ {
		d.Join(drift.Stretch(i), drift.Stretch(i-1), drift.Stretch(1), width)
	}
	return drift
}

// lateColumns is a row whose columns are each some steps behind.
type lateColumns struct {
	*Row
	steps   []int
	entries []Entry
}

func (p *pack) lateColumns(count int, drift *Drift) lateColumns {
	late := lateColumns{Row: p.row(count, stateColumns)}
	for i := range count {
		late.steps = append(late.steps, p.shared.IntN(longestStretch+1))
		late.entries = append(late.entries, Entry(late.steps[i])*drift.Spacing())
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
				if !p.CanDrift(d) {
					p.Skip("no kernel has been generated for this drift")
				}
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
	late := p.lateColumns(count, drifts[s.measured])
	caughtUp := func(i int, old []float64) []float64 { return s.idle(late.steps[i], old) }
	catchUp := func(step *Step, _ Array) {
		drifts[step].CatchUp(step.state, late.Indices, late.entries, make([]uint32, count))
	}

	before := s.snapshot()
	p.expectOutput("CatchUp", s, 0, catchUp)
	p.expectColumns("CatchUp", s.measured.state, before, late.Indices, caughtUp)

	before = s.snapshot()
	dot := p.expectOutput("CatchUpDot", s, 1, func(step *Step, out Array) {
		if !drifts[step].CatchUpDot(step, out.At(0), late.Row, late.entries) {
			catchUp(step, out)
			step.RowDot(out.At(0), late.Row)
		}
	})
	p.expectColumns("CatchUpDot", s.measured.state, before, late.Indices, caughtUp)
	p.expect("CatchUpDot", dot, func(int) float64 { return s.dot(late.Row) })
}

// A lane is either caught up, or marked and left as it was; and it is marked only if it reaches zero.
func (p *pack) tryPulledDrift(s twins, d *program.Drift, g program.Value, count int) {
	if interpreted(p.Kernels).CanDrift(d) {
		p.Fatal("the interpreter accepts a drift with a pull")
	}
	drift := tabulate(p.Kernels, d, s.measured)
	late, before, crossed := p.lateColumns(count, drift), s.snapshot(), make([]uint32, count)
	drift.CatchUp(s.measured.state, late.Indices, late.entries, crossed)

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
		next := s.idle(late.steps[i], old)
		if at(marks, i) == 0 {
			return next
		}
		if next[0]*old[0] > 0 || math.Signbit(old[g]) != math.Signbit(old[0]) {
			p.Fatalf("%v is marked as crossing zero on its way to %v", old, next)
		}
		return slices.Clone(old)
	})
}
