// Package report turns stored runs into rankings, heatmaps and curves as plain data, once, for the
// terminal, the page and the figure. Seeds are combined by the median, in which a diverged seed is
// infinitely bad. Every text here may hold a user's words: whoever draws it must escape it.
package report

import (
	"context"
	"errors"
	"io"

	"tracker/runner/record"
)

// ErrNotFound is wrapped by the mistake of naming an experiment, problem, method or run that is not there.
var ErrNotFound = errors.New("not found")

// The ways to rank.
const (
	RankBySpeed    = "speed"
	RankByTestLoss = record.TestLoss
)

// Option is one choice of a control.
type Option struct {
	Value string `json:"value"` // for the View
	Label string `json:"label"`
}

// Outline is what an experiment holds, for a page's heading and its controls.
type Outline struct {
	Experiment     record.Experiment
	Runs, Finished int
	Problems       []string
	Problem        *record.Problem // the view's; nil for outside runs that name none
	ProblemName    string
	Facts          []Fact       // of the view's problem
	Methods        []MethodName // all that ran on the view's problem
	Rankings       []Option
}

// MethodName is a method with its colour.
type MethodName struct{ Name, Colour string }

// Fact is a labelled value.
type Fact struct{ Label, Value string }

// Table is text ready to print.
type Table struct {
	Header []string
	Rows   [][]string
}

// Answer ranks the methods on one problem.
type Answer struct {
	Problem  string
	Headline string     // one sentence
	Baseline string     // the label of the method that speed-ups compare with; "" if there is none
	Methods  []Standing // best first
	Table    Table      // a row for each of Methods
	Warnings []string
	Notes    []string // how to read the table
}

// Standing is one method at its best.
type Standing struct {
	Method, Label, Colour string
	Pin                   Pin
	Setting               string // "η = 0.1, β = 0.9"
	Eta, Beta             Number
	Outcome               State
	Seeds, Diverged       int

	Passes, Iterations Number // to tolerance
	FinalGap           Number // relative; the final loss where there is no known optimum
	TestLoss           Number
	SpeedUp            Number

	// These two hold with every other parameter at the best setting's value.
	LargestStable Bound
	Converging    []Interval

	Warnings []string // also in the Answer's
}

// Bound is a value of η. It is open if it is only the grid's edge.
type Bound struct {
	Eta  Number
	Open bool
}

// Interval is a stretch of neighbouring values of η.
type Interval struct{ Low, High Bound }

// Colouring is what a heatmap's colours show.
type Colouring string

const (
	ByOutcome    Colouring = "outcome"
	ByGap        Colouring = "gap"
	ByDistance   Colouring = "distance"
	ByIterations Colouring = "iterations"
	ByPasses     Colouring = "passes"
	ByRate       Colouring = "rate"
	ByShare      Colouring = "share"
	ByTestLoss   Colouring = "test_loss"
	ByLoss       Colouring = "loss" // the final loss of outside runs with no known optimum
)

// State is an outcome over seeds, or the reason that a cell has no colour from the scale.
type State string

const (
	Converged          = State(record.Converged)
	Stable             = State(record.Stable)
	Unstable           = State(record.Unstable)
	Diverged           = State(record.Diverged)
	Ended        State = "ended" // with no known optimum to judge it by
	Pending      State = "pending"
	NotConverged State = "not-converged"
	Unmeasured   State = "unmeasured"
	Shaded       State = "shaded" // the cell has a colour from the scale
	OnlyA        State = "only-a"
	OnlyB        State = "only-b"
	Neither      State = "neither"
)

// Heatmaps is panels on one colour scale.
type Heatmaps struct {
	Problem   string    `json:"problem"`
	Colouring Colouring `json:"colouring"`
	X         string    `json:"x"`
	Y         string    `json:"y"` // "" where only one parameter was swept
	Scale     Scale     `json:"scale"`
	Panels    []Panel   `json:"panels"`
	Notes     []string  `json:"notes"`
	// MeanSquare says that Report.MeanSquare has something to add.
	MeanSquare bool `json:"meanSquare"`

	Colourings []Option   `json:"colourings"`
	Parameters []Option   `json:"parameters"` // those that can be an axis
	Selectors  []Selector `json:"selectors"`
}

// Selector chooses the value of a swept parameter that is on no axis.
type Selector struct {
	Key     string   `json:"key"` // in the query
	Label   string   `json:"label"`
	Chosen  string   `json:"chosen"`
	Options []Option `json:"options"` // the first is "", each method's best
}

