package figure

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"tracker/runner/support/mistake"
	"tracker/web/report"
	"tracker/web/report/num"
)

// check reads the figure's view, and refuses names that the experiment lacks. It takes the keys one at
// a time, to know which is at fault.
func (d *drawing) check() (err error) {
	if err := d.Check(); err != nil {
		return err
	}
	if len(d.Problems) > maxPanels {
		return d.Blame("problems", tooManyPanels(len(d.Problems)))
	}
	usable := func(query url.Values) error {
		query.Set("experiment", d.View.Get("experiment"))
		view, err := report.ParseView(query)
		if err == nil {
			_, err = d.source.Outline(d.ctx, view)
		}
		return err
	}
	for _, key := range slices.Concat([]string{"experiment"}, slices.Sorted(maps.Keys(d.View))) {
		// What to rank by is of a piece, and is checked with the chart.
		if err := usable(url.Values{key: d.View[key]}); err != nil && key != "rank" {
			return d.Blame(key, err)
		}
	}
	if d.view, err = report.ParseView(d.View); err != nil {
		return d.Blame("to", err)
	}
	for _, named := range []struct {
		key, as string
		names   []string
	}{
		{"problems", "problem", d.Problems},
		{"titles", "problem", slices.Sorted(maps.Keys(d.Titles))},
		{"labels", "method", slices.Sorted(maps.Keys(d.Labels))},
		{"colours", "method", slices.Sorted(maps.Keys(d.Colours))},
	} {
		for _, name := range named.names {
			if err := usable(url.Values{named.as: {name}}); err != nil && !slices.Contains(d.View["pin"], name) {
				return d.Blame(named.key, err)
			}
		}
	}
	return d.checkLetters()
}

// checkLetters refuses the author's own texts where the font would leave a gap in them.
func (d *drawing) checkLetters() error {
	if d.Format() == "svg" {
		return nil
	}
	texts := d.Texts()
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		if letter, found := missingLetter(texts[key]); found {
			return d.Errorf(key,
				"the font has no %q; write it another way, or draw an SVG, which takes the viewer's fonts", letter)
		}
	}
	return nil
}

// checkNames refuses a sheet on which the name of a problem, a method or a series is in a script that the font lacks.
func (d *drawing) checkNames(s *sheet) error {
	if d.Format() == "svg" {
		return nil
	}
	for _, text := range s.texts() {
		if letter, found := missingLetter(text); found && unicode.Is(unicode.Lo, letter) {
			return d.Errorf("", "the font has no %q for %q; replace that text with a title or a label, or draw an SVG",
				letter, text)
		}
	}
	return nil
}

// checkCellRanges refuses a range that misses every panel. One that misses only some leaves those whole.
func (d *drawing) checkCellRanges(panels []report.Panel) error {
	var xs, ys []num.Number
	for _, panel := range panels {
		xs = append(xs, panel.X.Values...)
		if !panel.Strip {
			ys = append(ys, panel.Y.Values...)
		}
	}
	check := func(key string, limits []float64, values []num.Number) error {
		inside := func(v num.Number) bool { return float64(v) >= limits[0] && float64(v) <= limits[1] }
		if d.Strict && limits != nil && values != nil && !slices.ContainsFunc(values, inside) {
			return d.Errorf(key, "no cell lies in this range")
		}
		return nil
	}
	return cmp.Or(check("x_range", d.XRange, xs), check("y_range", d.YRange, ys))
}

// refuse turns the notes on choices that the runs lack into an error, where a page only shows them.
func (d *drawing) refuse(ignored []string) error {
	if d.Strict && len(ignored) > 0 {
		return mistake.Errorf("%s", strings.Join(ignored, " "))
	}
	return nil
}

// nothingToDraw explains an empty chart with its notes.
func nothingToDraw(problem string, notes []string) error {
	if problem != "" {
		problem = " on " + problem
	}
	return mistake.Errorf("%s", strings.TrimSpace("there is nothing to draw"+problem+". "+strings.Join(notes, " ")))
}

func tooManyPanels(count int) error {
	return mistake.Errorf("the figure would have %d panels, and the limit is %d; choose fewer problems or methods",
		count, maxPanels)
}
