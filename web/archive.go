package web

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/a-h/templ"
	"golang.org/x/sync/errgroup"

	"tracker/runner/support/mistake"
	"tracker/templates"
	"tracker/web/chart"
	"tracker/web/report"
)

// archive is what a saved report holds in place of a server; archive.js reads it. It saves each section of a page
// on its own, for only the choices that change it, so choices for different sections combine at no cost.
type archive struct {
	pieces
	Index     []byte           `json:"index"` // the sections, packed
	Curves    []curveBatch     `json:"curves"`
	PinStyles []chart.PinStyle `json:"pinStyles"`

	source     snapshot
	curves     *report.CurveCache
	sections   []savedSection
	held       sync.Map            // the sections' identities
	waiting    map[int][]savedView // by their turn
	queued     map[string]bool     // the views' addresses
	tolerances []string
	visits     int
}

// savedSection is one section of a page in one view.
type savedSection struct {
	Path    string           `json:"path"`
	Section report.Section   `json:"section"`
	Slots   []report.Section `json:"slots,omitempty"` // of a heading, the sections that go into it
	Partial bool             `json:"partial,omitempty"`
	// Inherited is the choices that change it, but whose controls stand in earlier sections.
	Inherited [][2]string    `json:"inherited"`
	Controls  []savedControl `json:"controls"`
	Pieces    []int          `json:"pieces"`

	html string
}

type savedControl struct {
	Key     string           `json:"key"`
	Label   string           `json:"label"`
	Chosen  string           `json:"chosen"`
	Default bool             `json:"default"` // the view left it unset
	Options []string         `json:"options"`
	Changes []report.Section `json:"changes"`
}

// The sizes are before base 64, which adds a third; scripts and styles take 1.7 MB more.
const (
	sizeForTolerances = 1_000_000
	sizeForOneChoice  = 3_000_000
	sizeForCurves     = 4_600_000
	sizeInAll         = 5_600_000

	// Each tolerance reads all the stored gaps again, so a large experiment gets only as many as read so many bytes.
	readForTolerances = 2e9
	fewestTolerances  = 2
)

// runsPerStage is how many runs may be read for the views' curves, and again for the cells'. A median reads every
// seed, so with many seeds the time runs out before the room does.
var runsPerStage int64 = 15_000

// mostCombinations bounds the time that goes into views which are several choices away.
var mostCombinations = 400

// savedView is a view to be saved.
type savedView struct {
	page         report.Page
	view         report.View
	choices      int              // how many it is away from the page's first view
	combinations int              // how many views those choices' controls can make between them
	changed      []report.Section // the sections that all of those choices change
}

// combined is where the turns of the views that are several choices away begin.
const combined = 1 << 30

// priority puts the views of few, short menus first, so that where room runs out those menus still combine in full.
func (s savedView) priority() int {
	const besideCost = 8 // the curves beside heatmaps have a page of their own, which goes first
	switch {
	case s.choices <= 1:
		return s.combinations
	case s.changed[0] == report.LeadingCurves, s.changed[0] == report.RivalCurves:
		return combined + besideCost*s.combinations
	}
	return combined + s.combinations
}

// drawsCurves reports whether the view's choices give it other curves.
func (s savedView) drawsCurves() bool {
	return slices.ContainsFunc(s.changed, report.Section.HasCurves)
}

// newArchive saves every page of an experiment for each problem. Then, while there is room, it saves them at other
// tolerances, the views that are one choice away, the cells' curves, and the views that are more choices away.
func newArchive(ctx context.Context, source snapshot, experiment string) (*archive, error) {
	a := &archive{
		pieces: pieces{numbers: map[string]int{}}, Curves: []curveBatch{},
		source: source, curves: source.report.CacheCurves(), waiting: map[int][]savedView{},
		queued: map[string]bool{},
	}
	outline, err := source.report.Outline(ctx, report.View{Experiment: experiment})
	if err != nil {
		return nil, err
	}
	if outline.Finished == 0 {
		return nil, mistake.Errorf("no run of the experiment %q has ended yet", outline.Experiment.Name)
	}
	if err := a.visit(ctx, a.firstViews(outline, "")); err != nil {
		return nil, err
	}
	if err := a.saveTolerances(ctx, outline); err != nil {
		return nil, err
	}
	if err := a.explore(ctx, func(priority int) bool {
		return priority < combined && a.size < sizeForOneChoice
	}); err != nil {
		return nil, err
	}
	if err := a.saveCurves(ctx, outline); err != nil {
		return nil, err
	}
	lastVisit := a.visits + mostCombinations
	if err := a.explore(ctx, func(int) bool { return a.size < sizeInAll && a.visits < lastVisit }); err != nil {
		return nil, err
	}
	a.closeBlock()
	a.Index = packed(a.sections)
	return a, nil
}

