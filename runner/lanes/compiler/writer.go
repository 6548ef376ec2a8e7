package compiler

import "tracker/runner/lanes/machine"

// writer is what kernels are written with. It works on a bundle of registers at a time, whose
// instructions interleave and so hide each other's latency.
type writer struct {
	machine.Machine
	fit
	width     int    // if the kernel is for only one
	arguments scalar // of a task; a static kernel has parameters instead
	bound     bindings
	byLane    bool // the data has a vector where it would have a number: each lane reads rows of its own
	spilled   int  // float64s

	bundle int    // the registers that one vector now spans
	passed int    // those of its registers that eachRegister is done with
	lane   scalar // the byte offset of the bundle's first lane, or nil if there is one bundle
}

type (
	scalar  = machine.Scalar
	operand = machine.Operand
	address = machine.Address
)

func at(base scalar, offset int) address { return address{Base: base, Offset: offset} }

// vector has an operand for each register of the bundle.
type vector []operand

const wordBytes, lineBytes = 8, 64

func (w *writer) registerBytes() int { return w.Lanes() * wordBytes }

// bindings give some arguments of a kernel that is written inside another. Each call makes a new scalar.
type bindings map[string]func() scalar

// inline writes another kernel as a part of this one.
func (w *writer) inline(k Kernel, f fit, b bindings) {
	outer := w.fit
	w.fit, w.bound, w.lane = f, b, nil
	k.write(w)
	w.fit, w.bound, w.lane = outer, nil, nil
}

func (w *writer) argument(name string) scalar {
	bound := w.bound[name]
	if bound != nil {
		return bound()
	}
	return w.given(name)
}

// given returns an argument as the caller gave it.
func (w *writer) given(name string) scalar {
	if w.arguments == nil {
		return w.Argument(name)
	}
	offset, known := argumentOffsets[name]
	if !known {
		panic("compiler: no argument " + name)
	}
	return w.LoadInteger(at(w.arguments, offset), wordBytes)
}

// bytes returns an argument that counts float64s, in bytes.
func (w *writer) bytes(name string) scalar {
	if name == "width" && w.width > 0 {
		return w.Integer(w.width * wordBytes)
	}
	s := w.argument(name)
	w.ScaleBy(s, wordBytes)
	return s
}

// eachBundle writes body for the widest bundle and for the narrower ones that finish the width.
func (w *writer) eachBundle(body func()) {
	registers := w.width / w.Lanes()
	if registers == w.widest {
		w.bundle = registers
		body()
		return
	}
	w.lane = w.bytes("width")
	for w.bundle = w.widest; w.bundle >= 1; w.bundle /= 2 {
		if w.width > 0 && registers < w.bundle {
			continue
		}
		registers %= w.bundle
		size := w.bundle * w.registerBytes()
		w.WhileAtLeast(w.lane, size, func() {
			w.IncreaseBy(w.lane, -size)
			body()
		})
	}
}

// laneNumber is the first lane of the bundle's register i.
func (w *writer) laneNumber(i int) scalar {
	if w.lane == nil {
		return w.Integer(i * w.Lanes())
	}
	lane := w.CopyScalar(w.lane)
	w.ShiftRight(lane, 3)
	w.IncreaseBy(lane, i*w.Lanes())
	return lane
}

// eachRegister writes body for one register of the bundle after another, which needs fewer at a time.
func (w *writer) eachRegister(body func(i int)) {
	bundle := w.bundle
	for w.bundle = 1; w.passed < bundle; w.passed++ {
		body(w.passed)
	}
	w.bundle, w.passed = bundle, 0
}

// inLane returns a pointer argument, moved to the bundle's first lane.
func (w *writer) inLane(name string) scalar {
	pointer := w.argument(name)
	if w.lane != nil {
		w.Increase(pointer, w.lane)
	}
	return pointer
}

// byLane returns the variant of a kernel whose lanes read rows of their own.
func byLane(write func(*writer)) func(*writer) {
	return func(w *writer) {
		w.byLane = true
		write(w)
	}
}

// data returns an argument that points to data, and datum reads one place there.
func (w *writer) data(name string) scalar {
	if w.byLane {
		return w.inLane(name)
	}
	return w.argument(name)
}

func (w *writer) datum(a address) vector {
	if w.byLane {
		return w.copyOf(w.memory(a))
	}
	return w.broadcast(a)
}

// nextDatum also moves on.
func (w *writer) nextDatum(pointer scalar) vector {
	if !w.byLane {
		return w.nextNumber(pointer)
	}
	v := w.get(pointer)
	if w.width > 0 {
		w.IncreaseBy(pointer, w.width*wordBytes)
	} else {
		w.Increase(pointer, w.bytes("width"))
	}
	return v
}