// Scale is a heatmap's legend.
type Scale struct {
	Title    string   `json:"title"`
	Ramp     Ramp     `json:"ramp"`     // from place 0 to place 1; none where no cell is Shaded
	Ticks    []Tick   `json:"ticks"`    // along the ramp
	Swatches []Swatch `json:"swatches"` // for each other state that occurs
}

// Tick labels a place on a ramp.
type Tick struct {
	Place float64 `json:"place"`
	Label string  `json:"label"`
}

// Panel is one method's heatmap. A strip has a single row, and a Y axis with no name.
type Panel struct {
	Key      string    `json:"key"` // unique among the panels
	Method   string    `json:"method"`
	Label    string    `json:"label"`
	Colour   string    `json:"colour"`
	Held     string    `json:"held"` // the other parameters' values: "batch = 10"
	Strip    bool      `json:"strip"`
	X        Axis      `json:"x"`
	Y        Axis      `json:"y"`
	Cells    []Cell    `json:"cells"` // by row, then column; a place outside the grid has none
	Best     int       `json:"best"`  // an index into Cells, or -1
	Overlays []Overlay `json:"overlays"`
}

// Axis is a parameter's values, in rising order, one for each column or row.
type Axis struct {
	Name   string   `json:"name"`
	Title  string   `json:"title"`
	Labels []string `json:"labels"`
	Values []Number `json:"values"` // NaN for a word
	Log    bool     `json:"log"`
}

// Cell is one setting over its seeds.
type Cell struct {
	Column    int    `json:"column"`
	Row       int    `json:"row"`
	State     State  `json:"state"`
	Colour    string `json:"colour,omitempty"` // where it is Shaded
	Value     Number `json:"value"`
	Outcome   State  `json:"outcome"`
	Seeds     int    `json:"seeds"` // that have ended
	Converged int    `json:"converged"`
	Diverged  int    `json:"diverged"`
	Pin       Pin    `json:"pin"`
}

// Overlay is the predicted edge of a panel's stable region.
type Overlay struct {
	Panel   string `json:"panel"` // its key
	Name    string `json:"name"`
	Assumes string `json:"assumes"`
	Dashed  bool   `json:"dashed"`
	// Lines are in units of cells: {0, 0} is the first cell's centre, and the panel starts at -0.5.
	Lines     [][][2]float64 `json:"lines"`
	Agree     int            `json:"agree"`
	Compared  int            `json:"compared"`
	Agreement string         `json:"agreement"` // "480 of 500 cells agree"
}

// Theory is overlays that took time to compute.
type Theory struct {
	Overlays []Overlay `json:"overlays"`
	Notes    []string  `json:"notes"` // why one is left out
}

// Convergence is a metric along some runs. Its values are raw: a log axis cannot show 0.
type Convergence struct {
	Problem string  `json:"problem"`
	Metric  string  `json:"metric"`
	Against string  `json:"against"`
	XTitle  string  `json:"xTitle"`
	YTitle  string  `json:"yTitle"`
	LogX    bool    `json:"logX"`
	LogY    bool    `json:"logY"`
	End     float64 `json:"end"` // the last x of any curve, whatever the zoom
	// Low and High are a range of y that a diverging curve does not flatten. On a log axis Low is
	// positive, and values under it belong on the axis's floor.
	Low       Number   `json:"low"`
	High      Number   `json:"high"`
	Tolerance Number   `json:"tolerance"` // in the metric's unit, where it has one
	Curves    []Curve  `json:"curves"`
	Guides    []Guide  `json:"guides"`
	Notes     []string `json:"notes"`
	Metrics   []Option `json:"metrics"`
}

// Curve is one setting over its seeds, or one run.
type Curve struct {
	Stroke
	Method   string `json:"method"`
	Label    string `json:"label"` // method, setting and diverged seeds: fit for a legend
	Pin      Pin    `json:"pin"`
	Pinned   bool   `json:"pinned"` // else it is a method's best
	Seeds    int    `json:"seeds"`
	Diverged int    `json:"diverged"`
	Thinned  bool   `json:"thinned"`
	Lines    []Line `json:"lines"` // the median, or one for each seed
	Band     *Band  `json:"band,omitempty"`
}

// Line is points by rising x. A y that is not finite breaks it.
type Line struct {
	Run  int64     `json:"run,omitempty"` // 0 for a median
	Seed int64     `json:"seed"`
	X    []float64 `json:"x"`
	Y    []Number  `json:"y"`
}

