package oracle

import (
	"bytes"
	"encoding/json"
	"math"
	"os/exec"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/engine"
	"tracker/runner/problem"
	"tracker/runner/support/testkit"
)

// plainProblem is a problem as as_numpy.py reads it.
type plainProblem struct {
	Model  string
	A      [][]float64
	B      []float64
	L2, L1 float64
}

func plainly(p *problem.Problem) plainProblem {
	plain := plainProblem{Model: p.Model.Name, L2: p.L2, L1: p.L1}
	if p.Data == nil {
		plain.A, plain.B = [][]float64{p.Quadratic.Eigenvalues}, p.Quadratic.B
		return plain
	}
	train := p.Data.Train
	for i := range train.Rows {
		indices, row := train.Row(i)
		if values := row; train.Sparse() {
			row = make([]float64, train.Columns)
			for k, j := range indices {
				row[j] = values[k]
			}
		}
		plain.A = append(plain.A, row)
	}
	plain.B = train.Labels
	return plain
}

// plainRun is a trial, and the iterations at which it is read.
type plainRun struct {
	trial
	L, Mu      float64
	Iterations []int64
}

func TestRandomRulesEqualTheirLinesInNumPy(t *testing.T) {
	python, all := testkit.Python(t), problems(t)
	var input struct {
		Problems []plainProblem
		Runs     []plainRun
	}
	for _, p := range all {
		input.Problems = append(input.Problems, plainly(p))
	}
	var ours [][]reading
	ready := prepared(t, all, "")
	for seed := range *ruleCount {
		c, r := newTrial(seed, all)
		spec := c.spec(t, all[c.Problem])
		run := plainRun{c, spec.Shared.L, spec.Shared.Mu, []int64{1, 2 + r.Int64N(c.Steps-2), c.Steps}}
		pack := engine.NewPack(ready[c.Problem], spec, []engine.Lane{c.Lane})
		var readings []reading
		for _, iteration := range run.Iterations {
			readings = append(readings, c.readAt(t, pack, iteration, 0))
		}
		input.Runs, ours = append(input.Runs, run), append(ours, readings)
	}

	var theirs [][]reading
	askPython(t, python, input, &theirs)
	worst := 0.0
	for i, run := range input.Runs {
		for k, got := range ours[i] {
			want := theirs[i][k]
			off := max(difference(got.X, want.X), difference(got.Logged, want.Logged))
			if !(off <= 1e-11) || got.Work != want.Work {
				t.Errorf("after %d steps the numbers are %g from NumPy's, and %d rows are read for its %d\n%v",
					got.Iteration, off, got.Work, want.Work, run.trial)
				break
			}
			worst = max(worst, off)
		}
	}
	t.Logf("the greatest difference is %.1e", worst)
}

// difference is relative to the greatest entry or, where a rule's terms of about unit size cancel, to a hundredth.
func difference(got, want []float64) float64 {
	if floats.HasNaN(got) {
		return math.NaN()
	}
	return floats.Distance(got, want, math.Inf(1)) / max(floats.Norm(want, math.Inf(1)), 0.01)
}

func askPython(t *testing.T, python string, input, output any) {
	text, err := json.Marshal(input)
	if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), python, "-B", "as_numpy.py")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(text), &stderr
	if text, err = cmd.Output(); err == nil {
		err = json.Unmarshal(text, output)
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
}
