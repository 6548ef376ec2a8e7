package lanes

import (
	"slices"

	"tracker/runner/lanes/compiler"
	"tracker/runner/lanes/program"
)

// routine is a program as calls of static kernels, whose operands are settled once.
type routine struct {
	before, after []func()          // a walk over the columns
	calls         []func(count int) // for each block of them
}

func (r *routine) start() {
	for _, call := range r.before {
		call()
	}
}

func (r *routine) run(count int) {
	for _, call := range r.calls {
		call(count)
	}
}

func (r *routine) finish() {
	for _, call := range r.after {
		call()
	}
}

// translator makes a routine.
type translator struct {
	*interpreter
	routine
	form gradientForm

	operands map[program.Value]*operand
	lastUse  map[program.Value]int // the instruction
	scratch  map[program.Value]bool
	free     []*operand
	partial  *operand // of a sum that takes several calls
}

func (in *interpreter) newTranslator(form gradientForm) *translator {
	t := &translator{
		interpreter: in, form: form, lastUse: map[program.Value]int{}, scratch: map[program.Value]bool{},
		operands: map[program.Value]*operand{program.One: in.repeated(Ones)},
	}
	for v := range in.vectors {
		t.operands[program.Value(v)] = &in.vectors[v]
	}
	if form != timesRow {
		t.operands[program.Gradient] = &in.gradient
	}
	return t
}

func (in *interpreter) translateRead() *routine {
	t := in.newTranslator(inMemory)
	t.sum(&in.point, in.program.Read)
	return &t.routine
}

func (in *interpreter) translateStep(form gradientForm) *routine {
	t := in.newTranslator(form)
	p := in.program
	for i, instruction := range p.Instructions {
		for _, v := range instruction.Operands() {
			t.lastUse[v] = i
		}
	}
	for _, store := range p.Stores {
		t.lastUse[store.Value] = len(p.Instructions)
	}
	for i, instruction := range p.Instructions {
		t.instruction(i, instruction)
		for _, v := range append(instruction.Operands(), program.Results+program.Value(i)) {
			if t.scratch[v] && t.lastUse[v] <= i {
				t.free = append(t.free, t.operands[v])
				t.scratch[v] = false
			}
		}
	}
	for _, store := range p.Stores {
		t.copy(t.operands[store.Vector], t.operands[store.Value])
	}
	return &t.routine
}

func (t *translator) add(call func(count int)) { t.calls = append(t.calls, call) }

func (t *translator) instruction(i int, in program.Instruction) {
	switch {
	case in.Op == program.Total:
		t.total(t.value(in.A), t.value(in.B), t.coefficients.At(int(in.Target)))
	case in.Op == program.Keep:
		t.copy(t.coefficient(in.Target), t.value(in.A))
	case t.isFixedCoefficient(in):
		t.operands[program.Results+program.Value(i)] = t.coefficient(in.Terms[0].Coefficient)
	case in.Op == program.Sum:
		t.sum(t.placeResult(i), in.Terms)
	default:
		operands := []*operand{t.value(program.One), t.value(program.One), t.value(program.One)}
		for k, v := range in.Operands() {
			operands[k] = t.value(v)
		}
		t.op(in.Op, t.placeResult(i), operands[0], operands[1], operands[2])
	}
}

// isFixedCoefficient reports whether an instruction's result can be read where it already is.
func (t *translator) isFixedCoefficient(in program.Instruction) bool {
	if in.Op != program.Sum || len(in.Terms) != 1 || in.Terms[0].Value != program.One {
		return false
	}
	return !slices.ContainsFunc(t.program.Instructions, func(other program.Instruction) bool {
		return other.Op == program.Keep && other.Target == in.Terms[0].Coefficient
	})
}

// placeResult puts a result straight into the vector that stores it, if no later instruction reads the old one.
func (t *translator) placeResult(i int) *operand {
	v := program.Results + program.Value(i)
	for _, store := range t.program.Stores {
		if store.Value == v && t.lastUse[store.Vector] <= i {
			t.operands[v] = t.operands[store.Vector]
			return t.operands[v]
		}
	}
	if len(t.free) == 0 {
		t.free = append(t.free, t.newScratch())
	}
	t.operands[v] = t.free[len(t.free)-1]
	t.scratch[v] = true
	t.free = t.free[:len(t.free)-1]
	return t.operands[v]
}

