// Package memory tells how much memory the process may use, so that a job too large is refused
// before the system kills it.
package memory

import (
	"math"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// Limit is the least of the machine's memory, the limit of a container or Slurm job, what
// `ulimit -v` and `ulimit -d` leave, and GOMEMLIMIT, in bytes.
func Limit() int64 { return min(systemLimit(), debug.SetMemoryLimit(-1)) }

var systemLimit = sync.OnceValue(func() int64 {
	least := uint64(math.MaxInt64)
	for _, provide := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, fromResourceLimits} {
		if limit, err := provide(); err == nil {
			least = min(least, limit)
		}
	}
	return int64(least)
})
