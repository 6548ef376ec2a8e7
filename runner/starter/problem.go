package starter

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tracker/runner/dataset"
	"tracker/runner/problem"
	"tracker/runner/support/mistake"
)

// proposed is all that the grid file says of one problem, each choice with its reason.
type proposed struct {
	dataset.Source
	Name, Path          string
	Model               *problem.Model
	TargetWhy, ModelWhy string
	Rivals              []Candidate // of a target that nobody has confirmed
	IgnoreWhy           []string
	HasTest             bool
}

// proposeProblem surveys a data file and makes the choices that the request leaves open.
func (r Request) proposeProblem(ctx context.Context, path string) (*proposed, error) {
	const fewestRowsToTest = 50
	source := dataset.Source{
		Data: path, Sheet: r.Sheet, Target: r.Target, Ignore: slices.Clone(r.Ignore), Decimal: r.Decimal, Intercept: true,
	}
	p := &proposed{Source: source}
	survey, err := dataset.Describe(ctx, source)
	if err != nil {
		return nil, err
	}
	var columns []column
	for _, c := range survey.Columns {
		columns = append(columns, column{c, wordsOf(c.Name)})
	}
	label := columns[len(columns)-1]
	if survey.Format == dataset.Table {
		if label, err = p.chooseLabel(columns, r.Ask); err != nil {
			return nil, err
		}
		p.chooseFeatures(slices.DeleteFunc(columns, func(c column) bool { return c.Number == label.Number }))
	}
	p.chooseModel(label, survey.Format, r.Model)
	if err := p.chooseScale(ctx, survey); err != nil {
		return nil, err
	}
	p.HasTest = survey.HasTest
	if label.Present >= fewestRowsToTest && !p.HasTest {
		p.Holdout = 0.2
	}
	p.Path, err = pathFrom(r.Grid, path)
	return p, err
}

func (p *proposed) chooseLabel(columns []column, ask Asker) (column, error) {
	labels := columns[len(columns)-1:]
	p.TargetWhy = "the label's column"
	if p.Target == "" {
		labels = guessLabel(columns)
		p.TargetWhy = "the likeliest label, by the columns' names, places and contents"
	}
	var candidates []Candidate
	for _, label := range labels {
		candidates = append(candidates, Candidate{label.key(), label.content()})
	}
	chosen := 0
	switch {
	case len(labels) == 0:
		return column{}, mistake.Errorf("%s: no column looks like a label; name one with --target", p.Data)
	case len(labels) > 1 && ask == nil:
		p.TargetWhy = "a guess"
		p.Rivals = candidates
	case len(labels) > 1:
		var err error
		if chosen, err = ask(p.Data, candidates); err != nil {
			return column{}, err
		}
		p.TargetWhy = "the label's column"
	}
	p.Target = labels[chosen].key()
	return labels[chosen], nil
}

// chooseFeatures settles which columns to ignore, and what becomes of the gaps in the others.
func (p *proposed) chooseFeatures(features []column) {
	const fewRows, smallShare = 5, 0.01
	anyUseful := slices.ContainsFunc(features, func(c column) bool { return c.whyNotFeature() == "" })
	gaps, rows := 0, 0
	for _, c := range features {
		// A column that counts the rows may be the only feature, as x is in a table of x and y.
		if why := c.whyNotFeature(); why != "" && (anyUseful || c.Unfit != "") {
			p.Ignore = append(p.Ignore, c.key())
			p.IgnoreWhy = append(p.IgnoreWhy, fmt.Sprintf("column %s %s", value(c.key()), why))
		} else {
			gaps, rows = gaps+c.Missing, c.Present+c.Missing
		}
	}
	if gaps > fewRows || float64(gaps) > smallShare*float64(rows) {
		p.Missing = dataset.Fill
	}
}

// chooseScale gives unit length to the rows where the entries share a unit, as words' counts and pixels do.
// Scaling each such column would blow up those that are nearly always zero.
func (p *proposed) chooseScale(ctx context.Context, survey *dataset.Survey) error {
	const manyColumns = 50
	isTable := survey.Format == dataset.Table
	classifies := p.Model == problem.Logistic || p.Model == problem.Softmax
	p.Scale = "columns"
	if isTable && (!classifies || len(survey.Columns) < manyColumns) {
		return nil
	}
	unscaled := p.Source
	unscaled.Scale = "none"
	unscaled.Intercept = false
	data, err := dataset.Load(ctx, unscaled)
	if err != nil {
		return err
	}
	train := &data.Train.Matrix
	if !isTable && train.Sparse() || classifies && train.Columns >= manyColumns && sharesRange(train) {
		p.Scale = "rows"
	}
	return nil
}

// sharesRange reports whether no entry is negative, and most columns come near the greatest.
func sharesRange(m *dataset.Matrix) bool {
	greatest := make([]float64, m.Columns)
	for i := range m.Rows {
		indices, values := m.Row(i)
		for j, entry := range values {
			if entry < 0 {
				return false
			} else if indices != nil {
				j = int(indices[j])
			}
			greatest[j] = math.Max(greatest[j], entry)
		}
	}
	slices.Sort(greatest)
	return 2*greatest[m.Columns/2] >= greatest[m.Columns-1]
}
