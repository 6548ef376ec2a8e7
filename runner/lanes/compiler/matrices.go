package compiler

// Products of matrices whose entries are vectors. Package kernel says what the parameters are.

const matrixParameters = "out *float64, outRow int, start *float64, startRow, startColumn int, " +
	"a *float64, aRow, aInner int, b *float64, bInner, bColumn int, rows, columns, inner, width int"

var matrixKernels = []Kernel{
	{"MatrixProduct", matrixParameters, 1, 0, byLane(writeMatrixProduct)},
	{"DataProduct", matrixParameters, 1, 0, writeMatrixProduct},
	{"Interleave", "out, values *float64, rows *int32, count, width, far int", 1, 0, interleave},
}

// interleave takes the columns a square at a time. The last square may overlap the one before it.
func interleave(w *writer) {
	w.eachBundle(func() {
		// rowAt finds the row of one of the register's lanes, in the list that is so many lists on.
		rowAt := func(lane, lists int) scalar {
			place := w.argument("width")
			w.ScaleBy(place, lists)
			w.Increase(place, w.laneNumber(0))
			start := w.LoadInteger(address{Base: w.argument("rows"), Index: place, Scale: 4, Offset: 4 * lane}, 4)
			w.Scale(start, w.bytes("count"))
			return w.OffsetFrom(w.argument("values"), start)
		}
		rows := make([]scalar, w.Lanes())
		for i := range rows {
			rows[i] = rowAt(i, 0)
		}
		squareAt := func(column scalar) {
			if w.Prefetches() {
				w.IfAtLeast(w.argument("far"), 1, func() {
					for i := range rows {
						w.Prefetch(address{Base: rowAt(i, 1), Index: column, Scale: wordBytes}, false)
					}
				})
			}
			square := make([]operand, len(rows))
			for i, row := range rows {
				square[i] = w.Load(address{Base: row, Index: column, Scale: wordBytes})
			}
			w.Transpose(square)
			stride := w.bytes("width")
			out := w.CopyScalar(stride)
			w.Scale(out, column)
			if w.lane != nil {
				w.Increase(out, w.lane)
			}
			out = w.OffsetFrom(w.argument("out"), out)
			for _, v := range square {
				w.Store(at(out, 0), v)
				w.Increase(out, stride)
			}
		}
		column := w.Integer(0)
		left := w.argument("count")
		w.WhileAtLeast(left, w.Lanes(), func() {
			squareAt(column)
			w.IncreaseBy(column, w.Lanes())
			w.IncreaseBy(left, -w.Lanes())
		})
		w.IfAtLeast(left, 1, func() {
			w.Increase(column, left)
			w.IncreaseBy(column, -w.Lanes())
			squareAt(column)
		})
	})
}

// matrixProduct keeps a block of out in registers, for one register of lanes at a time. It then loads
// less than half as much as it multiplies, however narrow the pack.
type matrixProduct struct {
	*writer
	rowsLeft, columnsLeft scalar
}

func writeMatrixProduct(w *writer) {
	p := matrixProduct{writer: w}
	heights := []int{5, 2, 1}
	if p.Registers() < 32 {
		heights = []int{3, 1}
	}
	p.rowsLeft = p.argument("rows")
	for _, height := range heights {
		p.WhileAtLeast(p.rowsLeft, height, func() {
			p.columnsLeft = p.argument("columns")
			for _, breadth := range []int{4, 1} {
				p.WhileAtLeast(p.columnsLeft, breadth, func() {
					p.eachBundle(func() { p.block(height, breadth) })
					p.IncreaseBy(p.columnsLeft, -breadth)
				})
			}
			p.IncreaseBy(p.rowsLeft, -height)
		})
	}
}

func (p matrixProduct) block(height, breadth int) {
	sums := make([]vector, height*breadth)
	p.eachEntry("start", "startRow", "startColumn", height, breadth, func(i int, place scalar) { sums[i] = p.get(place) })

	a := p.atRow(p.inLane("a"), "aRow")
	b := p.data("b")
	p.atColumn(b, "bColumn")
	aEntry, bEntry := p.spaced(a, "aRow"), p.spaced(b, "bColumn")
	aInner, bInner := p.bytes("aInner"), p.bytes("bInner")
	p.repeat(p.argument("inner"), func() {
		left := make([]vector, height)
		for i := range left {
			left[i] = p.copyOf(p.memory(aEntry(i)))
		}
		for j := range breadth {
			right := p.datum(bEntry(j))
			for i := range left {
				p.accumulate(sums[i*breadth+j], left[i], right)
			}
		}
		p.Increase(a, aInner)
		p.Increase(b, bInner)
	})

	p.eachEntry("out", "outRow", "width", height, breadth, func(i int, place scalar) { p.put(place, sums[i]) })
}

// eachEntry visits the block's places in a matrix, row by row.
func (p matrixProduct) eachEntry(matrix, rowStride, columnStride string, height, breadth int, visit func(int, scalar)) {
	row := p.atColumn(p.atRow(p.inLane(matrix), rowStride), columnStride)
	down, across := p.bytes(rowStride), p.bytes(columnStride)
	for i := range height {
		place := p.CopyScalar(row)
		for j := range breadth {
			visit(i*breadth+j, place)
			p.Increase(place, across)
		}
		p.Increase(row, down)
	}
}

// atRow and atColumn move a pointer to the block's first.
func (p matrixProduct) atRow(pointer scalar, stride string) scalar {
	return p.skip(pointer, "rows", p.rowsLeft, stride)
}

func (p matrixProduct) atColumn(pointer scalar, stride string) scalar {
	return p.skip(pointer, "columns", p.columnsLeft, stride)
}

func (p matrixProduct) skip(pointer scalar, all string, left scalar, stride string) scalar {
	done := p.argument(all)
	p.Decrease(done, left)
	p.Scale(done, p.bytes(stride))
	p.Increase(pointer, done)
	return pointer
}

// spaced gives the places that lie a stride apart, from a pointer on.
func (w *writer) spaced(pointer scalar, stride string) func(int) address {
	step := w.bytes(stride)
	threeSteps := w.CopyScalar(step)
	w.ScaleBy(threeSteps, 3)
	return func(k int) address { return multiple(pointer, step, threeSteps, k) }
}
