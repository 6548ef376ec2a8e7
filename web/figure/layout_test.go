package figure

import (
	"fmt"
	"image/color"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"

	"tracker/runner/grid"
	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// inked is a canvas that notes the room that each text takes, and how each long line is stroked.
type inked struct {
	recorder.Canvas
	upright bool
	origin  vg.Point
	texts   []string
	boxes   []vg.Rectangle

	colour color.Color
	width  vg.Length
	lines  []string
}

func (c *inked) Translate(by vg.Point)        { c.origin = by }
func (c *inked) Rotate(float64)               { c.upright = true }
func (c *inked) Pop()                         { c.upright = false }
func (c *inked) SetColor(colour color.Color)  { c.colour = colour }
func (c *inked) SetLineWidth(width vg.Length) { c.width = width }

func (c *inked) Stroke(path vg.Path) {
	if len(path) > 20 {
		c.lines = append(c.lines, fmt.Sprintf("%v %.2f", c.colour, c.width))
	}
}

func (c *inked) FillString(face font.Face, at vg.Point, text string) {
	const capitalHeight, slack = 0.7, 0.01
	room := box(at.X+slack, at.Y, at.X+face.Width(text)-slack, at.Y+capitalHeight*face.Font.Size)
	if c.upright {
		room = box(c.origin.X-room.Max.Y, c.origin.Y+room.Min.X, c.origin.X-room.Min.Y, c.origin.Y+room.Max.X)
	}
	c.texts = append(c.texts, text)
	c.boxes = append(c.boxes, room)
}

func decays(problem string, rate float64, methods int) *plot.Plot {
	p := &plot.Plot{
		Title: problem, X: plot.Axis{Title: "iterations", Range: plot.Range{High: 200_000}},
		Y: plot.Axis{Title: "squared distance to the optimum", Range: plot.Range{Low: 1e-30 / rate, High: 1, Log: true}},
	}
	for i := range methods {
		var line plot.Line
		for x := 0.0; x <= 200_000; x += 5000 {
			line.X = append(line.X, x)
			line.Y = append(line.Y, num.Number(1/(1+x*float64(i+1))))
		}
		name := fmt.Sprint("method-", i)
		p.Series = append(p.Series, plot.Series{
			Stroke: plot.Stroke{Colour: "#102030", Marker: plot.Marker(i + 1)}, Method: name, Name: name,
			Detail: fmt.Sprint(", η = ", rate), Lines: []plot.SeriesLine{{Line: line}},
		})
	}
	return p
}

func drawPlots(t *testing.T, figure grid.Figure, plots ...*plot.Plot) (c *inked, page vg.Rectangle, caption string) {
	t.Helper()
	d := &drawing{Figure: figure}
	compose, err := d.arrange(plots)
	if err != nil {
		t.Fatal(err)
	}
	s, err := d.layOut(compose)
	if err != nil {
		t.Fatal(err)
	}
	c, page = &inked{}, vg.Rectangle{Max: s.size()}
	s.draw(draw.Canvas{Canvas: c, Rectangle: page})
	return c, page, strings.Join(d.caption, " ")
}

func TestNoTextIsCutOrOverprinted(t *testing.T) {
	problems := []string{
		"ridge", "logistic regression on the covertype data, l2 = 1e-4", "logistic regression on the covertype data, l2 = 1e-6", "x",
	}
	for width, legends := range map[float64][]string{
		2.5: {"below"}, 3.25: {"below", "above", "none"}, 6.75: {"below", "right"},
	} {
		for _, legend := range legends {
			for _, height := range []float64{0, 5} {
				var plots []*plot.Plot
				for i, problem := range problems {
					plots = append(plots, decays(problem, float64(1+1000*i), 6))
				}
				c, page, _ := drawPlots(t, grid.Figure{Width: width, Height: height, Legend: legend}, plots...)
				what := fmt.Sprintf("%g by %g inches, legend %s", width, height, legend)
				if size := page.Size().Scale(1 / vg.Inch); fmt.Sprintf("%.3f", size.X) != fmt.Sprintf("%.3f", width) ||
					height > 0 && fmt.Sprintf("%.3f", size.Y) != "5.000" {
					t.Errorf("%s: the size is %v", what, size)
				}
				all := strings.ReplaceAll(strings.Join(c.texts, ""), " ", "")
				for _, text := range append(problems, "squared distance to the optimum") {
					if !strings.Contains(all, strings.ReplaceAll(text, " ", "")) {
						t.Errorf("%s: %q is cut", what, text)
					}
				}
				for i, a := range c.boxes {
					if a.Min.X < 0 || a.Min.Y < 0 || a.Max.X > page.Max.X || a.Max.Y > page.Max.Y {
						t.Errorf("%s: %q leaves the page", what, c.texts[i])
					}
					for j, b := range c.boxes[:i] {
						if a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y {
							t.Errorf("%s: %q overprints %q", what, c.texts[i], c.texts[j])
						}
					}
				}
			}
		}
	}
}

func TestASettingGoesToTheCaptionWhereTheLegendCannotHoldIt(t *testing.T) {
	for _, c := range []struct {
		figure          grid.Figure
		rates           []float64
		legend, caption string
	}{
		{grid.Figure{}, []float64{1, 1}, "method-0, η = 1", ""},
		{grid.Figure{}, []float64{1, 2}, "method-0", "On p0: method-0, η = 1. On p1: method-0, η = 2."},
		{grid.Figure{Labels: map[string]string{"method-0": "Ours"}}, []float64{1}, "Ours", "The lines are Ours, η = 1."},
	} {
		var plots []*plot.Plot
		for i, rate := range c.rates {
			plots = append(plots, decays(fmt.Sprint("p", i), rate, 1))
		}
		canvas, _, caption := drawPlots(t, c.figure, plots...)
		if !slices.Contains(canvas.texts, c.legend) || !strings.Contains(caption, c.caption) {
			t.Errorf("want %q and %q, got %q and %q", c.legend, c.caption, canvas.texts, caption)
		}
	}
}

func TestPinsStandOutInTheAuthorsColours(t *testing.T) {
	p := decays("p", 1, 2)
	p.Series[0].Weight = plot.Faint
	p.Series[1].Weight = plot.Strong
	p.Series[1].Pin = "1.7"
	c, _, _ := drawPlots(t, grid.Figure{Colours: map[string]string{"method-0": "#010203", "1.7": "#040506"}}, p)
	if want := []string{"{1 2 3 102} 0.87", "{4 5 6 255} 1.45"}; !slices.Equal(c.lines, want) {
		t.Errorf("the lines are %q, not %q", c.lines, want)
	}
}

func TestNumbersAreSetAsInPrint(t *testing.T) {
	ticks := []plot.Tick{{Label: "≤ 1e-18"}, {Label: "2.5e6"}, {Label: "1"}, {Label: "-0.5"}, {Label: "cosine"}}
	if got := strings.Join(tickLabels(ticks), ", "); got != "≤ 10^{−18}, 2.5×10^{6}, 10^{0}, −0.5, cosine" {
		t.Error(got)
	}
}
