package report

import (
	"slices"

	"tracker/runner/support/mistake"
	"tracker/web/report/lists"
)

// plane is one method's settings laid out over two parameters.
type plane struct {
	*methodRuns
	anchor  *setting
	x, y    string  // y is "" for a strip
	columns []value // one, the zero value, where the method lacks x
	rows    []value
	places  []placedSetting // by row, then column
}

type placedSetting struct {
	column, row int
	*setting
}

// axes is the parameters that can be on an axis, and the two that are.
func (sc *scope) axes() (offered []string, x, y string, err error) {
	offered = swept(sc.methods...)
	// Numbers make better axes than words do.
	defaults := lists.Filter(offered, func(name string) bool {
		return slices.ContainsFunc(sc.methods, func(m *methodRuns) bool {
			return len(lists.Filter(m.values[name], func(v value) bool { return v.numeric })) > 1
		})
	})
	for _, name := range problemAxes {
		if len(sc.relatives(name)) > 1 {
			offered = lists.Include(offered, name)
		}
	}
	for _, name := range []string{sc.X, sc.Y} {
		if name != "" && !sc.experiment.hasParameter(name) {
			return nil, "", "", mistake.Errorf("%q cannot be an axis; the swept parameters are %s", name, lists.Brief(offered))
		}
	}
	other := func(than string, names ...string) string {
		return append(lists.Filter(names, func(name string) bool { return name != "" && name != than }), "")[0]
	}
	x = sc.X
	if x == "" {
		x = other(sc.Y, append(defaults, etaName, betaName)...)
	}
	y = other(x, append([]string{sc.Y}, defaults...)...)
	offered = lists.Include(offered, x)
	if y != "" {
		offered = lists.Include(offered, y)
	}
	return offered, x, y, nil
}

func (e *experiment) hasParameter(name string) bool {
	return name == etaName || name == betaName || slices.Contains(problemAxes, name) ||
		slices.ContainsFunc(e.problems, func(p *problemRuns) bool {
			return slices.ContainsFunc(p.methods, func(m *methodRuns) bool { return m.values[name] != nil })
		})
}

// relatives is the problems that differ from the view's only in the free parameters, with that one.
func (sc *scope) relatives(free ...string) []*problemRuns {
	own := sc.problem
	return lists.Filter(sc.experiment.problems, func(p *problemRuns) bool {
		moved := slices.ContainsFunc(free, func(name string) bool { return p.axisValue(name) != own.axisValue(name) })
		return p == own || moved && p.record != nil && own.record != nil && p.parameters.sameBut(own.parameters, free)
	})
}

// planes lays a method out. Settings whose β follows from η get a plane of their own.
func (sc *scope) planes(m *methodRuns, x, y string) (planes []*plane) {
	var elsewhere []*setting
	for _, p := range sc.relatives(x, y) {
		i := slices.IndexFunc(p.methods, func(other *methodRuns) bool { return other.label == m.label })
		if i >= 0 && p != sc.problem {
			elsewhere = append(elsewhere, p.methods[i].settings...)
		}
	}
	for _, apart := range []bool{false, true} {
		belongs := func(s *setting) bool { return apart == (s.betaFollows && (x == betaName || y == betaName)) }
		if own := lists.Filter(m.settings, belongs); own != nil {
			anchor := sc.anchor(m, own, x, y)
			settings := through(anchor, append(own, lists.Filter(elsewhere, belongs)...), x, y)
			planes = append(planes, newPlane(m, anchor, settings, x, y))
		}
	}
	return planes
}

func newPlane(m *methodRuns, anchor *setting, settings []*setting, x, y string) *plane {
	p := &plane{methodRuns: m, anchor: anchor, x: x, y: y, columns: distinct(settings, x), rows: distinct(settings, y)}
	if len(p.rows) == 1 {
		p.y = ""
	}
	p.places = lists.Map(settings, func(s *setting) placedSetting {
		column, _ := slices.BinarySearchFunc(p.columns, s.value(x), compareValues)
		row, _ := slices.BinarySearchFunc(p.rows, s.value(y), compareValues)
		return placedSetting{column, row, s}
	})
	// A default and the same number typed are two settings in one place.
	slices.SortFunc(p.places, func(a, b placedSetting) int {
		if order := comparePlaces(a, b); order != 0 {
			return order
		}
		return compareMerit(a.setting, b.setting)
	})
	p.places = slices.CompactFunc(p.places, func(a, b placedSetting) bool { return comparePlaces(a, b) == 0 })
	return p
}

func comparePlaces(a, b placedSetting) int {
	if a.row != b.row {
		return a.row - b.row
	}
	return a.column - b.column
}

func (p *plane) settings() []*setting {
	return lists.Map(p.places, func(t placedSetting) *setting { return t.setting })
}

// at is the setting in a place, or nil. A strip lies under every row.
func (p *plane) at(x, y value) *setting {
	column, hasColumn := slices.BinarySearchFunc(p.columns, x, compareValues)
	row, hasRow := slices.BinarySearchFunc(p.rows, y, compareValues)
	if p.y == "" {
		row = 0
		hasRow = true
	}
	i, found := slices.BinarySearchFunc(p.places, placedSetting{column: column, row: row}, comparePlaces)
	if found && hasColumn && hasRow {
		return p.places[i].setting
	}
	return nil
}
