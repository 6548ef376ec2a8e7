// Package templates holds the report's pages. A control only sets a key of the address; the scripts
// then fetch the page for that address.
package templates

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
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
	Address report.View // all that the reader has chosen, which links keep
	View    report.View // what the section is drawn from, which its downloads take
	Section report.Section
	Assets  string   // the path that they are served under
	Scripts []string // the modules' names
	Changes string   // the state of the database that the page shows
	Saved   bool     // it is written into a file, and has no server

	// These are set on the pages of an experiment.
	Arranged   *report.Arrangement
	Experiment db.Experiment
	Outline    *report.Outline
}

// Link is the address of a view.
func Link(path string, view report.View) string {
	return (&url.URL{Path: path, RawQuery: view.Query().Encode()}).String()
}

// tab links to another page of the experiment, with every choice. In a saved report the scripts add those.
func (p *Page) tab(path string) string {
	if p.Saved {
		return path
	}
	return Link(path, p.Address)
}

// with links to this page with one key changed to a value that is known to be good.
func (p *Page) with(key, value string) string {
	view, _ := p.Address.With(key, value)
	return Link(p.Path, view)
}

func (p *Page) download(kind, format string) string {
	view := p.View
	if format != "csv" && (kind == "heatmap" || kind == "difference") {
		view.Cells = p.Address.Cells // a figure is cropped as the browser crops the chart
	}
	return Link("/download/"+kind+"."+format, view)
}

func (p *Page) runLink(id int64) string { return p.tab(fmt.Sprint("/runs/", id)) }

// pinnedAmongTheBest links to a run's curve beside each method's best.
func (p *Page) pinnedAmongTheBest(run *report.Details) string {
	view := p.Address
	view.Problem = run.View.Problem
	view.PinsOnly = false
	view.Pins = slices.Concat(view.Pins, run.View.Pins)
	return Link("/convergence", view)
}

// ownAddress is where the page is, once the choices that are no longer valid have been given up.
func (p *Page) ownAddress() string {
	if p.Arranged == nil || p.Saved {
		return ""
	}
	return Link(p.Path, p.Address)
}

// Tabs leaves out of a saved report the pages that need a server.
func (p *Page) Tabs() []report.Page {
	return slices.DeleteFunc(p.Outline.Tabs(), func(tab report.Page) bool {
		return p.Saved && slices.Contains(tab.Sections, report.RunsTable)
	})
}

// controls are those that stand in the section. The switch for theory stands wherever some is drawn.
func (p *Page) controls() []report.Control {
	return slices.DeleteFunc(slices.Clone(p.Arranged.Controls), func(c report.Control) bool {
		return c.Section != p.Section || c.Key == theoryKey
	})
}

const theoryKey = "theory"

func (p *Page) control(key string) (report.Control, bool) {
	i := slices.IndexFunc(p.Arranged.Controls, func(c report.Control) bool { return c.Key == key })
	if i < 0 || !slices.Contains(p.Arranged.Controls[i].Changes, p.Section) {
		return report.Control{}, false
	}
	return p.Arranged.Controls[i], true
}

func chosenCount(chips report.Control) string {
	if len(chips.Pressed) == 0 {
		return fmt.Sprint("all ", len(chips.Options))
	}
	return fmt.Sprint(len(chips.Pressed), " of ", len(chips.Options))
}

func resets(key string) string { return strings.Join(report.Resets(key), " ") }

// WayOut is a link from a view that cannot be shown to one that can.
type WayOut struct{ Label, URL string }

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
