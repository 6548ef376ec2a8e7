package grid

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"tracker/runner/method"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// Builtin returns the built-in method that a user names, in any letter case.
func Builtin(typed string) (*method.Method, error) {
	if m := method.Lookup(strings.ToLower(typed)); m != nil {
		return m, nil
	}
	if best, near := nearest(typed, methodNames(method.All())); near {
		return nil, mistake.Errorf("there is no built-in method %q; did you mean %s?", shorten(typed), best)
	}
	return nil, mistake.Errorf("there is no built-in method %q; 'tracker methods' lists them", shorten(typed))
}

func methodNames(methods []*method.Method) (names []string) {
	for _, m := range methods {
		names = append(names, m.Name)
	}
	return names
}

// RuleOf returns a method as it is stored. Its revision covers the parameters' names, since a run's settings have them.
func RuleOf(m *method.Method) *record.Rule {
	hash := sha256.Sum256(fmt.Appendf(nil, "%x %q", m.Revision(), m.ParameterNames()))
	return &record.Rule{Name: m.Name, Revision: fmt.Sprintf("%x", hash[:16]), Text: m.Text, Logs: len(m.Log) > 0}
}
