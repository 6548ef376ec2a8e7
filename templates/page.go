// Package templates holds the report's pages. A control only sets a key of the address; the scripts
// then fetch the page for that address.
package templates

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"

	"github.com/a-h/templ"

	"tracker/db"
	"tracker/web/report"
)

//go:generate go tool templ generate -path ..

// Page is what every page is given.
type Page struct {
	Title   string
	Path    string
	View    report.View
	Assets  string   // the path that they are served under
	Scripts []string // the modules' names
	Changes string   // the state of the database that the page shows
	Saved   bool     // it is written into a file, and has no server

	// These two are set on the pages of an experiment.
	Experiment db.Experiment
	Outline    *report.Outline
}

// Link is the address of a view.
func Link(path string, view report.View) string {
	return (&url.URL{Path: path, RawQuery: view.Query().Encode()}).String()
}

// tab links to another page of the experiment, keeping the choices that are not tied to this one.
func (p *Page) tab(path string) string {
	view := p.View
	view.From, view.To, view.Page = 0, 0, 0
	if path != "/convergence" {
		view.PinsOnly = false
	}
	return Link(path, view)
}

// with links to this page with one key changed to a value that is known to be good.
func (p *Page) with(key, value string) string {
	view, _ := p.View.With(key, value)
	return Link(p.Path, view)
}

func (p *Page) download(kind, format string) string {
	return Link("/download/"+kind+"."+format, p.View)
}

// runLink names the experiment, since those that share a run may have their own paths and names for its data.
func (p *Page) runLink(id int64) string {
	return Link(fmt.Sprint("/runs/", id), report.View{Experiment: cmp.Or(p.Experiment.Name, p.View.Experiment), Tolerance: p.View.Tolerance})
}

// Control is a menu that sets a key of the address.
type Control struct {
	Key, Label string
	Chosen     string
	Options    []report.Option
	Clears     string // the keys that a new choice leaves without meaning; "at." stands for all that start so
}

// Switch is a check box that sets a key of the address. An empty value is the key's default.
type Switch struct {
	Key, Label string
	On, Off    string
	Checked    bool
}

func options(values ...string) []report.Option {
	list := make([]report.Option, len(values))
	for i, value := range values {
		list[i] = report.Option{Value: value, Label: value}
	}
	return list
}

func selector(s report.Selector) Control {
	return Control{Key: s.Key, Label: s.Label, Chosen: s.Chosen, Options: s.Options}
}

// Problems is the menu of an experiment's problems. It is empty on a page that shows them all.
func (p *Page) Problems() Control {
	c := Control{Key: "problem", Label: "Problem", Chosen: p.Outline.ProblemName, Options: options(p.Outline.Problems...),
		Clears: "at. x y a b from to cells page pin method metric colour baseline rank rank_at rank_order"}
	switch {
	case p.Path == "/sensitivity", p.Path == "/summary":
		return Control{}
	case p.Path == "/runs" && len(c.Options) > 1:
		c.Chosen = p.View.Problem
		c.Options = append([]report.Option{{Label: "all"}}, c.Options...)
	}
	return c
}

// Criteria are the menus that say what makes a run good, as far as they act on this page.
func (p *Page) Criteria() []Control {
	tolerance := selector(p.Outline.Tolerance)
	tolerance.Clears = "page"
	if p.Path == "/runs" || p.Path == "/accuracy" {
		return []Control{tolerance}
	}
	return append([]Control{tolerance}, p.RankControls()...)
}

// RankControls are the menus that say what to rank by.
func (p *Page) RankControls() (controls []Control) {
	for _, menu := range p.Outline.Ranking {
		controls = append(controls, selector(menu))
	}
	controls[0].Clears = "rank_at rank_order baseline"
	return controls
}

// Retreat is a link from a view that cannot be shown to one that can.
type Retreat struct{ Label, URL string }

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

func dashArray(dash []float64) string {
	return cmp.Or(strings.Trim(fmt.Sprint(dash), "[]"), "none")
}

// elementID keeps a user's words out of an element's id.
func elementID(kind, name string) string { return fmt.Sprintf("%s-%x", kind, name) }

func current(is bool) templ.Attributes {
	if is {
		return templ.Attributes{"aria-current": "page"}
	}
	return nil
}
