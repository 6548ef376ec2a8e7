package starter

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/dataset"
	"tracker/runner/grid"
	"tracker/runner/mistake"
	"tracker/runner/problem"
)

// ModelChoice lists the models that a data file can have.
var ModelChoice = english.WordSeries(problem.ModelNames((*problem.Model).FitsData), "or")

func key(column dataset.ColumnSurvey) string { return cmp.Or(column.Name, strconv.Itoa(column.Number)) }

func isNamed(column dataset.ColumnSurvey, names ...string) bool {
	return slices.Contains(names, strings.ToLower(column.Name))
}

// whyNotFeature says why a column is better left out, or returns "".
func whyNotFeature(column dataset.ColumnSurvey, rows int) string {
	switch {
	case column.Unfit != "":
		return "holds " + column.Unfit
	case column.Serial && column.Number == 1, isNamed(column, "id", "index", "row"):
		return "only tells the rows apart"
	case 3*column.Missing > rows:
		return fmt.Sprintf("is missing in %d of %d rows, which would be left out", column.Missing, rows)
	}
	return ""
}

// chooseColumns settles a table's target and the columns to ignore, and returns the labels.
func (c *choices) chooseColumns(survey *dataset.Survey) (dataset.ColumnSurvey, error) {
	columns := survey.Columns
	if survey.Format != dataset.Table {
		return columns[0], nil
	}
	target := c.chooseTarget(survey)
	if target < 0 {
		return dataset.ColumnSurvey{}, mistake.Errorf("%s: no column looks like a label; name one with --target", c.Data)
	}
	c.Target = key(columns[target])
	var ignored []dataset.ColumnSurvey
	for j, column := range columns {
		if j != target && whyNotFeature(column, survey.Rows) != "" {
			ignored = append(ignored, column)
		}
	}
	for _, column := range ignored {
		// A column that counts the rows may be the only feature, as x is in a table of x and y.
		if len(ignored) < len(columns)-1 || !column.Serial {
			c.Ignore = append(c.Ignore, key(column))
			c.IgnoreWhy = append(c.IgnoreWhy, "column "+value(key(column))+" "+whyNotFeature(column, survey.Rows))
		}
	}
	return columns[target], nil
}

// chooseTarget returns the label's place among the columns, or −1.
func (c *choices) chooseTarget(survey *dataset.Survey) int {
	if c.Target != "" {
		c.TargetWhy = "the label's column"
		return len(survey.Columns) - 1
	}
	last := -1
	for j, column := range slices.Backward(survey.Columns) {
		if column.UsualTarget() {
			c.TargetWhy = "the label's column, going by its name"
			return j
		}
		varies := len(column.Classes) > 1 || column.Classes == nil && !column.Text
		if last < 0 && varies && whyNotFeature(column, survey.Rows) == "" && !isNamed(column, "year", "month", "day", "date", "time") {
			last = j
		}
	}
	c.TargetWhy = "a guess: the last column that could be a label"
	return last
}

// chooseModel picks the model that suits the labels, unless one is given.
func (c *choices) chooseModel(label dataset.ColumnSurvey, format dataset.Format, given string) {
	classes := len(label.Classes)
	switch {
	case given != "":
		c.Model, c.ModelWhy = problem.ModelNamed(given), ModelChoice
	case classes == 2:
		c.Model, c.ModelWhy = problem.Logistic, fmt.Sprintf("the labels are %s and %s", grid.Quote(label.Classes[0]), grid.Quote(label.Classes[1]))
	case label.Text || numbersClasses(label, format):
		c.Model, c.ModelWhy = problem.Softmax, "the labels look like three classes or more"
	case label.Whole && label.HasZero && label.Variance >= 0.8*label.Mean && classes != 1:
		c.Model, c.ModelWhy = problem.Poisson, "the labels look like counts"
	default:
		c.Model, c.ModelWhy = problem.Linear, "the labels look like measurements"
	}
	c.Labels = c.Model.Labels
	if c.Model == problem.Logistic && classes > 2 {
		c.Positive = firstHalf(label)
	}
}

// numbersClasses reports whether whole labels number classes, rather than count or measure.
func numbersClasses(label dataset.ColumnSurvey, format dataset.Format) bool {
	classes := len(label.Classes)
	switch {
	case !label.Whole || classes < 3:
		return false
	case format == dataset.Table:
		return isNamed(label, "class", "label")
	case label.HasZero:
		return label.Classes[classes-1] == strconv.Itoa(classes-1) && slices.Max(label.Counts) <= 2*slices.Min(label.Counts)
	}
	return label.Classes[classes-1] == strconv.Itoa(classes)
}

// firstHalf returns the first classes, as many as come nearest to half of the rows.
func firstHalf(label dataset.ColumnSurvey) (taken []string) {
	total := 0
	for _, count := range label.Counts {
		total += count
	}
	rows := 0
	for k, class := range label.Classes {
		if rows > 0 && 2*rows+label.Counts[k] >= total {
			break
		}
		if !strings.ContainsRune(class, utf8.RuneError) { // a grid file cannot name what is not UTF-8
			taken, rows = append(taken, class), rows+label.Counts[k]
		}
	}
	return taken
}
