package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/palette"
)

// builder makes an experiment of runs that come along lines: by family, then β, then η.
type builder struct {
	*experiment
	whole     bool
	byProblem map[problemKey]*problemRuns
	// What ranks the runs on a stored problem, and the other runs from outside.
	withGap, withoutGap rankMetric

	family *family
	key    familyKey
	line   []*setting // the last is still taking seeds
	seeds  seedTally
}

type problemKey struct {
	id   int64
	name string // that outside runs give a problem which is not stored
}

type settingKey struct {
	setupID   int64
	eta, beta uint64 // as bits, since NaN equals nothing
}

func keyOf(run *db.Run) settingKey {
	return settingKey{run.SetupID, math.Float64bits(run.TypedEta), math.Float64bits(run.TypedBeta)}
}

func newBuilder(e *experiment, problems []record.Problem, whole bool, confirmations []db.Run) (b *builder, err error) {
	b = &builder{experiment: e, whole: whole, byProblem: map[problemKey]*problemRuns{}}
	if b.withGap, err = e.rankMetric("", e.deciding); err != nil {
		return nil, err
	}
	if b.withoutGap, err = e.rankMetric(e.deciding.Name, e.deciding); err != nil {
		return nil, err
	}
	for i := range problems {
		p := newProblemRuns(&problems[i])
		p.rankMetric = b.withGap
		b.byProblem[problemKey{id: problems[i].ID}] = p
		e.problems = append(e.problems, p)
	}
	e.candidates = map[settingKey]*setting{}
	for i := range confirmations {
		e.candidates[keyOf(&confirmations[i])] = nil
	}
	return b, nil
}

// scoresOf returns each run's value of the metric that ranks it, negated if more is better, or NaN.
func (b *builder) scoresOf(ctx context.Context, source extentSource, runs []db.Run) ([]float64, error) {
	scores := slices.Repeat([]float64{num.Missing}, len(runs))
	for _, hasGap := range []bool{true, false} {
		by := b.withoutGap
		if hasGap {
			by = b.withGap
		}
		if by.metric == "" {
			continue
		}
		var places []int
		for i := range runs {
			if hasGap == (runs[i].ProblemID != 0) && !runs[i].Pending() {
				places = append(places, i)
			}
		}
		values, err := by.values(ctx, source, lists.Map(places, func(i int) *db.Run { return &runs[i] }))
		if err != nil {
			return nil, err
		}
		for i, value := range values {
			scores[places[i]] = sign(by.highest) * value
		}
	}
	return scores, nil
}

// add takes a batch of runs in the given order. To keep every run, give them all at once.
func (b *builder) add(runs []*db.Run, order []int32, scores []float64) {
	if b.whole {
		b.runs = runs
		b.scores = scores
		b.alongLines = order
		b.settings = make([]*setting, len(runs))
	}
	for _, i := range order {
		run := runs[i]
		s := b.settingFor(run)
		if s == nil {
			continue
		}
		s.problem.note(run, scores[i])
		if b.whole {
			b.settings[i] = s
		}
		switch {
		case !run.Pending():
			b.finished++
			b.seeds.add(s, run, scores[i])
			if b.whole {
				s.runs = append(s.runs, run)
			}
		case run.External:
			b.unfinished.Add(run.Outcome)
			s.unfinished = append(s.unfinished, run)
		}
	}
}

// settingFor is nil for a run on a problem that another process has just added.
func (b *builder) settingFor(run *db.Run) *setting {
	sameFamily := len(b.line) > 0 && familyOf(run) == b.key
	if sameFamily {
		last := b.line[len(b.line)-1]
		sameLine := cmp.Compare(run.TypedBeta, last.first.TypedBeta) == 0
		if sameLine && cmp.Compare(run.TypedEta, last.first.TypedEta) == 0 {
			return last
		}
		if sameLine {
			b.seeds.finish(last)
		} else {
			b.endLine()
		}
	} else {
		b.endLine()
		if !b.beginFamily(run) {
			return nil
		}
	}
	if !b.whole {
		own := *run // so as not to hold the batch
		run = &own
	}
	s := newSetting(b.family, run)
	if len(b.line) > 0 { // its neighbour's count of seeds is a good guess
		neighbour := b.line[len(b.line)-1]
		s.grid = make([]seedResult, 0, len(neighbour.grid))
		s.runs = make([]*db.Run, 0, len(neighbour.runs))
	}
	if _, tested := b.candidates[keyOf(run)]; tested {
		b.candidates[keyOf(run)] = s
	}
	b.line = append(b.line, s)
	return s
}

func (b *builder) beginFamily(run *db.Run) (known bool) {
	f := newFamily(run)
	where := problemKey{run.ProblemID, f.namedProblem}
	if b.byProblem[where] == nil {
		if !f.outside {
			return false
		}
		b.byProblem[where] = outsideProblem(f.namedProblem)
		b.byProblem[where].rankMetric = b.withoutGap
		b.byProblem[where].besideGrid = len(b.problems) > 0 && b.problems[0].record != nil
		b.problems = append(b.problems, b.byProblem[where])
	}
	f.problem = b.byProblem[where]
	f.asRun = b.metric == "" && (b.tolerance == 0 || b.tolerance == f.tolerance())
	f.problem.noteFamily(f)
	if f.problem.network() && (b.tolerance != 0 || num.Finite(f.tolerance()) && !f.outside) {
		f.problem.hasGap = true
	}
	b.family = f
	b.key = familyOf(run)
	return true
}

func (b *builder) endLine() {
	if len(b.line) == 0 {
		return
	}
	b.seeds.finish(b.line[len(b.line)-1])
	d := b.family.problem.partFor(b.family)
	d.addLine(b.line)
	if b.whole {
		d.settings = append(d.settings, b.line...)
	}
	b.line = b.line[:0]
}

func (b *builder) finish() {
	b.endLine()
	b.problems = lists.Filter(b.problems, func(p *problemRuns) bool { return len(p.parts) > 0 })
	for _, p := range b.problems {
		for key, d := range p.parts {
			b.methodNames = lists.Include(b.methodNames, key.method)
			if key.outside { // only now is it known whether it has a namesake
				d.label = (&family{problem: p, method: key.method, outside: true}).label()
			}
			d.leaders = leading(d.leaders)
			for _, s := range d.leaders {
				if !s.outside {
					b.candidates[keyOf(s.first)] = s
				}
			}
		}
	}
	slices.SortFunc(b.methodNames, compareMethods)
	b.palette = newPalette(b.problems)
	for _, p := range b.problems {
		p.palette = b.palette
	}
}

func newPalette(problems []*problemRuns) palette.Palette {
	var lines []palette.Line
	for _, p := range problems {
		for key, d := range p.parts {
			lines = append(lines, palette.Line{
				Method: key.method, Label: d.label, FullBatch: d.known != nil && d.known.FullBatch,
			})
		}
	}
	slices.SortFunc(lines, func(a, b palette.Line) int {
		return cmp.Or(compareMethods(a.Method, b.Method), cmp.Compare(a.Label, b.Label))
	})
	return palette.New(lines)
}
