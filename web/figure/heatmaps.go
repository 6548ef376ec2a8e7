package figure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/plot/vg"

	"tracker/web/report"
)

// heatmaps loads the panels of each problem, puts them on one colour scale, and writes the caption.
func (d *drawing) heatmaps() (compose func(*sheet), err error) {
	var charts []*report.Heatmaps
	var panels []report.Panel
	var problems []string
	for _, view := range d.problemViews() {
		if charts != nil {
			first := charts[0]
			view.Colour = first.Colouring
			view.A = first.A
			view.B = first.B
		}
		chart, err := d.heatmapsOf(view)
		if err != nil {
			return nil, err
		}
		if charts != nil && (chart.Colouring != view.Colour || chart.A != view.A || chart.B != view.B) {
			return nil, d.Errorf("problems", "%s lacks what the panels of %s show, so they cannot share a scale",
				chart.Problem, charts[0].Problem)
		}
		charts = append(charts, chart)
		panels = append(panels, chart.Panels...)
		problems = append(problems, cmp.Or(d.problemTitle(chart.Problem), chart.Problem))
		if len(panels) > maxPanels {
			return nil, tooManyPanels(len(panels))
		}
	}
	if err := d.checkCellRanges(panels); err != nil {
		return nil, err
	}
	first := charts[0]
	scale := first.Repaint(panels, report.ScaleOptions{
		Limits: d.ColourRange, A: d.label(first.A, first.A), B: d.label(first.B, first.B),
	})
	measure, key, explained := strings.Cut(scale.Title, "; ")
	scale.Title = givenOr(d.ColourTitle, measure)
	d.say(sentence(cmp.Or(scale.Title, measure) + " on " + english.WordSeries(problems, "and")))
	if explained {
		d.say(sentence(key))
	}
	for _, chart := range charts {
		d.explainTheory(chart, len(charts) > 1)
	}
	for _, chart := range charts {
		d.say(chart.Notes...)
	}
	return func(s *sheet) {
		s.compose(givenOr(d.Title, ""), d.Legend, heatmapEntries(panels, scale), func(inside []entry) {
			s.addPanels(d.heatmapRows(s, charts, scale), 3*vg.Inch, d.Legend, inside)
			s.colourBar(scale)
		})
	}, nil
}

// heatmapsOf is a problem's panels, with all of their theory.
func (d *drawing) heatmapsOf(view report.View) (*report.Heatmaps, error) {
	load := d.source.Heatmaps
	if d.Kind == "difference" {
		load = d.source.Difference
	}
	chart, err := load(d.ctx, view)
	if err != nil {
		return nil, err
	}
	if len(chart.Panels) == 0 {
		return nil, nothingToDraw(view.Problem, chart.Notes)
	}
	if err := d.refuse(chart.Ignored); err != nil || !chart.MeanSquare {
		return chart, err
	}
	theory, err := d.source.MeanSquare(d.ctx, view)
	if err != nil {
		return nil, err
	}
	for _, overlay := range theory.Overlays {
		if i := slices.IndexFunc(chart.Panels, func(p report.Panel) bool { return p.Key == overlay.Panel }); i >= 0 {
			chart.Panels[i].Overlays = append(chart.Panels[i].Overlays, overlay)
		}
	}
	chart.Notes = append(chart.Notes, theory.Notes...)
	return chart, nil
}

func (d *drawing) explainTheory(chart *report.Heatmaps, nameProblem bool) {
	for _, kind := range overlayKinds(chart.Panels) {
		d.say("The line “" + kind.Name + "”: " + kind.Assumes + ".")
		var counts []string
		for _, panel := range chart.Panels {
			for _, overlay := range panel.Overlays {
				if overlay.Name == kind.Name && overlay.Assumes == kind.Assumes && overlay.Compared > 0 {
					counts = append(counts, d.label(panel.Method, panel.Label)+", "+overlay.Agreement)
				}
			}
		}
		where := ""
		if nameProblem {
			where = " on " + d.problemTitle(chart.Problem)
		}
		if counts != nil {
			d.say("Against “" + kind.Name + "”" + where + ": " + strings.Join(counts, "; ") + ".")
		}
	}
}

// heatmapRows gives each problem rows of its own, with its strips last, unless each has a single panel.
func (d *drawing) heatmapRows(s *sheet, charts []*report.Heatmaps, scale report.Scale) (rows [][]frame) {
	onePanelEach := len(charts) > 1 &&
		!slices.ContainsFunc(charts, func(c *report.Heatmaps) bool { return len(c.Panels) > 1 })
	type group struct {
		section      string
		maps, strips []frame
	}
	var groups []group
	for _, chart := range charts {
		if groups == nil || !onePanelEach {
			groups = append(groups, group{})
		}
		g := &groups[len(groups)-1]
		if len(charts) > 1 && !onePanelEach {
			g.section = d.problemTitle(chart.Problem)
		}
		for _, panel := range chart.Panels {
			f := d.heatmapFrame(panel, scale)
			if d.Kind == "difference" {
				a, b := d.label(chart.A, chart.A), d.label(chart.B, chart.B)
				f.heading = a + " against " + b
				f.remark = strings.NewReplacer(chart.A+": ", a+": ", chart.B+": ", b+": ").Replace(f.remark)
			}
			if onePanelEach {
				f.heading = d.problemTitle(chart.Problem)
			}
			if panel.Strip {
				g.strips = append(g.strips, f)
			} else {
				g.maps = append(g.maps, f)
			}
		}
	}
	if panel := charts[0].Panels[0]; onePanelEach && d.Kind == "heatmap" {
		d.say("The method is " + d.label(panel.Method, panel.Label) + ".")
	}
	most := 0
	for _, g := range groups {
		most = max(most, len(g.maps), len(g.strips))
	}
	columns := cmp.Or(min(d.Columns, most), s.columns(most, 1.4*vg.Inch))
	tallest := 2.3 * vg.Inch
	if len(groups) > 1 { // so that several problems fit a page
		tallest = 1.2 * vg.Inch
	}
	for _, g := range groups {
		for i := range g.maps {
			g.maps[i].height = min(0.68*s.width/vg.Length(columns), tallest)
		}
		own := slices.AppendSeq(slices.Collect(slices.Chunk(g.maps, columns)), slices.Chunk(g.strips, columns))
		own[0][0].section = g.section
		rows = append(rows, own...)
	}
	return rows
}