// Band is the spread of seeds around a median.
type Band struct {
	Label string    `json:"label"`
	X     []float64 `json:"x"`
	Low   []Number  `json:"low"`
	High  []Number  `json:"high"`
}

// Guide is a bound or a reference slope from theory.
type Guide struct {
	Stroke
	Line
	Name    string `json:"name"`
	Assumes string `json:"assumes"`
}

// Sensitivity is the cost of reaching the tolerance against η.
type Sensitivity struct {
	Against string             `json:"against"`
	YTitle  string             `json:"yTitle"`
	Panels  []SensitivityPanel `json:"panels"`
	Notes   []string           `json:"notes"`

	Selectors []Selector `json:"selectors"`
}

// SensitivityPanel is one problem.
type SensitivityPanel struct {
	Problem string            `json:"problem"`
	XTitle  string            `json:"xTitle"`
	LogX    bool              `json:"logX"`
	Lines   []SensitivityLine `json:"lines"`
}

// SensitivityLine is one method, with its other parameters held.
type SensitivityLine struct {
	Stroke
	Method   string    `json:"method"`
	Label    string    `json:"label"`
	Held     string    `json:"held"` // "β = 0.9"
	Eta      []float64 `json:"eta"`
	Cost     []Number  `json:"cost"` // not finite where the tolerance was never reached
	Outcomes []State   `json:"outcomes"`
	Pins     []Pin     `json:"pins"`
}

// Runs is a page of an experiment's runs.
type Runs struct {
	Columns     []Column
	Rows        []RunRow
	Matching    int
	Page, Pages int
	Outcomes    []Option
}

// Column is a column of the runs table.
type Column struct {
	Name    string // for View.Sort and View.Filter
	Title   string
	Numeric bool
}

// RunRow is one run in the runs table.
type RunRow struct {
	ID      int64
	Pin     Pin
	Colour  string
	Outcome State
	Cells   []string // one for each column
}

// Details is all that is known of one run. Its curves are the Convergence of its View.
type Details struct {
	ID                int64
	Method, Label     string
	Colour            string
	Setting           string
	Problem           string
	Outcome           State
	Experiments       []string // those that hold it
	View              View
	Settings, Results []Fact
	ProblemFacts      []Fact
	Provenance        []Fact
	Snippet           string // a grid that repeats it; "" for an outside run
	Siblings          []Sibling
}

// Sibling is a run of the same setting.
type Sibling struct {
	ID, Seed int64
	Outcome  State
}

// Report answers from one database. It is safe for concurrent use, and keeps what it has read
// until the database changes. Callers must not change what it returns.
type Report struct{}

var errNotYet = errors.New("report: not written yet")

// New takes a *db.DB.
func New(database any) *Report { return &Report{} }

func (r *Report) Outline(ctx context.Context, view View) (*Outline, error) { return nil, errNotYet }

// Answers ranks the methods on the view's problem, or on each problem if it names none.
func (r *Report) Answers(ctx context.Context, view View) ([]Answer, error)   { return nil, errNotYet }
func (r *Report) Heatmaps(ctx context.Context, view View) (*Heatmaps, error) { return nil, errNotYet }

// Difference is one panel that shows where View.A beats View.B; by default the two best methods.
func (r *Report) Difference(ctx context.Context, view View) (*Heatmaps, error) { return nil, errNotYet }

// MeanSquare may take seconds. Cancelling ctx stops it.
func (r *Report) MeanSquare(ctx context.Context, view View) (*Theory, error) { return nil, errNotYet }
func (r *Report) Convergence(ctx context.Context, view View) (*Convergence, error) {
	return nil, errNotYet
}

// Sensitivity has a panel for every problem, whichever the view names.
func (r *Report) Sensitivity(ctx context.Context, view View) (*Sensitivity, error) {
	return nil, errNotYet
}

// Runs lists the runs of the view's problem, or of all problems if it names none.
func (r *Report) Runs(ctx context.Context, view View) (*Runs, error)        { return nil, errNotYet }
func (r *Report) RunsCSV(ctx context.Context, view View, w io.Writer) error { return errNotYet }
func (r *Report) Details(ctx context.Context, run int64) (*Details, error)  { return nil, errNotYet }

func (h *Heatmaps) WriteCSV(w io.Writer) error    { return errNotYet }
func (c *Convergence) WriteCSV(w io.Writer) error { return errNotYet }
func (s *Sensitivity) WriteCSV(w io.Writer) error { return errNotYet }
func (a *Answer) WriteCSV(w io.Writer) error      { return errNotYet }
