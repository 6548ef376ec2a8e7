package lanes

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tracker/runner/lanes/compiler"
	"tracker/runner/lanes/program"
)

// interpreted returns the same instruction set without emitted kernels.
func interpreted(k *Kernels) *Kernels {
	bare := *k
	bare.assembler = nil
	return &bare
}

// stateColumns is more than the interpreter takes at a time in a wide pack.
const stateColumns = 37

// trial is one program on equal numbers: as it would run, interpreted, and in the first lane plainly.
type trial struct {
	*pack
	randomProgram
	steps [2]*Step

	plain   plainly
	columns [][]float64
}

func (p *pack) newTrial(r randomProgram, planar bool) *trial {
	t := &trial{pack: p, randomProgram: r}
	vectors := max(r.vectors, 1)
	state := p.array(stateColumns * vectors)
	coefficients := p.array(r.coefficients)
	for i, k := range []*Kernels{p.Kernels, interpreted(p.Kernels)} {
		own := p.array(state.Count)
		wide := NewArray(r.coefficients, MaxWidth)
		k.Copy(own, state)
		k.Copy(wide.Lanes(0, p.width), coefficients)
		p.addFences(wide.Lanes(p.width%MaxWidth, MaxWidth-p.width))
		t.steps[i] = k.NewStep(r.Program, wide, State{Array: own, Vectors: vectors, Planar: planar})
	}
	t.plain = plainly{Program: r.Program, coefficients: coefficients.Lane(0)}
	t.columns = slices.Collect(slices.Chunk(t.steps[0].state.Lane(0), vectors))
	return t
}

// expectExactly compares the bits of the first lane. The other lanes are compared with runs alone.
func (t *trial) expectExactly(what string, got, want []float64) {
	t.Helper()
	for i := range want {
		if !sameBits(got[i], want[i]) {
			t.Fatalf("%s, %s, width %d: number %d is %v, want %v, in\n%v", what,
				t.Name(), t.width, i, got[i], want[i], t.Program)
		}
	}
}

// check does a task with both steps. They must give want, and leave what the plain one has left.
func (t *trial) check(what string, want []float64, task func(i int, out Array)) {
	t.Helper()
	outs := [2]Array{t.array(len(want)), t.array(len(want))}
	for i, s := range t.steps {
		task(i, outs[i])
		what := what + [...]string{"", ", interpreted"}[i]
		t.expectExactly(what, outs[i].Lane(0), want)
		t.expectExactly(what+": the state", s.state.Lane(0), slices.Concat(t.columns...))
		t.expectExactly(what+": the coefficients", s.coefficients.Lane(0), t.plain.coefficients)
	}
	a, b := t.steps[0], t.steps[1]
	t.expectSame(what, outs[0], outs[1])
	t.expectSame(what+": the state", a.state.Array, b.state.Array)
	t.expectSame(what+": the coefficients", a.coefficients.Lanes(0, t.width), b.coefficients.Lanes(0, t.width))
}

// expectEmitted fails if a kernel that should have been emitted was not, or the other way round.
func (t *trial) expectEmitted(e *emitted, tasks ...compiler.Task) {
	t.Helper()
	want := t.Name() != "go" && !t.slow() && !refused
	for _, task := range tasks {
		got := e.kernels[task] != nil
		if got != want {
			t.Fatalf("%s, width %d: task %d emitted is %v, want %v, for\n%v", t.Name(), t.width, task, got, want, t.Program)
		}
	}
}

// refused is set by the test in which the system gives no executable memory.
var refused bool

// forEveryProgram tries programs of each size, without slow ops and with.
func forEveryProgram(t *testing.T, last program.Op, inputs []program.Value, try func(p *pack, r randomProgram)) {
	for i, size := range sizes {
		s := shape{vectors: size[0], coefficients: size[1], instructions: size[2], inputs: inputs}
		if last == program.Keep {
			s.vectors = 0
		}
		for j, end := range []program.Op{program.Cos, program.Cos, program.Total} {
			s.ops = opsBefore(end, last, last, last)
			r := s.draw(3*i + j)
			t.Run(fmt.Sprint(size, j), func(t *testing.T) { forEveryPack(t, func(p *pack) { try(p, r) }) })
		}
	}
}

func TestSteps(t *testing.T) {
	forEveryProgram(t, program.Total, []program.Value{program.Gradient, program.One}, trySteps)
}

