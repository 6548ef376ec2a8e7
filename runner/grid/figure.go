package grid

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"tracker/runner/support/mistake"
)

// FigureKinds and FigureFormats are what can be drawn.
var (
	FigureKinds   = []string{"heatmap", "difference", "convergence", "sensitivity", "accuracy", "profile"}
	FigureFormats = []string{"pdf", "svg", "png"}
)

// Figure is a [[figure]] table. The zero value of a field leaves the choice to whoever draws it.
type Figure struct {
	Kind, File    string
	Width, Height float64 // in inches
	Columns       int
	Problems      []string
	View          url.Values // the choices of a page, as its address has them
	Strict        bool       // refuse a choice that the runs lack, where a page only notes it

	Labels, Colours                    map[string]string // by method or pin; a colour is "#rrggbb"
	Titles                             map[string]string // by problem
	Title, XTitle, YTitle, ColourTitle *string
	XRange, YRange, ColourRange        []float64 // each a low and a high end
	Legend                             string

	places map[string]string // "figures.toml:12: labels" by key, and the heading's by ""
}

var (
	figureWidths  = domain{"a width from 2.5 to 20 inches", 2.5, 20, false}
	figureHeights = domain{"a height from 1 to 40 inches", 1, 40, false}
	legendPlaces  = []string{"below", "above", "right", "upper right", "upper left", "lower right", "lower left", "none"}
)

// figureKey is a key of a [[figure]].
type figureKey struct {
	name    string
	address string   // its key in a page's address, if it has one
	kinds   []string // those on which it acts; nil for all
}

var (
	cellKinds   = []string{"heatmap", "difference"}
	lineKinds   = []string{"convergence", "sensitivity", "accuracy", "profile"}
	curveKinds  = []string{"convergence"}
	metricKinds = []string{"convergence", "sensitivity"}
	heldKinds   = []string{"heatmap", "difference", "convergence", "sensitivity"}
	panelKinds  = append([]string{"accuracy"}, heldKinds...)
)

// figureKeys is in the order in which Table writes them.
var figureKeys = []figureKey{
	{name: "kind"}, {name: "file"}, {name: "width"}, {name: "height"}, {"columns", "", panelKinds},
	{"experiment", "experiment", nil}, {"problems", "", panelKinds}, {"methods", "method", nil},
	{"tolerance", "tolerance", nil}, {"rank", "rank", nil}, {"rank_at", "rank_at", nil}, {"rank_order", "rank_order", nil},
	{"baseline", "baseline", []string{"profile"}}, {"at", "at.", heldKinds},
	{"colour", "colour", cellKinds}, {"colour_at", "colour_at", cellKinds}, {"x", "x", cellKinds}, {"y", "y", cellKinds},
	{"a", "a", []string{"difference"}}, {"b", "b", []string{"difference"}},
	{"theory", "theory", []string{"heatmap", "convergence"}},
	{"metric", "metric", metricKinds}, {"metric_at", "metric_at",
		[]string{"sensitivity"}}, {"against", "against", curveKinds},
	{"xscale", "xscale", curveKinds}, {"yscale", "yscale", metricKinds}, {"seeds", "seeds", curveKinds},
	{"pins", "pin", curveKinds}, {"best", "best", curveKinds}, {"from", "from", curveKinds}, {"to", "to", curveKinds},
	{name: "labels"}, {"colours", "", lineKinds}, {name: "title"}, {"titles", "", panelKinds},
	{name: "x_title"}, {name: "y_title"}, {"colour_title", "", cellKinds},
	{name: "x_range"}, {name: "y_range"}, {"colour_range", "", cellKinds}, {name: "legend"},
}

func (k figureKey) actsOn(kind string) bool { return k.kinds == nil || slices.Contains(k.kinds, kind) }

// owns reports whether a key of an address is this one, or one of the parameters under it.
func (k figureKey) owns(address string) bool {
	return address == k.address && address != "" ||
		strings.HasSuffix(k.address, ".") && strings.HasPrefix(address, k.address)
}

// Format is the extension of the figure's file.
func (f Figure) Format() string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(f.File), "."))
}

// Check refuses what no runs could make right. Its check of the extension also keeps a slip of the hand
// from replacing a database or a grid.
func (f Figure) Check() error {
	switch {
	case !slices.Contains(FigureKinds, f.Kind):
		return f.Errorf("kind", "there is no figure %q; expected one of %s", f.Kind, strings.Join(FigureKinds, ", "))
	case !slices.Contains(FigureFormats, f.Format()):
		return f.Errorf("file", "a figure cannot be written as %q; expected one of %s",
			f.Format(), strings.Join(FigureFormats, ", "))
	case f.Width != 0 && !figureWidths.holds(f.Width):
		return f.Errorf("width", "expected %s, not %g", figureWidths.what, f.Width)
	}
	return nil
}

// placedError already says where it is.
type placedError struct{ error }

func (e placedError) Unwrap() error { return e.error }

// Blame puts before an error the place of a key, or of its key in an address, or else that of the table.
func (f Figure) Blame(key string, err error) error {
	if i := slices.IndexFunc(figureKeys, func(k figureKey) bool { return k.owns(key) }); i >= 0 {
		key = figureKeys[i].name
	}
	if f.places == nil || errors.As(err, new(placedError)) {
		return err
	}
	return placedError{fmt.Errorf("%s: %w", cmp.Or(f.places[key], f.places[""]), err)}
}

// Errorf is a mistake in a key.
func (f Figure) Errorf(key, format string, args ...any) error {
	return f.Blame(key, mistake.Errorf(format, args...))
}

// Texts is the words that the author has given, by key.
func (f Figure) Texts() map[string]string {
	texts := map[string]string{}
	for key, text := range f.titles() {
		if *text != nil {
			texts[key] = **text
		}
	}
	texts["labels"] = strings.Join(slices.Sorted(maps.Values(f.Labels)), " ")
	texts["titles"] = strings.Join(slices.Sorted(maps.Values(f.Titles)), " ")
	return texts
}

func (f *Figure) titles() map[string]**string {
	return map[string]**string{
		"title": &f.Title, "x_title": &f.XTitle, "y_title": &f.YTitle, "colour_title": &f.ColourTitle,
	}
}

func (f *Figure) ranges() map[string]*[]float64 {
	return map[string]*[]float64{"x_range": &f.XRange, "y_range": &f.YRange, "colour_range": &f.ColourRange}
}

// WithoutIdleKeys drops from the view what does not act on the figure's kind.
func (f Figure) WithoutIdleKeys() Figure {
	f.View = maps.Clone(f.View)
	maps.DeleteFunc(f.View, func(address string, _ []string) bool {
		return !slices.ContainsFunc(figureKeys, func(k figureKey) bool { return k.owns(address) && k.actsOn(f.Kind) })
	})
	return f
}
