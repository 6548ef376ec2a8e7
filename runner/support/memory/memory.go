// Package memory tells how much memory the process may use, so that a job too large is refused
// before the system kills it.
package memory

import (
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limit is the least of the machine's memory, the limit of a container or Slurm job, what
// `ulimit -v` and `ulimit -d` leave, and GOMEMLIMIT, in bytes. From the first call on, the garbage
// collector keeps to it too, so that garbage does not end a job that fits.
func Limit() int64 {
	adoptSystemLimit()
	return debug.SetMemoryLimit(-1)
}

var adoptSystemLimit = sync.OnceFunc(func() {
	least := uint64(debug.SetMemoryLimit(-1))
	for _, provide := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, fromResourceLimits} {
		if limit, err := provide(); err == nil {
			least = min(least, limit-limit/10) // the program itself needs some
		}
	}
	debug.SetMemoryLimit(int64(least))
})
