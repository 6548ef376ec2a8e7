package report

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/mistake"
)

// View is all that a reader has chosen. The zero value of each field is its default, and the
// comments begin with the field's key in a URL's query.
type View struct {
	Experiment string   // experiment: a name or an id; the newest by default
	Problem    string   // problem: a name; the first by default
	Methods    []string // method, repeated; all by default

	Tolerance  float64 // tolerance: judge the stored gaps by this one; the grid's own by default
	Rank       string  // rank: a metric, such as "test_loss"; by default passes to settle, then the final gap
	RankAtBest bool    // rank_at=best: take that metric's best value, not its last
	RankOrder  string  // rank_order: Highest or Lowest is best; by default the metric's name says
	Baseline   string  // baseline: the method that speed-ups compare with

	Colour   Colouring         // colour
	X, Y     string            // x, y: the parameters on a heatmap's axes
	Select   map[string]string // at.NAME: a parameter's value; each method's best by default
	A, B     string            // a, b: the two methods of a difference map
	NoTheory bool              // theory=off

	Metric   string  // metric
	Against  string  // against: Iterations or Passes
	LogX     bool    // xscale=log
	LinearY  bool    // yscale=linear
	EachSeed bool    // seeds=each, in place of the median and its band
	Pins     []Pin   // pin, repeated
	PinsOnly bool    // best=off: leave out each method's best curve
	From, To float64 // from, to: the zoom, in the unit of Against; a To of 0 is the end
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

// The two ends of a metric that can be best.
const (
	Highest = "highest"
	Lowest  = "lowest"
)

const selectPrefix = "at."

// maxPins bounds the work that one URL can ask for.
const maxPins = 64

func (v *View) texts() map[string]*string {
	return map[string]*string{
		"experiment": &v.Experiment, "problem": &v.Problem,
		"rank": &v.Rank, "rank_order": &v.RankOrder, "baseline": &v.Baseline,
		"colour": (*string)(&v.Colour), "x": &v.X, "y": &v.Y, "a": &v.A, "b": &v.B,
		"metric": &v.Metric, "against": &v.Against,
		"outcome": &v.Outcome, "filter": &v.Filter, "sort": &v.Sort,
	}
}

// toggle is a key with two values.
type toggle struct {
	key, unset, set string
	field           *bool
}

func (v *View) toggles() []toggle {
	return []toggle{
		{"rank_at", "last", "best", &v.RankAtBest},
		{"theory", "on", "off", &v.NoTheory},
		{"xscale", "linear", "log", &v.LogX},
		{"yscale", "log", "linear", &v.LinearY},
		{"seeds", "median", "each", &v.EachSeed},
		{"best", "on", "off", &v.PinsOnly},
		{"order", "asc", "desc", &v.Descending},
	}
}

func (v *View) numbers() map[string]*float64 {
	return map[string]*float64{"from": &v.From, "to": &v.To}
}

// ParseView reads a URL's query. It ignores the keys that it does not know, and empty values.
func ParseView(query url.Values) (View, error) {
	var v View
	for key, field := range v.texts() {
		*field = query.Get(key)
	}
	for _, t := range v.toggles() {
		text := query.Get(t.key)
		if err := oneOf(t.key, text, t.unset, t.set); err != nil {
			return View{}, err
		}
		*t.field = text == t.set
	}
	for key, field := range v.numbers() {
		number, err := strconv.ParseFloat(cmp.Or(query.Get(key), "0"), 64)
		if err != nil || !finite(number) {
			return View{}, mistake.Errorf("%s is %q; expected a number", key, query.Get(key))
		}
		*field = math.Max(number, 0)
	}
	if text := query.Get("tolerance"); text != "" {
		var err error
		if v.Tolerance, err = strconv.ParseFloat(text, 64); err != nil || !finite(v.Tolerance) || v.Tolerance <= 0 {
			return View{}, mistake.Errorf("tolerance is %q; expected a number above 0, such as 1e-6", text)
		}
	}
	if text := query.Get("page"); text != "" {
		var err error
		if v.Page, err = strconv.Atoi(text); err != nil || v.Page < 1 {
			return View{}, mistake.Errorf("page is %q; expected a whole number from 1", text)
		}
	}
	for _, name := range query["method"] {
		if name != "" && !slices.Contains(v.Methods, name) {
			v.Methods = append(v.Methods, name)
		}
	}
	for _, text := range query["pin"] {
		var pin Pin
		if text == "" {
			continue
		}
		if err := pin.UnmarshalText([]byte(text)); err != nil {
			return View{}, err
		}
		if !slices.Contains(v.Pins, pin) {
			v.Pins = append(v.Pins, pin)
		}
		if len(v.Pins) > maxPins {
			return View{}, mistake.Errorf("more than %d curves are pinned", maxPins)
		}
	}
	for key := range query {
		if name, ok := strings.CutPrefix(key, selectPrefix); ok && query.Get(key) != "" {
			if v.Select == nil {
				v.Select = map[string]string{}
			}
			v.Select[name] = query.Get(key)
		}
	}
	v.Colour = cmp.Or(spellings[v.Colour], v.Colour)
	return v, v.check()
}

// check refuses the values that no database could make right.
func (v View) check() error {
	if v.To > 0 && v.To <= v.From {
		return mistake.Errorf("the zoom runs from %g to %g; expected from to be less than to", v.From, v.To)
	}
	return cmp.Or(
		v.Colour.check(),
		oneOf("against", v.Against, Iterations, Passes),
		oneOf("rank_order", v.RankOrder, Highest, Lowest),
	)
}

func oneOf(key, value string, allowed ...string) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	return mistake.Errorf("%s is %q; expected one of %s", key, value, strings.Join(allowed, ", "))
}

// Query is the inverse of ParseView. It leaves the defaults out.
func (v View) Query() url.Values {
	query := url.Values{}
	for key, field := range v.texts() {
		if *field != "" {
			query.Set(key, *field)
		}
	}
	for _, t := range v.toggles() {
		if *t.field {
			query.Set(t.key, t.set)
		}
	}
	for key, field := range v.numbers() {
		if *field != 0 {
			query.Set(key, strconv.FormatFloat(*field, 'f', -1, 64))
		}
	}
	if v.Tolerance != 0 {
		query.Set("tolerance", exact(v.Tolerance))
	}
	if v.Page > 0 {
		query.Set("page", strconv.Itoa(v.Page))
	}
	for _, name := range v.Methods {
		query.Add("method", name)
	}
	for _, pin := range v.Pins {
		query.Add("pin", pin.String())
	}
	for name, value := range v.Select {
		query.Set(selectPrefix+name, value)
	}
	return query
}

// With returns the view with one key of its query replaced; no values restore the key's default.
func (v View) With(key string, values ...string) (View, error) {
	query := v.Query()
	query[key] = values
	return ParseView(query)
}
