package method

import (
	"fmt"
	"slices"
)

var registry []*Method

// Register adds a method. Call it from an init function.
func Register(m Method) {
	if Lookup(m.Name) != nil {
		panic(fmt.Sprintf("method %q is registered twice", m.Name))
	}
	registry = append(registry, &m)
}

// All returns every method, in the order of registration.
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