// Each task has fresh numbers, since a random program soon overflows.
func trySteps(p *pack, r randomProgram) {
	for _, n := range []int{0, stateColumns - 2} {
		p.newTrial(r, false).tryColumns(p.row(n, stateColumns).Indices)
		p.newTrial(r, false).tryRow(p.row(n, stateColumns))
	}
	p.newTrial(r, false).tryDenseRows(compiler.RowStepDot)
	p.newTrial(r, false).tryDenseRows(compiler.RowStepDistance)
}

func (t *trial) tryColumns(columns []int32) {
	var point []float64
	for _, column := range columns {
		point = append(point, t.plain.sum(t.Read, t.columns[column]))
	}
	t.check("Read", point, func(i int, out Array) { t.steps[i].Read(out, columns) })

	gradient := t.array(len(columns))
	t.plain.walk(t.columns, columns, gradient.Lane(0))
	t.check("Take", nil, func(i int, _ Array) { t.steps[i].Take(gradient, columns) })
	t.expectEmitted(&t.steps[0].emitted, compiler.Read, compiler.Take)
}

func (t *trial) tryRow(row *Row) {
	t.check("RowDot", []float64{t.plain.dot(t.columns, row)}, func(i int, out Array) { t.steps[i].RowDot(out.At(0), row) })

	for range 2 { // the second must not begin from the first's totals or slope
		slope := t.vector()
		t.plain.slope = &slope[0]
		t.plain.walk(t.columns, row.Indices, row.Values)
		t.check("RowStep", nil, func(i int, _ Array) { t.steps[i].RowStep(slope, row) })
	}
	t.expectEmitted(&t.steps[0].emitted, compiler.RowDot, compiler.RowStep)
}

func (t *trial) tryDenseRows(task compiler.Task) {
	row, next := t.row(stateColumns, stateColumns), t.row(stateColumns, stateColumns)
	slope := t.vector()
	centre := t.numbers(stateColumns)
	reader := plainly{Program: t.Program, coefficients: slices.Clone(t.plain.coefficients)} // totals are set last
	t.plain.slope = &slope[0]
	t.plain.walk(t.columns, row.Indices, row.Values)
	want := []float64{reader.dot(t.columns, next)}
	if task == compiler.RowStepDistance {
		want = append(want, 0)
		for j, column := range t.columns {
			want[1] = math.FMA(centre[j]-column[0], centre[j]-column[0], want[1])
		}
	}
	t.check("RowStepDot", want, func(i int, out Array) {
		var distance []float64
		if task == compiler.RowStepDistance {
			distance = out.At(1)
		}
		copy(out.At(0), slope) // the engine gives one vector for both
		t.steps[i].RowStepDot(out.At(0), out.At(0), row, next, distance, centre)
	})
	t.expectEmitted(&t.steps[0].emitted, task)
}

func TestRepeatedSteps(t *testing.T) {
	forEveryProgram(t, program.Abs, []program.Value{program.One}, func(p *pack, r randomProgram) {
		trial := p.newTrial(r, false)
		columns := p.row(stateColumns-2, stateColumns).Indices
		for range 3 {
			trial.plain.walk(trial.columns, columns, make([]float64, len(columns)))
		}
		trial.check("Repeat", nil, func(i int, _ Array) { trial.steps[i].Repeat(columns, 3) })
		if len(r.Stores) < 6 { // more may not fit in the registers
			trial.expectEmitted(&trial.steps[0].emitted, compiler.Repeat)
		}
	})
}

func TestApply(t *testing.T) {
	forEveryProgram(t, program.Total, []program.Value{program.One}, func(p *pack, r randomProgram) {
		for _, task := range []compiler.Task{compiler.Apply, compiler.PlanarApply} {
			t := p.newTrial(r, task == compiler.PlanarApply)
			t.plain.walk(t.columns, Counting(stateColumns), make([]float64, stateColumns))
			t.check("Apply", nil, func(i int, _ Array) { t.steps[i].Apply() })
			t.expectEmitted(&t.steps[0].emitted, task)
		}
	})
}

