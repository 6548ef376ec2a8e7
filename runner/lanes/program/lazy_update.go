package program

import "slices"

// LazyUpdate is what any number of steps do to a column that their rows do not touch. It has one shape
// whatever that number, so a column can catch up in one go from a table of coefficients.
type LazyUpdate struct {
	Program
	Coefficients int
	// Shrinks marks the form x ← S(c·x + k·g, t), where only x moves. Several steps have that form
	// too, unless g carries x across zero among them.
	Shrinks bool
	// Join lengthens a stretch of steps. Its vectors are that stretch's coefficients,
	// and its own coefficients are those of the stretch that follows.
	Join *Program

	entries []entry      // one for each coefficient but the threshold, which comes last
	weights []polynomial // each coefficient of one step, in those of the step
	push    polynomial
}

// entry is the weight of one old vector in one new vector.
type entry struct{ to, from Value }

// mostCoefficients lets Join have a vector for each.
const mostCoefficients = MaxVectors

// LazyUpdateOf returns the lazy update of a step, or nil if it has no fixed shape.
func LazyUpdateOf(step *Program) *LazyUpdate {
	d := &LazyUpdate{}
	limit := Value(0)
	stores := step.Stores
	if len(stores) == 1 && stores[0].Value >= Results {
		in := step.withoutGradient(stores[0].Value)
		if in.Op == Threshold && isConstant(step, in.B) {
			d.Shrinks, limit = true, in.B
			stores = []Store{{stores[0].Vector, in.A}}
		}
	}
	var weights [Results][]polynomial
	for source := range Results {
		var fits bool
		weights[source], fits = step.weights(source)
		if !fits {
			return nil
		}
	}
	var feeds [MaxVectors][MaxVectors]bool
	for _, store := range stores {
		if !step.isLinear(store.Value) {
			return nil
		}
		for from := range Value(MaxVectors) {
			feeds[store.Vector][from] = from == store.Vector || weights[from][store.Value] != nil
		}
	}
	for via := range MaxVectors {
		for to := range MaxVectors {
			for from := range MaxVectors {
				feeds[to][from] = feeds[to][from] || feeds[to][via] && feeds[via][from]
			}
		}
	}

	d.Read = step.Read
	for _, store := range stores {
		var terms []Term
		for from, used := range feeds[store.Vector] {
			if used {
				terms = append(terms, Term{Value(from), int32(len(d.entries))})
				d.entries = append(d.entries, entry{store.Vector, Value(from)})
				d.weights = append(d.weights, weights[from][store.Value])
			}
		}
		d.Stores = append(d.Stores, Store{store.Vector, Results + Value(len(d.Instructions))})
		d.Instructions = append(d.Instructions, Instruction{Terms: terms})
	}
	d.Coefficients = len(d.entries)
	if d.Coefficients == 0 || d.Coefficients > mostCoefficients {
		return nil
	}
	if d.Shrinks {
		if len(d.entries) > 2 || d.entries[0] != (entry{}) {
			return nil
		}
		d.Instructions = append(d.Instructions,
			Instruction{Terms: []Term{{One, int32(d.Coefficients)}}},
			Instruction{Op: Threshold, A: Results, B: Results + 1})
		d.Stores[0].Value = Results + 2
		d.Coefficients++
		d.weights = append(d.weights, weights[One][limit])
	}
	if d.Scales() {
		d.push = weights[Gradient][stores[0].Value]
	}
	d.Join = d.joinProgram()
	d.spelling = d.String()
	return d
}

// withoutGradient returns the instruction that gives v in a column where the gradient is zero.
func (p *Program) withoutGradient(v Value) Instruction {
	in := p.Instructions[v-Results]
	t := in.Terms
	if len(t) == 2 && t[0].Coefficient == Plus && t[0].Value >= Results && t[1].Value == Gradient {
		return p.withoutGradient(t[0].Value)
	}
	return in
}