// value returns where v is. A row's values are spread over the lanes when they are first needed so.
func (t *translator) value(v program.Value) *operand {
	if v == program.Gradient && t.operands[v] == nil {
		t.operands[v] = t.newScratch()
		t.sumCall(t.operands[v], nil, &Ones[0])
	}
	return t.operands[v]
}

func (t *translator) copy(to, from *operand) {
	width := t.width
	if to != from {
		t.add(func(count int) {
			for j := range count {
				copy(to.at(j, width), from.at(j, width))
			}
		})
	}
}

func (t *translator) op(op program.Op, out, a, b, c *operand) {
	width := t.width
	if op.Slow() {
		apply := slowOp{op, t.set, NewVector(width, 0)}.apply
		t.add(func(count int) {
			for j := range count {
				apply(out.at(j, width), a.at(j, width), b.at(j, width))
			}
		})
		return
	}
	f := t.set.Ops[op]
	t.add(func(count int) {
		f(out.base, out.offsets, a.base, a.offsets, b.base, b.offsets, c.base, c.offsets, count, width)
	})
}

// total sets its target only after the walk, which may read the old value.
func (t *translator) total(a, b *operand, target []float64) {
	f := t.set.Total
	sum := NewVector(t.width, 0)
	t.before = append(t.before, func() { clear(sum) })
	t.add(func(count int) { f(&sum[0], a.base, a.offsets, b.base, b.offsets, count, len(sum)) })
	t.after = append(t.after, func() { copy(target, sum) })
}

type term struct{ value, factor *operand }

// sum takes as many terms in a call as a kernel can. Each later call begins with the sum so far.
func (t *translator) sum(out *operand, terms []program.Term) {
	var group []term
	var slope *float64
	if len(terms) == 0 {
		group = []term{{t.repeated(Zeros), t.repeated(Ones)}}
	}
	for _, next := range terms {
		isRow := t.form == timesRow && next.Value == program.Gradient
		if slope != nil || len(group) == compiler.MostTerms && !isRow {
			if t.partial == nil {
				t.partial = t.newScratch()
			}
			t.sumCall(t.partial, group, slope)
			group = []term{{t.partial, t.repeated(Ones)}}
			slope = nil
		}
		factor := t.coefficient(next.Coefficient)
		switch {
		case isRow:
			slope = t.slopeTimes(factor)
		case t.form == timesLaneRow && next.Value == program.Gradient:
			group = append(group, term{&t.gradient, &operand{t.slopeTimes(factor), &t.unmoving[0]}})
		default:
			group = append(group, term{t.value(next.Value), factor})
		}
	}
	t.sumCall(out, group, slope)
}

// slopeTimes returns a vector that is worked out once for each row.
func (t *translator) slopeTimes(c *operand) *float64 {
	in, product := t.interpreter, NewArray(1, t.width).data
	t.before = append(t.before, func() {
		in.set.Multiply(product, 0, first(in.slope, in.width), 0, c.base, 0, 1, in.width)
	})
	return product
}

// sumCall sums the terms and then, unless the slope is nil, slope × row.
func (t *translator) sumCall(out *operand, terms []term, slope *float64) {
	in := t.interpreter
	f := t.set.Sums[len(terms)]
	if slope != nil {
		f = t.set.RowSums[len(terms)]
	} else if t.tabled {
		f = t.set.VaryingSums[len(terms)]
	}
	all := slices.Concat(terms, slices.Repeat([]term{{out, out}}, compiler.MostTerms)) // the kernel ignores the extra ones
	a, b, c := all[0].value, all[1].value, all[2].value
	x, y, z := *all[0].factor, *all[1].factor, *all[2].factor
	t.add(func(count int) {
		f(out.base, out.offsets, a.base, a.offsets, b.base, b.offsets, c.base, c.offsets,
			x.base, x.offsets, y.base, y.offsets, z.base, z.offsets, slope, in.row, count, in.width)
	})
}
