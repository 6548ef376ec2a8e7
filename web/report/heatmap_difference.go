package report

import (
	"cmp"
	"context"
	"io"
	"math"
	"slices"
	"strings"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
	"tracker/web/report/tables"
)

// Difference is one panel that shows where View.A beats View.B; by default the two best methods.
// A cell's value is B's over A's, so above 1 A is better. For a loss it is B's less A's, and for a score A's less B's.
// A method that lacks the parameter on the y axis is compared with every row of the other.
func (r *Report) Difference(ctx context.Context, view View) (*Heatmaps, error) {
	sc, err := r.scope(ctx, view)
	if err != nil {
		return nil, err
	}
	pair, err := sc.rivals()
	if err != nil {
		return nil, err
	}
	if pair != nil {
		sc.methods = pair
	}
	if sc.Colour == ByOutcome || sc.Colour == ByShare || sc.Colour == ByRate {
		sc.Colour = ""
	}
	offered, err := sc.experiment.measures(ctx, sc.problem)
	if err != nil {
		return nil, err
	}
	chart, m, err := sc.newHeatmaps(lists.Filter(offered, measure.comparable))
	if err != nil {
		return nil, err
	}
	chart.Scale.Swatches = []Swatch{}
	if pair == nil {
		chart.Notes = append(chart.Notes, "A difference map needs two methods.")
		return chart, nil
	}
	a := sc.planes(pair[0], chart.X, chart.Y)[0]
	b := sc.planes(pair[1], chart.X, chart.Y)[0]
	chart.A, chart.B = a.label, b.label
	if m, err = sc.experiment.read(ctx, m, slices.Concat(a.settings(), b.settings())); err != nil {
		return nil, err
	}
	panel := sc.compare(a, b, m)
	if len(panel.Cells) == 0 || a.anchor.perL() != b.anchor.perL() {
		chart.Notes = append(chart.Notes,
			a.label+" and "+b.label+" have no cell in common: sweep both over the same values, in the same unit.")
		return chart, nil
	}
	chart.Panels = []Panel{panel}
	chart.Notes = append(chart.Notes, m.atTheirBest(panel, a, b)...)
	chart.paint = m.paintDifference
	chart.Scale = chart.paint(chart.Panels, ScaleOptions{A: a.label, B: b.label})
	if m.metric == passesToSettle && (solvesExactly(a.known) || solvesExactly(b.known)) {
		chart.Notes = append(chart.Notes, exactSolveNote+".")
	}
	return chart, nil
}

// rivals is the two methods to compare, or nil. Where the view names none, its best methods come before the others.
func (sc *scope) rivals() ([]*methodRuns, error) {
	all := sc.problem.methods
	pair := make([]*methodRuns, 2)
	for side, name := range []string{sc.A, sc.B} {
		if name == "" {
			continue
		}
		if err := sc.experiment.checkMethod(name); err != nil {
			return nil, err
		}
		if i := indexOfMethod(all, name); i >= 0 && all[i] != pair[0] {
			pair[side] = all[i]
		}
	}
	for _, f := range slices.Concat(sc.rankMethods(), sc.experiment.scope(View{}, sc.problem).rankMethods()) {
		if side := slices.Index(pair, nil); side >= 0 && !slices.Contains(pair, f.methodRuns) {
			pair[side] = f.methodRuns
		}
	}
	if slices.Contains(pair, nil) {
		return nil, nil
	}
	return pair, nil
}

func (sc *scope) compare(a, b *plane, m measure) Panel {
	frame := a
	if a.y == "" && b.y != "" {
		frame = b
	}
	names := sc.problem.notable()
	panel := frame.panel(names)
	panel.Key = "difference"
	panel.Label = a.label + " against " + b.label
	panel.Colour = ""
	panel.Sides = []string{m.title + " of " + a.label, m.title + " of " + b.label}
	var held []string
	for _, p := range []*plane{a, b} {
		if text := p.anchor.describe(names, p.x, p.y); text != "" {
			held = append(held, p.label+": "+text)
		}
	}
	panel.Held = strings.Join(held, "; ")
	for _, t := range frame.places {
		x, y := frame.columns[t.column], frame.rows[t.row]
		if ofA, ofB := a.at(x, y), b.at(x, y); ofA != nil && ofB != nil {
			cell := sc.cell(placedSetting{t.column, t.row, ofA})
			cell.State, cell.Value = m.advantage(ofA, ofB)
			rival := sc.experiment.pin(ofB)
			cell.Rival = &rival
			cell.Sides = &[2]Cell{sc.side(ofA, m), sc.side(ofB, m)}
			panel.Cells = append(panel.Cells, cell)
		}
	}
	return panel
}

func (sc *scope) side(s *setting, m measure) Cell {
	cell := sc.cell(placedSetting{setting: s})
	cell.Value = num.Number(m.of(s))
	return cell
}

