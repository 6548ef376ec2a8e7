package method

import (
	"slices"

	"tracker/runner/lanes/program"
)

// expressions holds the linear combinations that Vectors stand for. One becomes an instruction only
// when its value is needed, so a chain of sums and multiples costs a single one.
type expressions struct {
	terms    []term
	sums     [][]term
	recorded []program.Term
}

type term struct {
	value  program.Value
	weight weight
}

// newSum returns a copy of terms with room for more, which keep makes into a Vector.
func (r *Recorder) newSum(terms []term, room int) []term {
	start, size := len(r.terms), len(terms)+room
	r.terms = slices.Grow(r.terms, size)[:start+size]
	return append(r.terms[start:start:start+size], terms...)
}

func (r *Recorder) keep(sum []term) Vector {
	r.sums = append(r.sums, sum)
	return Vector{r, len(r.sums) - 1}
}

func (r *Recorder) single(v program.Value, w weight) Vector {
	return r.keep(append(r.newSum(nil, 1), term{v, w}))
}

func (r *Recorder) vector(name string) program.Value {
	i := slices.Index(r.names, name)
	if i < 0 {
		i, r.names = len(r.names), append(r.names, name)
	}
	if i+1 >= program.MaxVectors {
		panic(r.method.Name + ": there are too many state vectors")
	}
	return program.Value(i + 1)
}

func (r *Recorder) scale(v Vector, c float64) Vector {
	scaled, factor := r.newSum(r.sums[v.sum], 0), r.weights.input(c)
	for i := range scaled {
		scaled[i].weight = r.weights.combine(times, scaled[i].weight, factor)
	}
	return r.keep(scaled)
}

func (r *Recorder) add(v Vector, sign weight, w Vector) Vector {
	sum := r.newSum(r.sums[v.sum], len(r.sums[w.sum]))
	for _, t := range r.sums[w.sum] {
		t.weight = r.weights.combine(times, t.weight, sign)
		if i := slices.IndexFunc(sum, func(u term) bool { return u.value == t.value }); i >= 0 {
			sum[i].weight = r.weights.combine(plus, sum[i].weight, t.weight)
		} else {
			sum = append(sum, t)
		}
	}
	return r.keep(sum)
}

// programTerms records the terms of v. Those of weight ±1 come first, to spare a multiplication.
func (r *Recorder) programTerms(v Vector) []program.Term {
	start := len(r.recorded)
	for _, t := range r.sums[v.sum] {
		if t.weight <= minusOne {
			r.recorded = append(r.recorded, program.Term{Value: t.value, Coefficient: [...]int32{one: program.Plus, minusOne: program.Minus}[t.weight]})
		}
	}
	for _, t := range r.sums[v.sum] {
		if t.weight > minusOne {
			r.recorded = append(r.recorded, program.Term{Value: t.value, Coefficient: int32(len(r.weights.outputs))})
			r.weights.outputs = append(r.weights.outputs, t.weight)
		}
	}
	return r.recorded[start:]
}

func (r *Recorder) instruct(in program.Instruction) program.Value {
	r.Program.Instructions = append(r.Program.Instructions, in)
	return program.Results + program.Value(len(r.Program.Instructions)-1)
}

// plain returns the value that v is, if it is just one.
func (r *Recorder) plain(v Vector) (value program.Value, is bool) {
	sum := r.sums[v.sum]
	return sum[0].value, len(sum) == 1 && sum[0].weight == one
}

// value returns the result of an instruction that equals v.
func (r *Recorder) value(v Vector) program.Value {
	if value, is := r.plain(v); is && value >= program.Results {
		return value
	}
	return r.instruct(program.Instruction{Terms: r.programTerms(v)})
}

func (r *Recorder) apply(op program.Op, a, b Vector) Vector {
	if r.repeating {
		return a
	}
	return r.single(r.instruct(program.Instruction{Op: op, A: r.value(a), B: r.value(b)}), one)
}

func (r *Recorder) store(state, next Vector) Vector {
	target, is := r.plain(state)
	if !is || !target.IsVector() || slices.ContainsFunc(r.Program.Stores, func(s program.Store) bool { return s.Vector == target }) {
		panic(r.method.Name + ": Set takes a state vector, and each at most once")
	}
	value := r.value(next)
	r.Program.Stores = append(r.Program.Stores, program.Store{Vector: target, Value: value})
	return r.single(value, one)
}

func (r *Recorder) read(slope Slope, at Vector) Vector {
	if r.repeating {
		return at
	}
	if r.Slope != 0 || slices.ContainsFunc(r.sums[at.sum], func(t term) bool { return !t.value.IsVector() }) {
		panic(r.method.Name + ": a step reads the rows once, at a linear combination of its state vectors")
	}
	r.Slope, r.Program.Read = slope, r.programTerms(at)
	return r.single(program.Gradient, one)
}
