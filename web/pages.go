package web

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"tracker/db"
	"tracker/runner/mistake"
	"tracker/templates"
	"tracker/web/report"
)

func homePage(r *request, database string) templ.Component {
	r.Title = "Experiments"
	if len(r.experiments) > 0 {
		return templates.Home(r.experiments)
	}
	run := "tracker run grid.toml"
	if database != "tracker.db" {
		run += " --db '" + strings.ReplaceAll(database, "'", `'\''`) + "'"
	}
	return templates.Welcome(database, "tracker init\n"+run)
}

func failurePage(r *request, err error) templ.Component {
	r.Title = map[int]string{http.StatusNotFound: "Not found", http.StatusBadRequest: "This view cannot be shown"}[status(err)]
	r.Title = cmp.Or(r.Title, "Something went wrong")
	return templates.Failure(r.Title, err.Error(), r.retreats())
}

// retreats are the ways out of a view that cannot be shown. The first keep all but the choice that is at fault.
func (r *request) retreats() (retreats []templates.Retreat) {
	ofExperiment := experimentPages[r.Path] != nil
	if r.report == nil || !ofExperiment && !strings.HasPrefix(r.Path, "/runs/") {
		return nil
	}
	usable := func(query url.Values) bool {
		view, err := report.ParseView(query)
		if err == nil {
			_, err = r.report.Outline(r.ctx, view)
		}
		return err == nil
	}
	for _, mend := range []struct{ key, value, label string }{
		{"tolerance", "", "Use the grid's own tolerance"},
		{"rank_order", report.Lowest, "Rank by its lowest"},
		{"rank_order", report.Highest, "Rank by its highest"},
	} {
		query := maps.Clone(r.query)
		query.Set(mend.key, mend.value)
		if !usable(r.query) && usable(query) {
			view, _ := report.ParseView(query)
			retreats = append(retreats, templates.Retreat{Label: mend.label, URL: templates.Link(r.Path, view)})
		}
	}
	if ofExperiment && len(r.query) > 1 {
		fresh := templates.Link(r.Path, report.View{Experiment: r.query.Get("experiment")})
		retreats = append(retreats, templates.Retreat{Label: "Start this page afresh", URL: fresh})
	}
	return retreats
}

// enter starts a page of the view's experiment.
func (r *request) enter(title string) error {
	outline, err := r.report.Outline(r.ctx, r.View)
	if err != nil {
		return err
	}
	r.Outline, r.View.Experiment = outline, outline.Experiment.Name
	r.Title = outline.Experiment.Name + " · " + title
	r.Experiment = db.Experiment{Experiment: outline.Experiment}
	if i := slices.IndexFunc(r.experiments, func(e db.Experiment) bool { return e.ID == outline.Experiment.ID }); i >= 0 {
		r.Experiment = r.experiments[i]
	}
	r.Experiment.Runs, r.Experiment.Finished = outline.Runs, outline.Finished
	return nil
}

// answer ranks the methods on the problem that the page shows.
func (r *request) answer() (*report.Answer, error) {
	view := r.View
	view.Problem = r.Outline.ProblemName
	answers, err := r.report.Answers(r.ctx, view)
	if err != nil {
		return nil, err
	}
	return &answers[0], nil
}

// Curves are thinned to about a bucket for every two pixels, and further in a saved report.
const (
	wideBuckets  = 500
	sideBuckets  = 250
	savedBuckets = 100
)

// curves fails on its own, so that the rest of a page still shows.
func (r *request) curves(view report.View, buckets int) templates.Curves {
	if !r.Saved {
		return r.drawCurves(view, buckets)
	}
	view.Colour, view.Baseline, view.X, view.Y, view.A, view.B = "", "", "", "", "", ""
	key := view.Query().Encode()
	curves, drawn := r.drawn.Load(key)
	if !drawn {
		curves = r.drawCurves(view, savedBuckets)
		r.drawn.Store(key, curves)
	}
	return curves.(templates.Curves)
}

func (r *request) drawCurves(view report.View, buckets int) templates.Curves {
	view.Buckets = buckets
	convergence, err := r.report.Convergence(r.ctx, view)
	if err != nil {
		return templates.Curves{Failure: err}
	}
	return templates.Curves{Convergence: convergence}
}

func overviewPage(r *request) (templ.Component, error) {
	if err := r.enter("Overview"); err != nil {
		return nil, err
	}
	curves := make(chan templates.Curves, 1)
	go func(view report.View) { curves <- r.curves(view, sideBuckets) }(r.View)
	answer, err := r.answer()
	if err != nil {
		return nil, err
	}
	heatmaps, err := r.report.Heatmaps(r.ctx, r.View)
	if err != nil {
		return nil, err
	}
	stability, err := r.withTheory(heatmaps)
	if err != nil {
		return nil, err
	}
	shown := <-curves
	r.heatmaps = heatmaps
	r.offer(slices.Concat(stability.Controls(), shown.Controls()), shown.Switches(r.View))
	r.offer(append(r.RankControls(), templates.AnswerBaseline(answer)), nil)
	return templates.Overview(r.Page, answer, stability, shown), nil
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
	v := r.View
	v = report.View{
		Experiment: v.Experiment, Problem: v.Problem, Methods: v.Methods, X: v.X, Y: v.Y, Select: v.Select,
		Tolerance: v.Tolerance, Rank: v.Rank, RankAtBest: v.RankAtBest, RankOrder: v.RankOrder,
	}
	if !r.Saved {
		s.SlowTheory = templates.Link("/theory", v)
		return s, nil
	}
	slow, err := r.report.MeanSquare(r.ctx, v)
	if err != nil {
		return s, err
	}
	s.Theory = report.Theory{Overlays: append(s.Theory.Overlays, slow.Overlays...), Notes: slow.Notes}
	return s, nil
}

