package report

import (
	"context"
	"slices"

	"tracker/db"
	"tracker/web/report/num"
	"tracker/web/report/plot"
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
	Ignored   []string  `json:"-"` // the notes which say that a choice of the view was passed over
	// MeanSquare says that Report.MeanSquare has something to add.
	MeanSquare bool `json:"meanSquare"`

	// A difference map compares A with B.
	A string `json:"a,omitempty"`
	B string `json:"b,omitempty"`

	paint func([]Panel, ScaleOptions) Scale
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
	Sides    []string  `json:"sides,omitempty"` // on a difference map, the titles of its cells' sides
}

// Cell is one setting over its seeds.
type Cell struct {
	Column     int           `json:"column"`
	Row        int           `json:"row"`
	State      State         `json:"state"`
	Colour     string        `json:"colour,omitempty"` // where it is Shaded
	Value      num.Number    `json:"value"`
	Outcome    State         `json:"outcome"`
	Seeds      int           `json:"seeds"` // that have ended
	Converged  int           `json:"converged"`
	Diverged   int           `json:"diverged"`
	Unfinished db.Unfinished `json:"unfinished"`
	Pin        Pin           `json:"pin"`
	Rival      *Pin          `json:"rival,omitempty"` // on a difference map, B's setting; the fields above are A's
	Sides      *[2]Cell      `json:"sides,omitempty"` // on a difference map, the cells of A and B that it compares
}

// Mark is a marker on some cells of a panel.
type Mark struct {
	Marker plot.Marker
	Label  string // for a legend
	Cells  []Cell
}

// Marks is what is drawn over the panel's cells.
func (p *Panel) Marks() (marks []Mark) {
	if p.Best >= 0 {
		marks = append(marks, Mark{plot.Star, "best setting", p.Cells[p.Best : p.Best+1]})
	}
	var running, cutShort []Cell
	for i := range p.Cells {
		if cell := &p.Cells[i]; cell.Unfinished.Running > 0 {
			running = append(running, *cell)
		} else if cell.Unfinished.Total() > 0 {
			cutShort = append(cutShort, *cell)
		}
	}
	if running != nil {
		marks = append(marks, Mark{plot.Hourglass, "a run is going on", running})
	}
	if cutShort != nil {
		marks = append(marks, Mark{plot.Cross, "a run was cut short", cutShort})
	}
	return marks
}

// Marks has one of each kind that the panels have, for a legend.
func Marks(panels []Panel) (kinds []Mark) {
	for i := range panels {
		for _, mark := range panels[i].Marks() {
			if !slices.ContainsFunc(kinds, func(kind Mark) bool { return kind.Label == mark.Label }) {
				kinds = append(kinds, mark)
			}
		}
	}
	return kinds
}

// Readings writes each cell's value with the digits that tell it from the cells beside it.
func (p *Panel) Readings() []string {
	counts := make([]int, len(p.Cells))
	below := slices.Repeat([]int{-1}, len(p.X.Labels)) // the latest cell of each column
	for i, cell := range p.Cells {
		for _, j := range [...]int{i - 1, below[cell.Column]} {
			if j >= 0 {
				count := num.DigitsBetween(float64(cell.Value), float64(p.Cells[j].Value))
				counts[i], counts[j] = max(counts[i], count), max(counts[j], count)
			}
		}
		below[cell.Column] = i
	}
	texts := make([]string, len(p.Cells))
	for i, cell := range p.Cells {
		texts[i] = value{numeric: true, number: float64(cell.Value)}.label(max(counts[i], 3))
	}
	return texts
}

// Heatmaps has a panel for each method, through its best setting unless the view selects another.
func (r *Report) Heatmaps(ctx context.Context, view View) (*Heatmaps, error) {
	sc, err := r.scope(ctx, view)
	if err != nil {
		return nil, err
	}
	offered, err := sc.experiment.measures(ctx, sc.problem)
	if err != nil {
		return nil, err
	}
	chart, m, err := sc.newHeatmaps(offered)
	if err != nil {
		return nil, err
	}
	names := sc.problem.notable()
	for _, runs := range sc.methods {
		for _, p := range sc.planes(runs, chart.X, chart.Y) {
			m, err := sc.experiment.read(ctx, m, p.settings())
			if err != nil {
				return nil, err
			}
			panel := p.panel(names)
			for _, t := range p.places {
				cell := sc.cell(t)
				cell.Value = num.Number(m.of(t.setting))
				cell.State = m.state(t.setting, float64(cell.Value))
				if t.setting == p.anchor && t.rankable() {
					panel.Best = len(panel.Cells)
				}
				panel.Cells = append(panel.Cells, cell)
			}
			if s, ok := p.forTheory(); ok && !view.NoTheory {
				if panel.Overlays, err = s.overlays(ctx); err != nil {
					return nil, err
				}
				chart.MeanSquare = chart.MeanSquare || s.sampled()
			}
			chart.Panels = append(chart.Panels, panel)
		}
	}
	chart.paint = m.paint
	chart.Scale = chart.paint(chart.Panels, ScaleOptions{})
	if m.metric == passesToSettle &&
		slices.ContainsFunc(sc.methods, func(m *methodRuns) bool { return solvesExactly(m.known) }) {
		chart.Notes = append(chart.Notes, exactSolveNote+".")
	}
	return chart, nil
}

// newHeatmaps is a chart with its controls, and no panels yet.
func (sc *scope) newHeatmaps(offered []measure) (*Heatmaps, measure, error) {
	_, x, y, err := sc.axes()
	m, ignored := sc.colouring(offered)
	ignored = append(ignored, sc.unmet(sc.methods, x, y)...)
	notes := append([]string{}, ignored...)
	if len(sc.methods) == 0 {
		notes = append(notes, sc.emptyNote())
	}
	return &Heatmaps{
		Problem: sc.problem.name, Colouring: m.name, X: x, Y: y, Panels: []Panel{},
		Notes: notes, Ignored: ignored,
	}, m, err
}

func (sc *scope) emptyNote() string {
	if len(sc.problem.methods) == 0 {
		return "The experiment has no runs yet."
	}
	return "None of the chosen methods ran on " + sc.problem.name + "."
}

func (p *plane) key() string {
	if p.anchor.betaFollows {
		return p.label + ", β by rule"
	}
	return p.label
}

// panel has no cells yet.
func (p *plane) panel(notable []string) Panel {
	return Panel{
		Key: p.key(), Method: p.method, Label: p.label, Colour: p.anchor.colour(),
		Held:  p.anchor.describe(notable, p.x, p.y),
		Strip: p.y == "", X: p.axis(p.x, p.columns), Y: p.axis(p.y, p.rows),
		Cells: make([]Cell, 0, len(p.places)), Best: -1, Overlays: []Overlay{},
	}
}

// cell has no state or value yet.
func (sc *scope) cell(t placedSetting) Cell {
	return Cell{
		Column: t.column, Row: t.row, Outcome: t.state(), Pin: sc.experiment.pin(t.setting),
		Seeds: len(t.runs), Converged: t.converged, Diverged: t.diverged, Unfinished: countUnfinished(t.unfinished),
	}
}
