package method

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Mistake is what is wrong with a definition, and where.
type Mistake struct {
	Place
	Text string
}

// Place is a line of a definition.
type Place struct {
	Key  string
	Line int // from 0, within the key's text; for a list, the item
}

func (m *Mistake) Error() string { return fmt.Sprintf("%s, line %d: %s", m.Key, m.Line+1, m.Text) }

func (p Place) mistake(format string, args ...any) error {
	return &Mistake{p, fmt.Sprintf(format, args...)}
}

// synonyms are other tools' words for ours, which no edit distance would find.
var synonyms = map[string]string{
	"lr": "eta", "learning_rate": "eta", "step_size": "eta", "momentum": "beta", "batch": "b", "batch_size": "b",
	"iteration": "t", "k": "t", "lambda": "l2", "μ": "mu", "π": "pi",
	"grad": "gradient", "f": "loss", "minimum": "min", "maximum": "max", "ln": "log", "inner": "dot", "vdot": "dot",
	"soft_threshold": "shrink",
}

// suggest names the known word that a user most likely meant, or else lists them all.
func suggest(typed string, known []string) string {
	return cmp.Or(nearest(typed, known), "there are "+strings.Join(known, ", "))
}

// nearest is suggest, but "" where no word is near.
func nearest(typed string, known []string) string {
	synonym := synonyms[typed]
	if slices.Contains(known, synonym) {
		return "did you mean " + synonym + "?"
	}
	const longest = 100 // a distance takes time as the square of this
	known = slices.DeleteFunc(slices.Clone(known), func(word string) bool { return len(word) > longest })
	if len(known) == 0 || len(typed) > longest {
		return ""
	}
	letters := func(word string) string { return string(slices.Sorted(slices.Values([]rune(word)))) }
	distance := func(word string) int {
		if letters(word) == letters(typed) {
			return 0 // they were typed in the wrong order
		}
		return levenshtein.ComputeDistance(strings.ToLower(typed), strings.ToLower(word))
	}
	word := slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
	if distance(word) > min(len([]rune(typed))/2, 3) {
		return ""
	}
	return "did you mean " + word + "?"
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
