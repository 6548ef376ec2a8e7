package compiler

import (
	"tracker/runner/lanes/machine"
	"tracker/runner/lanes/program"
	"tracker/runner/loss"
)

// Loop is a kernel that takes whole steps, each on one dense row. It joins the kernels that would otherwise
// be called in turn: on 200 columns the calls take a third of the time.
type Loop struct {
	Loss     *loss.Loss
	Parts    []Part
	Measures bool // each step leaves a product and a distance, and the loop ends at one beyond DivergenceLimit
}

// Part is one part of a step. Its numbers are places among the coefficients.
type Part struct {
	Action        Action
	Program       *program.Program
	From, To      int32
	Shrink, Reach int32
	Numbers       []int32
}

// Action is what a part does.
type Action int

const (
	SetUniform   Action = iota // sets its Numbers to the step's Uniform ones
	CopyNumber                 // sets To to From
	Calculate                  // is the task Compute
	KeepProduct                // leaves From among the Products, in a loop that measures
	TakeLoss                   // sets To to the row's loss at the product From
	TakeSlope                  // replaces the product To by the row's slope there
	TakeImplicit               // replaces it by the implicit slope, with Shrink and Reach
	Correct                    // takes the row's Kept slope from To
	Walk                       // is the task RowStep
	WalkAndRead                // is RowStepDot, or RowStepDistance in a loop that measures
)

// LoopArguments is what a Loop is called with. Its Values are those of all the rows, and Rounds the steps to take.
type LoopArguments struct {
	Arguments
	Taken uint32 // gets those that were taken, if it is zero

	Draws                            *int // each step's, program.DrawBytes apart: its row's bounds, label and squared norm
	Rows                             *int32
	Uniform                          *float64
	Kept, Products, Distances        *float64 // the vectors of these lie OutStride apart
	Offset, DivergenceLimit, Scratch *float64

	// Each step prefetches so many values, from that place on, in the row of the draw so many further on.
	PrefetchCount, PrefetchFrom, PrefetchAhead int
}

// The places of a draw's fields, in bytes.
const drawFrom, drawLabel, drawNorm = 0, 2 * wordBytes, 3 * wordBytes

// Compile fits each part to the registers by itself, and then joins them. It returns nil if they do not fit.
func (l Loop) Compile(t Target) *Compiled {
	fits := make([]fit, len(l.Parts))
	for i, part := range l.Parts {
		alone := l.kernel(part)
		alone.Parameters = loopParameters
		alone.write = func(w *writer) { l.write(w, l.Parts[i:i+1], []fit{w.fit}) }
		compiled := alone.Compile(t)
		if compiled == nil {
			return nil
		}
		fits[i] = compiled.fit
	}
	return Kernel{Parameters: loopParameters, widest: 1, write: func(w *writer) { l.write(w, l.Parts, fits) }}.Compile(t)
}

const loopParameters = "arguments *LoopArguments"

func (l Loop) write(w *writer, parts []Part, fits []fit) {
	w.arguments = w.Argument("arguments")
	s := loopStep{w, w.Integer(0)}
	left := w.argument("rounds")
	w.repeat(left, func() {
		s.prefetchRow()
		for i, part := range parts {
			w.inline(l.kernel(part), fits[i], s.bindings(part))
		}
		if l.Measures {
			w.inline(divergenceTest(left), fit{widest: 1}, s.bindings(Part{}))
		}
		w.IncreaseBy(s.index, 1)
	})
	w.StoreOr(at(w.arguments, argumentOffsets["taken"]), s.index)
}

// kernel describes a part. Its arguments are those of the loop, and of loopStep.bindings.
func (l Loop) kernel(part Part) Kernel {
	switch part.Action {
	case SetUniform:
		return Kernel{widest: 4, write: func(w *writer) {
			w.eachBundle(func() {
				uniform := w.argument("stepUniform")
				coefficients := w.inLane("coefficients")
				for _, place := range part.Numbers {
					w.putAt(coefficientAt(coefficients, place), w.nextNumber(uniform))
				}
			})
		}}
	case CopyNumber:
		return onNumbers(func(w *writer) vector { return w.get(w.inLane("from")) })
	case Calculate:
		return Compute.Kernel(part.Program)
	case KeepProduct:
		return Kernel{widest: 2, write: func(w *writer) {
			if l.Measures {
				w.eachBundle(func() { w.put(w.inLane("product"), w.get(w.inLane("from"))) })
			}
		}}
	case TakeLoss:
		return onNumbers(lossWriter{l.Loss}.ofProduct)
	case TakeSlope:
		return lossWriter{l.Loss}.slopes()
	case TakeImplicit:
		return lossWriter{l.Loss}.implicitSlopes()
	case Correct:
		return onNumbers(func(w *writer) vector {
			w.Prefetch(at(w.inLane("laterKept"), 0), true)
			return w.sub(w.get(w.inLane("to")), w.memory(at(w.inLane("rowKept"), 0)))
		})
	case Walk:
		return RowStep.Kernel(part.Program)
	}
	if l.Measures {
		return RowStepDistance.Kernel(part.Program)
	}
	return RowStepDot.Kernel(part.Program)
}

