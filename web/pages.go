package web

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/a-h/templ"
	"golang.org/x/sync/errgroup"

	"tracker/db"
	"tracker/templates"
	"tracker/web/report"
)

func homePage(r *request, database string) (templ.Component, error) {
	r.Title = "Experiments"
	if len(r.experiments) > 0 {
		sized, err := r.database.Experiments(r.ctx)
		return templates.Home(sized), err
	}
	run := "tracker run grid.toml"
	if database != "tracker.db" {
		run += " --db '" + strings.ReplaceAll(database, "'", `'\''`) + "'"
	}
	return templates.Welcome(database, "tracker init\n"+run), nil
}

func failurePage(r *request, err error) templ.Component {
	r.Title = map[int]string{
		http.StatusNotFound: "Not found", http.StatusBadRequest: "This view cannot be shown",
	}[status(err)]
	r.Title = cmp.Or(r.Title, "Something went wrong")
	r.Arranged = nil
	return templates.Failure(r.Title, err.Error(), r.waysOut())
}

// waysOut are the ways out of a view that cannot be shown. The first keep all but the choice that is at fault.
func (r *request) waysOut() (waysOut []templates.WayOut) {
	_, isTab := report.PageAt(r.Path)
	if r.report == nil || !isTab && !strings.HasPrefix(r.Path, "/runs/") {
		return nil
	}
	usable := func(query url.Values) bool {
		view, err := report.ParseView(query)
		if err == nil {
			_, err = r.report.Outline(r.ctx, view)
		}
		return err == nil
	}
	query := maps.Clone(r.query)
	query.Del("tolerance")
	if !usable(r.query) && usable(query) {
		view, _ := report.ParseView(query)
		waysOut = append(waysOut, templates.WayOut{Label: "Use the grid's own tolerance", URL: templates.Link(r.Path, view)})
	}
	fresh := report.View{Experiment: r.query.Get("experiment")}
	if isTab && len(r.query) > len(fresh.Query()) && usable(fresh.Query()) {
		waysOut = append(waysOut, templates.WayOut{Label: "Start this page afresh", URL: templates.Link(r.Path, fresh)})
	}
	return waysOut
}

// findExperiment finds the experiment that a view names, for the page's heading.
func (r *request) findExperiment(view report.View) error {
	outline, err := r.report.Outline(r.ctx, view)
	if err != nil {
		return err
	}
	r.Outline = outline
	r.Experiment = db.Experiment{Experiment: outline.Experiment}
	if i := slices.IndexFunc(r.experiments, func(e db.Experiment) bool { return e.ID == outline.Experiment.ID }); i >= 0 {
		r.Experiment = r.experiments[i]
	}
	r.Experiment.Runs = outline.Runs
	r.Experiment.Finished = outline.Finished
	r.Experiment.Unfinished = outline.Unfinished
	return nil
}

// arrange fits the request's view to a page.
func (r *request) arrange(page report.Page) error {
	arranged, err := r.report.Arrange(r.ctx, page, r.Address)
	if err != nil {
		return err
	}
	r.Arranged = arranged
	r.Address = arranged.Address
	r.Section = report.Heading
	r.Title = page.Title
	if r.Address.Experiment == "" { // a run that no experiment holds
		return nil
	}
	r.Title = r.Address.Experiment + " · " + page.Title
	return r.findExperiment(arranged.ViewOf(page.Sections[0]))
}

// within is the request for one section of its page.
func (r *request) within(section report.Section) *request {
	own := *r
	page := *r.Page
	own.Page = &page
	page.Section = section
	page.View = r.Arranged.ViewOf(section)
	return &own
}

func experimentPage(r *request, page report.Page) (templ.Component, error) {
	if err := r.arrange(page); err != nil {
		return nil, err
	}
	var drawing errgroup.Group
	sections := make([]templ.Component, len(page.Sections))
	for i, section := range page.Sections {
		drawing.Go(func() (err error) {
			sections[i], err = sectionBuilders[section](r.within(section))
			return err
		})
	}
	return templates.Sections(r.Page, sections), drawing.Wait()
}

func runPage(r *request) (templ.Component, error) {
	run, err := r.report.Details(r.ctx, path.Base(r.Path), r.View)
	if err != nil {
		return nil, err
	}
	if r.Address.Experiment != run.View.Experiment { // the other choices were made in another experiment
		r.Address = r.Address.For(report.RunCurves)
		r.Address.Experiment = run.View.Experiment
	}
	if err := r.arrange(run.Page()); err != nil {
		return nil, err
	}
	r = r.within(report.RunCurves)
	return templates.Run(r.Page, run, r.curves(wideBuckets)), nil
}
