package grid

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"tracker/runner/support/mistake"
)

// fault is one error in a grid file.
type fault struct {
	line int // 0 for the file as a whole
	text string
	// elsewhere is the place of a fault in a file that the line names.
	elsewhere string
}

const mostFaultsShown = 30

func (r *reader) fail(n *node, format string, args ...any) {
	r.faults = append(r.faults, fault{line: n.line, text: n.key + ": " + fmt.Sprintf(format, args...)})
}

func (r *reader) expected(n *node, what string) {
	r.fail(n, "expected %s, not %s", what, n)
}

func (r *reader) where(line int) string {
	if line == 0 {
		return r.path
	}
	return fmt.Sprintf("%s:%d", r.path, line)
}

func byLine(a, b fault) int { return cmp.Compare(a.line, b.line) }

func (r *reader) report() error {
	faults := distinct(r.faults)
	slices.SortStableFunc(faults, byLine)
	var lines []string
	if len(faults) > 1 {
		lines = append(lines, fmt.Sprintf("%s has %d errors", r.path, len(faults)))
	}
	for _, f := range faults[:min(len(faults), mostFaultsShown)] {
		lines = append(lines, cmp.Or(f.elsewhere, r.where(f.line))+": "+f.text)
	}
	if more := len(faults) - mostFaultsShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return mistake.Errorf("%s", strings.Join(lines, "\n"))
}

// nearest returns the known word that is fewest edits from typed, and whether it is near enough to be a slip.
func nearest(typed string, known []string) (best string, near bool) {
	typed = strings.ToLower(shorten(typed))
	least := -1
	for _, word := range known {
		if d := levenshtein.ComputeDistance(typed, strings.ToLower(word)); least < 0 || d < least {
			best = word
			least = d
		}
	}
	near = least <= max(2, len(best)/3) || len(typed) > 2 && strings.HasPrefix(best, typed)
	return best, near && least >= 0
}

// shorten keeps a user's text fit for one line of a message.
func shorten(text string) string {
	if short := fmt.Sprintf("%.60s", text); short != text {
		return short + "…"
	}
	return text
}

// oneOf writes "a, b or c".
func oneOf(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}
