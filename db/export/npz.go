package export

import (
	"context"
	"maps"

	"gonum.org/v1/gonum/mat"

	"tracker/db"
	"tracker/runner/dataset"
	"tracker/runner/problem"
)

// denseLimit is the most cells of a sparse matrix that is also written in full.
const denseLimit = 1 << 25

// Data writes a problem as the methods see it, scaled, split and labelled, as a NumPy .npz file.
// It returns the problem's name. The problem is found as by db.FindProblem.
func Data(ctx context.Context, d *db.DB, path, experiment, reference string, force bool) (string, error) {
	if err := checkTarget(d, path, force); err != nil {
		return "", err
	}
	found, err := d.FindProblem(ctx, experiment, reference)
	if err != nil {
		return "", err
	}
	p, err := problem.Restore(ctx, found)
	if err != nil {
		return "", err
	}
	if !problem.Current(found) { // another version's optimum may be wrong
		if err := p.Solve(ctx); err != nil {
			return "", err
		}
	}
	arrays := arraysOf(p)
	return found.Name, replace(d, path, force, func(file *output) error { return writeArchive(ctx, file, arrays) })
}

func arraysOf(p *problem.Problem) map[string]any {
	arrays := map[string]any{
		"problem": p.Record.Name, "model": p.Model.Name, "l2": p.L2, "l1": p.L1,
	}
	if p.Network == nil {
		addSolution(arrays, p)
	} else {
		arrays["baseline"] = p.Baselines()
	}
	if p.Quadratic != nil {
		arrays["eigenvalues"], arrays["b"], arrays["noise"] = p.Quadratic.Eigenvalues, p.Quadratic.B, p.Quadratic.Noise
		return arrays
	}
	var shifts, scales []float64
	for _, column := range p.Data.Columns {
		shifts, scales = append(shifts, column.Shift), append(scales, column.Scale)
	}
	arrays["shift"], arrays["scale"] = shifts, scales
	if p.Graph != nil {
		var from, to []int32
		for _, edge := range p.Graph.Edges {
			from, to = append(from, edge[0]), append(to, edge[1])
		}
		arrays["fused"], arrays["edges_from"], arrays["edges_to"] = p.Fused, from, to
	}
	if p.Classes > 0 {
		arrays[problem.ClassesArray] = p.Data.Classes
	}
	addExamples(arrays, &p.Given.Train, "")
	if p.Given.Test != nil {
		addExamples(arrays, p.Given.Test, "_test")
	}
	return arrays
}

func addSolution(arrays map[string]any, p *problem.Problem) {
	features := make([]int64, p.Columns())
	for j := range features {
		features[j] = p.Record.Optimum[j].Feature
	}
	shown := func(x []float64) any {
		if p.Classes > 0 {
			return mat.NewDense(p.Classes, p.Columns(), p.Weights(x))
		}
		return p.Weights(x)
	}
	maps.Copy(arrays, map[string]any{
		"features": features, "start": shown(make([]float64, p.Dimension())),
		"optimum": shown(p.Optimum()), "optimal_objective": p.Record.OptimalObjective,
		"smoothness": p.Record.Smoothness, "row_smoothness": p.Record.RowSmoothness,
		"strong_convexity": p.Record.StrongConvexity,
	})
}

func addExamples(arrays map[string]any, e *dataset.Examples, suffix string) {
	arrays["y"+suffix] = e.Labels
	if cells := e.Rows * e.Columns; !e.Sparse() || cells > 0 && cells <= denseLimit {
		arrays["X"+suffix] = mat.NewDense(e.Rows, e.Columns, e.Dense())
	}
	if !e.Sparse() {
		return
	}
	starts := make([]int64, len(e.Starts))
	for i, start := range e.Starts {
		starts[i] = int64(start)
	}
	// These are the names that scipy.sparse.load_npz reads.
	arrays["format"], arrays["shape"+suffix] = "csr", []int64{int64(e.Rows), int64(e.Columns)}
	arrays["data"+suffix], arrays["indices"+suffix], arrays["indptr"+suffix] = e.Values, e.Indices, starts
}
