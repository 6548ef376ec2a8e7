package figure

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"gonum.org/v1/plot/vg"

	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// arrange gives each plot a panel, and all of them one legend.
func (d *drawing) arrange(plots []*plot.Plot) (compose func(*sheet), err error) {
	d.introduce(plots)
	frames := make([]frame, len(plots))
	for i, p := range plots {
		if err := d.restyle(p); err != nil {
			return nil, err
		}
		frames[i] = plotFrame(p)
		if len(plots) == 1 && d.Title != nil {
			frames[i].heading = ""
		}
	}
	entries := d.legend(plots)
	d.explain(plots)
	return func(s *sheet) {
		s.compose(givenOr(d.Title, ""), d.Legend, entries, func(inside []entry) {
			columns := cmp.Or(min(d.Columns, len(frames)), s.columns(len(frames), 1.5*vg.Inch))
			for i := range frames {
				frames[i].height = min(0.68*s.width/vg.Length(columns), 3.1*vg.Inch)
			}
			s.addPanels(slices.Collect(slices.Chunk(frames, columns)), s.width, d.Legend, inside)
		})
	}, nil
}

// restyle applies the figure's titles, ranges and colours.
func (d *drawing) restyle(p *plot.Plot) error {
	p.Title = d.problemTitle(p.Title)
	p.Floor = min(p.Y.Limited(d.YRange).Place(p.Y.Low), 0)
	for _, axis := range []struct {
		*plot.Axis
		key    string
		title  *string
		limits []float64
	}{{&p.X, "x_range", d.XTitle, d.XRange}, {&p.Y, "y_range", d.YTitle, d.YRange}} {
		limited := axis.Limited(axis.limits)
		if limited.Log != axis.Log {
			return d.Errorf(axis.key, "the axis is logarithmic, so both ends must be above 0")
		}
		if axis.Low > axis.High && axis.limits != nil {
			limited.Low, limited.High = limited.High, limited.Low
		}
		axis.Title = givenOr(axis.title, axis.Title)
		axis.Range = limited
	}
	// What had a method's colour, such as its bound, takes the new one with it.
	replaced := map[string]string{}
	seen := map[string]bool{}
	for i, s := range p.Series {
		own := ""
		if !seen[s.Name] {
			own = cmp.Or(d.Colours[s.Name], d.Colours[s.Method])
		}
		p.Series[i].Colour = cmp.Or(d.Colours[s.Pin], own, replaced[s.Colour], s.Colour)
		seen[s.Name] = true
		if own != "" {
			replaced[s.Colour] = own
		}
	}
	return nil
}

// legend has one entry for a series in all panels. Its setting goes to the caption if it differs between
// them, or if the author has labelled it.
func (d *drawing) legend(plots []*plot.Plot) (entries []entry) {
	var distinct []plot.Series
	namesakes := map[string]int{}
	varies := false
	for _, p := range plots {
		for _, s := range p.Series {
			i := slices.IndexFunc(distinct, func(other plot.Series) bool {
				return other.Name == s.Name && other.Marker == s.Marker && slices.Equal(other.Dash, s.Dash)
			})
			if i < 0 {
				distinct = append(distinct, s)
				namesakes[s.Name]++
			} else if distinct[i].Detail != s.Detail {
				varies = true
			}
		}
	}
	inCaption := func(s plot.Series) bool {
		_, labelled := d.Labels[s.Name]
		return d.Labels[s.Pin] != "" || d.Legend == "none" ||
			(varies || labelled) && (namesakes[s.Name] == 1 || s.Pin == "" && varies)
	}
	name := func(s plot.Series) string { return cmp.Or(d.Labels[s.Pin], d.label(s.Method, s.Name)) }
	for _, s := range distinct {
		text := name(s)
		if !inCaption(s) {
			text += s.Detail
		}
		entries = append(entries, seriesEntry(text, s))
	}
	for _, p := range plots {
		var settings []string
		for _, s := range p.Series {
			if inCaption(s) && s.Detail != "" {
				settings = append(settings, name(s)+s.Detail)
			}
		}
		if settings != nil && len(plots) > 1 {
			d.say("On " + p.Title + ": " + strings.Join(settings, "; ") + ".")
		} else if settings != nil {
			d.say("The lines are " + strings.Join(settings, "; ") + ".")
		}
	}
	return entries
}

func (d *drawing) introduce(plots []*plot.Plot) {
	if d.Kind == "profile" {
		return
	}
	var problems []string
	for _, p := range plots {
		if title := cmp.Or(d.problemTitle(p.Title), p.Title); title != "" && !slices.Contains(problems, title) {
			problems = append(problems, title)
		}
	}
	text := cmp.Or(givenOr(d.YTitle, ""), plots[0].Y.Title) + " against " + cmp.Or(givenOr(d.XTitle, ""), plots[0].X.Title)
	if problems != nil {
		text += " on " + english.WordSeries(problems, "and")
	}
	d.say(sentence(text))
}

// explain says what the bands, the levels and the lines from theory are.
func (d *drawing) explain(plots []*plot.Plot) {
	for _, p := range plots {
		for _, s := range p.Series {
			for _, band := range s.Bands {
				d.say("A line is the median, and its band the " + band.Label + ".")
			}
			if s.Explain != "" {
				d.say(sentence(s.Name + ": " + s.Explain))
			}
			if len(s.Lines) > 1 {
				d.say("Each seed has a line of its own.")
			}
		}
		for _, level := range p.Levels {
			if p.Ends(level)[0].Inside() {
				d.say("The dotted line is the " + level.Label + ", " + num.Scientific(level.Value) + ".")
			}
		}
	}
}
