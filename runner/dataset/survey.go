package dataset

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// Survey is what a file holds, for someone who has yet to choose a label and a model.
type Survey struct {
	Format  Format
	Rows    int
	HasTest bool           // the file has test rows of its own
	Columns []ColumnSurvey // a table's, without its row index and empty columns; else only the labels
}

// ColumnSurvey describes a table's column, or the labels of another kind of file.
type ColumnSurvey struct {
	Number           int    // from 1
	Name             string // "" if it has none, or one that is not its alone or not UTF-8
	Present, Missing int
	Text             bool
	Unfit            string // what it holds, if that can be no feature

	Distinct  int
	Commonest int      // the rows that have its commonest value
	Classes   []string // its different values in order, if there are no more than a model may have
	Counts    []int    // of each class

	// Of numbers alone.
	Whole, Sorted            bool
	Min, Max, Mean, Variance float64
}

// Describe surveys s.Data. It heeds only Sheet, Decimal, Ignore and Target, which is then the last column listed.
func Describe(ctx context.Context, s Source) (*Survey, error) {
	f, err := open(ctx, s.Data)
	if err != nil {
		return nil, err
	}
	defer f.close()
	if f.format == Table {
		return describeTable(ctx, f, s)
	}
	r, err := newReader(f, s)
	if err != nil {
		return nil, err
	}
	rows, err := r.read(ctx, f)
	if err != nil {
		return nil, err
	}
	return &Survey{f.format, rows.Rows, rows.ownTest != nil, []ColumnSurvey{surveyNumbers(rows.labels)}}, nil
}

func describeTable(ctx context.Context, f *file, s Source) (*Survey, error) {
	t, err := f.openTable(f, s)
	if err != nil {
		return nil, err
	}
	if err := t.readCells(ctx); err != nil {
		return nil, err
	}
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c *tableColumn) bool {
		return c == t.rowIndex() || c.isEmpty()
	})
	for _, name := range s.Ignore {
		ignored, err := t.find("ignore", name)
		if err != nil {
			return nil, err
		}
		ignored.unread = true
		columns = slices.DeleteFunc(columns, func(c *tableColumn) bool { return c == ignored })
	}
	if s.Target != "" {
		label, err := t.find("target", s.Target)
		if err != nil {
			return nil, err
		}
		columns = append(slices.DeleteFunc(columns, func(c *tableColumn) bool { return c == label }), label)
	}
	every := allRows(len(t.lines))
	// The column that gives a sum away may be one that is then ignored.
	if err := t.checkNoTotal(every); err != nil {
		return nil, err
	}
	numeric := slices.DeleteFunc(slices.Clone(columns), func(c *tableColumn) bool {
		return !c.isNumeric(every) || c.flaw(every) != ""
	})
	if _, err := t.settleDecimals(numeric, every, s.Decimal, ""); err != nil {
		return nil, err
	}
	namesakes := map[string]int{}
	for _, c := range t.columns {
		namesakes[fold(c.name)]++
	}
	survey := &Survey{Format: Table, Rows: len(t.lines)}
	for _, c := range columns {
		found := c.survey(every)
		if c.name != "" && namesakes[fold(c.name)] == 1 && !strings.ContainsRune(c.label(), utf8.RuneError) {
			found.Name = c.label()
		}
		survey.Columns = append(survey.Columns, found)
	}
	return survey, nil
}

func (c *tableColumn) survey(every []int) (found ColumnSurvey) {
	rows := slices.DeleteFunc(slices.Clone(every), func(i int) bool { return c.kind(i) == missing })
	if c.isNumeric(rows) {
		found = surveyNumbers(
			c.pick(slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !c.kind(i).isNumber() })))
		found.Unfit = c.flaw(rows)
	} else {
		values, places := c.categorise(rows, caseOf(c.words))
		found = ColumnSurvey{Text: true, Unfit: values.unfit(len(rows))}
		counts := make([]int, len(values.names))
		for _, place := range places {
			counts[place]++
		}
		found.setClasses(counts, func(class int) string { return tidy(values.names[class]) })
	}
	found.Number = c.number
	found.Present = len(rows)
	found.Missing = len(every) - len(rows)
	return found
}

// flaw says what a column of numbers holds that keeps it from being read as such, or returns "".
func (c *tableColumn) flaw(rows []int) string {
	stray := c.first(rows, word)
	switch {
	case stray >= 0:
		return fmt.Sprintf("text among numbers, such as %s on %s", quote(c.text(stray)), c.cells.where(stray))
	case c.seen.has(infinite):
		return fmt.Sprint("a value that is not finite, on ", c.cells.where(c.first(rows, infinite)))
	case c.seen.has(point) && c.seen.has(comma):
		return "both decimal points and decimal commas"
	}
	return ""
}

// surveyNumbers sorts the numbers.
func surveyNumbers(numbers []float64) ColumnSurvey {
	found := ColumnSurvey{Present: len(numbers), Whole: true, Sorted: slices.IsSorted(numbers)}
	if len(numbers) == 0 {
		return found
	}
	slices.Sort(numbers)
	found.Min, found.Max = numbers[0], numbers[len(numbers)-1]
	for _, number := range numbers {
		found.Mean += number / float64(len(numbers))
	}
	var counts []int
	for i, number := range numbers {
		if i == 0 || number != numbers[i-1] {
			counts = append(counts, 0)
		}
		counts[len(counts)-1]++
		found.Variance += (number - found.Mean) * (number - found.Mean) / float64(len(numbers))
		found.Whole = found.Whole && number == math.Trunc(number)
	}
	classes := slices.Compact(numbers)
	found.setClasses(counts, func(class int) string { return spell(classes[class]) })
	return found
}

func (c *ColumnSurvey) setClasses(counts []int, name func(class int) string) {
	c.Distinct = len(counts)
	c.Commonest = slices.Max(counts)
	if c.Distinct > MaxClasses {
		return
	}
	c.Counts = counts
	for class := range counts {
		c.Classes = append(c.Classes, name(class))
	}
}
