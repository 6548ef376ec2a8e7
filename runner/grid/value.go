package grid

import (
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// The readers of single values. Each takes nil for an absent key, and gives a default after a fault.

// domain is the numbers that a key takes.
type domain struct {
	what      string
	low, high float64
	whole     bool
}

const tiny = math.SmallestNonzeroFloat64

var (
	anyNumber   = domain{"a finite number", -math.MaxFloat64, math.MaxFloat64, false}
	notNegative = domain{"a number that is 0 or more", 0, math.MaxFloat64, false}
	steps       = wholeNumbers(1, 1e15)
	seed        = wholeNumbers(0, 1e15)
)

func wholeNumbers(low, high int64) domain {
	return domain{
		"a whole number from " + humanize.Comma(low) + " to " + humanize.Comma(high), float64(low), float64(high), true,
	}
}

func (d domain) holds(x float64) bool {
	return x >= d.low && x <= d.high && (!d.whole || x == math.Trunc(x))
}

// parseNumber reads any of TOML's spellings of a number, and gives NaN for other text.
func parseNumber(text string) float64 {
	text = strings.ReplaceAll(strings.TrimSpace(text), "_", "")
	if x, err := strconv.ParseFloat(text, 64); err == nil {
		if x == 0 {
			return 0 // not −0, which would give a run another identity
		}
		return x
	}
	if i, err := strconv.ParseInt(text, 0, 64); err == nil {
		return float64(i)
	}
	return math.NaN()
}

// formatNumber writes a number as a person would, to so many digits, or exactly with −1.
func formatNumber(x float64, digits int) string {
	if x == math.Trunc(x) && math.Abs(x) <= 1e15 {
		return strconv.FormatFloat(x, 'f', 0, 64)
	}
	return strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e").Replace(strconv.FormatFloat(x, 'g', digits, 64))
}

func (r *reader) number(n *node, d domain, fallback float64) float64 {
	if n == nil {
		return fallback
	}
	if x := parseNumber(n.text); (n.kind == numeric || n.kind == quoted) && d.holds(x) {
		return x
	}
	r.expected(n, d.what)
	return fallback
}

func (r *reader) flag(n *node) bool {
	return r.word(n, "true", "false") == "true"
}

// text reads a name. A bare number or date is taken as it was typed.
func (r *reader) text(n *node) string {
	if n == nil {
		return ""
	}
	if n.kind == list || n.kind == table || strings.TrimSpace(n.text) == "" {
		r.expected(n, "some text in quotes")
		return ""
	}
	return n.text
}

// word reads one of the known words, in any letter case.
func (r *reader) word(n *node, known ...string) string {
	if n == nil {
		return ""
	}
	typed := strings.TrimSpace(n.text)
	if i := slices.IndexFunc(known, func(word string) bool { return strings.EqualFold(word, typed) }); i >= 0 {
		return known[i]
	}
	advice := ""
	if best, near := nearest(typed, known); strings.Contains(typed, ",") {
		advice = `; a list is written ["a", "b"]`
	} else if near && n.kind == quoted {
		advice = "; did you mean " + strconv.Quote(best) + "?"
	}
	choices := make([]string, len(known))
	for i, word := range known {
		choices[i] = word
		if !strings.ContainsFunc(word, unicode.IsLetter) {
			choices[i] = strconv.Quote(word)
		}
	}
	r.fail(n, "expected %s, not %s%s", oneOf(choices), n, advice)
	return ""
}

func (r *reader) size(n *node, fallback int64) int64 {
	if n == nil {
		return fallback
	}
	size := parseNumber(n.text)
	// The library would read "1,5GB" as 15 GB.
	if parsed, err := humanize.ParseBytes(strings.TrimSpace(n.text)); err == nil && !strings.Contains(n.text, ",") {
		size = float64(parsed)
	}
	if !(size >= 1 && size <= 1e18) {
		r.expected(n, `a size such as "500MB" or "1.5GB"`)
		return fallback
	}
	return int64(size)
}

// filePath reads a path, relative to the grid file or to ~.
func (r *reader) filePath(n *node) string {
	path := r.text(n)
	if path == "" {
		return ""
	}
	if strings.ContainsFunc(path, unicode.IsControl) {
		r.fail(n, `%s holds a control character, since \ starts an escape; write a path with / or in single quotes`, n)
		return ""
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[2:])
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(r.path), path)
	}
	return path
}

// file reads the path of a file that must exist, and makes it absolute.
func (r *reader) file(n *node) string {
	path := r.filePath(n)
	if path == "" {
		return ""
	}
	path, err := filepath.Abs(path)
	if err == nil && r.findFiles {
		_, err = os.Stat(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		r.fail(n, "there is no file %s; a relative path starts at the grid file's folder", path)
	} else if err != nil {
		r.fail(n, "%v", err)
	}
	return path
}
