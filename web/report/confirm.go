package report

import (
	"context"
	"slices"

	"tracker/db"
	"tracker/runner/record"
)

// confirm gives the settings the results of their confirmation runs, in place of any that they had,
// and lets each method choose again.
func (e *experiment) confirm(runs []db.Run, scores []float64) {
	for _, p := range e.problems {
		p.confirming = 0
		for _, d := range p.divisions {
			for _, s := range d.tested {
				s.choosing, s.scoring, s.unconfirmed, s.merit = nil, nil, 0, s.gridMerit
			}
			d.tested = nil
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
			s.scoring = append(s.scoring, newSample(run, scores[i], s.problem))
		default:
			s.choosing = append(s.choosing, newSample(run, scores[i], s.problem))
		}
	}
	for _, s := range tested {
		s.merit = s.meritOn(slices.Concat(s.grid, s.choosing))
		d := s.problem.division(s.family)
		d.tested = append(d.tested, s)
	}
	for _, p := range e.problems {
		p.enter()
	}
}

// Refresh reads the experiment's confirmation runs again. The view must rank as the grid asks.
func (r *Ranking) Refresh(ctx context.Context) error {
	runs, err := r.db.Confirmations(ctx, r.experiment.ID)
	if err == nil {
		r.experiment.confirm(runs, slices.Repeat([]float64{missing}, len(runs)))
	}
	return err
}

// Trials returns all the confirmation runs that are wanted, as far as the results so far can say. Once those have ended
// it may want more. It depends only on the results, so it comes to the same end however often it is stopped.
func (r *Ranking) Trials(effort record.Effort) (trials []record.Trial) {
	var contests []*confirmation
	for _, p := range r.experiment.problems {
		for _, m := range p.entrants {
			if c := newConfirmation(m, effort); p.pending == 0 && effort.Scoring > 0 && len(c.candidates) > 0 {
				contests = append(contests, c)
			}
		}
	}
	spare := effort.Retries
	for attempt := 1; attempt <= record.MostAttempts; attempt++ {
		for _, c := range contests {
			if c.wantsScoring() && (attempt == 1 || spare > 0) {
				if c.score(effort.Seeds(attempt)); attempt > 1 {
					spare--
				}
			}
		}
	}
	for _, c := range contests {
		trials = append(trials, c.trials...)
	}
	return trials
}

// confirmation takes one method through its stages: its leading settings go to fresh seeds, the best of them
// there is scored on further seeds, and if it fails on those they count as more evidence for another choice.
type confirmation struct {
	candidates []*setting // copies, whose merit is on the seeds of the stages so far
	trials     []record.Trial
	waiting    bool // for runs to end
	scored     *setting
	failed     []sample // the scoring seeds, where too few of them converged
}

func newConfirmation(m *entrant, effort record.Effort) *confirmation {
	c := &confirmation{}
	var leaders []*setting
	for _, s := range filtered(m.leaders, func(s *setting) bool { return s.ranked() && !s.outside }) {
		own := *s
		own.merit = s.gridMerit
		leaders = append(leaders, &own)
	}
	if len(leaders) == 0 || !slices.ContainsFunc(leaders, func(s *setting) bool { return !s.deterministic() }) {
		return c
	}
	safest := recommend(leaders)
	converging := filtered(leaders, func(s *setting) bool { return s.gridMerit.basis.converges() })
	const hopefuls = 4 // settings that miss on a seed of the grid are worth trying only where few do better
	for _, s := range slices.Concat([]*setting{safest}, leaders) {
		if len(c.candidates) < min(effort.Settings, max(len(converging), hopefuls)) {
			c.candidates = include(c.candidates, s)
		}
	}
	for _, s := range filtered(c.candidates, func(s *setting) bool { return !s.deterministic() && len(c.candidates) > 1 }) {
		c.weigh(s, c.try(s, record.Choosing, effort.Seeds(0)))
	}
	return c
}

// try asks for a setting's runs on some seeds, and returns their results, or nil while they have not all ended.
func (c *confirmation) try(s *setting, stage record.Stage, seeds []int64) []sample {
	c.trials = append(c.trials, record.Trial{Setting: s.first.Run, Stage: stage, Seeds: seeds})
	results := filtered(slices.Concat(s.choosing, s.scoring), func(result sample) bool {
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
func (c *confirmation) weigh(s *setting, results []sample) {
	s.grid = slices.Concat(s.grid, results)
	s.merit = s.meritOn(s.grid)
}

// wantsScoring is true at first, and after a failure if some setting still looks likely to pass.
func (c *confirmation) wantsScoring() bool {
	if c.waiting || c.scored == nil {
		return !c.waiting && !recommend(c.candidates).deterministic()
	}
	return c.failed != nil && slices.ContainsFunc(c.candidates, func(s *setting) bool { return s != c.scored && s.merit.basis.converges() })
}

func (c *confirmation) score(seeds []int64) {
	if c.scored != nil {
		c.trials[len(c.trials)-1].Stage = record.Choosing
		c.weigh(c.scored, c.failed)
	}
	c.scored, c.failed = recommend(c.candidates), nil
	if c.scored.deterministic() {
		return
	}
	if results := c.try(c.scored, record.Scoring, seeds); results != nil && !c.scored.basisOn(results).converges() {
		c.failed = results
	}
}
