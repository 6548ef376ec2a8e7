package dataset

import (
	"github.com/dustin/go-humanize"

	"tracker/runner/support/memory"
	"tracker/runner/support/mistake"
)

// The limits that docs/data.md states.
const (
	maxLineBytes  = 64_000_000
	maxIndex      = 1<<32 - 1 // in a LIBSVM file
	maxColumns    = 1_000_000 // in a table
	maxCategories = 1000      // in one column

	// Compressed text may unpack to the allowance, or to so many times its size.
	unpackAllowance = 100_000_000
	unpackGrowth    = 200
)

// What a row and a column take beside their numbers.
const rowBytes, columnBytes = 32, 64

// dataLimit is the memory that one file's numbers may take. The rest is for the copies made in preparing them.
func dataLimit() int64 { return memory.Limit() / 4 }

// windowLimit is the memory that an xz or zstd file may ask for to unpack it. The default levels always fit.
func windowLimit() int64 { return max(dataLimit(), 8<<20) }

// budget refuses data past the limit before its memory is taken.
type budget struct {
	name string
	left int64
}

func newBudget(name string) *budget { return &budget{name, dataLimit()} }

func (b *budget) spend(bytes int64) error {
	b.left -= bytes
	if b.left < 0 {
		return mistake.Errorf("%s: the data needs more than the limit of %s, "+
			"a quarter of the memory that tracker may use here; use fewer rows or more memory",
			b.name, humanize.Bytes(uint64(dataLimit())))
	}
	return nil
}

// wholeBytes converts a size that a file states, which may be past any integer.
func wholeBytes(size float64) int64 { return int64(max(0, min(size, 1<<62))) }
