package compiler

import "math"

// model is a loss ℓ(z, b) with slope h(z) − b.
type model struct {
	name string
	// A linear model has no offset: its labels are centred instead.
	hasOffset bool
	// A loss may take part of its work from prepare, a kernel of its own: the processor overlaps
	// two short chains of operations far better than one long one.
	prepare  func(w *writer, z vector) vector
	loss     func(w *writer, prepared, z, b vector) vector
	slope    func(w *writer, z, b vector) vector
	implicit func(w *writer)
}

const overflowingExponent = 710

var models = []model{
	{
		name: "Models[Linear]",
		loss: func(w *writer, _, z, b vector) vector {
			r := w.sub(z, b)
			return w.mul(w.mul(r, w.number(0.5)), r)
		},
		slope: func(w *writer, z, b vector) vector { return w.sub(z, b) },
		implicit: func(w *writer) {
			w.eachImplicitRow(func(out scalar, z, q, b vector) {
				w.put(out, w.div(w.sub(z, b), w.add(q, w.number(1))))
			})
		},
	},
	{
		// With the sign t = 1 − 2b, the loss is log(1 + e^(tz)), and nothing cancels for either label.
		name:      "Models[Logistic]",
		hasOffset: true,
		prepare:   func(w *writer, z vector) vector { return w.exp(w.neg(w.abs(z)), 0) },
		loss: func(w *writer, prepared, z, b vector) vector {
			hinge := w.atLeast(w.mul(z, w.labelSign(b)), w.number(0))
			return w.add(hinge, w.log1p(w.copyOf(prepared)))
		},
		slope: func(w *writer, z, b vector) vector {
			t := w.labelSign(b)
			return w.div(t, w.add(w.exp(w.neg(w.mul(z, t)), -leastExponent), w.number(1)))
		},
		implicit: func(w *writer) { w.solveImplicit(true) },
	},
	{
		name:      "Models[Poisson]",
		hasOffset: true,
		loss: func(w *writer, _, z, b vector) vector {
			return w.accumulate(w.exp(z, overflowingExponent), w.neg(b), z)
		},
		slope:    func(w *writer, z, b vector) vector { return w.sub(w.exp(z, overflowingExponent), b) },
		implicit: func(w *writer) { w.solveImplicit(false) },
	},
}

// labelSign is 1 − 2b. A label that all lanes share takes one register.
func (w *writer) labelSign(b vector) vector {
	if b[0] != b[len(b)-1] {
		return w.fma(b, w.number(-2), w.number(1))
	}
	t := w.Load(w.Constant(1))
	w.AddProduct(t, b[0], w.Constant(-2))
	return w.same(t)
}

func (m model) kernels() []Kernel {
	kernels := []Kernel{
		m.slopes(),
		{m.name + ".Losses", "out *float64, outStride int, prepared, z, labels, reference *float64, rows, width int", 2, 0, func(w *writer) {
			w.eachBundle(func() {
				out, outStride, reference := w.inLane("out"), w.bytes("outStride"), w.argument("reference")
				prepared := w.inLane("prepared")
				w.eachPrediction(func(z, b vector) {
					w.put(out, w.add(w.sub(m.loss(w, w.memory(at(prepared, 0)), z, b), w.nextNumber(reference)), w.memory(at(out, 0))))
					w.Increase(out, outStride)
					w.Increase(prepared, w.bytes("width"))
				})
			})
		}},
		elementwise(m.name+".LaneSlopes", func(w *writer, _, z, b vector) vector { return m.slope(w, z, b) }),
		elementwise(m.name+".LaneLosses", m.loss),
		m.implicitSlopes(),
		{m.name + ".LaneImplicit", implicitParameters, 2, 0, byLane(m.implicit)},
	}
	if m.prepare != nil {
		kernels = append(kernels, elementwise(m.name+".Prepare", func(w *writer, _, z, _ vector) vector { return m.prepare(w, z) }))
	}
	return kernels
}

func (m model) slopes() Kernel {
	return Kernel{m.name + ".Slopes", "out, z, labels, offset *float64, rows, width int", 2, 0, func(w *writer) {
		w.eachBundle(func() {
			out, stride := w.inLane("out"), w.bytes("width")
			w.eachPrediction(func(z, b vector) {
				if m.hasOffset {
					z = w.add(z, w.givenOffset())
				}
				w.put(out, m.slope(w, z, b))
				w.Increase(out, stride)
			})
		})
	}}
}

const implicitParameters = "out, z, shrink, reach, labels, norms, offset, scratch *float64, rows, width int"

func (m model) implicitSlopes() Kernel {
	return Kernel{m.name + ".Implicit", implicitParameters, 2, 0, m.implicit}
}

func (w *writer) givenOffset() vector { return w.spread(at(w.argument("offset"), 0)) }

