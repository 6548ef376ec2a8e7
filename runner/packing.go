package runner

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/dustin/go-humanize"

	"tracker/runner/lanes"
	"tracker/runner/support/mistake"
)

func (p *Plan) cost(chosen runSet) (total float64) {
	for g, count := range p.groups(chosen) {
		total += float64(float64(count) * g.cost())
	}
	return total
}

func (g *group) packCost() float64 { return float64(float64(len(g.runs)) * g.cost()) }

// cut divides the chosen runs, of the given total cost, into packs to be shared among so many workers. A pack
// is as wide as widest allows, unless it would then hold up the others, and never needs to be under narrowest.
func (p *Plan) cut(chosen runSet, total float64, workers, narrowest int, widest func(*group) int) iter.Seq[*group] {
	return func(yield func(*group) bool) {
		for g, left := range p.groups(chosen) {
			width := fairWidth(g, left, total, workers, narrowest, widest(g))
			runs := make([]run, 0, min(width, left))
			for r := range g.among(chosen) {
				runs = append(runs, r)
				left--
				if len(runs) == cap(runs) {
					if !yield(g.with(runs)) {
						return
					}
					runs = make([]run, 0, min(width, left))
				}
			}
		}
	}
}

// fairWidth halves width until a pack costs at most half a worker's share, so that the workers end together.
func fairWidth(g *group, runs int, total float64, workers, narrowest, width int) int {
	for workers > 1 && width > narrowest && float64(min(width, runs))*g.cost() > total/float64(2*workers) {
		width /= 2
	}
	return width
}

// mixSeeds joins the packs of a family that fill at most half a register, where the engine can.
func mixSeeds(packs iter.Seq[*group], register int, width func(*group) int) iter.Seq[*group] {
	return func(yield func(*group) bool) {
		var mixed *group
		for pack := range packs {
			if 2*len(pack.runs) > max(register, 2) || !pack.spec.MixesSeeds() {
				if !yield(pack) {
					return
				}
				continue
			}
			alike := mixed != nil && mixed.family == pack.family && mixed.schedule == pack.schedule
			if alike && len(mixed.runs)+len(pack.runs) <= width(mixed) {
				mixed.runs = append(mixed.runs, pack.runs...)
				continue
			}
			if mixed != nil && !yield(mixed) {
				return
			}
			mixed = pack
		}
		if mixed != nil {
			yield(mixed)
		}
	}
}

// KeepShard leaves only shard number index, from 0, of count to compute. The shards have about equal
// cost and depend on the grid alone, so processes agree on them without talking: each pack in turn,
// costliest first, goes to the lightest shard.
func (p *Plan) KeepShard(index, count int) {
	const narrowest = 8 // the widest register of any machine
	packs := p.cut(p.all, p.cost(p.all), count, narrowest, func(*group) int { return lanes.MaxWidth })
	// Counting the packs of each cost gives every pack its turn, with no list of them to sort.
	turns := map[float64]int{}
	for pack := range packs {
		turns[pack.packCost()]++
	}
	loads := newLoads(count)
	mine := newRunSet(p.grid.Runs)
	turn := 0
	for _, cost := range slices.Backward(slices.Sorted(maps.Keys(turns))) {
		end := turn + turns[cost]
		for turns[cost] = turn; turn < end; turn++ {
			if loads.addToLightest(cost) == index {
				mine.add(turn)
			}
		}
	}
	p.wanted = newRunSet(p.grid.Runs)
	for pack := range packs {
		if mine.has(turns[pack.packCost()]) {
			for _, r := range pack.runs {
				p.wanted.add(r.index)
			}
		}
		turns[pack.packCost()]++
	}
	p.missing = slices.Clone(p.wanted)
}

// loads is the shards, from the lightest to the heaviest.
type loads []load

type load struct {
	cost  float64
	shard int
}

func newLoads(count int) loads {
	l := make(loads, count)
	for i := range l {
		l[i].shard = i
	}
	return l
}

func (l *loads) addToLightest(cost float64) (shard int) {
	lightest, rest := (*l)[0], (*l)[1:]
	lightest.cost += cost
	at, _ := slices.BinarySearchFunc(rest, lightest, func(a, b load) int {
		return cmp.Or(cmp.Compare(a.cost, b.cost), a.shard-b.shard)
	})
	*l = slices.Insert(rest, at, lightest)
	return lightest.shard
}

// CheckMemory refuses a plan whose narrowest packs, one for each of the workers, need more than limit bytes.
func (p *Plan) CheckMemory(workers int, limit int64) error {
	need := func(g *group, workers int) int64 { return int64(workers*p.kernels.Register()) * g.laneBytes }
	busy := 0 // the workers that get a job, counted only if it matters
	for g := range p.groups(p.missing) {
		if busy == 0 && need(g, workers) > limit {
			for range p.jobs(workers, p.cost(p.missing)) {
				busy++
				if busy == workers {
					break
				}
			}
		}
		if need(g, busy) > limit {
			return mistake.Errorf("%s: %s on %s needs %s of memory for %d jobs, and the limit is %s; "+
				"use fewer --jobs or a smaller problem",
				g.Where, g.Method.Name, g.problem.Record.Name,
				humanize.Bytes(uint64(need(g, busy))), busy, humanize.Bytes(uint64(limit)))
		}
	}
	return nil
}

// costliestFirst yields the packs that cost over a threshold, costliest first, and then the others as they come.
func costliestFirst(packs iter.Seq[*group], threshold float64) iter.Seq[*group] {
	return func(yield func(*group) bool) {
		var costly []*group
		for pack := range packs {
			if pack.packCost() > threshold {
				costly = append(costly, pack)
			}
		}
		slices.SortStableFunc(costly, func(a, b *group) int { return cmp.Compare(b.packCost(), a.packCost()) })
		for _, pack := range costly {
			if !yield(pack) {
				return
			}
		}
		for pack := range packs {
			if pack.packCost() <= threshold && !yield(pack) {
				return
			}
		}
	}
}

// jobs cuts the missing runs, of the given total cost, into the sets of packs that a worker claims at once.
// Cheap packs go together, since a claim costs a transaction.
func (p *Plan) jobs(workers int, total float64) iter.Seq[[]*group] {
	const cheapJob, mostRuns = 2e8, 1000
	const slight = 1.0 / 256 // of a worker's share: such a pack does no harm by coming last
	narrowest := max(p.kernels.Register(), 4)
	widest := func(g *group) int { return g.packWidth }
	packs := mixSeeds(p.cut(p.missing, total, workers, narrowest, widest), p.kernels.Register(), func(g *group) int {
		return fairWidth(g, lanes.MaxWidth, total, workers, narrowest, g.packWidth)
	})
	return func(yield func([]*group) bool) {
		var job []*group
		cost, runs := 0.0, 0
		for pack := range costliestFirst(packs, slight*total/float64(workers)) {
			cost, runs = cost+pack.packCost(), runs+len(pack.runs)
			if job != nil && (cost >= cheapJob || runs > mostRuns) {
				if !yield(job) {
					return
				}
				job = nil
				cost = pack.packCost()
				runs = len(pack.runs)
			}
			var identity identity
			for i, r := range pack.runs {
				if i == 0 || r.seed != pack.runs[i-1].seed {
					identity = p.identifier.of(pack, r.seed)
				}
				pack.runs[i].key = identity.key(r)
			}
			job = append(job, pack)
		}
		if job != nil {
			yield(job)
		}
	}
}
