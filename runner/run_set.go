package runner

import "math/bits"

// runSet is a set of a grid's runs, with a bit for each. A run's index is its number in the grid's
// order: by family, then seed, then η, then β. All else about it is worked out when it is needed.
type runSet []uint64

func newRunSet(count int) runSet { return make(runSet, count/64+1) }

func (s runSet) has(index int) bool { return s[index/64]>>(index%64)&1 != 0 }
func (s runSet) add(index int)      { s[index/64] |= 1 << (index % 64) }
func (s runSet) remove(index int)   { s[index/64] &^= 1 << (index % 64) }

// count returns how many the set has from one index up to another.
func (s runSet) count(from, to int) (count int) {
	for _, word := range s[from/64 : to/64] {
		count += bits.OnesCount64(word)
	}
	before := func(index int) int { return bits.OnesCount64(s[index/64] & (1<<(index%64) - 1)) }
	return count - before(from) + before(to)
}
