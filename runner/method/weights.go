package method

// weights is the arithmetic that leads from the numbers in a rule to its program's coefficients.
// It is the same for every lane and every step, so it is recorded once and then done on whole vectors.
type weights struct {
	steps   []weightStep
	inputs  []weight // in the order in which the rule gives them
	outputs []weight // one for each coefficient
	width   int
	values  []float64 // [weight][lane]
}

// weight is the number of a weightStep.
type weight int16

type weightStep struct {
	op   weightOp
	a, b weight
}

type weightOp uint8

const (
	given weightOp = iota
	times
	plus
)

// The first two weights are always there.
const one, minusOne weight = 0, 1

func (w *weights) reset() {
	w.steps, w.values = append(w.steps[:0], weightStep{}, weightStep{}), append(w.values[:0], 1, -1)
	w.inputs, w.outputs, w.width = w.inputs[:0], w.outputs[:0], 1
}

func (w *weights) input(c float64) weight {
	w.inputs, w.steps, w.values = append(w.inputs, weight(len(w.steps))), append(w.steps, weightStep{}), append(w.values, c)
	return weight(len(w.steps) - 1)
}

func (w *weights) combine(op weightOp, a, b weight) weight {
	if op == times && a == one {
		return b
	} else if op == times && b == one {
		return a
	}
	w.steps, w.values = append(w.steps, weightStep{op, a, b}), append(w.values, 0)
	return weight(len(w.steps) - 1)
}

func (w *weights) lanes(of weight) []float64 { return w.values[int(of)*w.width:][:w.width] }

// widen makes room for so many lanes, whose inputs are yet to be given.
func (w *weights) widen(width int) {
	if width == w.width {
		return
	}
	w.width, w.values = width, append(w.values[:0], make([]float64, len(w.steps)*width)...)
	for lane := range width {
		w.lanes(one)[lane], w.lanes(minusOne)[lane] = 1, -1
	}
}

// evaluate appends the outputs to coefficients, as [coefficient][lane].
func (w *weights) evaluate(coefficients []float64) []float64 {
	for i, step := range w.steps {
		out := w.lanes(weight(i))
		a, b := w.lanes(step.a)[:len(out)], w.lanes(step.b)[:len(out)]
		switch step.op {
		case times:
			for lane := range out {
				out[lane] = a[lane] * b[lane]
			}
		case plus:
			for lane := range out {
				out[lane] = a[lane] + b[lane]
			}
		}
	}
	for _, output := range w.outputs {
		coefficients = append(coefficients, w.lanes(output)...)
	}
	return coefficients
}
