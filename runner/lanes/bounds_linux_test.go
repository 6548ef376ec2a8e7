package lanes

import (
	"os"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"tracker/runner/dataset"
	"tracker/runner/lanes/program"
	"tracker/runner/loss"
)

// beforeGuardPage returns memory for a list of columns. To read past its end is a crash.
func beforeGuardPage(t *testing.T) []int32 {
	size := os.Getpagesize()
	pages, err := unix.Mmap(-1, 0, 2*size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { unix.Munmap(pages) })
	if err := unix.Mprotect(pages[size:], unix.PROT_NONE); err != nil {
		t.Fatal(err)
	}
	return unsafe.Slice((*int32)(unsafe.Pointer(&pages[0])), size/4)
}

func TestKernelsReadNoColumnsBeyondAListsCapacity(t *testing.T) {
	const count = 5
	memory := beforeGuardPage(t)
	forEveryPack(t, func(p *pack) {
		for _, spare := range []int{0, LookAhead - 1, LookAhead} {
			lagging := p.laggingColumns(count, allRoutes)
			row := lagging.Row
			row.Indices = append(memory[len(memory)-count-spare:][:0], row.Indices...)
			out := p.array(1)

			a := &dataset.Matrix{Rows: 1, Columns: stateColumns, Starts: []int{0, count}}
			a.Indices, a.Values = row.Indices, row.Values
			x := p.array(stateColumns)
			p.Dots(out, a, 0, x)
			p.Spread(x, false, a, 0, out)
			p.keep(x)

			state := State{Array: p.array(2 * stateColumns), Vectors: 2}
			p.scaled(state, Snapshot, p.Loss(loss.Linear, 0)).Dot(out.At(0), row, p.vector(), false)
			p.keep(out)

			for _, r := range []randomProgram{shrinking(1), shrinking(2)} {
				step := p.newTrial(r, false).steps[0]
				lazyUpdate := tabulate(program.LazyUpdateOf(r.Program), step)
				lazyUpdate.Cross = func(State, []int32, []Entry, []uint32) {}
				lazyUpdate.CatchUp(row.Indices, lagging.routes)
				lazyUpdate.CatchUpDot(step, out.At(0), row, lagging.routes)
				p.keep(out)
			}
		}
	})
}
