package predict

import (
	"testing"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
)

// The engine's TestIdleThreadsChangeNoBits checks the results.
func TestIdleThreadsWorkAheadOnALargeMatrix(t *testing.T) {
	const columns = 64
	k, _ := lanes.Choose("")
	a := &dataset.Matrix{Rows: ThreadedValues / columns, Columns: columns, Values: make([]float64, ThreadedValues)}
	for idle, want := range []int{rowBlock, a.Rows} {
		blocks := RowBlocks{Kernels: k, IdleThreads: func() int { return idle }}
		held := 0
		blocks.Products(a, lanes.NewArray(columns, 1), func(int, lanes.Array) { held = max(held, blocks.z.Count) })
		if held != want {
			t.Errorf("with %d idle threads, %d products are in hand at once, want %d", idle, held, want)
		}
	}
}
