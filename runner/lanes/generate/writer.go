package main

// writer is what kernels are written with. It works on a bundle of registers at a time, whose
// instructions interleave and so hide each other's latency.
type writer struct {
	machine
	fit
	bundle int    // the registers that one vector now spans
	passed int    // those of its registers that eachRegister is done with
	lane   scalar // the byte offset of the bundle's first lane
}

// fit is how much of a kernel the machine's registers hold.
type fit struct {
	widest int // bundle
	held   int // coefficients kept in registers
}

// vector has an operand for each register of the bundle.
type vector []operand

const wordBytes, lineBytes = 8, 64

func (w *writer) registerBytes() int { return w.lanes() * wordBytes }

// alone reports whether the kernel is for a width of 1 and no other, so that its offsets are constants.
func (w *writer) alone() bool {
	assembly, is := w.machine.(*x86)
	return is && assembly.single
}

// bytes returns an argument that counts float64s, in bytes.
func (w *writer) bytes(name string) scalar {
	s := w.argument(name)
	w.scaleBy(s, wordBytes)
	return s
}

// eachBundle writes body for the widest bundle and for the narrower ones that finish the width.
func (w *writer) eachBundle(body func()) {
	if w.alone() {
		w.lane, w.bundle = w.integer(0), 1
		body()
		return
	}
	w.lane = w.bytes("width")
	for w.bundle = w.widest; w.bundle >= 1; w.bundle /= 2 {
		size := w.bundle * w.registerBytes()
		w.whileAtLeast(w.lane, size, func() {
			w.increaseBy(w.lane, -size)
			body()
		})
	}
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
	if !w.alone() {
		w.increase(pointer, w.lane)
	}
	return pointer
}

// repeat runs body as many times as count, which it uses up.
func (w *writer) repeat(count scalar, body func()) {
	w.whileAtLeast(count, 1, func() {
		body()
		w.increaseBy(count, -1)
	})
}

// nextNumber reads a float64 into every lane and moves on. nextIndex does so for an int32.
func (w *writer) nextNumber(pointer scalar) vector {
	v := w.spread(at(pointer, 0))
	w.increaseBy(pointer, wordBytes)
	return v
}

func (w *writer) nextIndex(pointer scalar) scalar {
	index := w.loadInteger(at(pointer, 0), 4)
	w.increaseBy(pointer, 4)
	return index
}

func (w *writer) moved(pointer, offset scalar) scalar {
	moved := w.copyScalar(pointer)
	w.increase(moved, offset)
	return moved
}

func (w *writer) each(f func(i int) operand) vector {
	v := make(vector, w.bundle)
	for i := range v {
		v[i] = f(i)
	}
	return v
}

func (w *writer) same(v operand) vector { return w.each(func(int) operand { return v }) }

func (w *writer) number(c float64) vector   { return w.same(w.constant(c)) }
func (w *writer) spread(a address) vector   { return w.same(w.broadcast(a)) }
func (w *writer) copyOf(v vector) vector    { return w.each(func(i int) operand { return w.load(v[i]) }) }
func (w *writer) get(base scalar) vector    { return w.copyOf(w.memory(at(base, 0))) }
func (w *writer) put(base scalar, v vector) { w.putAt(at(base, 0), v) }

// memory is the lanes at an address. They are read when they are used.
func (w *writer) memory(a address) vector {
	return w.each(func(i int) operand {
		return address{a.base, a.index, a.scale, a.offset + (w.passed+i)*w.registerBytes()}
	})
}

func (w *writer) putAt(a address, v vector) {
	for i, target := range w.memory(a) {
		w.store(target.(address), v[i])
	}
}

func (w *writer) apply(op operation, arguments ...vector) vector {
	return w.each(func(i int) operand {
		operands := make([]operand, len(arguments))
		for k := range arguments {
			operands[k] = arguments[k][i]
		}
		return w.compute(op, operands...)
	})
}

func (w *writer) add(a, b vector) vector          { return w.apply(opAdd, a, b) }
func (w *writer) sub(a, b vector) vector          { return w.apply(opSubtract, a, b) }
func (w *writer) mul(a, b vector) vector          { return w.apply(opMultiply, a, b) }
func (w *writer) div(a, b vector) vector          { return w.apply(opDivide, a, b) }
func (w *writer) abs(a vector) vector             { return w.apply(opAbs, a) }
func (w *writer) neg(a vector) vector             { return w.apply(opNegate, a) }
func (w *writer) less(a, b vector) vector         { return w.apply(opLess, a, b) }
func (w *writer) choose(mask, a, b vector) vector { return w.apply(opSelect, mask, a, b) }

// atMost and atLeast bound v, and keep its NaNs.
func (w *writer) atMost(v, bound vector) vector  { return w.apply(opMin, bound, v) }
func (w *writer) atLeast(v, bound vector) vector { return w.apply(opMax, bound, v) }

// accumulate adds a·b to sum in place, and returns it.
func (w *writer) accumulate(sum, a, b vector) vector {
	for i := range sum {
		w.addProduct(sum[i], a[i], b[i])
	}
	return sum
}

// addTo adds a·b to one register's worth of memory. A bundle done this way needs no spare registers.
func (w *writer) addTo(entry, a, b operand) {
	sum := w.load(entry)
	w.addProduct(sum, a, b)
	w.store(entry.(address), sum)
}

// fma returns a·b + c.
func (w *writer) fma(a, b, c vector) vector { return w.accumulate(w.copyOf(c), a, b) }

// horner sets p to p·x + c in place, and returns it.
func (w *writer) horner(p, x, c vector) vector {
	for i := range p {
		w.multiplyAdd(p[i], x[i], c[i])
	}
	return p
}

// clamp limits v to [−t, t], and threshold takes that part away.
func (w *writer) clamp(v, t vector) vector     { return w.apply(opMin, w.atLeast(v, w.neg(t)), t) }
func (w *writer) threshold(v, t vector) vector { return w.sub(v, w.clamp(v, t)) }
