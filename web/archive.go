package web

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"tracker/runner/mistake"
	"tracker/templates"
	"tracker/web/chart"
	"tracker/web/report"
)

// archive is what a saved report holds in place of a server; archive.js reads it.
type archive struct {
	Pages  []savedPage  `json:"pages"`
	Curves []curveBatch `json:"curves"`
	Parts  [][]byte     `json:"parts"` // texts in gzip, which pages share

	source   snapshot
	numbers  map[string]int // of the parts, by their text
	size     int            // of the parts
	rendered int
	pins     map[string][]report.Pin // of the cells, by problem
	packer   *gzip.Writer
	drawn    sync.Map // the curves, which many pages share, by their view
}

type savedPage struct {
	URL   string `json:"url"`
	Parts []int  `json:"parts"`
}

// curveBatch is the curves of some cells, with the titles of their axes.
type curveBatch struct {
	X    string `json:"x"`
	Y    string `json:"y"`
	Part int    `json:"part"`
}

// The sizes are before base 64, which adds a third; scripts and styles take 1.7 MB more.
const (
	sizeForCurves     = 3_000_000
	sizeForTolerances = 1_000_000
	sizeInAll         = 5_600_000
	mostPages         = 400

	// Each tolerance reads all the stored gaps again, so a large experiment gets only as many as read so many bytes.
	readForTolerances = 2e9
	fewestTolerances  = 2

	cellBuckets = 40
	pinsAtOnce  = 64
)

// choice is one setting of one control.
type choice struct {
	key, value string
	chosen     bool // the page shows it already
}

// offer notes what a page's controls can be set to.
func (r *request) offer(controls []templates.Control, switches []templates.Switch) {
	for _, control := range controls {
		for _, option := range control.Options {
			r.choices = append(r.choices, choice{control.Key, option.Value, option.Value == control.Chosen})
		}
	}
	for _, s := range switches {
		r.choices = append(r.choices, choice{s.Key, s.On, s.Checked}, choice{s.Key, s.Off, !s.Checked})
	}
}

// stop is a page to be saved.
type stop struct {
	path string
	view report.View
}

func (s stop) url() string { return templates.Link(s.path, s.view) }

// newArchive saves every page of an experiment for each problem. Then, while there is room, it saves
// the cells' curves, every page at other tolerances, the pages that are one choice away, and those that are two away.
func newArchive(ctx context.Context, source snapshot, experiment string) (*archive, error) {
	a := &archive{Curves: []curveBatch{}, source: source, numbers: map[string]int{}, pins: map[string][]report.Pin{}, packer: gzip.NewWriter(nil)}
	outline, err := source.report.Outline(ctx, report.View{Experiment: experiment})
	if err != nil {
		return nil, err
	}
	if outline.Finished == 0 {
		return nil, mistake.Errorf("no run of the experiment %q has ended yet", outline.Experiment.Name)
	}
	first := tabsOf(outline, 0)
	next, err := a.savePages(ctx, first, true)
	if err != nil {
		return nil, err
	}
	for _, problem := range outline.Problems {
		if err := a.saveCurves(ctx, report.View{Experiment: outline.Experiment.Name, Problem: problem}); err != nil {
			return nil, err
		}
	}
	if err := a.saveTolerances(ctx, outline); err != nil {
		return nil, err
	}
	if next, err = a.savePages(ctx, next, false); err == nil {
		_, err = a.savePages(ctx, slices.DeleteFunc(next, func(s stop) bool { return s.path != "/convergence" }), false)
	}
	return a, err
}

// tabsOf is an experiment's pages for each problem, at a tolerance.
func tabsOf(outline *report.Outline, tolerance float64) (stops []stop) {
	paths := []string{"/overview", "/convergence", "/accuracy", "/sensitivity", "/difference", "/setup"}
	if len(outline.Problems) > 1 {
		paths = append(paths, "/summary")
	}
	for _, problem := range outline.Problems {
		for _, path := range paths {
			stops = append(stops, stop{path, report.View{Experiment: outline.Experiment.Name, Problem: problem, Tolerance: tolerance}})
		}
	}
	return stops
}

