package runner

import (
	"cmp"
	"math"
	"slices"

	"tracker/runner/grid"
	"tracker/runner/record"
)

// Confirmation returns the plan of some trials, whose settings are among this plan's.
func (p *Plan) Confirmation(trials []record.Trial) *Plan {
	type familyKey struct {
		problem          record.Key
		method, settings string
	}
	// A family's trials on the same seeds can share packs.
	byFamily := map[familyKey][][]record.Trial{}
	methods := map[familyKey]bool{}
	for _, t := range trials {
		key := familyKey{t.Setting.Problem, t.Setting.Method, t.Setting.Settings}
		methods[familyKey{problem: key.problem, method: key.method}] = true
		at := slices.IndexFunc(byFamily[key], func(alike []record.Trial) bool { return alike[0].Seeds[0] == t.Seeds[0] })
		if at < 0 {
			at, byFamily[key] = len(byFamily[key]), append(byFamily[key], nil)
		}
		byFamily[key][at] = append(byFamily[key][at], t)
	}
	var fresh freshGrid
	for f := range p.grid.Families {
		if len(byFamily) == 0 {
			break
		}
		key := familyKey{problem: p.prepared[f.Problem].Record.Key, method: f.Method.Name}
		if !methods[key] {
			continue
		}
		key.settings = f.Settings.JSON()
		for _, alike := range byFamily[key] {
			fresh.add(f, alike)
		}
		delete(byFamily, key)
	}

	all := newPlaces(fresh.runs)
	for _, place := range fresh.wanted {
		all.add(place)
	}
	return &Plan{
		grid: &grid.Grid{Families: slices.Values(fresh.families), Runs: fresh.runs}, prepared: p.prepared, kernels: p.kernels,
		counted: map[int]int64{}, all: all, wanted: all, missing: slices.Clone(all), stages: fresh.stages,
	}
}

// freshGrid crosses the η and β of trials, and marks the places of those that were asked for.
type freshGrid struct {
	families []grid.Family
	runs     int
	wanted   []int
	stages   map[int]record.Stage // by place
}

func (g *freshGrid) add(f grid.Family, trials []record.Trial) {
	f.Etas, f.Betas, f.Seeds = nil, nil, grid.SeedList(trials[0].Seeds)
	placeOf := func(values *[]float64, x float64) int {
		at := slices.IndexFunc(*values, func(y float64) bool { return cmp.Compare(x, y) == 0 })
		if at < 0 {
			at, *values = len(*values), append(*values, x)
		}
		return at
	}
	for _, t := range trials {
		placeOf(&f.Etas, t.Setting.TypedEta)
		placeOf(&f.Betas, t.Setting.TypedBeta)
	}
	if g.stages == nil {
		g.stages = map[int]record.Stage{}
	}
	for range f.Seeds.Count() {
		for _, t := range trials {
			place := g.runs + placeOf(&f.Etas, t.Setting.TypedEta)*len(f.Betas) + placeOf(&f.Betas, t.Setting.TypedBeta)
			g.wanted, g.stages[place] = append(g.wanted, place), t.Stage
		}
		g.runs += len(f.Etas) * len(f.Betas)
	}
	g.families = append(g.families, f)
}

// efforts are the amounts of confirmation to choose from, the greatest first.
var efforts = []record.Effort{
	{Settings: 16, Choosing: 20, Scoring: 60},
	{Settings: 8, Choosing: 20, Scoring: 60},
	{Settings: 8, Choosing: 16, Scoring: 40},
	{Settings: 8, Choosing: 10, Scoring: 30},
	{Settings: 8, Choosing: 8, Scoring: 20},
	{Settings: 8, Choosing: 5, Scoring: 14},
	{Settings: 8, Choosing: 4, Scoring: 9},
	{Settings: 4, Choosing: 2, Scoring: LeastScoringSeeds},
}

const (
	// LeastScoringSeeds is the fewest that give an interval which assumes nothing of the costs' distribution.
	LeastScoringSeeds = 6
	// Confirmation may take this share of the grid's time or, on one core, this many seconds.
	// Both leave room for the error in the estimates.
	confirmingShare, confirmingSeconds = 0.4, 2.0
	mostConfirmationRuns               = 200_000
)

