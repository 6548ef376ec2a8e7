package report

import (
	"cmp"
	"maps"
	"slices"

	"tracker/runner/method"
)

// division gathers the settings of one method and implicit step on one problem, as they are read.
type division struct {
	label    string
	known    *method.Method
	settings []*setting // all of them, unless only a ranking is wanted
	leaders  []*setting // see leading
	tested   []*setting // those that have runs of confirmation
	values   map[string]map[value]struct{}
	families int
	given    map[string]int // how many of the families have each parameter

	ended, converged int
	mostStable       *setting // the stable one with the largest η
}

type divisionKey struct {
	method   string
	outside  bool
	implicit string // above batch 1
}

func (p *contest) division(f *family) *division {
	key := divisionKey{f.method, f.outside, f.implicit}
	if p.divisions[key] == nil {
		p.divisions[key] = &division{label: f.label(), known: f.known, values: map[string]map[value]struct{}{}, given: map[string]int{}}
	}
	return p.divisions[key]
}

func (d *division) note(name string, v value) {
	if d.values[name] == nil {
		d.values[name] = map[value]struct{}{}
	}
	d.values[name][v] = struct{}{}
}

func (d *division) addFamily(f *family) {
	d.families++
	for name, v := range f.parameters {
		d.given[name]++
		d.note(name, v)
	}
}

// addLine takes settings that differ only in η.
func (d *division) addLine(line []*setting) {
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
	if d.leaders = append(d.leaders, line...); len(d.leaders) > 16*mostLeaders {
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

// entrant is a method as it is ranked and drawn: each implicit step, and a namesake from outside, stands apart.
type entrant struct {
	method, implicit string
	division
	values map[string][]value // of each parameter, in order
	chosen *setting           // see choose
}

// enter makes a problem's entrants. At batch 1 the two implicit steps are one, so those runs count for both.
func (p *contest) enter() {
	p.entrants = nil
	for key, d := range p.divisions {
		parts, plain := []*division{d}, key
		plain.implicit = ""
		if key == plain && p.hasImplicitSteps(key) {
			continue
		}
		if key != plain && p.divisions[plain] != nil {
			parts = append(parts, p.divisions[plain])
		}
		p.entrants = append(p.entrants, newEntrant(key, parts))
	}
	p.countDigits()
	slices.SortFunc(p.entrants, func(a, b *entrant) int {
		return cmp.Or(compareMethods(a.method, b.method), cmp.Compare(a.label, b.label))
	})
}

func (p *contest) hasImplicitSteps(plain divisionKey) bool {
	for key := range p.divisions {
		if key.method == plain.method && key.outside == plain.outside && key.implicit != "" {
			return true
		}
	}
	return false
}

func newEntrant(key divisionKey, parts []*division) *entrant {
	m := &entrant{method: key.method, implicit: key.implicit, values: map[string][]value{}}
	m.label, m.known, m.given = parts[0].label, parts[0].known, map[string]int{}
	for _, d := range parts {
		m.settings, m.leaders, m.tested = append(m.settings, d.settings...), append(m.leaders, d.leaders...), append(m.tested, d.tested...)
		m.families, m.ended, m.converged = m.families+d.families, m.ended+d.ended, m.converged+d.converged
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
func (m *entrant) choose() *setting {
	tested := filtered(m.tested, func(s *setting) bool { return len(s.choosing)+len(s.scoring) > 0 })
	if len(tested) > 0 && tested[0].asRun {
		if scored := filtered(tested, func(s *setting) bool { return len(s.scoring) > 0 }); scored != nil {
			return recommend(scored)
		}
		return recommend(slices.Concat(tested, filtered(m.leaders, (*setting).deterministic)))
	}
	return recommend(slices.Concat(tested, m.leaders))
}

// quickest is the median cost of the quickest setting that the chosen one beat, as a share of that one's. It is at most 1.
// A setting loses by one failed seed or for a wider margin, so on other seeds it might have won.
func (m *entrant) quickest() float64 {
	cost := func(s *setting) float64 {
		seeds := slices.Concat(s.grid, s.choosing)
		if len(seeds) == 0 || shownUnreliable(byPasses.successes(seeds), len(seeds)) {
			return infinity
		}
		return median(byPasses.values(seeds))
	}
	rivals := m.leaders
	if len(m.chosen.choosing) > 0 {
		rivals = m.tested
	}
	least := slices.Min(append(mapped(rivals, cost), infinity))
	if own := cost(m.chosen); finite(own) && least < own {
		return least / own
	}
	return 1
}

// named is the index of the entrant with a label or, failing that, of the first with a method, or -1.
func named(entrants []*entrant, name string) int {
	if i := slices.IndexFunc(entrants, func(m *entrant) bool { return m.label == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(entrants, func(m *entrant) bool { return m.method == name })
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
