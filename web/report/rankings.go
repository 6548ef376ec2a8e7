package report

import (
	"context"
	"errors"

	"tracker/db"
)

// Rankings gives what Answers does for a view that only names an experiment, in memory that does not
// grow with the computed runs. It reads them in order, and holds only the settings that the answers need.
func Rankings(ctx context.Context, database *db.DB, name string) ([]Answer, error) {
	const room = 1 << 13
	return rankings(ctx, database, name, room)
}

var errNoRoom = errors.New("a median needs more room")

// rankings holds about room settings at a time, and as many numbers for a median.
func rankings(ctx context.Context, database *db.DB, name string, room int) ([]Answer, error) {
	list, err := database.BareExperiments(ctx)
	if err != nil {
		return nil, err
	}
	i, err := View{Experiment: name}.chooseExperiment(list)
	if err != nil {
		return nil, err
	}
	problems, err := database.Problems(ctx, list[i].ID)
	if err != nil {
		return nil, err
	}
	outside, err := database.RunsFromOutside(ctx, list[i].ID)
	if err != nil {
		return nil, err
	}
	r := ranker{db: database, experiment: sortRuns(list[i], problems, outside), room: room, answers: map[*contest]Answer{}}
	if err := r.rankComputed(ctx); errors.Is(err, errNoRoom) {
		return rankings(ctx, database, name, 8*room)
	} else if err != nil {
		return nil, err
	}
	var answers []Answer
	for _, p := range r.experiment.problems {
		if len(p.families) > 0 { // it has only runs from outside
			r.answer(p)
		}
		if answer, found := r.answers[p]; found {
			answers = append(answers, answer)
		}
	}
	if answers == nil {
		return []Answer{r.experiment.scope(View{}, unjudged("")).answer()}, nil
	}
	return answers, nil
}

type ranker struct {
	db         *db.DB
	experiment *experiment
	room       int
	answers    map[*contest]Answer
}

// answer ranks a problem's methods, and lets go of its settings.
func (r *ranker) answer(p *contest) {
	p.enter()
	r.answers[p] = r.experiment.scope(View{}, p).answer()
	p.families, p.entrants = nil, nil
}

// rankComputed answers for the problems that have computed runs. Where one has too many settings to
// hold, a first reading finds the best, and a second the lines through them.
func (r *ranker) rankComputed(ctx context.Context) error {
	sieves := map[int64]*sieve{}
	for _, p := range r.experiment.problems {
		if p.record != nil {
			sieves[p.record.ID] = newSieve(p, r.room)
		}
	}
	var again db.Cross
	err := r.read(ctx, nil, sieves, func(v *sieve) {
		if !v.thinned {
			r.answer(v.finish())
			return
		}
		again.Problems = append(again.Problems, v.problem.record.ID)
		for _, s := range v.aim() {
			again.Etas, again.Betas = include(again.Etas, s.eta), include(again.Betas, s.beta)
		}
	})
	if err != nil || again.Problems == nil {
		return err
	}
	return r.read(ctx, &again, sieves, func(v *sieve) { r.answer(v.finish()) })
}

// read puts each problem's runs through its sieve, and then calls done.
func (r *ranker) read(ctx context.Context, only *db.Cross, sieves map[int64]*sieve, done func(*sieve)) error {
	var current *sieve
	end := func() error {
		if current == nil {
			return nil
		}
		err := current.endSetting()
		if err == nil {
			done(current)
		}
		return err
	}
	err := r.db.EachComputedRun(ctx, r.experiment.ID, only, func(run *db.Run) error {
		if next := sieves[run.ProblemID]; next != current {
			if err := end(); err != nil {
				return err
			}
			current = next
		}
		if current == nil { // another process has just added the problem
			return nil
		}
		return current.add(run)
	})
	if err != nil {
		return err
	}
	return end()
}
