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