// atTheirBest compares what a map cannot: two methods may each be good where the other is not.
func (m measure) atTheirBest(panel Panel, a, b *plane) (notes []string) {
	if !slices.ContainsFunc(slices.Concat(a.places, b.places),
		func(t placedSetting) bool { return t.outcome != Diverged }) {
		return []string{"Every setting of both methods diverged: try smaller values of η."}
	}
	var bests []string
	for _, p := range []*plane{a, b} {
		succeeding := lists.Filter(p.places, func(t placedSetting) bool { return m.succeeds(t.setting) })
		if succeeding == nil {
			return nil
		}
		best := slices.MinFunc(succeeding, func(s, t placedSetting) int {
			return cmp.Compare(sign(m.highest)*m.of(s.setting), sign(m.highest)*m.of(t.setting))
		})
		text := num.Digits(m.of(best.setting), 3) + " for " + best.title([]string{p.x, p.y})
		if m.name == ByGap && m.of(best.setting) < roundingGap {
			text = "down to rounding for " + p.label
		}
		bests = append(bests, text)
	}
	if !slices.ContainsFunc(panel.Cells, func(cell Cell) bool { return cell.State == Shaded }) {
		notes = []string{"The two work in ranges that do not overlap, so no cell can say which is better."}
	}
	return append(notes, "A cell compares the two at the same setting. At their own best cells, on the grid's seeds, "+
		"the "+m.title+" is "+bests[0]+", and "+bests[1]+".")
}

// writeDifferenceCSV follows each comparison with the two cells that it is of.
func (h *Heatmaps) writeDifferenceCSV(w io.Writer, axes func(x, y any) []any) error {
	header := slices.Concat([]any{"problem", "method", "held"}, axes(h.X, h.Y), []any{h.Scale.Title, "state"})
	for _, side := range []string{"a", "b"} {
		header = append(header, side, side+"_value", side+"_outcome", side+"_seeds", side+"_converged", side+"_diverged")
	}
	s := tables.NewCSV(w, header...)
	for _, p := range h.Panels {
		for _, c := range p.Cells {
			row := slices.Concat([]any{h.Problem, p.Label, p.Held},
				axes(p.X.values[c.Column], p.Y.values[c.Row]), []any{c.Value, c.State})
			for i, side := range c.Sides {
				row = append(row, [...]string{h.A, h.B}[i], side.Value, side.Outcome, side.Seeds, side.Converged, side.Diverged)
			}
			s.Add(row...)
		}
	}
	return s.Close()
}

// succeeds reports whether a setting has a value that is worth comparing.
func (m measure) succeeds(s *setting) bool {
	return (s.stable() || s.outcome == Unjudged) && num.Finite(m.of(s))
}

// roundingGap is the relative gap under which two runs are level.
const roundingGap = 1e-16

func (m measure) advantage(a, b *setting) (State, num.Number) {
	ofA, ofB := m.of(a), m.of(b)
	succeedsA, succeedsB := m.succeeds(a), m.succeeds(b)
	state := Neither
	switch {
	case a.outcome == Pending:
		state = a.state()
	case b.outcome == Pending:
		state = b.state()
	case math.IsNaN(ofA) || math.IsNaN(ofB):
		state = Unmeasured
	case succeedsA && succeedsB && m.kind == valueMeasure:
		return Shaded, num.Number(sign(m.highest) * (ofB - ofA))
	case succeedsA && succeedsB:
		floor := roundingGap * roundingGap
		if m.name == ByGap {
			floor = roundingGap
		}
		return Shaded, num.Number(max(ofB, floor) / max(ofA, floor))
	case succeedsA:
		state = OnlyA
	case succeedsB:
		state = OnlyB
	}
	return state, num.Number(num.Missing)
}

func (m measure) paintDifference(panels []Panel, options ScaleOptions) Scale {
	a, b := options.A, options.B
	scale := Scale{Swatches: swatchesOf(panels)}
	feat := " is stable"
	if m.kind == costMeasure {
		feat = " converges"
	}
	for i := range scale.Swatches {
		swatch := &scale.Swatches[i]
		words := map[State]string{OnlyA: "only " + a + feat, OnlyB: "only " + b + feat, Neither: "neither" + feat}
		swatch.Label = cmp.Or(words[swatch.State], swatch.Label)
	}
	reach := -1.0
	eachShaded(panels, func(cell *Cell) {
		size := math.Abs(float64(cell.Value))
		if m.kind != valueMeasure {
			size = math.Abs(math.Log(size))
		}
		reach = max(reach, min(size, math.MaxFloat64))
	})
	span := plot.NewRange(-reach, reach, false)
	relation := " minus "
	if m.kind != valueMeasure {
		factor := min(max(math.Exp(reach)*(1+1e-12), 2), 1e300) // with room for rounding
		span = plot.Range{Low: 1 / factor, High: factor, Log: true}
		relation = " over "
	}
	first, second := b, a
	if m.highest {
		first, second = a, b
	}
	scale.Title = m.title + " of " + first + relation + "that of " + second + "; blue where " + a + " is better"
	if reach >= 0 {
		scale.Ramp = plot.Diverging
		scale.colourCells(panels, span.Limited(options.Limits), plot.DivergingShades())
	}
	return scale
}
