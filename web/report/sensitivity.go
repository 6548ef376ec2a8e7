package report

import (
	"cmp"
	"context"
	"slices"
)

// Sensitivity is the cost of settling within the tolerance against η.
type Sensitivity struct {
	Against string             `json:"against"`
	YTitle  string             `json:"yTitle"`
	Panels  []SensitivityPanel `json:"panels"`
	Notes   []string           `json:"notes"`
	Ignored []string           `json:"-"` // the notes which say that a choice of the view was passed over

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
	Cost     []Number  `json:"cost"` // not finite where the median seed does not converge
	Outcomes []State   `json:"outcomes"`
	Pins     []Pin     `json:"pins"`
}

// Sensitivity has a panel for every problem, whichever the view names. Each line goes through
// its method's best setting, unless the view selects another.
func (r *Report) Sensitivity(ctx context.Context, view View) (*Sensitivity, error) {
	first, err := r.scope(ctx, view)
	if err != nil {
		return nil, err
	}
	against := cmp.Or(view.Against, Iterations)
	chart := &Sensitivity{Against: against, YTitle: against + " to settle", Panels: []SensitivityPanel{}, Notes: []string{}}
	var entrants []*entrant
	for _, p := range first.experiment.problems {
		if !p.judged {
			chart.Notes = append(chart.Notes, p.whyNoTolerance())
			continue
		}
		sc := first.experiment.scope(view, p)
		entrants = append(entrants, sc.entrants...)
		chart.Panels = append(chart.Panels, sc.sensitivity(chart)...)
	}
	chart.Selectors = view.selectors(entrants, etaName)
	chart.Ignored = view.unmet(entrants, etaName)
	chart.Notes = append(chart.Notes, chart.Ignored...)
	return chart, nil
}

// sensitivity is a problem's panel, or one for each unit where its methods measure η differently.
func (sc *scope) sensitivity(chart *Sensitivity) (panels []SensitivityPanel) {
	names := sc.problem.notable()
	for _, m := range sc.entrants {
		anchor := sc.anchor(m, m.settings, etaName)
		line := SensitivityLine{Stroke: sc.problem.palette.stroke(m.label), Method: m.method, Label: m.label}
		line.Held = anchor.describe(names, etaName)
		for _, s := range m.alongEta(anchor) {
			cost := s.iterations
			if chart.Against == Passes {
				cost = s.passes
			}
			line.Eta, line.Cost = append(line.Eta, s.eta), append(line.Cost, Number(cost))
			line.Outcomes, line.Pins = append(line.Outcomes, s.outcome), append(line.Pins, sc.experiment.pin(s))
		}
		if line.Eta == nil {
			continue
		}
		if chart.Against == Passes && solvesExactly(m.known) {
			chart.Notes = include(chart.Notes, exactSolveNote+".")
		}
		if slices.ContainsFunc(line.Cost, func(cost Number) bool { return !cost.Finite() }) {
			chart.Notes = include(chart.Notes, "A line has no point where the median seed does not converge.")
		}
		title := anchor.axisTitle(etaName)
		i := slices.IndexFunc(panels, func(p SensitivityPanel) bool { return p.XTitle == title })
		if i < 0 {
			i, panels = len(panels), append(panels, SensitivityPanel{Problem: sc.problem.name, XTitle: title})
		}
		panels[i].Lines = append(panels[i].Lines, line)
	}
	for i, panel := range panels {
		var etas []float64
		for _, line := range panel.Lines {
			etas = append(etas, line.Eta...)
		}
		slices.Sort(etas)
		panels[i].LogX = logSpaced(slices.Compact(etas))
	}
	return panels
}
