package imports

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tracker/runner/dataset"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// table is a table with a row for each run and step.
type table struct {
	*Source
	cells   *dataset.Cells
	runs    [][]int // the rows of each, by step and then as they came
	steps   []int64 // of each row
	columns []*column
}

func (t *table) errorf(format string, args ...any) error {
	return mistake.Errorf("%s: %s", t.Path, fmt.Sprintf(format, args...))
}

func (s *Source) readTable(ctx context.Context, o Options) error {
	cells, err := dataset.ReadCells(ctx, dataset.Source{Data: s.Path, Sheet: o.Sheet, Decimal: o.Decimal}, "--run", o.Run)
	if err != nil {
		return err
	}
	s.isTable = true
	s.Notes = cells.Notes
	t := &table{Source: s, cells: cells}
	if err := t.nameColumns(o); err != nil {
		return err
	}
	if err := t.groupRows(); err != nil {
		return err
	}
	if err := t.chooseUses(); err != nil {
		return err
	}
	experiment := cmp.Or(o.Experiment, stem(s.Path))
	roles := outside.Roles{}
	for _, c := range t.columns {
		if c.given {
			roles[c.role] = c.Name
		}
	}
	s.setRoles(experiment, roles)
	return t.makeRuns(ctx, experiment)
}

// stem is a file's name without its endings, such as .csv.gz. In lr0.1.csv, only .csv is one.
func stem(path string) string {
	name := filepath.Base(path)
	for range 2 {
		ending := filepath.Ext(name)
		if ending == name || !slices.Contains(fileEndings, strings.ToLower(ending)) {
			break
		}
		name = strings.TrimSuffix(name, ending)
	}
	return name
}

var fileEndings = strings.Fields(".csv .tsv .txt .parquet .xlsx .arff .zip .gz .bz2 .xz .zst")

// groupRows sorts the rows into runs, in the order in which those first appear.
func (t *table) groupRows() error {
	stepColumn := slices.IndexFunc(t.columns, func(c *column) bool { return c.use == asStep })
	places := map[string]int{}
	t.steps = make([]int64, len(t.cells.Keys))
	for i, key := range t.cells.Keys {
		place, known := places[key]
		if !known {
			if strings.Trim(key, dataset.KeySeparator) == "" {
				return t.errorf("%s names no run", t.cells.Where(i))
			}
			place = len(t.runs)
			t.runs = append(t.runs, nil)
			places[key] = place
		}
		t.steps[i] = int64(len(t.runs[place]))
		t.runs[place] = append(t.runs[place], i)
		if stepColumn < 0 {
			continue
		}
		c := t.columns[stepColumn]
		step := c.At(i)
		if !step.IsNumber || !(step.Number >= 0 && step.Number <= 1<<53) || step.Number != math.Trunc(step.Number) {
			return t.errorf(
				"%s has %s in the column %q, but a step is a whole number from 0; without --step, each run's rows are numbered",
				t.cells.Where(i), quoted(step), c.Name)
		}
		t.steps[i] = int64(step.Number)
	}
	for _, rows := range t.runs {
		slices.SortStableFunc(rows, func(i, j int) int { return cmp.Compare(t.steps[i], t.steps[j]) })
	}
	return nil
}

func (t *table) runName(rows []int) string {
	return strings.ToValidUTF8(strings.ReplaceAll(t.cells.Keys[rows[0]], dataset.KeySeparator, ", "), "�")
}

func (t *table) makeRuns(ctx context.Context, experiment string) error {
	// In order of name, as the database keeps them.
	series := slices.SortedFunc(slices.Values(t.usedAs(asSeries)), func(a, b *column) int {
		return strings.Compare(a.Name, b.Name)
	})
	gaps := t.readGaps(series)
	now := time.Now().UnixMilli()
	for _, rows := range t.runs {
		digest := sha256.Sum256(fmt.Appendf(nil, "%q %q", experiment, t.cells.Keys[rows[0]]))
		run := outside.Run{Key: record.Key(digest[:]), Status: outside.Finished, Start: now, Heard: now}
		run.Experiment.Name = experiment
		run.Tags = []outside.Label{{Key: outside.NameTag, Value: t.runName(rows)}}
		for _, c := range t.columns {
			switch cell := c.constant(rows); {
			case c.use == asStep:
				run.Tags = append(run.Tags, outside.Label{Key: outside.StepTag, Value: c.Name})
			case c.use == asStatus:
				run.Status = cmp.Or(statusNamed(c.last(rows)), run.Status)
			case c.use == asSeries && c.role == outside.Eta:
				run.Params = withParam(run.Params, c.Name, c.peak(rows))
			case c.use == asParam:
				run.Params = withParam(run.Params, c.Name, cell)
			}
		}
		for _, c := range series {
			run.Values = gaps.appendValues(run.Values, c, rows)
		}
		run.Values = slices.Clone(run.Values) // without the room that growing it left
		if err := cmp.Or(t.spend(len(run.Values)), ctx.Err()); err != nil {
			return err
		}
		t.Runs = append(t.Runs, run)
	}
	gaps.explain()
	return nil
}

func withParam(params []outside.Label, name string, value dataset.Cell) []outside.Label {
	if isBlank(value) {
		return params
	}
	return append(params, outside.Label{Key: name, Value: spell(value)})
}
