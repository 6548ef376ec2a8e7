package machine

import "slices"

// register is a virtual register, of which there are as many as needed. Zero is none.
type register int32

// class is a kind of register.
type class uint8

const (
	scalars class = iota
	vectors
	masks
	classes
)

// allocator gives real registers to virtual ones, by linear scan. It knows no instruction set: it is told
// which registers each instruction touches, and assumes that an instruction reads before it writes.
// It never spills. A kernel's description knows better what to keep in memory.
type allocator struct {
	now   int
	lives []life     // by register
	order []register // by first touch
}

// life is the instructions over which a register holds its value.
type life struct {
	class       class
	first, last int
	copyOf      register
}

func (a *allocator) newRegister(c class) register {
	if a.lives == nil {
		a.lives = []life{{}}
	}
	a.lives = append(a.lives, life{class: c})
	return register(len(a.lives) - 1)
}

// newCopy returns a register that will take the place of the original, if the copy is its last use.
func (a *allocator) newCopy(original register) register {
	r := a.newRegister(a.lives[original].class)
	a.lives[r].copyOf = original
	return r
}

// touch records the next instruction.
func (a *allocator) touch(registers ...register) {
	a.now++
	for _, r := range registers {
		if r == 0 {
			continue
		}
		if a.lives[r].first == 0 {
			a.lives[r].first = a.now
			a.order = append(a.order, r)
		}
		a.lives[r].last = a.now
	}
}

// loop keeps the earlier registers that body touches alive to its end, for the next round.
func (a *allocator) loop(body func()) {
	earlier, start := a.order, a.now
	body()
	for _, r := range earlier {
		if a.lives[r].last > start {
			a.lives[r].last = a.now
		}
	}
}

// assign returns the real register of each virtual one, or the most that a class lacks at any instruction.
func (a *allocator) assign(available [classes][]byte) (assigned []byte, lacking int) {
	assigned = make([]byte, len(a.lives))
	var holders [classes][]register // the last of each real register, and of those that are lacking
	for _, r := range a.order {
		l := a.lives[r]
		held := holders[l.class]
		free := func(holder register) bool { return a.lives[holder].last <= l.first }
		i := slices.Index(held, l.copyOf)
		if i < 0 || !free(l.copyOf) {
			i = slices.IndexFunc(held, free)
		}
		if i < 0 {
			i = len(held)
			holders[l.class] = append(held, 0)
		}
		holders[l.class][i] = r
		if i < len(available[l.class]) {
			assigned[r] = available[l.class][i]
		}
		lacking = max(lacking, i+1-len(available[l.class]))
	}
	return assigned, lacking
}
