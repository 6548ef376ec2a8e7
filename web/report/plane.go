package report

import (
	"math"
	"slices"

	"tracker/runner/support/mistake"
)

// Axis is a parameter's values, in rising order, one for each column or row.
type Axis struct {
	Name   string   `json:"name"`
	Title  string   `json:"title"`
	Labels []string `json:"labels"`
	Values []Number `json:"values"` // NaN for a word
	Log    bool     `json:"log"`

	values []value
}

// plane is one entrant's settings laid out over two parameters.
type plane struct {
	*entrant
	anchor  *setting
	x, y    string  // y is "" for a strip
	columns []value // one, the zero value, where the method lacks x
	rows    []value
	tiles   []tile // by row, then column
}

type tile struct {
	column, row int
	*setting
}

// axes is the parameters that can be on an axis, and the two that are.
func (sc *scope) axes() (offered []string, x, y string, err error) {
	offered = swept(sc.entrants...)
	// Numbers make better axes than words do.
	defaults := filtered(offered, func(name string) bool {
		return slices.ContainsFunc(sc.entrants, func(m *entrant) bool {
			return len(filtered(m.values[name], func(v value) bool { return v.numeric })) > 1
		})
	})
	for _, name := range problemAxes {
		if len(sc.relatives(name)) > 1 {
			offered = include(offered, name)
		}
	}
	for _, name := range []string{sc.X, sc.Y} {
		if name != "" && !sc.experiment.hasParameter(name) {
			return nil, "", "", mistake.Errorf("%q cannot be an axis; the swept parameters are %s", name, some(offered))
		}
	}
	other := func(than string, names ...string) string {
		return append(filtered(names, func(name string) bool { return name != "" && name != than }), "")[0]
	}
	if x = sc.X; x == "" {
		x = other(sc.Y, append(defaults, etaName, betaName)...)
	}
	y = other(x, append([]string{sc.Y}, defaults...)...)
	if offered = include(offered, x); y != "" {
		offered = include(offered, y)
	}
	return offered, x, y, nil
}

func (e *experiment) hasParameter(name string) bool {
	return name == etaName || name == betaName || slices.Contains(problemAxes, name) || slices.ContainsFunc(e.problems, func(p *contest) bool {
		return slices.ContainsFunc(p.entrants, func(m *entrant) bool { return m.values[name] != nil })
	})
}

// relatives is the problems that differ from the view's only in the free parameters, with that one.
func (sc *scope) relatives(free ...string) []*contest {
	own := sc.problem
	return filtered(sc.experiment.problems, func(p *contest) bool {
		moved := slices.ContainsFunc(free, func(name string) bool { return p.axisValue(name) != own.axisValue(name) })
		return p == own || moved && p.record != nil && own.record != nil && p.parameters.sameBut(own.parameters, free)
	})
}

// planes lays an entrant out. Settings whose β follows from η get a plane of their own.
func (sc *scope) planes(m *entrant, x, y string) (planes []*plane) {
	var elsewhere []*setting
	for _, p := range sc.relatives(x, y) {
		if i := slices.IndexFunc(p.entrants, func(other *entrant) bool { return other.label == m.label }); i >= 0 && p != sc.problem {
			elsewhere = append(elsewhere, p.entrants[i].settings...)
		}
	}
	for _, apart := range []bool{false, true} {
		belongs := func(s *setting) bool { return apart == (s.betaFollows && (x == betaName || y == betaName)) }
		if own := filtered(m.settings, belongs); own != nil {
			anchor := sc.anchor(m, own, x, y)
			settings := through(anchor, append(own, filtered(elsewhere, belongs)...), x, y)
			planes = append(planes, newPlane(m, anchor, settings, x, y))
		}
	}
	return planes
}

func newPlane(m *entrant, anchor *setting, settings []*setting, x, y string) *plane {
	p := &plane{entrant: m, anchor: anchor, x: x, y: y, columns: distinct(settings, x), rows: distinct(settings, y)}
	if len(p.rows) == 1 {
		p.y = ""
	}
	p.tiles = mapped(settings, func(s *setting) tile {
		column, _ := slices.BinarySearchFunc(p.columns, s.value(x), compareValues)
		row, _ := slices.BinarySearchFunc(p.rows, s.value(y), compareValues)
		return tile{column, row, s}
	})
	// A default and the same number typed are two settings in one place.
	slices.SortFunc(p.tiles, func(a, b tile) int {
		if order := compareTiles(a, b); order != 0 {
			return order
		}
		return compareMerit(a.setting, b.setting)
	})
	p.tiles = slices.CompactFunc(p.tiles, func(a, b tile) bool { return compareTiles(a, b) == 0 })
	return p
}

func compareTiles(a, b tile) int {
	if a.row != b.row {
		return a.row - b.row
	}
	return a.column - b.column
}

func (p *plane) settings() []*setting {
	return mapped(p.tiles, func(t tile) *setting { return t.setting })
}

// at is the setting in a place, or nil. A strip lies under every row.
func (p *plane) at(x, y value) *setting {
	column, hasColumn := slices.BinarySearchFunc(p.columns, x, compareValues)
	row, hasRow := slices.BinarySearchFunc(p.rows, y, compareValues)
	if p.y == "" {
		row, hasRow = 0, true
	}
	if i, found := slices.BinarySearchFunc(p.tiles, tile{column: column, row: row}, compareTiles); found && hasColumn && hasRow {
		return p.tiles[i].setting
	}
	return nil
}

func (p *plane) axis(name string, values []value) Axis {
	if name == "" {
		return Axis{Labels: []string{""}, Values: []Number{Number(missing)}, values: values}
	}
	axis := Axis{Name: name, Title: p.anchor.axisTitle(name), Labels: labels(values), values: values}
	axis.Values = mapped(values, func(v value) Number {
		if !v.numeric {
			return Number(missing)
		}
		return Number(v.number)
	})
	axis.Log = values[0].numeric && logSpaced(mapped(values, func(v value) float64 { return v.number }))
	return axis
}

// logSpaced reports whether rising numbers lie more evenly on a log axis than on a linear one.
func logSpaced(xs []float64) bool {
	if len(xs) < 2 || xs[0] <= 0 {
		return false
	}
	if len(xs) == 2 {
		return xs[1] >= 5*xs[0]
	}
	unevenness := func(log bool) (sum float64) {
		span := Range{xs[0], xs[len(xs)-1], log}
		for i, x := range xs {
			sum += math.Abs(span.Place(x) - float64(i)/float64(len(xs)-1))
		}
		return sum
	}
	return unevenness(true) < unevenness(false)
}
