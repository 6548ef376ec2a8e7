package report

import (
	"net/url"
	"slices"
	"strings"

	"tracker/runner/support/mistake"
)

// Option is one choice of a control.
type Option struct {
	Value string `json:"value"` // for the View
	Label string `json:"label"`
}

// View is all that a reader has chosen. The zero value of each field is its default, and the
// comments begin with the field's key in a URL's query. The table in view_choices.go says the rest.
type View struct {
	Experiment string   // experiment: a name or an id; the newest by default
	Problem    string   // problem: a name; the first by default
	Methods    []string // method, repeated: the methods or their labels, in the order to draw them; all by default

	Tolerance  float64 // tolerance: judge the stored gaps by this one; the grid's own by default
	Rank       string  // rank: a metric, such as "test_loss"; by default passes to settle, then the final gap
	RankAtBest bool    // rank_at=best: take that metric's best value, not its last
	RankOrder  string  // rank_order: Highest or Lowest is best; by default the metric's name says
	Baseline   string  // baseline: the method that speed-ups compare with
	AllRanks   bool    // ranks=all: the overview shows more than the leading methods
	Details    bool    // details=on: the ranking shows every column

	Colour   Colouring         // colour
	ColourAt string            // colour_at: which value of a series is the colour
	X, Y     string            // x, y: the parameters on a heatmap's axes
	Select   map[string]string // at.NAME: a parameter's value; each method's best by default
	A, B     string            // a, b: the two methods of a difference map
	Cells    string            // cells: the heatmaps' zoom, which the browser or a figure applies
	NoTheory bool              // theory=off

	Metric   string  // metric
	MetricAt string  // metric_at: which value of it Sensitivity and Runs show
	Against  string  // against: Iterations, Passes or a series that rises
	LogX     bool    // xscale=log
	LinearY  bool    // yscale=linear
	EachSeed bool    // seeds=each, in place of the median and its band
	Pins     []Pin   // pin, repeated
	PinsOnly bool    // best=off: leave out each method's best curve
	From, To float64 // from, to: the zoom, in the unit of Against; a To of 0 is the end
	Compared string  // with: the experiment whose best curves are offered for pinning
	Buckets  int     // not in the query: how finely to thin, at two points a bucket

	Outcome    string // outcome: list only the runs that ended so
	Filter     string // filter: words and comparisons, such as "sppam eta>=1 batch=10"
	Sort       string // sort: a column's name
	Descending bool   // order=desc
	Page       int    // page: from 1
}

// The two measures of a run's length.
const (
	Iterations = "iterations"
	Passes     = "passes"
)

const selectPrefix = "at."

// maxPins bounds the work that one URL can ask for.
const maxPins = 64

// ParseView reads a URL's query. It ignores the keys that it does not know, and empty values.
func ParseView(query url.Values) (View, error) {
	var v View
	for _, c := range choices {
		if err := c.field(&v).read(query, c.key); err != nil {
			return View{}, err
		}
	}
	return v, v.check()
}

// check refuses the values that no database could make right.
func (v View) check() error {
	if v.To > 0 && v.To <= v.From {
		return mistake.Errorf("the zoom runs from %g to %g; expected from to be less than to", v.From, v.To)
	}
	return nil
}

func oneOf(key, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return mistake.Errorf("%s is %q; expected one of %s", key, value, strings.Join(allowed, ", "))
}

// Query is the inverse of ParseView. It leaves the defaults out.
func (v View) Query() url.Values { return v.queryFor(everywhere...) }

// queryFor has only the choices that act on some of the sections.
func (v View) queryFor(sections ...Section) url.Values {
	query := url.Values{}
	for _, c := range choices {
		if c.actsOn(sections...) {
			c.field(&v).write(query, c.key)
		}
	}
	return query
}

// For returns the view with only the choices that act on some of the sections.
func (v View) For(sections ...Section) View {
	view, _ := ParseView(v.queryFor(sections...)) // a view's own query is valid
	return view
}

// With returns the view with one key of its query replaced; no values restore the key's default.
func (v View) With(key string, values ...string) (View, error) {
	query := v.Query()
	query[key] = values
	return ParseView(query)
}
