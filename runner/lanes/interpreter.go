package lanes

import (
	"unsafe"

	"tracker/runner/lanes/kernel"
	"tracker/runner/lanes/program"
)

// interpreter runs any program by static kernels, an instruction at a time, on a block of columns
// that fits in the first-level cache. The columns stay where they are.
type interpreter struct {
	set          *kernel.Set
	program      *program.Program
	width        int
	coefficients Array
	tabled       bool // the coefficients are a lazy update's table, in which each column has an entry

	// Each of these has an offset in bytes for each column of a block.
	inState, inTable, packed, unmoving []int

	vectors         []operand
	stride          int // in bytes, from one column to the next
	gradient, point operand
	row             *float64 // the block's values
	slope           []float64
	dot             []float64

	pointScratch *operand
	// Each of these is translated when it is first needed.
	read  *routine
	steps [gradientForms]*routine
}

// gradientForm says how a step is given its gradient.
type gradientForm int

const (
	inMemory     gradientForm = iota
	timesRow                  // as a slope times a row
	timesLaneRow              // or times one that goes by lane
	gradientForms
)

// operand has a vector for each column of a block.
type operand struct {
	base    *float64
	offsets *int
}

func (o *operand) at(j, width int) []float64 {
	offset := *(*int)(unsafe.Add(unsafe.Pointer(o.offsets), j*int(unsafe.Sizeof(j))))
	return unsafe.Slice((*float64)(unsafe.Add(unsafe.Pointer(o.base), offset)), width)
}

// blockColumns is how many columns, with a few results each, fill most of the first-level cache.
func blockColumns(vectors, width int) int {
	const cacheBytes, results, fewest, most = 32 << 10, 2, 8, 128
	return min(max(cacheBytes/((vectors+results)*width*numberBytes), fewest), most)
}

func (k *Kernels) newInterpreter(p *program.Program, coefficients Array, state State) *interpreter {
	w := state.Width
	block := blockColumns(state.Vectors, state.Width)
	in := &interpreter{
		set: k.sets[w], program: p, width: w, coefficients: coefficients,
		inState: make([]int, block), inTable: make([]int, block), packed: make([]int, block), unmoving: make([]int, block),
		vectors: make([]operand, state.Vectors), dot: NewVector(w, 0),
	}
	for j := range in.packed {
		in.packed[j] = j * w * numberBytes
	}
	in.gradient.offsets, in.point.offsets = &in.packed[0], &in.packed[0]
	in.pointScratch = in.newScratch()
	in.use(state)
	return in
}

// use moves to a state with the same vectors and width.
func (in *interpreter) use(state State) {
	in.stride = state.columnStride() * numberBytes
	for v := range in.vectors {
		in.vectors[v] = operand{state.number(v * state.vectorStride()), &in.inState[0]}
	}
}

func (in *interpreter) newScratch() *operand {
	return &operand{NewArray(len(in.packed), in.width).data, &in.packed[0]}
}

// repeated gives every column the same vector.
func (in *interpreter) repeated(v []float64) *operand { return &operand{&v[0], &in.unmoving[0]} }

func (in *interpreter) coefficient(c int32) *operand {
	switch {
	case c == program.Plus:
		return in.repeated(Ones)
	case c == program.Minus:
		return in.repeated(minusOnes)
	case in.tabled:
		return &operand{&in.coefficients.At(int(c))[0], &in.inTable[0]}
	}
	return in.repeated(in.coefficients.At(int(c)))
}

// eachBlock walks the listed columns or, without a list, the first n.
func (in *interpreter) eachBlock(columns []int32, n int, body func(from, count int)) {
	for from := 0; from < n; from += len(in.inState) {
		offsets := in.inState[:min(len(in.inState), n-from)]
		for j := range offsets {
			column := from + j
			if columns != nil {
				column = int(columns[column])
			}
			offsets[j] = column * in.stride
		}
		body(from, len(offsets))
	}
}

