// Package starter proposes a grid file for a data file.
package starter

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"tracker/runner/dataset"
	"tracker/runner/mistake"
	"tracker/runner/problem"
)

// Request names the data, and the choices that the user has already made.
type Request struct {
	Data    string // as seen from the working folder
	Grid    string // the file to be written, likewise
	Target  string
	Ignore  []string
	Model   string
	Decimal string
}

// Proposal is a grid file's text, and notes on how the data was understood.
type Proposal struct {
	Text  string
	Notes []string
}

// choices is all that the grid file says, each with its reason.
type choices struct {
	dataset.Source
	Name, Path          string
	Model               *problem.Model
	TargetWhy, ModelWhy string
	IgnoreWhy           []string
	Size                size
}

// minHoldoutRows is the fewest rows of which a fifth makes a test worth having.
const minHoldoutRows = 50

// Propose reads the data and writes a grid that runs on it in about a minute at most.
func Propose(ctx context.Context, r Request) (*Proposal, error) {
	if r.Model != "" && !problem.ModelNamed(r.Model).FitsData() {
		return nil, mistake.Errorf("--model is %q, but must be %s", r.Model, ModelChoice)
	}
	c := &choices{Source: dataset.Source{Data: r.Data, Target: r.Target, Ignore: r.Ignore, Decimal: r.Decimal, Intercept: true}}
	survey, err := dataset.Describe(ctx, c.Source)
	if err != nil {
		return nil, err
	}
	label, err := c.chooseColumns(survey)
	if err != nil {
		return nil, err
	}
	c.chooseModel(label, survey.Format, r.Model)
	data, err := c.chooseScale(ctx, survey.Format)
	if err != nil {
		return nil, err
	}
	rows := data.Train.Rows
	if rows >= minHoldoutRows {
		c.Holdout = 0.2
	}
	outputs := max(1, len(data.Classes))
	entries := float64(outputs) * float64(len(data.Train.Values)) / float64(rows)
	c.Size = chooseSize(float64(rows)*(1-c.Holdout), entries, outputs*data.Train.Columns, data.Train.Sparse())

	name, _, _ := strings.Cut(filepath.Base(r.Data), ".")
	c.Name = cmp.Or(name, "data")
	if c.Path, err = pathFrom(r.Grid, r.Data); err != nil {
		return nil, err
	}
	text, err := c.write()
	return &Proposal{text, data.Notes}, err
}

// chooseScale gives unit length to the rows of a sparse matrix, whose entries share a unit as a table's
// columns do not. It returns the data stored as the runs will have it.
func (c *choices) chooseScale(ctx context.Context, format dataset.Format) (*dataset.Dataset, error) {
	c.Scale = "columns"
	if format == dataset.Table {
		return dataset.Load(ctx, c.Source)
	}
	unscaled := c.Source
	unscaled.Scale = "none"
	data, err := dataset.Load(ctx, unscaled)
	if err == nil && data.Train.Sparse() {
		c.Scale = "rows"
	}
	return data, err
}

// pathFrom spells the data's path as the grid file needs it.
func pathFrom(grid, data string) (string, error) {
	if filepath.IsAbs(data) || filepath.Dir(grid) == "." {
		return filepath.ToSlash(data), nil
	}
	folder, err := filepath.Abs(filepath.Dir(grid))
	if err != nil {
		return "", fmt.Errorf("finding %s: %w", grid, err)
	}
	absolute, err := filepath.Abs(data)
	if relative, failed := filepath.Rel(folder, absolute); failed == nil {
		return filepath.ToSlash(relative), err
	}
	return filepath.ToSlash(absolute), err
}
