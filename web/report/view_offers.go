package report

import (
	"fmt"
	"math"
	"slices"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// This file has the offers of the table in view_choices.go.

func (a *arranger) menu(label, chosen string, options ...Option) []Control {
	return []Control{{Selector: Selector{Key: a.key, Label: label, Chosen: chosen, Options: options}}}
}

// asked is the value that the view gives the choice on offer.
func (a *arranger) asked() string { return a.followed.Query().Get(a.key) }

// menuOf chooses the view's value if it is an option, and else the first.
func (a *arranger) menuOf(label string, options ...Option) []Control {
	i := slices.IndexFunc(options, func(o Option) bool { return o.Value == a.asked() })
	return a.menu(label, options[max(i, 0)].Value, options...)
}

func (a *arranger) twoWay(widget Widget, label string, first, second Option) []Control {
	controls := a.menu(label, a.asked(), first, second)
	controls[0].Widget = widget
	return controls
}

func checkBox(label, unchecked, checked string) func(*arranger) []Control {
	return func(a *arranger) []Control {
		return a.twoWay(CheckBox, label, Option{Value: unchecked}, Option{Value: checked})
	}
}

func plainOptions(values ...string) []Option {
	return lists.Map(values, func(value string) Option { return Option{value, value} })
}

func (a *arranger) problemMenu() []Control {
	options := plainOptions(a.loaded.problemNames()...)
	if len(options) > 1 && a.has(RunsTable) || len(options) == 0 {
		options = slices.Insert(options, 0, Option{"", "all"})
	}
	return a.menuOf("Problem", options...)
}

// toleranceMenu holds the view's tolerance, whatever that is.
func (a *arranger) toleranceMenu() []Control {
	p := a.scope().problem
	wanted := a.followed.Tolerance
	tolerances := p.tolerances()
	for _, other := range a.loaded.problems {
		tolerances = lists.Filter(tolerances, func(t float64) bool { return t >= other.stoppedAt || t == p.tolerance })
	}
	if wanted != 0 {
		tolerances = lists.Include(tolerances, wanted)
	}
	var options []Option
	if p.network() && math.IsNaN(p.tolerance) {
		options = []Option{{"", "none"}}
	} else if !slices.Contains(tolerances, p.tolerance) {
		options = []Option{{"", "the runs' own"}}
	}
	slices.Sort(tolerances)
	for _, tolerance := range slices.Backward(tolerances) {
		option := Option{num.Exact(tolerance), num.Scientific(tolerance)}
		if tolerance == p.tolerance {
			option = Option{"", option.Label + " (the grid's)"}
		}
		options = append(options, option)
	}
	if wanted == p.tolerance {
		return a.menu("Tolerance", "", options...)
	}
	return a.menu("Tolerance", a.asked(), options...)
}

// methodChips also puts the methods that the charts draw in the order of their ranks.
func (a *arranger) methodChips() []Control {
	chips := Control{Selector: Selector{Key: a.key, Label: "Methods"}, Widget: Chips}
	for _, name := range a.loaded.methodNames {
		var variants []*methodRuns
		for _, p := range a.problems() {
			variants = append(variants, lists.Filter(p.methods, func(m *methodRuns) bool { return m.method == name })...)
		}
		if variants == nil {
			continue
		}
		chips.Options = append(chips.Options, Option{name, name})
		chips.Colours = append(chips.Colours, a.loaded.palette.Colour(name))
		if slices.ContainsFunc(a.followed.Methods, func(wanted string) bool { return indexOfMethod(variants, wanted) >= 0 }) {
			chips.Pressed = append(chips.Pressed, name)
		}
	}
	a.followed.Methods = chips.Pressed
	a.drawn = lists.Map(a.scope().rankMethods(), func(f *rankedMethod) string { return f.label })
	if a.has(DifferenceMap) {
		return a.keepAsRivals()
	}
	return []Control{chips}
}

// leadingMethods is how many the overview opens on. It leaves out no fewer than fewestLeftOut, which are not worth a
// click.
const leadingMethods, fewestLeftOut = 6, 3

func (a *arranger) allRanksButton() []Control {
	count := len(a.drawn)
	if len(a.followed.Methods) > 0 || count < leadingMethods+fewestLeftOut {
		return nil
	}
	if !a.followed.AllRanks {
		a.drawn = a.drawn[:leadingMethods]
	}
	return a.twoWay(Button, "",
		Option{
			"", fmt.Sprintf("Show the %d leading methods", leadingMethods),
		}, Option{"all", fmt.Sprintf("Show all %d methods", count)})
}

func (a *arranger) baselineMenu() []Control {
	const label = "Speed-up over"
	if a.has(SummaryTable) {
		summary, err := a.loaded.summary(a.followed)
		if err != nil {
			a.err = err
			return nil
		}
		return a.menu(label, summary.Baseline,
			lists.Map(summary.Profile().Methods, func(m MethodSummary) Option { return Option{m.Label, m.Label} })...)
	}
	sc := a.scope()
	ranked := sc.rankMethods()
	base := sc.baseline(ranked)
	if base == nil {
		return nil
	}
	withCost := lists.Filter(ranked, (*rankedMethod).hasCost)
	return a.menu(label, base.label,
		lists.Map(withCost, func(f *rankedMethod) Option { return Option{f.label, f.label} })...)
}

// keepAsRivals leaves a difference map no choice of methods but its two menus. The view's methods are their defaults.
func (a *arranger) keepAsRivals() []Control {
	pair, err := a.scope().rivals()
	a.err = err
	if pair != nil {
		a.followed.A, a.followed.B = pair[0].label, pair[1].label
		a.drawn = []string{pair[0].label, pair[1].label}
	}
	return nil
}

func (a *arranger) rivalMenu(label string, partner Selector) []Control {
	if len(a.drawn) < 2 {
		return nil
	}
	controls := a.menuOf(label,
		lists.Map(a.scope().problem.methods, func(m *methodRuns) Option { return Option{m.label, m.label} })...)
	controls[0].partner = &partner
	return controls
}

func (a *arranger) firstRivalMenu() []Control {
	return a.rivalMenu("Method", Selector{Key: "b", Chosen: a.followed.B})
}

func (a *arranger) secondRivalMenu() []Control {
	return a.rivalMenu("against", Selector{Key: "a", Chosen: a.followed.A})
}

// charted is the scope whose parameters the page offers: that of the two rivals, or of all the chosen methods.
func (a *arranger) charted() *scope {
	sc := a.scope()
	if a.has(DifferenceMap) {
		sc.Methods = a.drawn
	}
	return a.loaded.scope(sc.View, sc.problem)
}

// axisOptions settles the axes. One that only another problem sweeps goes back to its default.
func (a *arranger) axisOptions() []Option {
	sc := a.charted()
	_, _, _, a.err = sc.axes()
	valid, _, _, _ := a.loaded.scope(View{}, sc.problem).axes()
	for _, axis := range []*string{&sc.X, &sc.Y} {
		if !slices.Contains(valid, *axis) {
			*axis = ""
		}
	}
	var names []string
	names, a.x, a.y, _ = sc.axes()
	return lists.Map(names, func(name string) Option { return Option{name, symbol(name)} })
}

func (a *arranger) acrossMenu() []Control {
	options := a.axisOptions()
	controls := a.menu("Across", a.x, options...)
	controls[0].partner = &Selector{Key: "y", Chosen: a.y}
	return controls
}

func (a *arranger) upMenu() []Control {
	options := a.axisOptions()
	if a.y == "" {
		options = slices.Insert(lists.Filter(options, func(o Option) bool { return o.Value != a.x }),
			0, Option{"", "nothing"})
	}
	controls := a.menu("Up", a.y, options...)
	controls[0].partner = &Selector{Key: "x", Chosen: a.x}
	return controls
}

func (a *arranger) holdMenus() []Control {
	varied := lists.Filter([]string{a.x, a.y}, func(name string) bool { return name != "" })
	methods := a.charted().methods
	if a.has(SensitivityChart) {
		varied = []string{etaName}
		methods = nil
		for _, p := range a.problems() {
			methods = append(methods, a.loaded.scope(a.followed, p).methods...)
		}
	}
	a.Idle = lists.Map(varied, func(name string) string { return selectPrefix + name })
	return lists.Map(a.followed.selectors(methods, varied...), func(s Selector) Control {
		if s.Chosen != "" {
			a.respell(s.Key, s.Chosen)
		}
		return Control{Selector: s}
	})
}

func (a *arranger) bestSwitch() []Control {
	if len(a.followed.Pins) == 0 {
		return nil
	}
	return checkBox("Each method's best", "off", "")(a)
}

func (a *arranger) seedsSwitch() []Control {
	if !a.curveChoices().seeded {
		return nil
	}
	return checkBox("Each seed", "", "each")(a)
}

func (a *arranger) comparisonMenu() []Control {
	experiments, err := a.report.db.ExperimentNames(a.ctx)
	a.err = err
	options := []Option{{"", "choose an experiment"}}
	for _, e := range lists.Filter(experiments, func(e record.Experiment) bool { return e.ID != a.loaded.ID }) {
		options = append(options, Option{e.Name, e.Name})
	}
	return a.menuOf("Compare with", options...)
}

func (a *arranger) outcomeMenu() []Control {
	names := outcomeNames()
	if !slices.ContainsFunc(a.loaded.runs, func(run *db.Run) bool { return run.External }) {
		names = names[:slices.Index(names, string(Pending))+1]
	}
	return a.menuOf("Outcome", slices.Insert(plainOptions(names...), 0, Option{"", "any"})...)
}

// outcomeNames ends with those that only runs from outside have.
func outcomeNames() []string {
	states := []State{
		Converged, Stable, Untrained, Unstable, Diverged, Pending, Unjudged, Running, Failed, Killed, Abandoned,
	}
	return lists.Map(states, func(s State) string { return string(s) })
}
