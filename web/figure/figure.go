// Package figure draws the report's charts for a paper. What would explain a figure is not drawn,
// but returned as a caption.
package figure

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gonum.org/v1/plot/vg"

	"tracker/runner/grid"
	"tracker/web/report"
	"tracker/web/report/num"
)

// Kinds and Formats are what Draw accepts.
var (
	Kinds   = grid.FigureKinds
	Formats = grid.FigureFormats
)

// DefaultWidth is in inches. Text keeps its size in points at any width.
const DefaultWidth = 6.75

// maxPanels keeps a figure within what a viewer can open.
const maxPanels = 120

// Drawn is a finished figure.
type Drawn struct {
	Image   []byte
	Caption string
}

// drawing is a figure on its way from the report to a sheet.
type drawing struct {
	grid.Figure
	ctx     context.Context
	source  *report.Report
	view    report.View
	caption []string // sentences
}

// Draw makes a figure in the format of its file's extension.
func Draw(ctx context.Context, source *report.Report, figure grid.Figure) (Drawn, error) {
	d := &drawing{Figure: figure, ctx: ctx, source: source}
	if err := d.check(); err != nil {
		return Drawn{}, err
	}
	load := d.plots
	if d.Kind == "heatmap" || d.Kind == "difference" {
		load = d.heatmaps
	}
	compose, err := load()
	if err != nil {
		return Drawn{}, d.Blame("", err)
	}
	s, err := d.layOut(compose)
	if err != nil {
		return Drawn{}, err
	}
	if err := d.checkNames(s); err != nil {
		return Drawn{}, err
	}
	if d.view.Tolerance != 0 {
		d.say("The tolerance on the relative gap is " + num.Scientific(d.view.Tolerance) + ".")
	}
	image, err := s.encode(d.Format())
	return Drawn{image, strings.Join(d.caption, " ")}, err
}

// layOut stretches the panels until the sheet has the figure's height, if it has one.
func (d *drawing) layOut(compose func(*sheet)) (*sheet, error) {
	width := vg.Length(cmp.Or(d.Width, DefaultWidth))*vg.Inch - 2*margin
	height := vg.Length(d.Height)*vg.Inch - 2*margin
	s := &sheet{width: width, wantedHeight: height, stretch: 1}
	compose(s)
	if d.Height == 0 {
		return s, nil
	}
	// Titles wrap anew at each height, so this takes more than one step.
	for range 3 {
		s = &sheet{width: width, wantedHeight: height, stretch: s.stretch + (height-s.panelsHeight())/max(s.stretchable, 1)}
		compose(s)
		if s.stretch < 0.25 || s.side.height() > height || s.stretchable == 0 && s.height() > height {
			return nil, d.Errorf("height",
				"%g inches leave no room for the panels; give more, or leave the height out", d.Height)
		}
	}
	s.add(height-s.panelsHeight(), nil)
	return s, nil
}

// say adds sentences to the caption, each once.
func (d *drawing) say(sentences ...string) {
	for _, sentence := range sentences {
		if !slices.Contains(d.caption, sentence) {
			d.caption = append(d.caption, sentence)
		}
	}
}

// problemViews is the view of each problem that gets panels.
func (d *drawing) problemViews() []report.View {
	views := slices.Repeat([]report.View{d.view}, max(len(d.Problems), 1))
	for i, problem := range d.Problems {
		views[i].Problem = problem
	}
	return views
}

// label is what the figure calls a method, or a variant of it such as "sppam (joint)".
func (d *drawing) label(method, name string) string {
	if label, given := d.Labels[name]; given {
		return label
	}
	if label, given := d.Labels[method]; given {
		return label + strings.TrimPrefix(name, method)
	}
	return name
}

func (d *drawing) problemTitle(problem string) string {
	if title, given := d.Titles[problem]; given {
		return title
	}
	return problem
}

// givenOr is a text that the figure may replace, even with none.
func givenOr(own *string, usual string) string {
	if own != nil {
		return *own
	}
	return usual
}

// sentence starts with a capital, unless that would change a name, and ends in a full stop.
func sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if strings.Trim(first, "abcdefghijklmnopqrstuvwxyz-,") == "" && text != "" {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return text + "."
}