func (w *writer) eachPrediction(body func(z, b vector)) {
	z, labels, stride := w.inLane("z"), w.data("labels"), w.bytes("width")
	w.repeat(w.argument("rows"), func() {
		body(w.memory(at(z, 0)), w.nextDatum(labels))
		w.Increase(z, stride)
	})
}

// eachImplicitRow gives the z and q of each row's equation s = h(z − q·s) − b.
func (w *writer) eachImplicitRow(body func(out scalar, z, q, b vector)) {
	w.eachBundle(func() {
		out, norms, shrink, reach := w.inLane("out"), w.data("norms"), w.inLane("shrink"), w.inLane("reach")
		w.eachPrediction(func(z, b vector) {
			body(out, w.mul(z, w.memory(at(shrink, 0))), w.mul(w.nextDatum(norms), w.memory(at(reach, 0))), b)
			w.Increase(out, w.bytes("width"))
		})
	})
}

// The scratch vectors of one row's equation.
const (
	fieldU = iota
	fieldZ
	fieldQ
	fieldLabel
	fieldTarget
	fieldBound
	fieldSign
	fields
)

// solveImplicit finds the end point u = z − q·s, the root of u + q·h(u) = z + q·b, by Newton's method.
// Where h is convex that cannot fail, and an upper bound within about 1 of the root keeps it short.
// The logistic h is convex below 0, so an equation whose root is positive is mirrored.
// A lane that has converged keeps its u, so its answer does not depend on how long the others take.
func (w *writer) solveImplicit(logistic bool) {
	const mostRounds = 50
	scratch := w.argument("scratch")
	field := func(i int) address { return at(scratch, i*w.bundle*w.registerBytes()) }
	read := func(i int) vector { return w.memory(field(i)) }

	w.eachImplicitRow(func(_ scalar, z, q, b vector) {
		w.putAt(field(fieldQ), q)
		z = w.add(z, w.givenOffset())
		if logistic {
			mirrored := w.less(w.number(0), w.fma(q, w.sub(b, w.number(0.5)), z))
			sign := w.choose(mirrored, w.number(-1), w.number(1))
			w.putAt(field(fieldSign), sign)
			z, b = w.mul(z, sign), w.choose(mirrored, w.sub(w.number(1), b), b)
		}
		w.putAt(field(fieldZ), z)
		w.putAt(field(fieldLabel), b)
		target := w.fma(q, b, z)
		w.putAt(field(fieldTarget), target)

		// y = q·eᵘ has y + log y ≤ target + log q, so y is at most the greater of that and 1.
		logQ := w.roughLog(q)
		if logistic {
			logQ = w.sub(logQ, w.number(math.Ln2)) // h(u) ≥ eᵘ/2
		}
		most := w.atLeast(w.add(w.add(target, logQ), w.number(roughLogError)), w.number(1))
		bound := w.atMost(target, w.sub(w.add(w.roughLog(most), w.number(roughLogError)), logQ))
		if logistic {
			bound = w.atMost(bound, w.number(0))
		}
		w.putAt(field(fieldBound), bound)
		w.putAt(field(fieldU), w.atMost(z, bound))
		w.IncreaseBy(scratch, field(fields).Offset)
	})

	rounds := w.Integer(mostRounds)
	w.repeat(rounds, func() {
		scratch = w.argument("scratch")
		moving := w.Integer(0)
		w.eachBundle(func() {
			out := w.inLane("out")
			w.repeat(w.argument("rows"), func() {
				u, q := read(fieldU), read(fieldQ)
				// h = mean/scale and h′ = e/scale, over one denominator to spare a division.
				e := w.exp(u, overflowingExponent)
				mean, scale := e, w.number(1)
				excess := func() vector { return w.sub(e, read(fieldLabel)) }
				if logistic {
					d := w.add(e, w.number(1))
					mean, scale = w.mul(e, d), w.mul(d, d)
					excess = func() vector { return w.mul(w.sub(e, w.mul(d, read(fieldLabel))), d) }
				}
				inverse := w.div(w.number(1), w.fma(q, e, scale))

				// The tangent's slope at the end point is exact to second order, whatever the size of q.
				s := w.mul(w.accumulate(excess(), e, w.sub(read(fieldZ), u)), inverse)
				if logistic {
					s = w.mul(s, read(fieldSign))
				}
				w.put(out, s)

				step := w.mul(w.accumulate(w.mul(w.sub(u, read(fieldTarget)), scale), q, mean), inverse)
				far := w.less(w.fma(w.abs(u), w.number(1e-15), w.number(1e-8)), w.abs(step))
				w.putAt(field(fieldU), w.choose(far, w.atMost(w.sub(u, step), read(fieldBound)), u))
				for _, mask := range far {
					w.MarkLanes(moving, nil, mask)
				}
				w.IncreaseBy(scratch, field(fields).Offset)
				w.Increase(out, w.bytes("width"))
			})
		})
		w.IfZeroElse(moving, func() { w.ScaleBy(rounds, 0) }, func() {})
	})
}
