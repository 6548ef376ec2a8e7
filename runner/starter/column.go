package starter

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tracker/runner/dataset"
)

// column is a table's column, or the labels of another kind of file.
type column struct {
	dataset.ColumnSurvey
	words name
}

// key names the column as `target` and `ignore` do.
func (c column) key() string { return cmp.Or(c.Name, strconv.Itoa(c.Number)) }

// whyNotFeature says why a column is better left out, or returns "".
func (c column) whyNotFeature() string {
	switch {
	case c.Unfit != "":
		return "holds " + c.Unfit
	case c.isID():
		return "only tells the rows apart"
	case !c.Text && c.Missing > c.Present:
		return fmt.Sprintf("is missing in %d of %d rows", c.Missing, c.Missing+c.Present)
	}
	return ""
}

// isID reports whether the column's numbers name things, and measure nothing.
func (c column) isID() bool {
	const fewestRows, longNumber = 5, 1e5
	if !c.Whole || c.Min < 0 || c.words.has(labelWords, classWords) {
		return false
	}
	// A few rows may have been entered twice.
	unique := c.Present >= fewestRows && 10*c.Distinct >= 9*c.Present
	switch {
	case c.words.endsIn(idWords):
		return true
	case !unique || c.words.has(amountWords, countWords):
		return false
	case c.Distinct == c.Present && c.isConsecutive() && c.Min <= 1 && (c.Sorted || c.Present > 20):
		return true
	case c.words.has(idWords, numberWords) || strings.HasPrefix(c.Name, "ID") ||
		strings.HasSuffix(strings.ToLower(c.Name), "id"):
		return c.Number == 1 || c.Sorted || c.Mean >= longNumber
	}
	return c.Number == 1 && c.Name == "" && c.Mean >= longNumber
}

func (c column) isConsecutive() bool { return c.Whole && c.Max-c.Min+1 == float64(c.Distinct) }

// isNearlyConstant allows two values to be more uneven than several, as the events that people predict are often rare.
func (c column) isNearlyConstant() bool {
	others := c.Present - c.Commonest
	if c.Distinct == 2 {
		return 50*others < c.Present || others == 1 && c.Present > 10
	}
	return 10*others < c.Present
}

// holdsCodes reports whether the column's numbers stand for three classes or more, rather than count or measure.
func (c column) holdsCodes() bool {
	const fewClasses = 10
	switch {
	case !c.Whole || len(c.Classes) < 3 || c.words.endsIn(amountWords, countWords, gradeWords):
		return false
	case c.words.endsIn(classWords, groupWords) || c.words.has(vocabulary{"label", "class"}):
		return 2*c.Distinct <= c.Present || c.Distinct <= fewClasses
	case !c.isConsecutive() || c.Min < -1 || c.Min > 1 || 2*c.Distinct > c.Present:
		return false
	}
	// Counts start at 0 and thin out towards their greatest.
	thinsOut := 4*c.Counts[c.Distinct-1]*c.Distinct < c.Present
	return !thinsOut || c.Min != 0 && c.Distinct <= fewClasses
}

func (c column) holdsCounts() bool {
	return c.Whole && c.Distinct > 1 &&
		(c.Min == 0 && c.Variance >= 0.8*c.Mean || c.Min >= 0 && c.words.endsIn(countWords))
}

// kind sorts columns roughly by what they hold.
type kind int

const (
	text kind = iota
	codes
	wholeNumbers
	fractions
)

func (c column) kind() kind {
	switch {
	case c.Text:
		return text
	case c.Distinct == 2 || c.holdsCodes():
		return codes
	case c.Whole:
		return wholeNumbers
	}
	return fractions
}

func (c column) holdsClasses() bool { return c.kind() == text || c.kind() == codes }

// content says in a few words what the column holds.
func (c column) content() string {
	const fewEnoughToList = 4
	switch {
	case c.Distinct <= fewEnoughToList:
		return english.WordSeries(c.Classes, "or")
	case c.Text:
		return humanize.Comma(int64(c.Distinct)) + " classes"
	case c.Whole:
		return fmt.Sprintf("whole numbers from %.0f to %.0f", c.Min, c.Max)
	}
	return fmt.Sprintf("numbers from %.4g to %.4g", c.Min, c.Max)
}
