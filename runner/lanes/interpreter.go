package lanes

import "tracker/runner/lanes/program"

// interpreter runs any program, an instruction at a time, on copies of a few columns.
type interpreter struct {
	k           *Kernels
	program     *program.Program
	state       State
	coefficient func(c int32, count int) Array
	targets     Array // the coefficients that totals and keeps set

	part            State
	results, point  Array
	gradient        Array
	slope, gradTerm []float64
}

// partColumns keeps the copies in the first-level cache.
const partColumns = 16

// eachPart copies the listed columns, a few at a time, for body to work on.
func (in *interpreter) eachPart(columns []int32, body func(from, count int)) {
	in.part.Vectors = in.state.Vectors
	for from := 0; from < len(columns); from += partColumns {
		count := min(partColumns, len(columns)-from)
		in.part.Resize(count*in.state.Vectors, in.state.Width)
		for j, column := range columns[from:][:count] {
			copy(in.part.column(j), in.state.column(int(column)))
		}
		body(from, count)
	}
}

// run runs the program on the part and writes it back to its columns.
// With a slope, the program's gradient is slope × gradient.
func (in *interpreter) run(columns []int32, gradient Array, slope []float64) {
	in.gradient, in.slope = gradient, slope
	in.compute(len(columns))
	for _, store := range in.program.Stores {
		vector, value := in.state.Vector(int(store.Vector)), in.value(store.Value, len(columns))
		for j, column := range columns {
			copy(vector.At(int(column)), value.At(j))
		}
	}
}

// sweep runs a program that has no gradient on every column.
func (in *interpreter) sweep() {
	in.part.Vectors = in.state.Vectors
	for from, size := 0, partColumns*MaxWidth/in.state.Width; from < in.state.Columns(); from += size {
		count := min(size, in.state.Columns()-from)
		in.part.Resize(count*in.state.Vectors, in.state.Width)
		for v := range in.state.Vectors {
			in.k.Copy(in.part.Vector(v), in.state.Vector(v).Slice(from, count))
		}
		in.compute(count)
		for _, store := range in.program.Stores {
			in.k.Copy(in.state.Vector(int(store.Vector)).Slice(from, count), in.value(store.Value, count))
		}
	}
}

// compute works out the instructions' results on a part of so many columns.
func (in *interpreter) compute(count int) {
	in.results.Resize(len(in.program.Instructions)*count, in.state.Width)
	for i, instruction := range in.program.Instructions {
		out := in.value(program.Results+program.Value(i), count)
		var operands [3]Array
		for k, v := range []program.Value{instruction.A, instruction.B, instruction.C} {
			if operands[k] = out; k < instruction.Op.Operands() {
				operands[k] = in.value(v, count)
			}
		}
		a, b, c := operands[0], operands[1], operands[2]
		switch set := in.k.sets[out.Width]; instruction.Op {
		case program.Sum:
			in.sum(out, instruction.Terms)
		case program.Threshold:
			elementwise(set.Threshold, out, a, b)
		case program.Product:
			elementwise(set.Multiply, out, a, b)
		case program.Quotient:
			elementwise(set.Divide, out, a, b)
		case program.Root:
			elementwise(set.Root, out, a, a)
		case program.Total:
			elementwise(set.MultiplyAdd, Repeat(in.target(instruction), count), a, b)
		case program.Keep:
			copy(in.target(instruction), a.At(0))
		default:
			applyEach(instruction.Op, out, a, b, c)
		}
	}
}

func applyEach(op program.Op, out, a, b, c Array) {
	for j := range out.Count {
		result, x, y, z := out.At(j), a.At(j), b.At(j), c.At(j)
		for lane := range result {
			result[lane] = op.Apply(x[lane], y[lane], z[lane])
		}
	}
}

func (in *interpreter) target(of program.Instruction) []float64 {
	return in.targets.At(int(of.Target))[:in.state.Width]
}

func (in *interpreter) clearTotals() {
	for _, instruction := range in.program.Instructions {
		if instruction.Op == program.Total {
			clear(in.target(instruction))
		}
	}
}

func (in *interpreter) value(v program.Value, count int) Array {
	switch {
	case v.IsVector():
		return in.part.Vector(int(v))
	case v == program.Gradient:
		return in.gradient
	case v == program.One:
		return Repeat(Ones[:in.state.Width], count)
	}
	return in.results.Slice(int(v-program.Results)*count, count)
}

func (in *interpreter) sum(out Array, terms []program.Term) {
	if len(terms) == 0 {
		in.k.Copy(out, like(out, Zeros))
	}
	for i, term := range terms {
		factor := like(out, Ones)
		if term.Coefficient == program.Minus {
			factor = like(out, minusOnes)
		} else if term.Coefficient != program.Plus {
			factor = in.coefficient(term.Coefficient, out.Count)
		}
		if term.Value == program.Gradient && in.slope != nil {
			in.gradTerm = append(in.gradTerm[:0], in.slope...)
			in.k.Multiply(One(in.gradTerm), One(in.slope), factor)
			factor = like(out, in.gradTerm)
		}
		f := in.k.sets[out.Width].MultiplyAdd
		if i == 0 {
			f = in.k.sets[out.Width].Multiply
		}
		elementwise(f, out, in.value(term.Value, out.Count), factor)
	}
}
