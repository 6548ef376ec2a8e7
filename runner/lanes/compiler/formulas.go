package compiler

import "tracker/runner/loss"

// formulas is the loss.Math that writes a kernel. Its numbers are vectors.
type formulas struct{ w *writer }

type number = loss.Number

func (f formulas) Constant(c float64) number  { return f.w.number(c) }
func (f formulas) Add(a, b number) number     { return f.w.add(a.(vector), b.(vector)) }
func (f formulas) Sub(a, b number) number     { return f.w.sub(a.(vector), b.(vector)) }
func (f formulas) Mul(a, b number) number     { return f.w.mul(a.(vector), b.(vector)) }
func (f formulas) Div(a, b number) number     { return f.w.div(a.(vector), b.(vector)) }
func (f formulas) Neg(a number) number        { return f.w.neg(a.(vector)) }
func (f formulas) Abs(a number) number        { return f.w.abs(a.(vector)) }
func (f formulas) FMA(a, b, c number) number  { return f.w.fma(a.(vector), b.(vector), c.(vector)) }
func (f formulas) AtMost(v, b number) number  { return f.w.atMost(v.(vector), b.(vector)) }
func (f formulas) AtLeast(v, b number) number { return f.w.atLeast(v.(vector), b.(vector)) }
func (f formulas) Less(a, b number) number    { return f.w.less(a.(vector), b.(vector)) }
func (f formulas) RoughLog(x number) number   { return f.w.roughLog(x.(vector)) }

func (f formulas) Exp(x number, most float64) number { return f.w.exp(x.(vector), most) }

// Log1p loads its argument, which it uses several times and which may be in memory.
func (f formulas) Log1p(e number) number { return f.w.log1p(f.w.copyOf(e.(vector))) }

func (f formulas) Accumulate(sum, a, b number) number {
	return f.w.accumulate(sum.(vector), a.(vector), b.(vector))
}

func (f formulas) Choose(condition, then, otherwise number) number {
	return f.w.choose(condition.(vector), then.(vector), otherwise.(vector))
}

// LabelSign takes one register for a label that all lanes share.
func (f formulas) LabelSign(label number) number {
	w, b := f.w, label.(vector)
	if b[0] != b[len(b)-1] {
		return w.fma(b, w.number(-2), w.number(1))
	}
	t := w.Load(w.Constant(1))
	w.AddProduct(t, b[0], w.Constant(-2))
	return w.same(t)
}

// rowMemory is the loss.Row whose slots are at scratch, and whose answer goes to out.
type rowMemory struct {
	w            *writer
	scratch, out scalar
}

func (r rowMemory) slot(i int) address { return at(r.scratch, i*r.w.bundle*r.w.registerBytes()) }

func (r rowMemory) Keep(slot int, v number) { r.w.putAt(r.slot(slot), v.(vector)) }
func (r rowMemory) Kept(slot int) number    { return r.w.memory(r.slot(slot)) }
func (r rowMemory) Answer(slope number)     { r.w.put(r.out, slope.(vector)) }

// next moves the scratch on to the next row's.
func (r rowMemory) next() { r.w.IncreaseBy(r.scratch, r.slot(loss.Slots).Offset) }
