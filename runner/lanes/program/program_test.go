package program

import "testing"

// descent is x ← S(c0·x + c1·g − y, c2), read at x + c3·y.
func descent() *Program {
	return &Program{
		Read: []Term{{0, Plus}, {1, 3}},
		Instructions: []Instruction{
			{Terms: []Term{{0, 0}, {Gradient, 1}, {1, Minus}}},
			{Terms: []Term{{One, 2}}},
			{Op: Threshold, A: Results, B: Results + 1},
		},
		Stores: []Store{{0, Results + 2}},
	}
}

func TestString(t *testing.T) {
	const want = "read s0 + c3*s1; r0 = c0*s0 + c1*g - s1; r1 = c2*1; r2 = S [r0 r1]; s0 = r2"
	got := descent().String()
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// Kernels are found by a program's spelling, so two programs with one spelling would share the wrong one.
func TestEveryChangeShowsInACloneAlone(t *testing.T) {
	original := descent()
	spellings := map[string]string{original.String(): "the original"}
	for name, change := range map[string]func(*Program){
		"read point":    func(p *Program) { p.Read[1].Value = 2 },
		"coefficient":   func(p *Program) { p.Instructions[0].Terms[0].Coefficient = 4 },
		"sign":          func(p *Program) { p.Instructions[0].Terms[2].Coefficient = Plus },
		"first operand": func(p *Program) { p.Instructions[2].A = 0 },
		"other operand": func(p *Program) { p.Instructions[2].B = 0 },
		"product":       func(p *Program) { p.Instructions[2].Op = Product },
		"quotient":      func(p *Program) { p.Instructions[2].Op = Quotient },
		"root":          func(p *Program) { p.Instructions[2].Op = Root },
		"stored vector": func(p *Program) { p.Stores[0].Vector = 1 },
		"stored value":  func(p *Program) { p.Stores[0].Value = Results },
	} {
		changed := original.Clone()
		if !changed.Equal(original) {
			t.Fatal("a clone differs from its original")
		}
		change(changed)
		if changed.Equal(original) || !original.Equal(descent()) {
			t.Errorf("%s: the change is missed, or reaches the original", name)
		}
		if other, taken := spellings[changed.String()]; taken {
			t.Errorf("%s is spelt like %s", name, other)
		}
		spellings[changed.String()] = name
	}
}
