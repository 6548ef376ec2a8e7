package report

import (
	"cmp"
	"maps"
	"slices"

	"tracker/runner/method"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/stats"
)

// methodPart gathers the settings of one method and implicit step on one problem, as they are read.
// A methodRuns is made of one or two parts: see gatherMethods.
type methodPart struct {
	label    string
	known    *method.Method
	settings []*setting // all of them, unless only a ranking is wanted
	leaders  []*setting // see leading
	tried    []*setting // those that have runs of confirmation
	values   map[string]map[value]struct{}
	families int
	given    map[string]int // how many of the families have each parameter

	ended, converged int
	mostStable       *setting // the stable one with the largest η
}

type methodKey struct {
	method   string
	outside  bool
	implicit string // above batch 1
}

func (p *problemRuns) partFor(f *family) *methodPart {
	key := methodKey{f.method, f.outside, f.implicit}
	if p.parts[key] == nil {
		p.parts[key] = &methodPart{
			label: f.label(), known: f.known, values: map[string]map[value]struct{}{}, given: map[string]int{},
		}
	}
	return p.parts[key]
}

func (d *methodPart) note(name string, v value) {
	if d.values[name] == nil {
		d.values[name] = map[value]struct{}{}
	}
	d.values[name][v] = struct{}{}
}

func (d *methodPart) addFamily(f *family) {
	d.families++
	for name, v := range f.parameters {
		d.given[name]++
		d.note(name, v)
	}
}

// addLine takes settings that differ only in η.
func (d *methodPart) addLine(line []*setting) {
	measureLine(line)
	d.note(betaName, line[0].value(betaName))
	for _, s := range line {
		d.note(etaName, s.value(etaName))
		if s.outcome != Pending {
			d.ended++
		}
		if s.outcome == Converged {
			d.converged++
		}
		if s.stable() {
			d.mostStable = largerStep(d.mostStable, s)
		}
	}
	d.leaders = append(d.leaders, line...)
	if len(d.leaders) > 16*mostLeaders {
		d.leaders = leading(d.leaders)
	}
}

// largerStep returns the setting with the larger η. Either may be nil. Of equals it prefers one at the grid's edge.
func largerStep(a, b *setting) *setting {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	order := cmp.Compare(a.eta, b.eta)
	if a.perL() != b.perL() {
		order = cmp.Compare(a.first.Eta, b.first.Eta)
	}
	if order < 0 || order == 0 && b.ranges.largestStable.Open {
		return b
	}
	return a
}

// methodRuns is a method as it is ranked and drawn: each implicit step, and a namesake from outside, stands apart.
type methodRuns struct {
	method, implicit string
	methodPart
	values map[string][]value // of each parameter, in order
	chosen *setting           // see choose
}

// gatherMethods joins a problem's parts into its methods.
// At batch 1 the two implicit steps are one, so those runs count for both.
func (p *problemRuns) gatherMethods() {
	p.methods = nil
	for key, d := range p.parts {
		parts := []*methodPart{d}
		plain := key
		plain.implicit = ""
		if key == plain && p.hasImplicitSteps(key) {
			continue
		}
		if key != plain && p.parts[plain] != nil {
			parts = append(parts, p.parts[plain])
		}
		p.methods = append(p.methods, newMethodRuns(key, parts))
	}
	p.countDigits()
	slices.SortFunc(p.methods, func(a, b *methodRuns) int {
		return cmp.Or(compareMethods(a.method, b.method), cmp.Compare(a.label, b.label))
	})
}

func (p *problemRuns) hasImplicitSteps(plain methodKey) bool {
	for key := range p.parts {
		if key.method == plain.method && key.outside == plain.outside && key.implicit != "" {
			return true
		}
	}
	return false
}

func newMethodRuns(key methodKey, parts []*methodPart) *methodRuns {
	m := &methodRuns{method: key.method, implicit: key.implicit, values: map[string][]value{}}
	m.label = parts[0].label
	m.known = parts[0].known
	m.given = map[string]int{}
	for _, d := range parts {
		m.settings = append(m.settings, d.settings...)
		m.leaders = append(m.leaders, d.leaders...)
		m.tried = append(m.tried, d.tried...)
		m.families += d.families
		m.ended += d.ended
		m.converged += d.converged
		m.mostStable = largerStep(m.mostStable, d.mostStable)
		for name, values := range d.values {
			m.values[name] = slices.AppendSeq(m.values[name], maps.Keys(values))
			m.given[name] += d.given[name]
		}
	}
	for name, values := range m.values {
		if name != etaName && name != betaName && m.given[name] < m.families {
			values = append(values, value{})
		}
		slices.SortFunc(values, compareValues)
		m.values[name] = slices.Compact(values)
	}
	m.leaders = leading(m.leaders)
	m.chosen = m.choose()
	return m
}

// choose returns the setting to recommend. One that confirmation passed over would win by luck alone,
// unless the reader has changed what counts as best.
func (m *methodRuns) choose() *setting {
	tested := lists.Filter(m.tried, func(s *setting) bool { return len(s.choosing)+len(s.scoring) > 0 })
	if len(tested) > 0 && tested[0].asRun {
		if scored := lists.Filter(tested, func(s *setting) bool { return len(s.scoring) > 0 }); scored != nil {
			return recommend(scored)
		}
		return recommend(slices.Concat(tested, lists.Filter(m.leaders, (*setting).deterministic)))
	}
	return recommend(slices.Concat(tested, m.leaders))
}

// quickestShare is the median cost of the quickest setting that the chosen one beat, as a share of that one's. It is
// at most 1. A setting loses by one failed seed or for a wider margin, so on other seeds it might have won.
func (m *methodRuns) quickestShare() float64 {
	cost := func(s *setting) float64 {
		seeds := slices.Concat(s.grid, s.choosing)
		if len(seeds) == 0 || stats.ShownUnreliable(byPasses.successes(seeds), len(seeds)) {
			return num.Infinity
		}
		return stats.Median(byPasses.values(seeds))
	}
	rivals := m.leaders
	if len(m.chosen.choosing) > 0 {
		rivals = m.tried
	}
	least := slices.Min(append(lists.Map(rivals, cost), num.Infinity))
	if own := cost(m.chosen); num.Finite(own) && least < own {
		return least / own
	}
	return 1
}

// indexOfMethod is the index of the method with a label or, failing that, of the first with a method, or -1.
func indexOfMethod(methods []*methodRuns, name string) int {
	if i := slices.IndexFunc(methods, func(m *methodRuns) bool { return m.label == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(methods, func(m *methodRuns) bool { return m.method == name })
}

// compareMethods puts the built-in methods in their order, before the others.
func compareMethods(a, b string) int {
	place := func(name string) uint {
		return uint(slices.IndexFunc(method.All(), func(m *method.Method) bool { return m.Name == name }))
	}
	return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a, b))
}

// solvesExactly is true of the methods that are charged one pass for an exact solve on all the data.
func solvesExactly(m *method.Method) bool { return m != nil && m.FullBatch && m.Implicit }
