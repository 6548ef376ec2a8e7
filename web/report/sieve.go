package report

import (
	"cmp"
	"maps"
	"slices"

	"tracker/db"
)

// sieve makes settings of one problem's runs as they go by, and keeps those that its answer needs.
type sieve struct {
	problem  *contest
	outside  []*family
	room     int
	families map[familyKey]*sifted // those with a setting that is kept
	added    int                   // settings since it was last thinned
	thinned  bool

	// In a second reading it keeps the settings that are on a line and not held already.
	lines map[string][]func(*setting) bool // by method
	held  map[int64]bool                   // by first run

	family  *sifted
	setting *setting
	seeds   tally
}

type sifted struct {
	*family
	key      familyKey
	firstRun int64 // of all its runs, not only those kept: it breaks ties
}

func newSieve(p *contest, room int) *sieve {
	return &sieve{problem: p, outside: p.families, room: room, families: map[familyKey]*sifted{}, seeds: tally{room: room}}
}

// add takes the runs by family, then by setting, then by id.
func (v *sieve) add(run *db.Run) error {
	key := familyOf(run)
	if s := v.setting; s == nil || key != v.family.key ||
		number(run.TypedEta) != number(s.first.TypedEta) || number(run.TypedBeta) != number(s.first.TypedBeta) {
		if err := v.endSetting(); err != nil {
			return err
		}
		if v.family == nil || key != v.family.key {
			if v.family = v.families[key]; v.family == nil {
				v.family = &sifted{newFamily(run), key, run.ID}
				v.family.problem = v.problem
			}
		}
		first := *run
		v.family.firstRun, v.setting = min(v.family.firstRun, run.ID), newSetting(v.family.family, &first)
	}
	if v.lines == nil {
		v.problem.note(run)
	}
	if !run.Pending() {
		v.seeds.add(v.setting, run, true) // see finish
	}
	return nil
}

func (v *sieve) endSetting() error {
	s := v.setting
	if v.setting = nil; s == nil {
		return nil
	}
	if !v.seeds.settle(s) {
		return errNoRoom
	}
	if v.lines != nil && (v.held[s.first.ID] || !slices.ContainsFunc(v.lines[s.method], func(on func(*setting) bool) bool { return on(s) })) {
		return nil
	}
	if s.family.settings = append(s.family.settings, s); len(s.family.settings) == 1 {
		v.families[v.family.key] = v.family
	}
	if v.added++; v.lines == nil && v.added >= v.room {
		v.thin()
	}
	return nil
}

// inOrder puts the families and their settings in the order that they have in a loaded experiment.
func (v *sieve) inOrder() []*family {
	sorted := slices.SortedFunc(maps.Values(v.families), func(a, b *sifted) int { return cmp.Compare(a.firstRun, b.firstRun) })
	for _, f := range sorted {
		slices.SortFunc(f.settings, func(a, b *setting) int { return cmp.Compare(a.first.ID, b.first.ID) })
	}
	return mapped(sorted, func(f *sifted) *family { return f.family })
}

// thin keeps the settings that may yet be an entrant's best, and enough others to show which parameters are swept.
func (v *sieve) thin() {
	type kind struct{ method, implicit string }
	settings, names := map[kind][]*setting{}, map[string]bool{etaName: true, betaName: true}
	for _, f := range v.inOrder() {
		settings[kind{f.method, f.implicit}] = append(settings[kind{f.method, f.implicit}], f.settings...)
		for name := range f.parameters {
			names[name] = true
		}
	}
	// The family being read may still win a tie, by an earlier run.
	keep := map[*setting]bool{best(v.family.settings, RankBySpeed): true}
	for _, all := range settings {
		winner := best(all, RankBySpeed)
		keep[winner] = true
		for name := range names {
			own := winner.value(name)
			if i := slices.IndexFunc(all, func(s *setting) bool { return s.value(name) != own }); i >= 0 {
				keep[all[i]] = true
			}
		}
	}
	kept := map[familyKey]*sifted{} // a map does not shrink
	for key, f := range v.families {
		if f.settings = filtered(f.settings, func(s *setting) bool { return keep[s] }); f.settings != nil {
			kept[key] = f
		}
	}
	v.families, v.added, v.thinned = kept, 0, true
}

// aim readies the sieve for a second reading, and returns each entrant's best setting.
func (v *sieve) aim() (anchors []*setting) {
	v.thin()
	v.lines, v.held, v.seeds = map[string][]func(*setting) bool{}, map[int64]bool{}, tally{room: v.room}
	computed := contest{families: v.inOrder()}
	computed.enter()
	for _, m := range computed.entrants {
		anchor := best(m.settings, RankBySpeed)
		anchors = append(anchors, anchor)
		for _, name := range include(swept(m), etaName) {
			v.lines[m.method] = append(v.lines[m.method], inLineWith(anchor, name))
		}
		for _, s := range m.settings {
			v.held[s.first.ID] = true
		}
	}
	v.problem.families, v.family = slices.Concat(v.outside, computed.families), nil
	return anchors
}

// finish empties the sieve into its problem.
func (v *sieve) finish() *contest {
	p, computed := v.problem, v.inOrder()
	// Only now is it known whether a test loss that is missing has overflowed.
	for _, f := range computed {
		for _, s := range f.settings {
			if !p.tested && s.outcome != Diverged {
				s.testLoss = missing
			}
		}
	}
	p.families = slices.Concat(v.outside, computed)
	*v = sieve{}
	return p
}
