package runner

import (
	"cmp"
	"slices"

	"tracker/runner/grid"
	"tracker/runner/record"
)

// Confirmation returns the plan of some trials, whose settings are among this plan's.
func (p *Plan) Confirmation(trials []record.Trial) *Plan {
	// A family's trials on the same seeds can share packs.
	type packKey struct {
		familyKey
		firstSeed int64
	}
	var order []packKey
	alike := map[packKey][]record.Trial{}
	for _, t := range trials {
		key := packKey{familyKey{t.Setting.Problem, t.Setting.Method, t.Setting.Settings}, t.Seeds[0]}
		if alike[key] == nil {
			order = append(order, key)
		}
		alike[key] = append(alike[key], t)
	}
	p.findFamilies(trials)
	var fresh freshGrid
	for _, key := range order {
		f := p.found[key.familyKey]
		if f != nil {
			fresh.add(*f, alike[key])
		}
	}

	all := newRunSet(fresh.runs)
	for _, index := range fresh.wanted {
		all.add(index)
	}
	return &Plan{
		grid: &grid.Grid{Families: slices.Values(fresh.families), Runs: fresh.runs}, prepared: p.prepared, kernels: p.kernels,
		counted: map[int]int64{}, all: all, wanted: all, missing: slices.Clone(all), stages: fresh.stages,
	}
}

type familyKey struct {
	problem          record.Key
	method, settings string
}

// findFamilies remembers the families of some trials, since a grid may have millions to look through.
func (p *Plan) findFamilies(trials []record.Trial) {
	if p.found == nil {
		p.found = map[familyKey]*grid.Family{}
	}
	sought := 0
	for _, t := range trials {
		key := familyKey{t.Setting.Problem, t.Setting.Method, t.Setting.Settings}
		if _, known := p.found[key]; !known {
			p.found[key] = nil
			sought++
		}
	}
	for f := range p.grid.Families {
		if sought == 0 {
			return
		}
		key := familyKey{p.prepared[f.Problem].Record.Key, f.Method.Name, f.Settings.JSON()}
		if first, wanted := p.found[key]; wanted && first == nil {
			p.found[key] = &f
			sought--
		}
	}
}

// freshGrid crosses the η and β of trials, and lists those that were asked for.
type freshGrid struct {
	families []grid.Family
	runs     int
	wanted   []int
	stages   map[int]record.Stage // by index
}

func (g *freshGrid) add(f grid.Family, trials []record.Trial) {
	f.Etas = nil
	f.Betas = nil
	f.Seeds = grid.SeedList(trials[0].Seeds)
	indexOf := func(values *[]float64, x float64) int {
		at := slices.IndexFunc(*values, func(y float64) bool { return cmp.Compare(x, y) == 0 })
		if at < 0 {
			at = len(*values)
			*values = append(*values, x)
		}
		return at
	}
	for _, t := range trials {
		indexOf(&f.Etas, t.Setting.TypedEta)
		indexOf(&f.Betas, t.Setting.TypedBeta)
	}
	if g.stages == nil {
		g.stages = map[int]record.Stage{}
	}
	for range f.Seeds.Count() {
		for _, t := range trials {
			index := g.runs + indexOf(&f.Etas, t.Setting.TypedEta)*len(f.Betas) + indexOf(&f.Betas, t.Setting.TypedBeta)
			g.wanted = append(g.wanted, index)
			g.stages[index] = t.Stage
		}
		g.runs += len(f.Etas) * len(f.Betas)
	}
	g.families = append(g.families, f)
}
