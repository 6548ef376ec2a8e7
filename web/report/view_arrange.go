package report

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"tracker/web/report/lists"
)

// Arrangement is a view as one page follows it. Whatever changes one of the page's sections has a control here.
type Arrangement struct {
	Page
	// Address is the view without the choices that have stopped being valid. It keeps those of the other pages.
	Address  View
	Controls []Control
	// Idle is the keys of the parameters that the page varies, which it therefore cannot hold.
	Idle []string

	followed View     // the choices that act on the page
	drawn    []string // the labels of the methods that its heatmaps and curves show, the best first
	x, y     string   // its heatmaps' axes
}

// Control sets a key of the address to one of some values.
type Control struct {
	Selector
	Widget  Widget
	Section Section   // where it stands
	Changes []Section // on this page

	Pressed []string // of chips, the values that are chosen
	Colours []string // of chips, one for each option
	partner *Selector
}

// Widget is how a control looks.
type Widget int

const (
	Menu     Widget = iota
	CheckBox        // its options are unchecked, then checked
	Button          // it has two options, and shows the one that is not chosen
	Chips           // any of its options can be chosen together
)

// Sets is what else choosing a value sets. Of two menus that must differ, such as the axes,
// the other keeps its value, or else the two change places.
func (c Control) Sets(value string) url.Values {
	switch {
	case c.partner == nil:
		return nil
	case c.partner.Chosen == value:
		return url.Values{c.partner.Key: {c.Chosen}}
	}
	return url.Values{c.partner.Key: {c.partner.Chosen}}
}

// ViewOf is all that a section is drawn from, on the page and in its downloads.
func (a *Arrangement) ViewOf(section Section) View {
	view := a.followed.For(section)
	view.AllRanks, view.Details = false, false
	switch section {
	case StabilityMaps, DifferenceMap:
		view.X = a.x
		view.Y = a.y
		view.Methods = a.drawn
	case LeadingCurves, AllCurves, RivalCurves:
		view.Methods = a.drawn
	case RunCurves:
		view.Problem = a.run.View.Problem
		view.Pins = a.run.View.Pins
		view.PinsOnly = true
	}
	return view
}

// Drawn is how many methods the page's heatmaps and curves show.
func (a *Arrangement) Drawn() int { return len(a.drawn) }

// arranger takes a page through the choices, one after another.
type arranger struct {
	*Arrangement
	report *Report
	ctx    context.Context
	loaded *experiment
	err    error

	key     string // of the choice that is on offer
	curves  *curveChoices
	measure measure // that the latest menu of measures has chosen
}

// Arrange fits a view to a page.
func (r *Report) Arrange(ctx context.Context, page Page, view View) (*Arrangement, error) {
	a := &arranger{
		Arrangement: &Arrangement{Page: page, Address: view, followed: view.For(page.Sections...)}, report: r, ctx: ctx,
	}
	a.loaded = new(experiment) // for a run that no experiment holds
	if page.run == nil || len(page.run.Experiments) > 0 {
		sc, err := r.scope(ctx, a.followed)
		if errors.Is(err, errNoOrder) { // the page has a control to say otherwise
			a.respell("rank_order", Lowest)
			sc, err = r.scope(ctx, a.followed)
		}
		if err != nil {
			return nil, err
		}
		a.loaded = sc.experiment
	}
	a.Address.Experiment = a.loaded.Name
	a.followed.Experiment = a.loaded.Name
	for _, c := range choices {
		if c.offer != nil && c.actsOn(page.Sections...) && a.err == nil {
			a.follow(c)
		}
	}
	return a.Arrangement, a.err
}

// follow adds a choice's controls, and gives up the values that they do not offer.
func (a *arranger) follow(c choice) {
	a.key = c.key
	asked := slices.Sorted(maps.Keys(a.followed.Query()))
	controls := c.offer(a)
	query := a.followed.Query()
	for _, key := range lists.Filter(asked, c.owns) {
		i := slices.IndexFunc(controls, func(control Control) bool { return control.Key == key })
		var valid []string
		if i >= 0 {
			valid = controls[i].accept(query[key])
		}
		a.followed, _ = a.followed.With(key, valid...)
		// While a grid runs, a value may yet become valid.
		if !a.Partial && !slices.Contains(a.Idle, key) && a.scope().problem.pending == 0 {
			a.Address, _ = a.Address.With(key, valid...)
		}
	}
	for _, control := range controls {
		control.Changes = lists.Filter(a.Sections, func(s Section) bool { return c.actsOn(s) })
		control.Section = control.Changes[0]
		if c.heading {
			control.Section = Heading
		}
		a.Controls = append(a.Controls, control)
	}
}

// accept returns those of a key's values that the control shows.
func (c Control) accept(values []string) []string {
	if c.Widget == Chips {
		return c.Pressed
	}
	return lists.Filter(values, func(value string) bool { return value == c.Chosen })
}

// respell gives the choice on offer the value by which its control knows it.
func (a *arranger) respell(key, value string) {
	a.followed, _ = a.followed.With(key, value)
	a.Address, _ = a.Address.With(key, value)
}

// problems is those that the page shows.
func (a *arranger) problems() []*problemRuns {
	name := a.followed.Problem
	if a.run != nil {
		name = a.run.View.Problem
	}
	if name == "" && a.has(SummaryTable, SensitivityChart, RunsTable) {
		return a.loaded.problems
	}
	matching := lists.Filter(a.loaded.problems, func(p *problemRuns) bool { return name == "" || p.name == name })
	return matching[:min(len(matching), 1)]
}

// scope is of the page's problem. Of several it takes one that has tolerances to offer.
func (a *arranger) scope() *scope {
	problems := a.problems()
	judged := lists.Filter(problems, func(p *problemRuns) bool { return p.hasGap })
	return a.loaded.scope(a.followed, slices.Concat(judged, problems, []*problemRuns{outsideProblem("")})[0])
}