func isConstant(p *Program, v Value) bool {
	return v >= Results && len(p.Instructions[v-Results].Terms) == 1 && p.Instructions[v-Results].Terms[0].Value == One
}

// isLinear reports whether a result is a linear combination of vectors and the gradient.
func (p *Program) isLinear(v Value) bool {
	needed := map[Value]bool{v: true}
	for ; v >= Results; v-- {
		in := p.Instructions[v-Results]
		if needed[v] && in.Op != Sum {
			return false
		}
		for _, term := range in.Terms {
			needed[term.Value] = needed[term.Value] || needed[v]
		}
	}
	return !needed[One]
}

// joinProgram multiplies the matrices of two stretches.
func (d *LazyUpdate) joinProgram() *Program {
	sums := make([]Instruction, len(d.entries))
	for later, second := range d.entries {
		moves := false
		for earlier, first := range d.entries {
			if first.to == second.from {
				moves = true
				sum := &sums[slices.Index(d.entries, entry{second.to, first.from})]
				sum.Terms = append(sum.Terms, Term{Value(earlier), int32(later)})
			}
		}
		if !moves {
			sums[later].Terms = append(sums[later].Terms, Term{One, int32(later)})
		}
	}
	join := &Program{}
	add := func(in Instruction) Value {
		join.Instructions = append(join.Instructions, in)
		return Results + Value(len(join.Instructions)-1)
	}
	for c, sum := range sums {
		join.Stores = append(join.Stores, Store{Value(c), add(sum)})
	}
	if d.Shrinks { // the later stretch scales the earlier one's threshold too
		limit := Value(len(d.entries))
		scale := add(Instruction{Op: Abs, A: add(Instruction{Terms: []Term{{One, 0}}})})
		scaled := add(Instruction{Op: Product, A: scale, B: add(Instruction{Terms: []Term{{limit, Plus}}})})
		both := add(Instruction{Terms: []Term{{scaled, Plus}, {One, int32(limit)}}})
		join.Stores = append(join.Stores, Store{limit, both})
	}
	return join.Frozen()
}

// Scales reports whether the step reads x and is x ← c·x + k·g + push·gradient, with or without a fixed g.
func (d *LazyUpdate) Scales() bool {
	return !d.Shrinks && len(d.Stores) == 1 && len(d.entries) <= 2 && d.entries[0] == entry{} &&
		slices.Equal(d.Read, []Term{{0, Plus}})
}

// Fixed returns the vector g of a lazy update that Shrinks or Scales, if it has one.
func (d *LazyUpdate) Fixed() (g Value, ok bool) {
	if len(d.entries) == 2 {
		return d.entries[1].from, true
	}
	return 0, false
}

// Pull returns the vector g of a lazy update that Shrinks, if it has one. Only such a g can carry x across zero.
func (d *LazyUpdate) Pull() (g Value, ok bool) {
	g, ok = d.Fixed()
	return g, ok && d.Shrinks
}

// The coefficients of a stretch of steps are stored as [coefficient][lane].

// NoSteps sets the coefficients that change nothing.
func (d *LazyUpdate) NoSteps(stretch []float64, width int) {
	clear(stretch)
	for c, e := range d.entries {
		if e.to == e.from {
			for lane := range width {
				stretch[c*width+lane] = 1
			}
		}
	}
}

// OneStep sets the coefficients for a single step, from the step's own, which lie stride apart.
func (d *LazyUpdate) OneStep(stretch []float64, width int, coefficients []float64, stride int) {
	for c, w := range d.weights {
		w.evaluate(stretch[c*width:][:width], coefficients, stride)
	}
}

// Push sets out to the gradient's weight in a step that Scales.
func (d *LazyUpdate) Push(out, coefficients []float64, stride int) {
	d.push.evaluate(out, coefficients, stride)
}

// Negligible is the size under which a number counts as zero, so that none lingers as a slow subnormal.
const Negligible = 1e-150