// repeat runs body as many times as count, which it uses up.
func (w *writer) repeat(count scalar, body func()) {
	w.WhileAtLeast(count, 1, func() {
		body()
		w.IncreaseBy(count, -1)
	})
}

// nextNumber reads a float64 into every lane and moves on. nextIndex does so for an int32.
func (w *writer) nextNumber(pointer scalar) vector {
	v := w.broadcast(at(pointer, 0))
	w.IncreaseBy(pointer, wordBytes)
	return v
}

func (w *writer) nextIndex(pointer scalar) scalar {
	index := w.LoadInteger(at(pointer, 0), 4)
	w.IncreaseBy(pointer, 4)
	return index
}

func (w *writer) each(f func(i int) operand) vector {
	v := make(vector, w.bundle)
	for i := range v {
		v[i] = f(i)
	}
	return v
}

func (w *writer) same(v operand) vector { return w.each(func(int) operand { return v }) }

func (w *writer) number(c float64) vector    { return w.same(w.Constant(c)) }
func (w *writer) broadcast(a address) vector { return w.same(w.Broadcast(a)) }
func (w *writer) copyOf(v vector) vector     { return w.each(func(i int) operand { return w.Load(v[i]) }) }
func (w *writer) get(base scalar) vector     { return w.copyOf(w.memory(at(base, 0))) }
func (w *writer) put(base scalar, v vector)  { w.putAt(at(base, 0), v) }

// memory is the lanes at an address. They are read when they are used.
func (w *writer) memory(a address) vector {
	return w.each(func(i int) operand {
		return address{Base: a.Base, Index: a.Index, Scale: a.Scale, Offset: a.Offset + (w.passed+i)*w.registerBytes()}
	})
}

func (w *writer) putAt(a address, v vector) { w.store(w.memory(a), v) }

func (w *writer) store(memory, v vector) {
	for i, target := range memory {
		w.Store(target.(address), v[i])
	}
}

func (w *writer) apply(op machine.Operation, arguments ...vector) vector {
	return w.each(func(i int) operand {
		operands := make([]operand, len(arguments))
		for k := range arguments {
			operands[k] = arguments[k][i]
		}
		return w.Compute(op, operands...)
	})
}

func (w *writer) add(a, b vector) vector          { return w.apply(machine.Add, a, b) }
func (w *writer) sub(a, b vector) vector          { return w.apply(machine.Subtract, a, b) }
func (w *writer) mul(a, b vector) vector          { return w.apply(machine.Multiply, a, b) }
func (w *writer) div(a, b vector) vector          { return w.apply(machine.Divide, a, b) }
func (w *writer) abs(a vector) vector             { return w.apply(machine.Abs, a) }
func (w *writer) neg(a vector) vector             { return w.apply(machine.Negate, a) }
func (w *writer) less(a, b vector) vector         { return w.apply(machine.Less, a, b) }
func (w *writer) choose(mask, a, b vector) vector { return w.apply(machine.Select, mask, a, b) }

// atMost and atLeast bound v, and keep its NaNs.
func (w *writer) atMost(v, bound vector) vector  { return w.apply(machine.Min, bound, v) }
func (w *writer) atLeast(v, bound vector) vector { return w.apply(machine.Max, bound, v) }

// accumulate adds a·b to sum in place, and returns it.
func (w *writer) accumulate(sum, a, b vector) vector {
	for i := range sum {
		w.AddProduct(sum[i], a[i], b[i])
	}
	return sum
}

// addTo adds a·b to one register's worth of memory. A bundle done this way needs no spare registers.
func (w *writer) addTo(entry, a, b operand) {
	sum := w.Load(entry)
	w.AddProduct(sum, a, b)
	w.Store(entry.(address), sum)
}

// fma returns a·b + c.
func (w *writer) fma(a, b, c vector) vector { return w.accumulate(w.copyOf(c), a, b) }

// horner sets p to p·x + c in place, and returns it.
func (w *writer) horner(p, x, c vector) vector {
	for i := range p {
		w.MultiplyAdd(p[i], x[i], c[i])
	}
	return p
}

// clamp limits v to [−t, t], and threshold takes that part away.
func (w *writer) clamp(v, t vector) vector     { return w.apply(machine.Min, w.atLeast(v, w.neg(t)), t) }
func (w *writer) threshold(v, t vector) vector { return w.sub(v, w.clamp(v, t)) }
