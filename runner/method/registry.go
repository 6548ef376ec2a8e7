package method

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
)

var registry []*Method

// order lists the built-in methods from the simplest on. Others follow, by name.
var order = []string{
	"gd", "gdm", "nag", "ppa", "ppam", "sgd", "sgdm", "snag", "sppa", "sppam", "adam",
	"svrg", "svrg++", "saga", "katyusha", "katyusha-ns", "katyusha-naive", "katyusha-magnet",
}

// Register adds a method. Call it from an init function.
func Register(m Method) {
	if Lookup(m.Name) != nil {
		panic(fmt.Sprintf("method %q is registered twice", m.Name))
	}
	m.site = callersSite()
	m.revision = sync.OnceValue(func() [sha256.Size]byte { return ownDeclarations().revision(m.Name) })
	registry = append(registry, &m)
	// As unsigned, the −1 of a name that is not in order sorts last.
	rank := func(m *Method) uint { return uint(slices.Index(order, m.Name)) }
	slices.SortFunc(registry, func(a, b *Method) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Name, b.Name))
	})
}

// All returns every method.
func All() []*Method { return slices.Clone(registry) }

// Lookup returns the method of that name, or nil.
func Lookup(name string) *Method {
	for _, m := range registry {
		if m.Name == name {
			return m
		}
	}
	return nil
}

// Defaults returns the method's own parameters at their defaults.
func (m *Method) Defaults() map[string]float64 {
	defaults := map[string]float64{}
	for _, p := range m.Parameters {
		defaults[p.Name] = p.Default
	}
	return defaults
}

// Axes lists the sweep keys that the method has.
func (m *Method) Axes() []string {
	axes := []string{"eta"}
	if m.Momentum {
		axes = append(axes, "beta")
	}
	if !m.FullBatch {
		axes = append(axes, "batch", "sampling")
	}
	if !m.FullBatch && m.Implicit {
		axes = append(axes, "implicit")
	}
	for _, p := range m.Parameters {
		axes = append(axes, p.Name)
	}
	return axes
}

// Notation explains the letters of the rules.
const Notation = `g(x)        the mean gradient of the batch's losses, without penalty
F_B(x)      the batch's mean loss plus the penalty
S(v, t)     v moved towards zero by t
v           x + β(x − x_prev)
E(s, g, u)  S(s − η(g + l2·u), η·l1), the explicit step from s with a gradient taken at u
P(v, t)     S(v, t·l1)/(1 + t·l2), the penalty's proximal map
G(x)        g(x) − g(w) + ∇f(w), with w the snapshot
`
