// Package starter proposes a grid file for data files.
package starter

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"tracker/runner"
	"tracker/runner/grid"
	"tracker/runner/problem"
	"tracker/runner/support/mistake"
)

// Request names the data, and the choices that the user has already made for all of it.
type Request struct {
	Data    []string // as seen from the working folder
	Grid    string   // the file to be written, likewise
	Target  string
	Ignore  []string
	Model   string
	Decimal string
	Sheet   string
	Ask     Asker // nil where there is nobody to ask
}

// Asker has the user choose a file's label, and returns its place among the candidates.
type Asker func(file string, candidates []Candidate) (int, error)

// Proposal is a grid file's text, and notes on how the data was understood.
type Proposal struct {
	Text  string
	Notes []string
}

// draft is all that the grid file says.
type draft struct {
	Name     string
	Problems []*proposed
	Size     size
	Sweeps   []sweep
}

// Propose reads the data and writes a grid that runs on it in about a minute at most.
func Propose(ctx context.Context, r Request) (*Proposal, error) {
	if r.Model != "" && !problem.ModelNamed(r.Model).FitsData() {
		return nil, mistake.Errorf("--model is %q, but must be %s", r.Model, ModelChoice)
	}
	d := &draft{}
	for i, name := range namesFor(r.Data) {
		if slices.Contains(r.Data[:i], r.Data[i]) {
			return nil, mistake.Errorf("--data names %s twice", r.Data[i])
		}
		p, err := r.proposeProblem(ctx, r.Data[i])
		if err != nil {
			return nil, err
		}
		d.Problems = append(d.Problems, p)
		p.Name = name
	}
	d.Name = d.Problems[0].Name
	if len(d.Problems) > 1 {
		d.Name = fmt.Sprintf("%s and %d more", d.Name, len(d.Problems)-1)
	}
	loaded, err := d.load(ctx, r.Grid)
	if err != nil {
		return nil, err
	}
	if err := d.fit(ctx, r.Grid, loaded); err != nil {
		return nil, err
	}
	proposal := &Proposal{}
	for i, p := range d.Problems {
		proposal.Notes = slices.Concat(proposal.Notes, loaded[i].Record.DataNotes, p.doubts())
	}
	proposal.Text, err = d.write("grid")
	return proposal, err
}

// load loads the problems from their text, as `tracker run` will.
func (d *draft) load(ctx context.Context, path string) (loaded []*problem.Problem, err error) {
	g, err := d.parse(path, "problems alone")
	if err != nil {
		return nil, err
	}
	var loader problem.Loader
	for _, spec := range g.Problems {
		spec.Where = "" // that file does not exist yet
		p, err := loader.Load(ctx, spec)
		if err != nil {
			return nil, err
		}
		loaded = append(loaded, p)
	}
	return loaded, nil
}

// fit chooses the sweeps and the budget, by the runner's estimate of their work.
func (d *draft) fit(ctx context.Context, path string, loaded []*problem.Problem) error {
	var shapes []shape
	for _, p := range loaded {
		shapes = append(shapes, shapeOf(p))
	}
	estimator, err := runner.NewEstimator(loaded)
	if err != nil {
		return err
	}
	chosen, err := chooseSize(shapes, func(z size) (runner.Estimate, error) {
		d.Size = z
		d.Sweeps = chooseSweeps(shapes, z)
		g, err := d.parse(path, "grid")
		if err != nil {
			return runner.Estimate{}, err
		}
		return estimator.Estimate(ctx, g)
	})
	d.Size = chosen
	d.Sweeps = chooseSweeps(shapes, chosen)
	return err
}

func (d *draft) parse(path, part string) (*grid.Grid, error) {
	text, err := d.write(part)
	if err != nil {
		return nil, err
	}
	return grid.Parse(path, []byte(text))
}

// doubts tells what was left out and what was guessed.
func (p *proposed) doubts() (notes []string) {
	for _, why := range p.IgnoreWhy {
		notes = append(notes, fmt.Sprintf("%s: ignored: %s", p.Data, why))
	}
	if p.Rivals == nil {
		return notes
	}
	notes = append(notes,
		p.Data+": the label is a guess. To choose another, run init with --target COLUMN. The candidates are:")
	for _, c := range p.Rivals {
		notes = append(notes, "  "+c.String())
	}
	return notes
}

// namesFor names problems by their files: without folder and endings, unless two would then be alike.
func namesFor(paths []string) []string {
	stem := func(path string) string {
		name, _, _ := strings.Cut(filepath.Base(path), ".")
		return cmp.Or(name, "data")
	}
	for _, shorten := range []func(string) string{stem, filepath.Base} {
		var names []string
		for _, path := range paths {
			if name := shorten(path); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if len(names) == len(paths) {
			return names
		}
	}
	return paths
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
