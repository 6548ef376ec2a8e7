package lanes

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"tracker/runner/lanes/compiler"
	"tracker/runner/lanes/program"
)

const longestStretch = 6

// tabulate returns a lazy update whose entry i stands for i steps.
func tabulate(d *program.LazyUpdate, step *Step) *LazyUpdate {
	width := step.state.Width
	lazyUpdate := step.k.NewLazyUpdate(d, step.state, longestStretch+1)
	d.NoSteps(lazyUpdate.Stretch(0), width)
	d.OneStep(lazyUpdate.Stretch(1), width, step.coefficients.Flat(), MaxWidth)
	for i := 2; i <= longestStretch; i++ {
		lazyUpdate.Join(i, i-1, 1)
	}
	return lazyUpdate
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

// laggingColumns is a row whose columns are each some steps behind.
type laggingColumns struct {
	*Row
	picks  []int32
	routes []Route
}

func (p *pack) laggingColumns(count int, routes []Route) laggingColumns {
	lagging := laggingColumns{Row: p.row(count, stateColumns)}
	for range count {
		i := p.shared.IntN(len(routes))
		lagging.picks = append(lagging.picks, int32(i))
		lagging.routes = append(lagging.routes, routes[i])
	}
	return lagging
}

// shrinking is x ← S(c₀·x + c₁·gradient, c₂), with + c₃·g inside if it has two vectors.
func shrinking(vectors int) randomProgram {
	terms := []program.Term{
		{Value: 0, Coefficient: 0}, {Value: program.Gradient, Coefficient: 1}, {Value: 1, Coefficient: 3},
	}
	return randomProgram{&program.Program{
		Read: []program.Term{{Value: 0, Coefficient: program.Plus}},
		Instructions: []program.Instruction{
			{Terms: terms[:1+vectors]},
			{Terms: []program.Term{{Value: program.One, Coefficient: 2}}},
			{Op: program.Threshold, A: program.Results, B: program.Results + 1},
		},
		Stores: []program.Store{{Vector: 0, Value: program.Results + 2}},
	}, shape{vectors: vectors, coefficients: 4}}
}

// linearPrograms returns random linear programs that have a lazy update.
func linearPrograms() (all []randomProgram) {
	for i, vectors := range []int{1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 6, 12} {
		s := shape{vectors, 3 * vectors, 2 * vectors, []program.Op{program.Sum}, []program.Value{program.Gradient}}
		for seed := i << 16; len(all) <= i; seed++ {
			r := s.draw(seed)
			if program.LazyUpdateOf(r.Program) != nil {
				all = append(all, r)
			}
		}
	}
	return all
}

func TestLazyUpdates(t *testing.T) {
	for i, r := range append(linearPrograms(), shrinking(1)) {
		d := program.LazyUpdateOf(r.Program)
		t.Run(fmt.Sprint(i, " with ", d.Coefficients), func(t *testing.T) {
			forEveryPack(t, func(p *pack) {
				p.newTrial(r, false).tryLazyUpdate(d, 0)
				p.newTrial(r, false).tryLazyUpdate(d, stateColumns-2)
			})
		})
	}
}

func (t *trial) tryLazyUpdate(d *program.LazyUpdate, count int) {
	updates := [2]*LazyUpdate{tabulate(d, t.steps[0]), tabulate(d, t.steps[1])}
	table := slices.Collect(slices.Chunk(updates[0].table.Lane(0), d.Coefficients))
	follow := func(column []float64, route Route) []float64 {
		if route.Far != 0 {
			plainly{Program: &d.Program, coefficients: table[route.Far]}.step(column, 0, nil)
		}
		plainly{Program: &d.Program, coefficients: table[route.Near]}.step(column, 0, nil)
		return column
	}

	all := t.laggingColumns(stateColumns, allRoutes)
	var peeked []float64
	for j := 1; j < stateColumns; j++ {
		peeked = append(peeked, follow(slices.Clone(t.columns[j]), all.routes[j])[0])
	}
	t.check("Peek", peeked, func(i int, out Array) { updates[i].Peek(out, 1, allRoutes, all.picks[1:], all.Indices) })

	lagging := t.laggingColumns(count, allRoutes)
	catchUp := func() {
		for i, column := range lagging.Indices {
			follow(t.columns[column], lagging.routes[i])
		}
	}
	catchUp()
	t.check("CatchUp", nil, func(i int, _ Array) { updates[i].CatchUp(lagging.Indices, lagging.routes) })
	catchUp()
	t.check("CatchUpDot", []float64{t.plain.dot(t.columns, lagging.Row)}, func(i int, out Array) {
		updates[i].CatchUpDot(t.steps[i], out.At(0), lagging.Row, lagging.routes)
	})
	t.expectEmitted(&updates[0].emitted, compiler.Peek, compiler.CatchUp, compiler.CatchUpDot)
}

func TestPulledLazyUpdate(t *testing.T) {
	r := shrinking(2)
	forEveryPack(t, func(p *pack) {
		p.newTrial(r, false).tryPulledLazyUpdate(0)
		p.newTrial(r, false).tryPulledLazyUpdate(stateColumns - 2)
	})
}

// A lane is either caught up, or marked and left as it was; and it is marked only if it reaches zero.
func (t *trial) tryPulledLazyUpdate(count int) {
	step := t.steps[0]
	apply(func(c float64) float64 { return 1 / (1 + c*c) }, step.coefficients.Lanes(0, t.width))
	apply(func(c float64) float64 { return -c }, step.coefficients.Slice(3, 1).Lanes(0, t.width))
	t.plain.coefficients = step.coefficients.Lane(0)

	lazyUpdate := tabulate(program.LazyUpdateOf(t.Program), step)
	lagging := t.laggingColumns(count, allRoutes[:longestStretch+1])
	crossed := make([]uint32, count)
	lazyUpdate.Cross = func(_ State, _ []int32, _ []Entry, lanes []uint32) { copy(crossed, lanes) }
	lazyUpdate.CatchUp(lagging.Indices, lagging.routes)

	crossings := NewArray(count, t.width)
	for i, bits := range crossed {
		if uint64(bits)>>t.width != 0 {
			t.Fatalf("%s marks %b in %d lanes", t.Name(), bits, t.width)
		}
		for lane := range t.width {
			crossings.At(i)[lane] = float64(bits >> lane & 1)
		}
		old := t.columns[lagging.Indices[i]]
		next := slices.Clone(old)
		for range lagging.routes[i].Near {
			t.plain.step(next, 0, nil)
		}
		if bits&1 == 0 {
			copy(old, next)
		} else if t.runs[0] != divergedRun && (next[0]*old[0] > 0 || math.Signbit(old[1]) != math.Signbit(old[0])) {
			t.Fatalf("%v is marked as crossing zero on its way to %v", old, next)
		}
	}
	t.keep(crossings)
	t.expect("CatchUp", step.state.Array, func(j int) float64 { return t.columns[j/2][j%2] })
}

func TestLongStretchesHoldNoSubnormals(t *testing.T) {
	d := program.LazyUpdateOf(shrinking(1).Program)
	for _, name := range Available() {
		k, _ := Choose(name)
		const longest = 1100
		lazyUpdate := k.NewLazyUpdate(d, State{Array: NewArray(1, MaxWidth), Vectors: 1}, longest+1)
		d.NoSteps(lazyUpdate.Stretch(0), MaxWidth)
		copy(lazyUpdate.Stretch(1), slices.Repeat([]float64{0.5}, MaxWidth))
		for steps := 2; steps <= longest; steps++ {
			lazyUpdate.Join(steps, steps-1, 1)
			want := math.Ldexp(1, -steps)
			if want < program.Negligible {
				want = 0
			}
			if got := lazyUpdate.Stretch(steps)[0]; got != want {
				t.Fatalf("%s: %d halvings have the coefficient %v", name, steps, got)
			}
		}
	}
}