// firstViews is an experiment's pages for each problem, at a tolerance.
func (a *archive) firstViews(outline *report.Outline, tolerance string) (views []savedView) {
	for _, problem := range outline.Problems {
		for _, page := range (&templates.Page{Outline: outline, Saved: true}).Tabs() {
			view, _ := report.View{Experiment: outline.Experiment.Name, Problem: problem}.With("tolerance", tolerance)
			s := savedView{page: page, view: view.For(page.Sections...), combinations: 1, changed: page.Sections}
			if tolerance != "" {
				s.choices = 1
				s.combinations = len(a.tolerances)
			}
			views = append(views, s)
		}
	}
	return views
}

// saveTolerances saves all the tabs for a tolerance or none, so that a reader who has chosen one can keep it.
// Every second tolerance has its turn first, so that where room runs out the rest still cover the range.
func (a *archive) saveTolerances(ctx context.Context, outline *report.Outline) error {
	stored, err := a.source.database.Experiment(ctx, outline.Experiment.Name)
	if err != nil {
		return err
	}
	room := a.size + sizeForTolerances
	left := max(fewestTolerances, int(readForTolerances/(stored.Bytes+1)))
	for _, priority := range []int{1, 0} {
		for i, tolerance := range slices.Clone(a.tolerances) {
			if i%2 != priority || tolerance == "" || a.size > room || left == 0 {
				continue
			}
			left--
			if err := a.visit(ctx, a.firstViews(outline, tolerance)); err != nil {
				return err
			}
		}
	}
	return nil
}

// explore visits the waiting views by their priority.
func (a *archive) explore(ctx context.Context, hasRoom func(priority int) bool) error {
	const viewsAtOnce = 8
	for len(a.waiting) > 0 {
		priority := slices.Min(slices.Collect(maps.Keys(a.waiting)))
		if !hasRoom(priority) {
			break
		}
		views := a.waiting[priority]
		delete(a.waiting, priority)
		if len(views) > viewsAtOnce {
			views, a.waiting[priority] = views[:viewsAtOnce], views[viewsAtOnce:]
		}
		if a.curves.RunsRead() > runsPerStage {
			views = slices.DeleteFunc(views, savedView.drawsCurves)
		}
		if err := a.visit(ctx, views); err != nil {
			return err
		}
	}
	return nil
}

// visit saves the sections of some views that the archive lacks, and queues the views that their controls lead to.
func (a *archive) visit(ctx context.Context, views []savedView) error {
	arranged := make([]*report.Arrangement, len(views))
	drawn := make([][]savedSection, len(views))
	var drawing errgroup.Group
	drawing.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range views {
		drawing.Go(func() (err error) {
			r := &request{snapshot: a.source, Page: &templates.Page{Path: s.page.Path, Address: s.view, Saved: true}, ctx: ctx}
			drawn[i], err = a.draw(r, s)
			arranged[i] = r.Arranged
			return err
		})
	}
	if err := drawing.Wait(); err != nil {
		return err
	}
	for i, s := range views {
		for _, section := range drawn[i] {
			if _, held := a.held.LoadOrStore(section.key(), true); !held {
				section.Pieces = a.add(section.html)
				section.html = ""
				a.sections = append(a.sections, section)
			}
		}
		a.queueNeighbours(s, arranged[i])
	}
	a.visits += len(views)
	return nil
}

