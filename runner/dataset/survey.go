package dataset

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"
)

// Survey is what a file holds, for someone who has yet to choose a label and a model.
type Survey struct {
	Format  Format
	Rows    int
	Columns []ColumnSurvey // a table's, without its row index and empty columns; else only the labels
}

// ColumnSurvey describes a table's column, or the labels of another kind of file.
type ColumnSurvey struct {
	Number  int    // from 1
	Name    string // "" if it has none, or one that is not its alone or not UTF-8
	Missing int
	Text    bool
	Unfit   string   // what it holds, if that can be no feature
	Classes []string // its different values in order, if there are at most a hundred
	Counts  []int    // of each class
	Whole   bool     // all are whole numbers, and none is negative
	HasZero bool
	Serial  bool // it counts the rows

	Mean, Variance float64
}

const surveyClasses = 100

// UsualTarget reports whether the column's name says that it is the label.
func (c ColumnSurvey) UsualTarget() bool { return slices.Contains(usualTargets, fold(c.Name)) }

// Describe surveys s.Data. It heeds only Decimal, Ignore and Target, which is then the last column listed.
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
	return &Survey{f.format, rows.Rows, []ColumnSurvey{surveyNumbers(rows.labels)}}, nil
}

func describeTable(ctx context.Context, f *file, s Source) (*Survey, error) {
	t, err := f.openTable(f, s)
	if err != nil {
		return nil, err
	}
	if err := t.readCells(ctx); err != nil {
		return nil, err
	}
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c *tableColumn) bool { return c == t.rowIndex() || c.isEmpty() })
	for _, name := range s.Ignore {
		ignored, err := t.find("ignore", name)
		if err != nil {
			return nil, err
		}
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
	numeric := slices.DeleteFunc(slices.Clone(columns), func(c *tableColumn) bool { return !c.isNumeric(every) })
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
		found = surveyNumbers(c.pick(slices.DeleteFunc(slices.Clone(rows), func(i int) bool { return !c.kind(i).isNumber() })))
	} else {
		values, places := c.categorise(rows)
		found = ColumnSurvey{Text: true, Unfit: values.unfit(len(rows))}
		if len(values.names) <= surveyClasses {
			for _, name := range values.names {
				found.Classes, found.Counts = append(found.Classes, tidy(name)), append(found.Counts, 0)
			}
			for _, place := range places {
				found.Counts[place]++
			}
		}
	}
	found.Number, found.Missing = c.number, len(every)-len(rows)
	return found
}

func surveyNumbers(numbers []float64) ColumnSurvey {
	found := ColumnSurvey{Whole: true, Serial: isSerial(numbers)}
	counts := map[float64]int{}
	var classes []float64
	for _, number := range numbers {
		found.Whole = found.Whole && number >= 0 && number == float64(int64(number))
		found.HasZero = found.HasZero || number == 0
		found.Mean += number / float64(len(numbers))
		if len(classes) <= surveyClasses {
			if counts[number]++; counts[number] == 1 {
				classes = append(classes, number)
			}
		}
	}
	for _, number := range numbers {
		found.Variance += (number - found.Mean) * (number - found.Mean) / float64(len(numbers))
	}
	if len(classes) <= surveyClasses {
		slices.Sort(classes)
		for _, class := range classes {
			found.Classes, found.Counts = append(found.Classes, spell(class)), append(found.Counts, counts[class])
		}
	}
	return found
}
