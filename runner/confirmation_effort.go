package runner

import (
	"math"

	"tracker/runner/grid"
	"tracker/runner/record"
)

const (
	// Confirmation may take this share of the grid's time or, on one core, this many seconds.
	// Both leave room for the error in the estimates.
	confirmingShare, confirmingSeconds = 0.4, 2.0
	mostConfirmationRuns               = 200_000
)

// efforts are the amounts of confirmation to choose from, the greatest first. A pack of eight
// settings costs little more than one does, so it is the seeds that are cut.
func (p *Plan) efforts() (all []record.Effort) {
	for i, seeds := range []int{60, 60, 50, 40, 30, 24, 20, 16, 12, 9, 6, 4, 3} {
		e := record.Effort{
			Settings: 8, Choosing: seeds / 3, Scoring: seeds, Trailing: max(3, seeds/5),
			FirstSeed: p.grid.FreshSeed,
		}
		if i == 0 {
			e.Settings = 16
		}
		all = append(all, e)
	}
	return all
}

// Effort returns how much confirmation a grid that has ended gets. By default that is the most that fits the time and
// the disk space allowed, which may be none. It goes by estimates and not by a clock, so every process comes to the
// same. foresee gives the trials that an effort takes if no choice fails, and shareOfSpace a size's share of the space.
func (p *Plan) Effort(foresee func(record.Effort) []record.Trial, shareOfSpace func(Size) float64) record.Effort {
	if p.grid.Confirm == 0 {
		return record.Effort{}
	}
	allowed := max(confirmingShare*p.seconds(), confirmingSeconds)
	share := func(trials ...record.Trial) float64 {
		if len(trials) == 0 {
			return 0
		}
		fresh := p.Confirmation(trials)
		size, _ := fresh.Sizes()
		return max(fresh.seconds()/allowed, shareOfSpace(size), size.Runs/mostConfirmationRuns)
	}
	var chosen record.Effort
	efforts := p.efforts()
	for _, effort := range efforts {
		effort.Spare = 1 - share(foresee(effort)...)
		if effort.Spare >= 0 {
			chosen = effort
			break
		}
	}
	if p.grid.Confirm != grid.DefaultConfirm {
		if chosen.Scoring == 0 {
			chosen = efforts[len(efforts)-1]
		}
		chosen.Scoring = p.grid.Confirm
		chosen.Trailing = p.grid.Confirm
		chosen.Spare = math.Inf(1)
	}
	chosen.Share = share
	return chosen
}

// methodOnProblem is a method on a problem, of which one setting is confirmed.
type methodOnProblem struct {
	problem int
	method  string
}

// Confirms reports whether the grid wants confirmation and has runs that other seeds could change.
// It also estimates what the scoring seeds that it asks for will store.
func (p *Plan) Confirms() (confirms bool, asked Size) {
	if p.grid.Confirm == 0 {
		return false, Size{}
	}
	seen := map[methodOnProblem]bool{}
	for g := range p.groupsAcrossSeeds(p.all) {
		e := (methodOnProblem{g.Problem, g.Method.Name})
		if g.spec.Seed != record.NoSeed && !seen[e] {
			seen[e] = true
			asked.add(max(p.grid.Confirm, 0), len(g.metrics()), g.schedule)
		}
	}
	return len(seen) > 0, asked
}

// The estimates are for these lanes to a pack and to a register, whatever this machine has.
const widest, register = 32, 8

// seconds is about how long all the plan's runs take on one core with vector instructions.
func (p *Plan) seconds() (total float64) {
	const ownRowsCost = 3
	inPacks := func(g *group, runs int) float64 {
		packs := math.Ceil(float64(runs) / widest)
		return float64(packs * g.seconds(float64(runs)/packs))
	}
	for g, count := range p.groups(p.all) {
		seconds := inPacks(g, count)
		if count <= register/2 && g.spec.MixesSeeds() {
			seeds := g.Seeds.Count()
			seconds = min(seconds, ownRowsCost*inPacks(g, count*seeds)/float64(seeds))
		}
		total += seconds
	}
	return total
}

// seconds is for a pack of so many of the group's runs. A narrow pack's steps wait on their own results,
// so they cost far more than their share of a wide one's.
func (g *group) seconds(runs float64) float64 {
	const perStep, perRow, perRun, perValue = 3e-8, 1e-8, 4e-5, 8e-9
	perUnit := 4e-11 * g.cacheSlowdown(runs)
	if g.problem.Classes > 0 && g.spec.Shared.Batch == 1 && !g.problem.Data.Train.Sparse() {
		perUnit *= 1.5 // a product with one row uses each weight only once
	}
	logged, evaluated := g.schedule.counts()
	steps := float64(g.schedule.steps)
	lanes := register * math.Ceil(runs/register)
	perIteration := perStep + float64(perRow*float64(g.spec.Shared.Batch))
	perIteration += float64(perUnit * g.costs.Step * (float64(lanes) + register/2))
	perEvaluation := float64(perUnit*g.costs.Evaluation) + float64(perValue*float64(len(g.metrics())))
	measuring := float64(float64(evaluated)*perEvaluation) + float64(2*perValue*float64(logged))
	return float64(steps*perIteration) + float64(runs*(measuring+perRun))
}

// cacheSlowdown is how much slower sparse rows get as a pack's weights, which they read at random, outgrow the caches.
func (g *group) cacheSlowdown(runs float64) float64 {
	const cachedWeights, slowest = 200_000, 10
	data := g.problem.Data
	if data == nil || !data.Train.Sparse() {
		return 1
	}
	return min(max(math.Sqrt(runs*float64(g.problem.Dimension())/cachedWeights), 1), slowest)
}
