package report

import (
	"context"
	"slices"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// confirm gives the settings the results of their confirmation runs, in place of any that they had,
// and lets each method choose again.
func (e *experiment) confirm(runs []db.Run, scores []float64) {
	for _, p := range e.problems {
		p.confirming = 0
		for _, d := range p.parts {
			for _, s := range d.tried {
				s.choosing = nil
				s.scoring = nil
				s.unconfirmed = 0
				s.merit = s.gridMerit
			}
			d.tried = nil
		}
	}
	var tested []*setting
	for i := range runs {
		run := &runs[i]
		s := e.candidates[keyOf(run)]
		if s == nil {
			continue
		}
		if len(s.choosing)+len(s.scoring)+s.unconfirmed == 0 {
			tested = append(tested, s)
		}
		switch {
		case run.Pending():
			s.unconfirmed++
			s.problem.confirming++
		case run.Stage == record.Scoring:
			s.scoring = append(s.scoring, newSeedResult(run, scores[i], s.problem))
		default:
			s.choosing = append(s.choosing, newSeedResult(run, scores[i], s.problem))
		}
	}
	for _, s := range tested {
		s.merit = s.meritOn(slices.Concat(s.grid, s.choosing))
		d := s.problem.partFor(s.family)
		d.tried = append(d.tried, s)
	}
	for _, p := range e.problems {
		p.gatherMethods()
	}
}

// Refresh reads the experiment's confirmation runs again. The view must rank as the grid asks.
func (r *Ranking) Refresh(ctx context.Context) error {
	runs, err := r.db.Confirmations(ctx, r.experiment.ID)
	if err == nil {
		r.experiment.confirm(runs, slices.Repeat([]float64{num.Missing}, len(runs)))
	}
	return err
}

// Foresee returns the trials that an effort takes if each method's choice on the grid stands.
func (r *Ranking) Foresee(effort record.Effort) []record.Trial {
	all := r.confirmations(effort)
	for _, c := range all {
		if safest := c.candidates[0]; !safest.deterministic() {
			c.try(safest, record.Scoring, effort.Seeds(1, c.scoringSeeds))
		}
	}
	return trialsOf(all)
}

// Trials returns all the confirmation runs that are wanted, as far as the results so far can say. Once those have ended
// it may want more. It depends only on the results, so it comes to the same end however often it is stopped.
func (r *Ranking) Trials(effort record.Effort) []record.Trial {
	all := r.confirmations(effort)
	for attempt := 1; attempt <= record.MostAttempts; attempt++ {
		if slices.ContainsFunc(all, func(c *confirmation) bool { return c.waiting }) {
			break
		}
		for _, c := range all {
			seeds := effort.Seeds(attempt, c.scoringSeeds)
			if attempt > 1 {
				if !c.canDoBetter() {
					continue
				}
				share := effort.Share(record.Trial{Setting: c.scored.first.Run, Seeds: seeds})
				if share > effort.Spare {
					continue
				}
				effort.Spare -= share
			}
			c.score(seeds)
		}
	}
	return trialsOf(all)
}

func trialsOf(all []*confirmation) []record.Trial {
	return slices.Concat(lists.Map(all, func(c *confirmation) []record.Trial { return c.trials })...)
}

// confirmation takes one method through its stages: its leading settings go to fresh seeds, the best of them
// there is scored on further seeds, and if it fails on those they count as more evidence for another choice.
type confirmation struct {
	candidates   []*setting // copies, whose merit is on the seeds of the stages so far; the first is the grid's choice
	scoringSeeds int
	trials       []record.Trial
	waiting      bool // for runs to end
	scored       *setting
	failed       []seedResult // the scoring seeds, where too few of them converged
}

// confirmations begins one for each method that other seeds could change, once the grid has ended.
func (r *Ranking) confirmations(effort record.Effort) (all []*confirmation) {
	if effort.Scoring == 0 ||
		slices.ContainsFunc(r.experiment.problems, func(p *problemRuns) bool { return p.pending > 0 }) {
		return nil
	}
	for _, p := range r.experiment.problems {
		someConverge := slices.ContainsFunc(p.methods, func(m *methodRuns) bool {
			return m.everConverges() && !solvesExactly(m.known)
		})
		for _, m := range p.methods {
			leaders := lists.Filter(m.leaders, func(s *setting) bool { return s.rankable() && !s.outside })
			if !slices.ContainsFunc(leaders, func(s *setting) bool { return !s.deterministic() }) {
				continue
			}
			own := effort
			if someConverge && !m.everConverges() {
				own.Settings, own.Scoring = 1, effort.Trailing
			}
			all = append(all, newConfirmation(leaders, own))
		}
	}
	return all
}

func (m *methodRuns) everConverges() bool {
	return slices.ContainsFunc(m.leaders, func(s *setting) bool { return s.converged > 0 })
}

func newConfirmation(leaders []*setting, effort record.Effort) *confirmation {
	leaders = lists.Map(leaders, func(s *setting) *setting {
		own := *s
		own.merit = s.gridMerit
		return &own
	})
	const fewest = 4 // settings that miss on a seed of the grid are worth trying only where few do better
	converging := lists.Filter(leaders, func(s *setting) bool { return s.merit.basis.converges() })
	c := &confirmation{candidates: []*setting{recommend(leaders)}, scoringSeeds: effort.Scoring}
	for _, s := range leaders {
		if len(c.candidates) < min(effort.Settings, max(len(converging), fewest)) {
			c.candidates = lists.Include(c.candidates, s)
		}
	}
	for _, s := range c.candidates {
		if len(c.candidates) > 1 && !s.deterministic() {
			c.weigh(s, c.try(s, record.Choosing, effort.Seeds(0, effort.Choosing)))
		}
	}
	return c
}

// try asks for a setting's runs on some seeds, and returns their results, or nil while they have not all ended.
func (c *confirmation) try(s *setting, stage record.Stage, seeds []int64) []seedResult {
	c.trials = append(c.trials, record.Trial{Setting: s.first.Run, Stage: stage, Seeds: seeds})
	results := lists.Filter(slices.Concat(s.choosing, s.scoring), func(result seedResult) bool {
		_, wanted := slices.BinarySearch(seeds, result.seed)
		return wanted
	})
	if len(results) < len(seeds) {
		c.waiting = true
		return nil
	}
	return results
}

// weigh adds results to those by which a setting is chosen.
func (c *confirmation) weigh(s *setting, results []seedResult) {
	s.grid = slices.Concat(s.grid, results)
	s.merit = s.meritOn(s.grid)
}

// canDoBetter is true after a failure, if another setting still looks likely to pass.
func (c *confirmation) canDoBetter() bool {
	return c.failed != nil && slices.ContainsFunc(c.candidates, func(s *setting) bool {
		return s != c.scored && s.merit.basis.converges()
	})
}

func (c *confirmation) score(seeds []int64) {
	if c.scored != nil {
		c.trials[len(c.trials)-1].Stage = record.Choosing
		c.weigh(c.scored, c.failed)
	}
	c.scored = recommend(c.candidates)
	c.failed = nil
	if c.scored.deterministic() {
		return
	}
	if results := c.try(c.scored, record.Scoring, seeds); results != nil && !c.scored.basisOn(results).converges() {
		c.failed = results
	}
}
