package web

import (
	"github.com/a-h/templ"

	"tracker/runner/support/mistake"
	"tracker/templates"
	"tracker/web/report"
)

// sectionBuilders draw the sections of an experiment's pages, each from its request's View alone.
var sectionBuilders = map[report.Section]builder{
	report.RankingTable:     rankingSection,
	report.StabilityMaps:    stabilitySection,
	report.LeadingCurves:    sideCurvesSection,
	report.SummaryTable:     summarySection,
	report.AllCurves:        curvesSection,
	report.Comparison:       comparisonSection,
	report.AccuracyChart:    accuracySection,
	report.DifferenceMap:    differenceSection,
	report.RivalCurves:      sideCurvesSection,
	report.SensitivityChart: sensitivitySection,
	report.RunsTable:        runsSection,
	report.Setup:            func(r *request) (templ.Component, error) { return templates.Setup(r.Page), nil },
}

func rankingSection(r *request) (templ.Component, error) {
	view := r.View
	view.Problem = r.Outline.ProblemName
	answers, err := r.report.Answers(r.ctx, view)
	if err != nil {
		return nil, err
	}
	return templates.Answer(r.Page, &answers[0]), nil
}

func stabilitySection(r *request) (templ.Component, error) {
	heatmaps, err := r.report.Heatmaps(r.ctx, r.View)
	if err != nil {
		return nil, err
	}
	stability, err := r.withTheory(heatmaps)
	return templates.Heatmaps(r.Page, "Stability", "heatmap", stability), err
}

// withTheory gathers the overlays of heatmaps. A served page leaves the slow ones to a later request.
func (r *request) withTheory(heatmaps *report.Heatmaps) (templates.Stability, error) {
	s := templates.Stability{Heatmaps: heatmaps}
	for _, panel := range heatmaps.Panels {
		s.Theory.Overlays = append(s.Theory.Overlays, panel.Overlays...)
	}
	if !heatmaps.MeanSquare || r.View.NoTheory {
		return s, nil
	}
	view := r.View
	view.Colour = ""
	view.Cells = "" // so that a new colouring or zoom fetches nothing
	if !r.Saved {
		s.SlowTheory = templates.Link("/theory", view)
		return s, nil
	}
	slow, err := r.report.MeanSquare(r.ctx, view)
	if err != nil {
		return s, err
	}
	s.Theory = report.Theory{Overlays: append(s.Theory.Overlays, slow.Overlays...), Notes: slow.Notes}
	return s, nil
}

func differenceSection(r *request) (templ.Component, error) {
	heatmaps, err := r.report.Difference(r.ctx, r.View)
	return templates.Heatmaps(r.Page, "Where one beats the other", "difference",
		templates.Stability{Heatmaps: heatmaps}), err
}

// Curves are thinned to about a bucket for every two pixels, and further in a saved report.
const (
	wideBuckets  = 500
	sideBuckets  = 250
	savedBuckets = 100
)

// curves fails on its own, so that the rest of a page still shows.
func (r *request) curves(buckets int) templates.Curves {
	view := r.View
	view.Buckets = buckets
	if r.Saved {
		view.Buckets = savedBuckets
	}
	convergence, err := r.report.Convergence(r.ctx, view)
	return templates.Curves{Convergence: convergence, Failure: err}
}

func curvesSection(r *request) (templ.Component, error) {
	return templates.Convergence(r.Page, r.curves(wideBuckets)), nil
}

func sideCurvesSection(r *request) (templ.Component, error) {
	return templates.SideCurves(r.Page, r.curves(sideBuckets)), nil
}

func comparisonSection(r *request) (templ.Component, error) {
	if r.Saved {
		return templ.NopComponent, nil
	}
	if r.View.Compared == "" {
		return templates.Comparison(r.Page, nil, nil), nil
	}
	answers, err := r.report.Answers(r.ctx, report.View{Experiment: r.View.Compared, Tolerance: r.View.Tolerance})
	if mistake.Is(err) {
		return templates.Comparison(r.Page, nil, err), nil
	}
	return templates.Comparison(r.Page, answers, nil), err
}

func sensitivitySection(r *request) (templ.Component, error) {
	sensitivity, err := r.report.Sensitivity(r.ctx, r.View)
	return templates.Sensitivity(r.Page, sensitivity), err
}

func accuracySection(r *request) (templ.Component, error) {
	accuracy, err := r.report.Accuracy(r.ctx, r.View)
	return templates.Accuracy(r.Page, accuracy), err
}

func summarySection(r *request) (templ.Component, error) {
	summary, err := r.report.Summary(r.ctx, r.View)
	return templates.Summary(r.Page, summary), err
}

func runsSection(r *request) (templ.Component, error) {
	table, err := r.report.Runs(r.ctx, r.View)
	var complaint error
	if mistake.Is(err) && r.View.Filter != "" {
		// The reader needs the page to mend the filter, and its download is of the table that it shows.
		r.View.Filter = ""
		complaint = err
		table, err = r.report.Runs(r.ctx, r.View)
	}
	return templates.Runs(r.Page, table, complaint), err
}
