package engine

import (
	"tracker/runner/lanes"
	"tracker/runner/lanes/program"
	"tracker/runner/method"
)

// A rule's numbers, each with a value for every lane: the coefficients of its programs, and its own state.

func (t *tile) number(at int32) []float64 { return t.numbers.At(int(at))[:t.width] }

func (t *tile) stateNumbers() lanes.Array {
	return t.numbers.Slice(method.FirstStateNumber, t.pack.plan.StateNumbers).Lanes(0, t.width)
}

// computeUniform works out a block's uniform numbers for so many iterations. These are the same in every lane, as a
// schedule's factor is, and so are worked out once for all the tiles.
func (p *Pack) computeUniform(b *method.Block, from, count int64) {
	p.uniform = p.uniform[:0]
	for i := from; i < from+count && len(b.Uniform) > 0; i++ {
		at := method.Time{Step: i, Steps: p.spec.Steps, Epoch: p.Epochs - 1, EpochLength: p.Length}
		p.uniform = p.plan.Uniform(b, at, p.uniform)
	}
}

// setUniform gives the tile the uniform numbers of one of those iterations.
func (t *tile) setUniform(b *method.Block, index int) {
	for k, at := range b.Uniform {
		fill(t.number(at), t.pack.uniform[index*len(b.Uniform)+k])
	}
}

func fill(number []float64, value float64) {
	for lane := range number {
		number[lane] = value
	}
}

func (t *tile) newStep(p *program.Program) *lanes.Step {
	if p == nil {
		return nil
	}
	return t.pack.k.NewStep(p, t.numbers, t.state)
}

// arithmetic is programs on numbers alone.
type arithmetic []*lanes.Step

func (t *tile) newArithmetic(programs []*program.Program) (a arithmetic) {
	for _, p := range programs {
		a = append(a, t.newStep(p))
	}
	return a
}

func (a arithmetic) compute() {
	for _, step := range a {
		step.Compute()
	}
}

// numbersBefore readies the numbers of step i. A staged step works out the rest on its way.
func (t *tile) numbersBefore(i int) {
	plan := t.pack.plan
	t.setUniform(&plan.Step, i)
	if plan.OnePass != nil && plan.OnePass.Varies {
		t.before.compute()
		t.updater.setCoefficients()
	}
}

// numbersAfter follows the step that leads to the given iteration.
func (t *tile) numbersAfter(iteration int64) {
	t.after.compute()
	if iteration%flushEvery == 0 {
		t.pack.k.Flush(t.stateNumbers())
	}
}

// Logged sets out to one of the numbers that the rule logs, as the last step left it.
func (p *Pack) Logged(index int, out []float64) {
	for _, t := range p.tiles {
		copy(out[t.first:], t.number(p.plan.Logged[index]))
	}
}