func TestCompute(t *testing.T) {
	forEveryProgram(t, program.Keep, []program.Value{program.One}, func(p *pack, r randomProgram) {
		t := p.newTrial(r, false)
		for range 2 {
			t.plain.step(nil, 0, nil)
			t.check("Compute", nil, func(i int, _ Array) { t.steps[i].Compute() })
		}
		t.expectEmitted(&t.steps[0].emitted, compiler.Compute)
	})
}

func TestComputeCanSwapTwoCoefficients(t *testing.T) {
	swap := randomProgram{&program.Program{Instructions: []program.Instruction{
		{Terms: []program.Term{{Value: program.One, Coefficient: 0}}},
		{Terms: []program.Term{{Value: program.One, Coefficient: 1}}},
		{Op: program.Keep, A: program.Results, Target: 1},
		{Op: program.Keep, A: program.Results + 1, Target: 0},
	}}, shape{coefficients: 2}}
	forEveryPack(t, func(p *pack) {
		t := p.newTrial(swap, false)
		slices.Reverse(t.plain.coefficients)
		t.check("Compute", nil, func(i int, _ Array) { t.steps[i].Compute() })
	})
}

// expectOp computes an op on each of the operands, side by side in the lanes, and compares it with Op.Apply.
func expectOp(t *testing.T, op program.Op, operands [][3]float64) {
	t.Helper()
	p := &program.Program{}
	for c := range int32(3) {
		p.Instructions = append(p.Instructions,
			program.Instruction{Terms: []program.Term{{Value: program.One, Coefficient: c}}})
	}
	p.Instructions = append(p.Instructions,
		program.Instruction{Op: op, A: program.Results, B: program.Results + 1, C: program.Results + 2},
		program.Instruction{Op: program.Keep, A: program.Results + 3, Target: 3})
	for _, usual := range allKernels(t) {
		for _, k := range []*Kernels{usual, interpreted(usual)} {
			for _, width := range []int{1, 4, MaxWidth} {
				numbers := NewArray(4, MaxWidth)
				step := k.NewStep(p, numbers, State{Array: NewArray(1, width), Vectors: 1})
				for lanes := range slices.Chunk(operands, width) {
					for lane, x := range lanes {
						numbers.SetLane(lane, append(x[:], fence))
					}
					step.Compute()
					for lane, x := range lanes {
						got := numbers.At(3)[lane]
						want := op.Apply(x[0], x[1], x[2])
						if !sameBits(got, want) {
							t.Fatalf("%s, width %d: %v%v is %v, want %v", k.Name, width, op, x, got, want)
						}
					}
				}
			}
		}
	}
}

func TestOpsOnSpecialNumbers(t *testing.T) {
	special := []float64{0, math.Copysign(0, -1), 1, -1, 2, -2.5, 5e-324, 1e308, math.Inf(1), math.Inf(-1), math.NaN()}
	var operands [][3]float64
	for _, a := range special {
		for _, b := range special {
			for _, c := range special {
				operands = append(operands, [3]float64{a, b, c}, [3]float64{c, b, a})
			}
		}
	}
	for op := program.Sum + 1; op < program.Total; op++ {
		expectOp(t, op, operands)
	}
}

func TestWholePowersHaveTheBitsOfPow(t *testing.T) {
	var operands [][3]float64
	for n := 1.0; n < 1e17; n = math.Ceil(n * 1.1) {
		for lane := range MaxWidth {
			// The powers run from under the least float64 to over the greatest.
			base := math.Exp(float64(lane-MaxWidth/2) * 47.1 / max(n, 20))
			operands = append(operands, [3]float64{math.Copysign(base, float64(lane%3-1)), n + float64(lane/31)})
		}
	}
	expectOp(t, program.Power, operands)
}

func TestFunctionsHaveTheirScalarBitsOnAllNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var operands [][3]float64
	add := func(x float64) {
		for _, near := range []float64{math.Nextafter(x, math.Inf(-1)), x, math.Nextafter(x, math.Inf(1))} {
			operands = append(operands, [3]float64{near}, [3]float64{-near})
		}
	}
	for exponent := -1074; exponent < 1024; exponent++ {
		add(math.Ldexp(1, exponent))
		add(math.Ldexp(math.Sqrt2, exponent))
		add(math.Ldexp(1+random.Float64(), exponent))
		add(float64(exponent) / 2 * math.Ln2)
		add(760 * random.Float64())
	}
	for _, op := range []program.Op{program.Floor, program.Exp, program.Log} {
		expectOp(t, op, operands)
	}
}
