package report_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"tracker/runner/grid"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
	"tracker/web/report"
)

func TestRunsAreFilteredSortedAndPaged(t *testing.T) {
	f := holding(t, slices.Concat(
		sweep("sgd", reaching(5), diverged, reaching(2), nil),
		[]made{{method: "sgdm", eta: 0.46415888336, beta: 0.9, gaps: stable}},
		sweep("saga", slices.Repeat([][]float64{stable}, 100)...),
	)...)
	for query, want := range map[string][]int64{
		"method=sgd&sort=passes_to_tolerance":            {3, 1, 2, 4},
		"method=sgd&sort=passes_to_tolerance&order=desc": {1, 3, 2, 4},
		"filter=sgd":                                  {1, 2, 3, 4},
		"filter=SGD+eta+>%3D+2,+eta!%3D3":             {2, 4},
		"filter=η%3D0.4642":                           {5},
		"filter=beta>0":                               {5},
		"filter=converged":                            {1, 3},
		"filter=gd+tolerance%3D1e-6+outcome%3Dstable": {5},
		"outcome=pending":                             {4},
		"filter=η+≥+3+sgd":                            {3, 4},
		"filter=eta%3D0.464":                          {5},
		"filter=eta%3D0.464/L":                        {5},
		"filter=eta<0.464":                            nil,
		"filter=sgd+sgdm+eta<2":                       {1, 5},
		"filter=method%3DSGDM":                        {5},
		"filter=lr>%3D100":                            {105},
		"filter=momentum%3D0.9":                       {5},
		"filter=sgd+converged+diverged+bowl":          {1, 2, 3},
		"page=99":                                     {101, 102, 103, 104, 105},
	} {
		var got []int64
		for _, row := range must(f.Runs(t.Context(), viewOf(query))).Rows {
			got = append(got, row.ID)
		}
		same(t, query, got, want)
	}
	for _, query := range []string{
		"filter=etta>1", "filter=sdg", "filter=method%3Dsdg", "filter=eta>big", "filter=eta>", "sort=colour",
	} {
		if _, err := f.Runs(t.Context(), viewOf(query)); !mistake.Is(err) {
			t.Errorf("%s: %v", query, err)
		}
	}
	var all strings.Builder
	must(0, f.RunsCSV(t.Context(), viewOf(""), &all))
	same(t, "lines of CSV", strings.Count(all.String(), "\n"), 106)
	mentions(t, []string{all.String()}, ",0.46415888336,")
}

func TestARunsDetails(t *testing.T) {
	f := holding(t, seeds("sgd", stable, diverged)...)
	details := must(f.Details(t.Context(), "2", report.View{}))
	same(t, "siblings", details.Siblings, []report.Sibling{
		{ID: 1, Seed: 1, Outcome: report.Stable}, {ID: 2, Seed: 2, Outcome: report.Diverged},
	})
	family := slices.Collect(must(grid.Parse("grid.toml", []byte(details.Snippet))).Families)[0]
	same(t, "snippet", []any{
		family.Method.Name, family.Etas, family.Seeds.Count(), family.Seeds.At(0),
	}, []any{"sgd", []float64{1}, 1, int64(2)})
	curves := must(f.Convergence(t.Context(), details.View)).Curves
	same(t, "curve", []any{len(curves), curves[0].Lines[0].Run}, []any{1, int64(2)})
}

func TestWhatIsNotThere(t *testing.T) {
	_, empty := newFixture(t).Outline(t.Context(), report.View{})
	f := holding(t, sweep("sgd", stable)...)
	_, run := f.Details(t.Context(), "7", report.View{})
	_, rival := f.Difference(t.Context(), viewOf("a=sdg"))
	errs := []error{empty, run, rival}
	for _, query := range []string{"experiment=x", "problem=x", "method=x"} {
		_, err := f.Heatmaps(t.Context(), viewOf(query))
		errs = append(errs, err)
	}
	for i, err := range errs {
		if !errors.Is(err, report.ErrNotFound) || !mistake.Is(err) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestARunsTitleHasEveryParameterThatWasSwept(t *testing.T) {
	runs := sweep("sgd", stable, stable)
	runs[0].settings = `,"batch":5`
	runs[1].settings = `,"batch":20`
	same(t, "setting", must(holding(t, runs...).Details(t.Context(), "1", viewOf(""))).Setting, "η = 1, batch = 5")
}

func TestSetUpCountsTheClassesOfSyntheticData(t *testing.T) {
	synthetic := problemNamed("blobs", 0.1)
	synthetic.Settings = `{"model":"softmax","rows":10,"features":2,"classes":4}`
	f := newFixture(t)
	f.record("grid", []record.Problem{synthetic}, sweep("sgd", stable))
	facts := must(f.Outline(t.Context(), viewOf(""))).Facts
	if !slices.Contains(facts, report.Fact{Label: "classes", Value: "4"}) {
		t.Errorf("the facts are %v", facts)
	}
}
