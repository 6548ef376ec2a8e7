package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"tracker/runner/support/mistake"
)

// Fill is the Source.Missing that keeps the rows with missing cells.
const Fill = "fill"

// missingCategory names the category of a text column's missing cells.
const missingCategory = "(missing)"

// gaps returns the rows that lack a cell in any of the columns, and how many each column lacks.
func gaps(columns []*tableColumn, rows []int) (lacking []bool, counts []string) {
	lacking = make([]bool, len(rows))
	for _, c := range columns {
		if !c.seen.has(missing) {
			continue
		}
		found := 0
		for at, i := range rows {
			if c.kind(i) == missing {
				lacking[at] = true
				found++
			}
		}
		if found > 0 {
			counts = append(counts, fmt.Sprintf("%s (%d)", c.label(), found))
		}
	}
	return lacking, counts
}

// keptRows returns the rows that have a cell in each of the needed columns, and notes the others.
func (t *table) keptRows(needed []*tableColumn) ([]int, error) {
	incomplete, counts := gaps(needed, allRows(len(t.lines)))
	rows := make([]int, 0, len(t.lines))
	var lost []int
	for i, line := range t.lines {
		if incomplete[i] {
			lost = append(lost, line)
		} else {
			rows = append(rows, i)
		}
	}
	// The label comes last, and no filling keeps a row without one.
	_, inFeatures := gaps(needed[:len(needed)-1], allRows(len(t.lines)))
	advice := ""
	if len(inFeatures) > 0 {
		advice = `; missing = "fill" keeps those that have a label`
	}
	if len(rows) == 0 {
		return nil, mistake.Errorf("%s: every row has a missing cell, in %s%s", t.name, list(counts), advice)
	}
	if len(lost) > 0 {
		t.note("left out %s with missing cells in %s: %s %s%s",
			count(len(lost), "row"), list(counts), plural(len(lost), t.unit), list(lost), advice)
	}
	return rows, nil
}

// readDotsAsMissing reads the lone full stop that SAS and Stata write for a missing number. Among words it is a word.
func (c *tableColumn) readDotsAsMissing() {
	isDot := func(spelling string) bool { return strings.TrimSpace(spelling) == "." }
	if !slices.ContainsFunc(c.words, isDot) || !c.isNumeric(allRows(len(c.cells.lines))) {
		return
	}
	for i := range c.cells.lines {
		if c.kind(i) == word && isDot(c.text(i)) {
			c.set(i, 0, missing)
		}
	}
}

// markGaps makes the columns' missing numbers NaN, until the training rows are known, and reports whether there are
// any.
func (t *table) markGaps(numeric []*tableColumn, rows []int) bool {
	_, counts := gaps(numeric, rows)
	if len(counts) == 0 {
		return false
	}
	t.note("missing numbers get their column's training mean: %s", list(counts))
	for _, c := range numeric {
		for _, i := range rows {
			if c.kind(i) == missing {
				c.set(i, math.NaN(), missing)
			}
		}
	}
	return true
}

// fillGaps gives each NaN its column's mean over the training rows. test, if not nil, has the same columns.
func fillGaps(all, test *sample, training []int) {
	var means []float64
	for _, part := range []*sample{all, test} {
		if part == nil || !part.hasGaps {
			continue
		}
		if means == nil {
			means = all.columnMeans(training)
		}
		for i := range part.Rows {
			indices, values := part.Row(i)
			for k, value := range values {
				if math.IsNaN(value) {
					values[k] = means[columnAt(indices, k)]
				}
			}
		}
	}
}

// columnMeans averages the stored values that are not NaN. A table stores the zeros of its numeric columns.
func (m *Matrix) columnMeans(rows []int) []float64 {
	means, counts := make([]float64, m.Columns), make([]float64, m.Columns)
	for _, i := range rows {
		indices, values := m.Row(i)
		for k, value := range values {
			if math.IsNaN(value) {
				continue
			}
			// A running mean cannot overflow, and leaves a constant column exactly constant.
			j := columnAt(indices, k)
			counts[j]++
			means[j] += value/counts[j] - means[j]/counts[j]
		}
	}
	return means
}