// readBlock writes the block's read point at the given place, without gaps.
func (in *interpreter) readBlock(out *float64, count int) {
	if in.read == nil {
		in.read = in.translateRead()
	}
	in.point.base = out
	in.read.run(count)
}

// addToDot adds the block's part of row · read point to in.dot.
func (in *interpreter) addToDot(row *Row, from, count int) {
	point := in.pointScratch
	read := in.program.Read
	if len(read) == 1 && read[0].Coefficient == program.Plus {
		point = &in.vectors[read[0].Value]
	} else {
		in.readBlock(point.base, count)
	}
	if row.ByLane {
		values := row.Vectors().Slice(from, count).packed(count, in.width)
		in.set.Total(&in.dot[0], point.base, point.offsets, values, &in.packed[0], count, in.width)
		return
	}
	in.set.Dot(&in.dot[0], point.base, point.offsets, first(row.Values[from:], count), count, in.width)
}

// startStep returns the program's routine, ready for a walk.
func (in *interpreter) startStep(form gradientForm) *routine {
	if in.steps[form] == nil {
		in.steps[form] = in.translateStep(form)
	}
	in.steps[form].start()
	return in.steps[form]
}

// The rest are the tasks of Step and LazyUpdate.

func (in *interpreter) readPoint(out Array, columns []int32) {
	in.eachBlock(columns, len(columns), func(from, count int) {
		in.readBlock(out.Slice(from, count).packed(count, in.width), count)
	})
}

func (in *interpreter) take(gradient Array, columns []int32) {
	step := in.startStep(inMemory)
	in.eachBlock(columns, len(columns), func(from, count int) {
		in.gradient.base = gradient.Slice(from, count).packed(count, in.width)
		step.run(count)
	})
	step.finish()
}

func (in *interpreter) apply(columns int) {
	step := in.startStep(inMemory)
	in.eachBlock(nil, columns, func(_, count int) { step.run(count) })
	step.finish()
}

func (in *interpreter) repeat(columns []int32, steps int) {
	step := in.startStep(inMemory)
	in.eachBlock(columns, len(columns), func(_, count int) {
		for range steps {
			step.run(count)
		}
	})
}

func (in *interpreter) compute() { in.startStep(inMemory).run(1) }

func (in *interpreter) rowDot(out []float64, row *Row) {
	clear(in.dot)
	in.eachBlock(row.Indices, row.count(), func(from, count int) { in.addToDot(row, from, count) })
	copy(out[:in.width], in.dot)
}

// takeRow also calls then for each block that it has stepped.
func (in *interpreter) takeRow(slope []float64, row *Row, then func(from, count int)) {
	form := timesRow
	if row.ByLane {
		form = timesLaneRow
	}
	in.slope = slope
	step := in.startStep(form)
	in.eachBlock(row.Indices, row.count(), func(from, count int) {
		if row.ByLane {
			in.gradient.base = row.Vectors().Slice(from, count).packed(count, in.width)
		} else {
			in.row = &row.Values[from]
		}
		step.run(count)
		then(from, count)
	})
	step.finish()
}

// takeRowDot is takeRow and rowDot in one walk.
func (in *interpreter) takeRowDot(slope, out []float64, row, next *Row, then func(from, count int)) {
	clear(in.dot)
	in.takeRow(slope, row, func(from, count int) {
		in.addToDot(next, from, count)
		then(from, count)
	})
	copy(out[:in.width], in.dot)
}

// catchUp takes each listed column over its entry of the table, in which an entry has so many vectors.
func (in *interpreter) catchUp(columns []int32, entries []Entry, size int) {
	step := in.startStep(inMemory)
	in.eachBlock(columns, len(columns), func(from, count int) {
		for j, entry := range entries[from:][:count] {
			in.inTable[j] = int(entry) * size * in.width * numberBytes
		}
		step.run(count)
	})
}
