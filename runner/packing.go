package runner

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"

	"tracker/runner/lanes"
	"tracker/runner/mistake"
)

// cut divides groups into packs, dearest first, to be shared among so many workers. A pack is as wide
// as widest allows, unless it would then hold up the others, and never needs to be under narrowest.
func cut(groups []*group, workers, narrowest int, widest func(*group) int) (packs []*group) {
	total := 0.0
	for _, g := range groups {
		total += g.packCost()
	}
	for _, g := range groups {
		width := widest(g)
		for workers > 1 && width > narrowest && float64(min(width, len(g.runs)))*g.cost() > total/float64(2*workers) {
			width /= 2
		}
		for runs := range slices.Chunk(g.runs, width) {
			packs = append(packs, g.with(runs))
		}
	}
	slices.SortStableFunc(packs, func(a, b *group) int { return cmp.Compare(b.packCost(), a.packCost()) })
	return packs
}

func (g *group) packCost() float64 { return float64(len(g.runs)) * g.cost() }

// KeepShard leaves only shard number index, from 0, of count to compute. The shards have about equal
// cost and depend on the grid alone, so processes agree on them without talking.
func (p *Plan) KeepShard(index, count int) {
	const narrowest = 8 // the widest register of any machine
	loads := make([]float64, count)
	p.wanted = nil
	for _, pack := range cut(p.groups, count, narrowest, func(*group) int { return lanes.MaxWidth }) {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += pack.packCost()
		if lightest == index {
			p.wanted = append(p.wanted, pack)
		}
	}
	p.missing = p.wanted
}

// packBytes is the most memory that a pack takes, unless one register's worth of runs needs more.
const packBytes = 96 << 20

// CheckMemory refuses a plan whose narrowest packs, one for each of the workers, need more than limit bytes.
func (p *Plan) CheckMemory(workers int, limit int64) error {
	workers = min(workers, len(p.jobs(workers)))
	for _, g := range p.missing {
		if need := int64(workers*p.kernels.Register()) * g.laneBytes; need > limit {
			return mistake.Errorf("%s: %s on %s needs %s of memory for %d jobs, and the limit is %s; use fewer --jobs or a smaller problem",
				g.Where, g.Method.Name, g.problem.Record.Name, humanize.Bytes(uint64(need)), workers, humanize.Bytes(uint64(limit)))
		}
	}
	return nil
}

// jobs cuts the missing runs into the sets of packs that a worker claims at once.
// Cheap packs go together, since a claim costs a transaction.
func (p *Plan) jobs(workers int) (jobs [][]*group) {
	const cheapJob, mostRuns = 2e8, 1000
	register := p.kernels.Register()
	packs := cut(p.missing, workers, max(register, 4), func(g *group) int {
		width := lanes.MaxWidth
		for width > register && int64(width)*g.laneBytes > packBytes {
			width /= 2
		}
		return width
	})
	cost, runs := cheapJob, 0
	for _, pack := range packs {
		if cost, runs = cost+pack.packCost(), runs+len(pack.runs); cost >= cheapJob || runs > mostRuns {
			jobs, cost, runs = append(jobs, nil), pack.packCost(), len(pack.runs)
		}
		jobs[len(jobs)-1] = append(jobs[len(jobs)-1], pack)
	}
	return jobs
}