func convergencePage(r *request) (templ.Component, error) {
	if err := r.enter("Convergence"); err != nil {
		return nil, err
	}
	other := templates.Comparison{Chosen: r.query.Get("with")}
	for _, e := range r.experiments {
		if e.Name != r.View.Experiment && !r.Saved {
			other.Experiments = append(other.Experiments, e.Name)
		}
	}
	if slices.Contains(other.Experiments, other.Chosen) {
		var err error
		other.Answers, err = r.report.Answers(r.ctx, report.View{Experiment: other.Chosen, Tolerance: r.View.Tolerance})
		if mistake.Is(err) {
			other.Failure = err
		} else if err != nil {
			return nil, err
		}
	}
	curves := r.curves(r.View, wideBuckets)
	r.offer(curves.Controls(), curves.Switches(r.View))
	return templates.Convergence(r.Page, curves, other), nil
}

func differencePage(r *request) (templ.Component, error) {
	if err := r.enter("Difference"); err != nil {
		return nil, err
	}
	heatmaps, err := r.report.Difference(r.ctx, r.View)
	if err != nil {
		return nil, err
	}
	rivals := r.View
	rivals.Methods = nil
	for _, method := range r.Outline.Methods {
		if is := func(label string) bool { return label == method.Name || strings.HasPrefix(label, method.Name+" (") }; is(heatmaps.A) || is(heatmaps.B) {
			rivals.Methods = append(rivals.Methods, method.Name)
		}
	}
	stability, curves := templates.Stability{Heatmaps: heatmaps}, r.curves(rivals, sideBuckets)
	r.offer(slices.Concat(stability.RivalControls(), stability.Controls(), curves.Controls()), curves.Switches(r.View))
	return templates.Difference(r.Page, stability, curves), nil
}

func sensitivityPage(r *request) (templ.Component, error) {
	if err := r.enter("Sensitivity"); err != nil {
		return nil, err
	}
	sensitivity, err := r.report.Sensitivity(r.ctx, r.View)
	if err != nil {
		return nil, err
	}
	r.offer(templates.SensitivityControls(sensitivity), nil)
	return templates.Sensitivity(r.Page, sensitivity), nil
}

func accuracyPage(r *request) (templ.Component, error) {
	if err := r.enter("Accuracy"); err != nil {
		return nil, err
	}
	accuracy, err := r.report.Accuracy(r.ctx, r.View)
	if err != nil {
		return nil, err
	}
	return templates.Accuracy(r.Page, accuracy), nil
}

func summaryPage(r *request) (templ.Component, error) {
	if err := r.enter("Summary"); err != nil {
		return nil, err
	}
	summary, err := r.report.Summary(r.ctx, r.View)
	if err != nil {
		return nil, err
	}
	r.offer(append(r.RankControls(), templates.SummaryBaseline(summary)), nil)
	return templates.Summary(r.Page, summary), nil
}

func runsPage(r *request) (templ.Component, error) {
	if err := r.enter("Runs"); err != nil {
		return nil, err
	}
	table, err := r.report.Runs(r.ctx, r.View)
	var complaint error
	if mistake.Is(err) && r.View.Filter != "" {
		// The reader needs the page to mend the filter.
		unfiltered := r.View
		unfiltered.Filter, complaint = "", err
		table, err = r.report.Runs(r.ctx, unfiltered)
	}
	if err != nil {
		return nil, err
	}
	return templates.Runs(r.Page, table, complaint), nil
}

func runPage(r *request) (templ.Component, error) {
	run, err := r.report.Details(r.ctx, path.Base(r.Path), r.View)
	if errors.Is(err, db.ErrNotFound) {
		return nil, fmt.Errorf("%w; a run that is logged from outside appears when it ends", err)
	} else if err != nil {
		return nil, err
	}
	r.Title = run.Label + " " + run.Setting
	r.View.Experiment, r.View.Problem, r.View.Pins, r.View.PinsOnly = run.View.Experiment, run.View.Problem, run.View.Pins, run.View.PinsOnly
	return templates.Run(r.Page, run, r.curves(r.View, wideBuckets)), nil
}

func setupPage(r *request) (templ.Component, error) {
	if err := r.enter("Set-up"); err != nil {
		return nil, err
	}
	return templates.Setup(r.Page), nil
}