// draw renders a view's sections, but for those that are held already.
func (a *archive) draw(r *request, s savedView) (sections []savedSection, err error) {
	if err := r.arrange(s.page); err != nil {
		return nil, err
	}
	for _, section := range slices.Concat([]report.Section{report.Heading}, s.page.Sections) {
		saved := newSavedSection(r.Arranged, section)
		if _, held := a.held.Load(saved.key()); held {
			continue
		}
		var content templ.Component
		if section == report.Heading {
			slots := slices.Repeat([]templ.Component{templates.Slot()}, len(s.page.Sections))
			content = templates.Whole(r.Page, templates.Sections(r.Page, slots))
		} else if content, err = sectionBuilders[section](r.within(section)); err != nil {
			return nil, err
		}
		var html strings.Builder
		if err := content.Render(r.ctx, &html); err != nil {
			return nil, err
		}
		saved.html = html.String()
		sections = append(sections, saved)
	}
	return sections, nil
}

// saves reports whether a control's values are saved as views.
// The browser applies theory, and the others need a server.
func saves(c report.Control) bool {
	return c.Widget != report.Chips && c.Key != "theory" && c.Section != report.Comparison
}

func newSavedSection(page *report.Arrangement, section report.Section) savedSection {
	saved := savedSection{
		Path: page.Path, Section: section, Partial: page.Partial, Inherited: [][2]string{}, Controls: []savedControl{},
	}
	if section == report.Heading {
		saved.Slots = page.Sections
	}
	asked := page.Address.Query()
	for _, c := range page.Controls {
		switch {
		case !saves(c):
		case c.Section == section:
			control := savedControl{Key: c.Key, Label: c.Label, Chosen: c.Chosen, Default: !asked.Has(c.Key), Changes: c.Changes}
			for _, option := range c.Options {
				control.Options = append(control.Options, option.Value)
			}
			// A page's first view names its problem, where an address need not.
			control.Default = control.Default || c.Key == "problem" && c.Chosen == c.Options[0].Value
			saved.Controls = append(saved.Controls, control)
		case c.Chosen != "" && slices.Contains(c.Changes, section):
			saved.Inherited = append(saved.Inherited, [2]string{c.Key, c.Chosen})
		}
	}
	return saved
}

func (s savedSection) key() string {
	chosen := slices.Clone(s.Inherited)
	for _, c := range s.Controls {
		chosen = append(chosen, [2]string{c.Key, c.Chosen})
	}
	return fmt.Sprintf("%s %s %q", s.Path, s.Section, chosen)
}

// queueNeighbours queues the views that are one more choice away, if all their choices change some one section.
func (a *archive) queueNeighbours(from savedView, page *report.Arrangement) {
	asked := page.Address.Query()
	for _, c := range page.Controls {
		if c.Key == "tolerance" {
			a.noteTolerances(c)
		}
		next := from
		paired := c.Sets("") != nil
		next.changed = slices.DeleteFunc(slices.Clone(from.changed), func(s report.Section) bool {
			return !slices.Contains(c.Changes, s)
		})
		switch {
		case !saves(c), c.Key == "problem", c.Key == "tolerance", len(next.changed) == 0, asked.Has(c.Key) && !paired:
			continue
		case asked.Has(c.Key): // the two menus of a pair count as one choice
		case paired:
			next.choices = from.choices + 1
			next.combinations = from.combinations * len(c.Options) * (len(c.Options) - 1)
		default:
			next.choices = from.choices + 1
			next.combinations = from.combinations * len(c.Options)
		}
		for _, option := range c.Options {
			query := url.Values{}
			for _, part := range []url.Values{asked, {c.Key: {option.Value}}, c.Sets(option.Value)} {
				maps.Copy(query, part)
			}
			if address := from.page.Path + query.Encode(); option.Value != c.Chosen && !a.queued[address] {
				next.view, _ = report.ParseView(query)
				a.queued[address] = true
				a.waiting[next.priority()] = append(a.waiting[next.priority()], next)
			}
		}
	}
}

func (a *archive) noteTolerances(menu report.Control) {
	for _, option := range menu.Options {
		if !slices.Contains(a.tolerances, option.Value) {
			a.tolerances = append(a.tolerances, option.Value)
		}
	}
}
