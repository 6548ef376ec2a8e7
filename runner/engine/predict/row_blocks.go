package predict

import (
	"runtime"
	"sync/atomic"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
)

// rowBlock is how many rows' products are held at once: few enough to stay in cache with the rows.
const rowBlock = 60

// RowBlocks walks over rows a block at a time.
type RowBlocks struct {
	Kernels     *lanes.Kernels
	z           lanes.Array
	IdleThreads func() int // unless it is nil, how many more threads may work on a pass
}

// Products gives use each block's products with x.
func (s *RowBlocks) Products(a *dataset.Matrix, x lanes.Array, use BlockFunc) {
	if len(a.Values) >= ThreadedValues && s.IdleThreads != nil && s.IdleThreads() > 0 {
		const mostProducts = 1 << 19
		for from, size := 0, mostProducts/x.Width/rowBlock*rowBlock; from < a.Rows; from += size {
			s.shareProducts(a, from, min(from+size, a.Rows), x, s.IdleThreads(), use)
		}
		return
	}
	for from := 0; from < a.Rows; from += rowBlock {
		s.z.Resize(min(rowBlock, a.Rows-from), x.Width)
		s.Kernels.Dots(s.z, a, from, x)
		use(from, s.z)
	}
}

// Gradient sets out to the sum of slope × row, where toSlopes turns a block's products into its slopes.
func (s *RowBlocks) Gradient(out lanes.Array, a *dataset.Matrix, x lanes.Array, toSlopes BlockFunc) {
	s.Products(a, x, func(from int, z lanes.Array) {
		toSlopes(from, z)
		s.Kernels.Spread(out, from == 0, a, from, z)
	})
}

// ThreadedValues is the fewest stored values whose products are shared among threads.
const ThreadedValues = 8 * partValues

// partValues is about how many stored values a thread takes at a time: some tens of microseconds' worth.
const partValues = 1 << 15

// shareProducts is Products on the rows from one up to another, with other threads working ahead.
// Only the products are shared out. What use does with them stays in order, so no bit changes.
func (s *RowBlocks) shareProducts(a *dataset.Matrix, from, to int, x lanes.Array, helpers int, use BlockFunc) {
	s.z.Resize(to-from, x.Width)
	z := s.z
	size := rowBlock * (1 + partValues/rowBlock*a.Rows/len(a.Values))
	done := make([]atomic.Bool, (z.Count+size-1)/size)
	var taken atomic.Int64
	work := func() (more bool) {
		part := int(taken.Add(1)) - 1
		if part < len(done) {
			s.Kernels.Dots(z.Slice(part*size, min(size, z.Count-part*size)), a, from+part*size, x)
			done[part].Store(true)
		}
		return part < len(done)
	}
	for range min(helpers, len(done)-1) {
		go func() {
			for work() {
			}
		}()
	}
	for i := 0; i < z.Count; i += rowBlock {
		for !done[i/size].Load() {
			if !work() {
				runtime.Gosched()
			}
		}
		use(from+i, z.Slice(i, min(rowBlock, z.Count-i)))
	}
}