// Effort returns how much confirmation the grid gets, and the most that it stores. By default it is the most that fits
// the time allowed and that fits reports room for. It depends on the grid alone, so every process comes to the same.
func (p *Plan) Effort(fits func(Size) bool) (record.Effort, Size) {
	if p.grid.Confirm == 0 {
		return record.Effort{}, Size{}
	}
	gridSeconds, entrants := p.entrants()
	allowed := max(confirmingShare*gridSeconds, confirmingSeconds)
	for i, effort := range efforts {
		asked := p.grid.Confirm != grid.DefaultConfirm
		seconds, dearest, size := entrants.need(effort, 0)
		if !(asked && i == len(efforts)-1) && (seconds > allowed || size.Runs > mostConfirmationRuns || !fits(size)) {
			continue
		}
		effort.FirstSeed = p.grid.FreshSeed
		mostRetries := (record.MostAttempts - 1) * len(entrants)
		effort.Retries = int(min((allowed-seconds)/dearest, float64(mostRetries)))
		if asked {
			effort.Scoring, effort.Retries = p.grid.Confirm, mostRetries
		}
		for _, _, size = entrants.need(effort, effort.Retries); !asked && effort.Retries > 0 && !fits(size); {
			effort.Retries /= 2
			_, _, size = entrants.need(effort, effort.Retries)
		}
		return effort, size
	}
	return record.Effort{}, Size{}
}

// entrant is a method on a problem, whose runs depend on their seeds.
type entrant struct {
	dearest  *group // of its groups
	settings int
	families int
}

type entrants []*entrant

// entrants also returns about how long the whole grid takes on one core.
func (p *Plan) entrants() (seconds float64, all entrants) {
	type key struct {
		problem record.Key
		method  string
		joint   bool
	}
	found := map[key]*entrant{}
	var last *family
	for g, count := range p.groups(p.all) {
		packs := math.Ceil(float64(count) / float64(g.packWidth))
		if seconds += packs * g.seconds(float64(count)/packs); g.family == last || g.spec.Seed == record.NoSeed {
			continue
		}
		last = g.family
		k := key{g.problem.Record.Key, g.Method.Name, g.spec.Joint}
		if found[k] == nil {
			found[k] = &entrant{dearest: g}
			all = append(all, found[k])
		}
		e := found[k]
		if e.settings, e.families = e.settings+count, e.families+1; g.seconds(1) > e.dearest.seconds(1) {
			e.dearest = g
		}
	}
	return seconds, all
}

// need returns about how long an effort takes on one core, how long its dearest scoring does, and the most that it stores.
func (all entrants) need(effort record.Effort, retries int) (seconds, dearest float64, size Size) {
	for _, e := range all {
		g, choosing := e.dearest, 0
		if settings := min(e.settings, effort.Settings); settings > 1 {
			packs := float64(min(e.families, settings)) // settings of different families cannot share one
			seconds += float64(effort.Choosing) * packs * g.seconds(float64(settings)/packs)
			choosing = settings * effort.Choosing
		}
		scoring := float64(effort.Scoring) * g.seconds(1)
		seconds, dearest = seconds+scoring, max(dearest, scoring)
		again := (retries + len(all) - 1) / len(all)
		size.add(choosing+(1+again)*effort.Scoring, len(g.metrics()), g.schedule)
	}
	return seconds, dearest, size
}

// seconds is about how long a pack of so many of the group's runs takes on one core with vector instructions.
// A narrow pack's steps wait on their own results, so they cost far more than their share of a wide one's.
func (g *group) seconds(runs float64) float64 {
	const perUnit, perStep, perRow, perRun, perValue = 4e-11, 3e-8, 1e-8, 4e-5, 8e-9
	const register = 8
	logged, evaluated := g.schedule.counts()
	steps, lanes := float64(g.schedule.steps), register*math.Ceil(runs/register)
	stepping := steps * (perStep + perRow*float64(g.spec.Shared.Batch) + perUnit*g.costs.Step*(lanes+register/2))
	measuring := float64(evaluated)*(perUnit*g.costs.Evaluation+perValue*float64(len(g.metrics()))) + 2*perValue*float64(logged)
	return stepping + runs*(measuring+perRun)
}
