package compiler

import (
	"fmt"

	"tracker/runner/lanes/program"
)

// The static kernels that an interpreted program is made of. Package kernel says what each computes.

// MostTerms is how many vectors one of them sums.
const MostTerms = 3

const (
	opParameters = "out *float64, outAt *int, a *float64, aAt *int, b *float64, bAt *int, " +
		"c *float64, cAt *int, count, width int"
	sumParameters = "out *float64, outAt *int, a *float64, aAt *int, b *float64, bAt *int, c *float64, cAt *int, " +
		"aFactor *float64, aFactorAt *int, bFactor *float64, bFactorAt *int, cFactor *float64, cFactorAt *int, " +
		"slope, values *float64, count, width int"
)

func interpreterKernels() []Kernel {
	kernels := []Kernel{totalKernel, dotKernel, powerKernel}
	for op := program.Sum + 1; !op.Slow(); op++ {
		kernels = append(kernels, opKernel(op))
	}
	for terms := range MostTerms + 1 {
		kernels = append(kernels, sumKernel("RowSums", terms))
		if terms > 0 {
			kernels = append(kernels, sumKernel("Sums", terms), sumKernel("VaryingSums", terms))
		}
	}
	return kernels
}

// listed returns a function that finds an operand's vector at the walk's place in its offsets.
func (k walk) listed(name string) func() vector {
	offset := k.list(k.argument(name+"At"), wordBytes)
	return func() vector {
		return k.memory(at(k.OffsetFrom(k.inLane(name), k.LoadInteger(offset, wordBytes)), 0))
	}
}

var operandNames = [MostTerms]string{"a", "b", "c"}

func opKernel(op program.Op) Kernel {
	return Kernel{fmt.Sprintf("Ops[%d]", op), opParameters, 2, 0, func(w *writer) {
		w.eachBundle(func() {
			k := w.newWalk(w.argument("count"))
			out := k.listed("out")
			var operands []func() vector
			for _, name := range operandNames[:op.Operands()] {
				operands = append(operands, k.listed(name))
			}
			k.run(func() {
				var v [3]vector
				for i, operand := range operands {
					v[i] = w.copyOf(operand())
				}
				result := w.op(op, v[0], v[1], v[2])
				w.store(out(), result)
			})
		})
	}}
}

func sumKernel(field string, terms int) Kernel {
	return Kernel{fmt.Sprintf("%s[%d]", field, terms), sumParameters, 4, 0, func(w *writer) {
		held := func(name string) func() vector {
			v := w.get(w.inLane(name))
			return func() vector { return v }
		}
		w.eachBundle(func() {
			k := w.newWalk(w.argument("count"))
			out := k.listed("out")
			var values, factors []func() vector
			for _, name := range operandNames[:terms] {
				values = append(values, k.listed(name))
				if field == "VaryingSums" {
					factors = append(factors, k.listed(name+"Factor"))
				} else {
					factors = append(factors, held(name+"Factor"))
				}
			}
			if field == "RowSums" {
				value := k.numbers("values")
				values = append(values, func() vector { return w.broadcast(value) })
				factors = append(factors, held("slope"))
			}
			k.run(func() {
				sum := w.mul(values[0](), factors[0]())
				for i := 1; i < len(values); i++ {
					w.accumulate(sum, values[i](), factors[i]())
				}
				w.store(out(), sum)
			})
		})
	}}
}

const totalParameters = "sum, a *float64, aAt *int, b *float64, bAt *int, count, width int"

var totalKernel = Kernel{"Total", totalParameters, 4, 0, func(w *writer) {
	w.eachBundle(func() {
		k := w.newWalk(w.argument("count"))
		sum := w.get(w.inLane("sum"))
		a := k.listed("a")
		b := k.listed("b")
		k.run(func() { w.accumulate(sum, a(), b()) })
		w.put(w.inLane("sum"), sum)
	})
}}

var powerKernel = Kernel{"WholePower", "out, a *float64, n, width int", 4, 0, func(w *writer) {
	w.eachBundle(func() {
		power := w.copyOf(w.number(1))
		square := w.get(w.inLane("a"))
		bits := w.argument("n")
		w.WhileAtLeast(bits, 1, func() {
			lowest := w.CopyScalar(bits)
			w.ShiftRight(bits, 1)
			w.Decrease(lowest, bits)
			w.Decrease(lowest, bits)
			w.IfAtLeast(lowest, 1, func() { w.horner(power, square, w.number(0)) })
			w.horner(square, square, w.number(0))
		})
		w.put(w.inLane("out"), power)
	})
}}

var dotKernel = Kernel{"Dot", "sum, a *float64, aAt *int, values *float64, count, width int", 8, 0, func(w *writer) {
	w.eachBundle(func() {
		k := w.newWalk(w.argument("count"))
		sum := w.get(w.inLane("sum"))
		a := k.listed("a")
		value := k.numbers("values")
		k.run(func() { w.accumulate(sum, a(), w.broadcast(value)) })
		w.put(w.inLane("sum"), sum)
	})
}}
