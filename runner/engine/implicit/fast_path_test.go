package implicit

import (
	"testing"

	"tracker/runner/engine/predict"
	"tracker/runner/engine/sampling"
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// Each way to take a joint step leaves what it cannot solve to a slower one. So a way that is broken, or never
// tried, may still give the right step, and only this test shows it.
func TestAnEasyJointStepIsTakenTheFastestWay(t *testing.T) {
	const features = 20
	for _, c := range []struct {
		model *problem.Model
		rows  int
		l1    float64
		want  string
	}{
		{problem.Linear, 30, 0, "in the spectrum"},
		{problem.Logistic, 10, 0, "in the row space"},
		{problem.Logistic, 30, 0, "by Newton's method"},
		{problem.Linear, 30, 0.01, "by Newton's method"},
	} {
		p, err := problem.Load(t.Context(),
			problem.Spec{Model: c.model, Rows: c.rows, Features: features, L1: problem.Penalty{Weight: c.l1}})
		if err != nil {
			t.Fatal(err)
		}
		k, _ := lanes.Choose("")
		all := lanes.Counting(features)
		train := &sampling.Batch{Examples: p.Data.Train, ColumnList: all, WeightList: all, Norms: lanes.Ones[:c.rows]}
		loss := predict.NewLoss(p, k, make([]float64, c.rows))
		s := NewSolver(NewProblem(p, k, train, 1e24),
			Options{Width: 1, Joint: true, Loss: &loss, RowBlocks: &predict.RowBlocks{Kernels: k}})
		s.Start.Resize(features, 1)
		s.FoldInL2([]float64{2})
		if err := s.Solve(t.Context(), train); err != nil {
			t.Fatal(err)
		}

		got := "in the spectrum"
		switch {
		case s.precise.b != nil:
			got = "in double-double arithmetic"
		case s.newton.b == train:
			got = "by Newton's method"
		case s.newton.b != nil:
			got = "in the row space"
		}
		if got != c.want {
			t.Errorf("%s on %d rows, l1 %g: it is taken %s, not %s", c.model, c.rows, c.l1, got, c.want)
		}
	}
}
