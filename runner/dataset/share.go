package dataset

import (
	"runtime"
	"sync"
)

// shareOut calls work on ranges that cover 0 to n, in parallel if the numbers that they touch repay it.
// The ranges depend on the cores, so no result may depend on them.
func shareOut(n, numbers int, work func(from, to int)) {
	shares := min(runtime.GOMAXPROCS(0), 1+numbers>>16)
	var others sync.WaitGroup
	for k := 1; k < shares; k++ {
		others.Go(func() { work(k*n/shares, (k+1)*n/shares) })
	}
	work(0, n/shares)
	others.Wait()
}

// joined is slices.Concat on all cores, since the first write to so much memory is slow.
func joined[T any](parts [][]T) []T {
	starts := make([]int, len(parts)+1)
	for i, part := range parts {
		starts[i+1] = starts[i] + len(part)
	}
	whole := make([]T, starts[len(parts)])
	shareOut(len(parts), len(whole), func(first, last int) {
		for i := first; i < last; i++ {
			copy(whole[starts[i]:], parts[i])
		}
	})
	return whole
}
