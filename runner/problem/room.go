package problem

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"tracker/runner/dataset"
	"tracker/runner/memory"
)

// checkRoom refuses the data of a loader's problems once they take, together, half of the memory.
// The packs may take the other half.
func checkRoom(bytes int64) error {
	if limit := memory.Limit() / 2; bytes > limit {
		return fmt.Errorf("with this problem the grid's data needs %s, and the limit is %s, half of the memory that tracker may use here; use fewer or smaller problems, or more memory",
			humanize.Bytes(uint64(bytes)), humanize.Bytes(uint64(limit)))
	}
	return nil
}

// syntheticBytes is the least memory that drawing the spec's data takes, or 0 if it draws none.
func (s Spec) syntheticBytes() int64 {
	return int64(8 * float64(s.Rows) * (1 + float64(s.Features)*cmp.Or(s.Density, 1)))
}

func (c *content) bytes() (bytes int64) {
	if c.data == nil {
		return 8 * int64(len(c.bowl.Eigenvalues)+len(c.bowl.B))
	}
	for _, part := range []*dataset.Examples{&c.data.Train, c.data.Test} {
		if part != nil {
			bytes += 8*int64(len(part.Values)+len(part.Starts)+len(part.Labels)) + 4*int64(len(part.Indices))
		}
	}
	return bytes
}