// onNumbers sets the part's To.
func onNumbers(value func(*writer) vector) Kernel {
	return Kernel{widest: 2, write: func(w *writer) {
		w.eachBundle(func() {
			v := value(w)
			w.put(w.inLane("to"), v)
		})
	}}
}

func (l lossWriter) ofProduct(w *writer) vector {
	z := l.withOffset(w, w.get(w.inLane("from")))
	var prepared vector
	if l.Prepare != nil {
		prepared = l.prepare(w, z)
	}
	return l.value(w, prepared, z, w.broadcast(at(w.argument("labels"), 0)))
}

// divergenceTest leaves no steps if a distance is NaN or beyond the divergence limit.
func divergenceTest(left scalar) Kernel {
	return Kernel{write: func(w *writer) {
		diverged := w.Integer(0)
		w.eachBundle(func() {
			near := w.apply(machine.LessEqual, w.get(w.inLane("distance")), w.broadcast(at(w.argument("divergenceLimit"), 0)))
			w.MarkLanes(diverged, nil, w.less(w.number(0), w.choose(near, w.number(0), w.number(1)))[0])
		})
		w.IfAtLeast(diverged, 1, func() { w.ScaleBy(left, 0) })
	}}
}

// loopStep finds the places that depend on which step is being taken.
type loopStep struct {
	*writer
	index scalar
}

func (s loopStep) bindings(part Part) bindings {
	number := func(place int32) func() scalar {
		return func() scalar { return s.plus(s.argument("coefficients"), coefficientAt(nil, place).Offset) }
	}
	b := bindings{
		"from": number(part.From), "to": number(part.To), "shrink": number(part.Shrink), "reach": number(part.Reach),

		"stepUniform": func() scalar { return s.element("uniform", len(part.Numbers)*wordBytes) },
		"labels":      func() scalar { return s.plus(s.draw(), drawLabel) },
		"norms":       func() scalar { return s.plus(s.draw(), drawNorm) },
		"values":      func() scalar { return s.rowValues(s.draw()) },
		"next":        func() scalar { return s.rowValues(s.plus(s.draw(), program.DrawBytes)) },
		"product":     func() scalar { return s.vectorOf("products", s.CopyScalar(s.index)) },
		"distance":    func() scalar { return s.vectorOf("distances", s.CopyScalar(s.index)) },
		"rowKept":     func() scalar { return s.vectorOf("kept", s.row(0)) },
		"laterKept":   func() scalar { return s.vectorOf("kept", s.row(program.RowsAhead)) },
	}
	if part.Action == TakeSlope || part.Action == TakeImplicit {
		b["z"], b["out"] = b["to"], b["to"]
		b["rows"] = func() scalar { return s.Integer(1) }
	}
	return b
}

func (s loopStep) plus(pointer scalar, bytes int) scalar {
	s.IncreaseBy(pointer, bytes)
	return pointer
}

// element is this step's, in an array of the arguments.
func (s loopStep) element(array string, bytes int) scalar {
	offset := s.CopyScalar(s.index)
	s.ScaleBy(offset, bytes)
	return s.OffsetFrom(s.given(array), offset)
}

func (s loopStep) draw() scalar { return s.element("draws", program.DrawBytes) }

func (s loopStep) row(ahead int) scalar { return s.LoadInteger(at(s.element("rows", 4), 4*ahead), 4) }

func (s loopStep) rowValues(draw scalar) scalar {
	offset := s.LoadInteger(at(draw, drawFrom), wordBytes)
	s.ScaleBy(offset, wordBytes)
	return s.OffsetFrom(s.given("values"), offset)
}

// vectorOf uses up the index.
func (s loopStep) vectorOf(array string, index scalar) scalar {
	s.Scale(index, s.bytes("outStride"))
	return s.OffsetFrom(s.given(array), index)
}

func (s loopStep) prefetchRow() {
	ahead := s.argument("prefetchAhead")
	s.ScaleBy(ahead, program.DrawBytes)
	values := s.rowValues(s.OffsetFrom(s.draw(), ahead))
	s.Increase(values, s.bytes("prefetchFrom"))
	s.prefetchStretch(values, s.bytes("prefetchCount"))
}