// saveTolerances saves all the tabs for a tolerance or none, so that a reader who has chosen one can keep it.
// Every second tolerance has its turn first, so that where room runs out the rest still cover the range.
func (a *archive) saveTolerances(ctx context.Context, outline *report.Outline) error {
	room, left := a.size+sizeForTolerances, fewestTolerances
	for _, e := range a.source.experiments {
		if e.ID == outline.Experiment.ID {
			left = max(left, int(readForTolerances/(e.Bytes+1)))
		}
	}
	for _, turn := range []int{1, 0} {
		for i, option := range outline.Tolerance.Options {
			if i%2 != turn || option.Value == "" || a.size > room || left == 0 {
				continue
			}
			left--
			view, err := report.View{}.With(outline.Tolerance.Key, option.Value)
			if err != nil {
				return err
			}
			for _, s := range tabsOf(outline, view.Tolerance) {
				if _, err := a.save(ctx, s); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// save returns no request for a page that makes no sense, such as the difference between a method and itself.
func (a *archive) save(ctx context.Context, s stop) (*request, error) {
	r, parts, err := a.render(ctx, s)
	if mistake.Is(err) && len(a.Pages) > 0 {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	a.Pages = append(a.Pages, savedPage{s.url(), parts})
	return r, nil
}

// savePages returns the pages that the saved ones lead to.
func (a *archive) savePages(ctx context.Context, stops []stop, needed bool) (next []stop, err error) {
	for _, s := range stops {
		if !needed && (a.size > sizeInAll || a.rendered >= mostPages) {
			break
		}
		if a.holds(s) {
			continue
		}
		a.rendered++
		r, err := a.save(ctx, s)
		if err != nil {
			return nil, err
		} else if r == nil {
			continue
		}
		parts := a.Pages[len(a.Pages)-1].Parts
		if needed && r.heatmaps != nil {
			a.notePins(s.view.Problem, r.heatmaps)
		}
		for _, c := range r.choices {
			view, _ := s.view.With(c.key, c.value)
			if other := (stop{s.path, view}); !c.chosen {
				next = append(next, other)
			} else if needed && !a.holds(other) {
				a.Pages = append(a.Pages, savedPage{other.url(), parts})
			}
		}
	}
	// Where room runs out, the overview has had its turn first.
	slices.SortStableFunc(next, func(a, b stop) int { return rank(a) - rank(b) })
	return next, nil
}

func rank(s stop) int {
	if s.view.Colour != "" {
		return -1
	}
	return slices.Index([]string{"/summary", "/sensitivity", "/convergence", "/overview", "/difference"}, s.path)
}

func (a *archive) holds(s stop) bool {
	url := s.url()
	return slices.ContainsFunc(a.Pages, func(page savedPage) bool { return page.URL == url })
}

// render cuts a page at its charts' data, most of which other pages have too.
func (a *archive) render(ctx context.Context, s stop) (r *request, parts []int, err error) {
	r = &request{snapshot: a.source, Page: &templates.Page{Path: s.path, View: s.view, Saved: true}, ctx: ctx, drawn: &a.drawn}
	content, err := experimentPages[s.path](r)
	if err != nil {
		return nil, nil, err
	}
	var html strings.Builder
	if err := templates.Whole(r.Page, content).Render(ctx, &html); err != nil {
		return nil, nil, err
	}
	for _, piece := range strings.SplitAfter(html.String(), "</script>") {
		data := max(strings.LastIndex(piece, "<script"), 0)
		parts = append(parts, a.part(piece[:data]), a.part(piece[data:]))
	}
	return r, parts, nil
}

func (a *archive) part(text string) int {
	number, known := a.numbers[text]
	if !known {
		var packed bytes.Buffer
		a.packer.Reset(&packed)
		a.packer.Write([]byte(text))
		a.packer.Close()
		number = len(a.Parts)
		a.numbers[strings.Clone(text)] = number
		a.Parts = append(a.Parts, packed.Bytes())
		a.size += packed.Len()
	}
	return number
}

func (a *archive) notePins(problem string, heatmaps *report.Heatmaps) {
	for _, panel := range heatmaps.Panels {
		for _, cell := range panel.Cells {
			if cell.Seeds > 0 {
				a.pins[problem] = append(a.pins[problem], cell.Pin)
			}
		}
	}
}

// saveCurves saves a short median of the default metric for each cell of a problem.
func (a *archive) saveCurves(ctx context.Context, view report.View) error {
	type curve struct {
		Label  string          `json:"label"`
		Colour string          `json:"colour"`
		Points json.RawMessage `json:"points"`
	}
	// The pins must be on the axes that the page chooses for its own curves.
	page, err := a.source.report.Convergence(ctx, view)
	if err != nil {
		return err
	}
	view.Metric, view.Against, view.PinsOnly, view.NoTheory = page.Metric, page.Against, true, true
	view.Buckets = cellBuckets
	for view.Pins = range slices.Chunk(a.pins[view.Problem], pinsAtOnce) {
		if a.size > sizeForCurves {
			break
		}
		pinned, err := a.source.report.Convergence(ctx, view)
		if err != nil {
			return err
		}
		curves := map[report.Pin]curve{}
		for _, c := range pinned.Curves {
			if len(c.Lines) > 0 {
				curves[c.Pin] = curve{c.Label, c.Colour, chart.Points(c.Lines[0], chart.Digits(page, 3))}
			}
		}
		text, err := json.Marshal(curves)
		if err != nil {
			return err
		}
		a.Curves = append(a.Curves, curveBatch{pinned.XTitle, pinned.YTitle, a.part(string(text))})
	}
	return nil
}
