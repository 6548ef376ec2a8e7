package report

import (
	"maps"
	"math"
	"slices"

	"tracker/web/report/lists"
)

// Selector chooses the value of a swept parameter that is on no axis.
type Selector struct {
	Key     string   `json:"key"` // in the query
	Label   string   `json:"label"`
	Chosen  string   `json:"chosen"`
	Options []Option `json:"options"` // the first is "", each method's best
}

// anchor is the one to recommend of a method's settings that have the view's selected values.
func (sc *scope) anchor(m *methodRuns, settings []*setting, free ...string) *setting {
	settings = sc.selected(settings, free...)
	if slices.Contains(settings, m.chosen) {
		return m.chosen
	}
	return recommend(settings)
}

// selected is the settings that have the view's selected values. A selection that none of them has is passed over:
// the method lacks the parameter, or never ran with that value.
func (sc *scope) selected(settings []*setting, free ...string) []*setting {
	for _, name := range slices.SortedFunc(maps.Keys(sc.Select), compareNames) {
		if slices.Contains(free, name) {
			continue
		}
		asNumber := parseValue(sc.Select[name])
		asWord := sc.Select[name]
		if chosen := lists.Filter(settings, func(s *setting) bool {
			v := s.value(name)
			return v == asNumber || !v.numeric && v.String() == asWord
		}); chosen != nil {
			settings = chosen
		}
	}
	return settings
}

// through is the settings that differ from the anchor only in the free parameters.
func through(anchor *setting, settings []*setting, free ...string) []*setting {
	return lists.Filter(settings, inLineWith(anchor, free...))
}

func inLineWith(anchor *setting, free ...string) func(*setting) bool {
	freeEta := slices.Contains(free, etaName)
	freeBeta := slices.Contains(free, betaName)
	defaultEta := func(s *setting) bool { return !s.outside && math.IsNaN(s.first.TypedEta) }
	var last *family
	alike := false
	return func(s *setting) bool {
		if s.family != last {
			last = s.family
			alike = s.parameters.sameBut(anchor.parameters, free)
		}
		return alike &&
			(freeEta || s.value(etaName) == anchor.value(etaName) || defaultEta(s) && defaultEta(anchor)) &&
			(freeBeta || s.value(betaName) == anchor.value(betaName))
	}
}

// alongEta is the settings that differ from the anchor only in η, by rising η.
func (m *methodRuns) alongEta(anchor *setting) []*setting {
	own := lists.Filter(m.settings, func(s *setting) bool { return s.family == anchor.family })
	return byEta(through(anchor, own, etaName))
}

// selectors offers the values of each swept parameter that is not free.
func (v View) selectors(methods []*methodRuns, free ...string) []Selector {
	selectors := []Selector{}
	for _, name := range swept(methods...) {
		if slices.Contains(free, name) {
			continue
		}
		var values []value
		for _, m := range methods {
			if own := m.values[name]; len(own) > 1 || len(own) == 1 && own[0] != (value{}) {
				values = append(values, own...)
			}
		}
		slices.SortFunc(values, compareValues)
		values = slices.Compact(values)
		selector := Selector{Key: selectPrefix + name, Label: symbol(name), Options: []Option{{"", "each method's best"}}}
		for i, label := range labels(values) {
			selector.Options = append(selector.Options, Option{values[i].String(), label})
			if chosen := v.Select[name]; values[i].String() == chosen || values[i] == parseValue(chosen) && chosen != "" {
				selector.Chosen = values[i].String()
			}
		}
		selectors = append(selectors, selector)
	}
	return selectors
}

// unmet says which of the view's selections no run has, since the charts pass over them.
func (v View) unmet(methods []*methodRuns, free ...string) (notes []string) {
	for _, name := range slices.Sorted(maps.Keys(v.Select)) {
		wanted := v.Select[name]
		has := func(m *methodRuns) bool {
			return slices.ContainsFunc(m.values[name], func(v value) bool {
				return v == parseValue(wanted) || v.String() == wanted
			})
		}
		if !slices.Contains(free, name) && !slices.ContainsFunc(methods, has) {
			notes = append(notes, "No run here has "+symbol(name)+" = "+wanted+".")
		}
	}
	return notes
}
