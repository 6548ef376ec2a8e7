package lanes

import (
	"tracker/runner/dataset"
	"tracker/runner/lanes/kernel"
)

// Dots sets out to the products with x of out.Count rows of a, from the given one on.
func (k *Kernels) Dots(out Array, a *dataset.Matrix, from int, x Array) {
	if a.Sparse() {
		sparse(k.sets[out.Width].SparseProduct, out, a, from, x)
	} else {
		k.product(out, like(out, Zeros), a.Values[from*a.Columns:], a.Columns, 1, x.Slice(0, a.Columns))
	}
}

// TriangularDots is Dots on all the rows of a dense matrix that is zero below its diagonal.
func (k *Kernels) TriangularDots(out Array, a *dataset.Matrix, x Array) {
	const block = 5 // the rows that the kernel holds in registers
	for i := 0; i < a.Rows; i += block {
		part := out.Slice(i, min(block, a.Rows-i))
		k.product(part, like(part, Zeros), a.Values[i*a.Columns+i:], a.Columns, 1, x.Slice(i, a.Columns-i))
	}
}

// Spread adds slopesᵢ × row i to out, for slopes.Count rows of a from the given one on.
// With fresh, out starts from zero.
func (k *Kernels) Spread(out Array, fresh bool, a *dataset.Matrix, from int, slopes Array) {
	start := out
	if fresh {
		start = like(out, Zeros)
	}
	if !a.Sparse() && out.Width == 1 {
		k.spreadOneRun(out.Flat()[:a.Columns], fresh, a.Values[from*a.Columns:], slopes.Flat())
		return
	} else if !a.Sparse() {
		k.product(out.Slice(0, a.Columns), start, a.Values[from*a.Columns:], 1, a.Columns, slopes)
		return
	}
	if fresh {
		clear(out.Flat())
	}
	sparse(k.sets[out.Width].SparseSpread, slopes, a, from, out)
}

// spreadOneRun is Spread of dense rows for one run, whose columns can be the lanes.
func (k *Kernels) spreadOneRun(out []float64, fresh bool, rows, slopes []float64) {
	if fresh {
		clear(out)
	}
	for from := 0; from < len(out) && len(slopes) > 0; {
		width := min(MaxWidth, len(out)-from)
		if width > k.Register() {
			width -= width % k.Register()
		}
		sum := One(out[from:][:width])
		x := view(&rows[:len(slopes)*len(out)][from], len(slopes), width, len(out))
		k.product(sum, sum, slopes, 0, 1, x)
		from += width
	}
}

// SpreadRow adds slope × a row to out.
func (k *Kernels) SpreadRow(out Array, row *Row, slope []float64) {
	if row.ByLane {
		k.AddScaled(out, slope, row.Vectors())
		return
	}
	row.bounds[1] = len(row.Values)
	k.sets[out.Width].SparseSpread(first(slope, out.Width), out.data, out.step(), &row.bounds[0],
		row.indices(), row.values(), 1, out.Width, 0)
}

func (k *Kernels) product(out, start Array, a []float64, rowStride, innerStride int, x Array) {
	rows, inner, w := out.Count, x.Count, out.Width
	k.sets[w].Product(out.packed(rows, w), start.start(rows, w), start.step(),
		first(a, max(0, (rows-1)*rowStride+(inner-1)*innerStride+1)*min(rows, inner, 1)), rowStride, innerStride,
		x.start(inner, w), x.step(), rows, inner, w)
}

func sparse(f kernel.Sparse, perRow Array, a *dataset.Matrix, from int, x Array) {
	rows := perRow.Count
	w := perRow.Width
	begin := a.Starts[from]
	f(perRow.packed(rows, w), x.start(a.Columns, w), x.step(),
		first(a.Starts[from:], rows+1), first(a.Indices[begin:], 0), first(a.Values[begin:], 0),
		rows, w, x.looksAhead(a.Indices[:a.Starts[from+rows]]))
}

// Counting returns the columns 0, 1, 2, …
func Counting(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}

// Row is one row's values, with the column of each. Its columns must be those of the array it meets.
// What Indices holds beyond its length is taken for the columns that come next.
type Row struct {
	Indices []int32
	Values  []float64
	ByLane  bool // each lane has a row of its own: Values has a vector for each column, and all are listed
	bounds  [2]int
}

func (r *Row) count() int {
	if r.ByLane {
		return len(r.Indices)
	}
	return len(r.Values)
}

// Vectors views the values of a row that goes by lane.
func (r *Row) Vectors() Array {
	width := len(r.Values) / len(r.Indices)
	return view(&r.Values[0], len(r.Indices), width, width)
}

// Interleave sets each lane of out to the dense row of a that is listed for it.
// What rows holds beyond its length is taken for those that come next.
func (k *Kernels) Interleave(out Array, a *dataset.Matrix, rows []int32) {
	n := a.Columns
	w := out.Width
	set := k.sets[out.Width]
	far := 0
	if n < set.Lanes {
		set = k.sets[3] // which takes a lane at a time
	}
	if len(a.Values)*numberBytes > largeBytes && cap(rows) >= 2*w {
		far = 1
	}
	set.Interleave(out.packed(n, w), first(a.Values, 0), first(rows, w), n, w, far)
}

func (r *Row) indices() *int32  { return first(r.Indices, r.count()) }
func (r *Row) values() *float64 { return first(r.Values, 0) }

// Piece gives the line offset − push·weight on which row·S(x − push·row, limit) lies.
func (k *Kernels) Piece(offset, weight []float64, x Array, push, limit []float64, row *Row) {
	w := x.Width
	k.sets[w].Piece(first(offset, w), first(weight, w), x.packed(0, w), first(push, w), first(limit, w),
		row.indices(), row.values(), len(row.Values), w)
}

// AddThresholdedMove adds S(x − push·row, limit) − S(x, limit) to out.
func (k *Kernels) AddThresholdedMove(out, x Array, push, limit []float64, row *Row) {
	w := x.Width
	k.sets[w].AddThresholdedMove(out.packed(x.Count, w), x.packed(0, w), first(push, w), first(limit, w),
		row.indices(), row.values(), len(row.Values), w)
}
