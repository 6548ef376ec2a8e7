package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tracker/db"
	"tracker/runner/record"
)

// loader sorts an experiment's runs into problems, methods and settings, once for each criterion.
// Every answer, page and figure is made from what it gives.
type loader struct {
	ctx      context.Context
	db       *db.DB
	problems map[int64]*record.Problem
	builders []*builder

	confirmations []db.Run
}

// How much of an experiment is kept.
const (
	everyRun    = true
	onlyLeaders = false // enough for a ranking, in memory that hardly grows with the runs
)

// runsPerBatch is how many runs are held at a time where only the leaders are kept.
var runsPerBatch = 1 << 14

// load returns the experiment as each criterion judges it. To keep every run, give only one.
func load(ctx context.Context, database *db.DB, stored record.Experiment, whole bool, criteria ...criterion) ([]*experiment, error) {
	l, err := newLoader(ctx, database, stored, whole, criteria...)
	if err != nil {
		return nil, err
	}
	if err := l.readGrid(stored.ID, whole); err != nil {
		return nil, err
	}
	return l.finish()
}

func newLoader(ctx context.Context, database *db.DB, stored record.Experiment, whole bool, criteria ...criterion) (*loader, error) {
	problems, err := database.Problems(ctx, stored.ID)
	if err != nil {
		return nil, err
	}
	l := &loader{ctx: ctx, db: database, problems: map[int64]*record.Problem{}}
	for i := range problems {
		l.problems[problems[i].ID] = &problems[i]
	}
	l.confirmations, err = database.Confirmations(ctx, stored.ID)
	for _, c := range criteria {
		l.builders = append(l.builders, newBuilder(stored, problems, c, whole, l.confirmations))
	}
	return l, err
}

// finish follows the grid's runs with those of confirmation.
func (l *loader) finish() ([]*experiment, error) {
	err := l.judge(l.confirmations, func(b *builder, scores []float64) {
		b.finish()
		b.confirm(l.confirmations, scores)
	})
	return mapped(l.builders, func(b *builder) *experiment { return b.experiment }), err
}

func (l *loader) readGrid(experimentID int64, whole bool) error {
	read := l.db.RunsFromOutside
	if whole {
		read = l.db.Runs
	}
	runs, err := read(l.ctx, experimentID)
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(r db.Run) bool { return r.Outcome == record.Parent })
	dropRepeats(runs)
	dropRunNames(runs)
	if err := l.add(runs); err != nil || whole {
		return err
	}
	return l.db.EachComputedBatch(l.ctx, experimentID, runsPerBatch, l.add)
}

func (l *loader) add(runs []db.Run) error {
	order, each := make([]int32, len(runs)), make([]*db.Run, len(runs))
	for i := range order {
		order[i], each[i] = int32(i), &runs[i]
	}
	slices.SortFunc(order, func(i, j int32) int { return compareAlongLines(&runs[i], &runs[j]) })
	return l.judge(runs, func(b *builder, scores []float64) { b.add(each, order, scores) })
}

// compareAlongLines is the order of db.EachComputedBatch, with the runs from outside first.
func compareAlongLines(a, b *db.Run) int {
	switch {
	case a.External != b.External:
		return map[bool]int{true: -1, false: 1}[a.External]
	case a.ProblemID != b.ProblemID:
		return cmp.Compare(a.ProblemID, b.ProblemID)
	case a.External && familyOf(a) != familyOf(b):
		return cmp.Or(cmp.Compare(a.Method, b.Method), a.Batch-b.Batch, cmp.Compare(a.Settings, b.Settings))
	case !a.External && a.SetupID != b.SetupID:
		return cmp.Compare(a.SetupID, b.SetupID)
	}
	if order := cmp.Compare(a.TypedBeta, b.TypedBeta); order != 0 {
		return order
	}
	if order := cmp.Compare(a.TypedEta, b.TypedEta); order != 0 {
		return order
	}
	return cmp.Compare(a.ID, b.ID)
}

// judge gives the runs the outcomes of each builder's tolerance in turn, and calls use with their scores.
func (l *loader) judge(runs []db.Run, use func(b *builder, scores []float64)) error {
	var tolerances []float64
	for _, b := range l.builders {
		if b.tolerance != 0 {
			tolerances = append(tolerances, b.tolerance)
		}
	}
	verdicts, err := l.db.Rejudge(l.ctx, runs, l.problems, tolerances)
	if err != nil {
		return err
	}
	for _, b := range l.builders {
		if i := slices.Index(tolerances, b.tolerance); i >= 0 {
			verdicts.Apply(i)
		}
		scores, err := b.scoresOf(l.ctx, l.db, runs)
		if err != nil {
			return err
		}
		use(b, scores)
	}
	return nil
}

// builder makes an experiment of runs that come along lines: by family, then β, then η.
type builder struct {
	*experiment
	whole    bool
	contests map[contestKey]*contest

	family *family
	key    familyKey
	line   []*setting // the last is still taking seeds
	seeds  tally
}

type contestKey struct {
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

func newBuilder(stored record.Experiment, problems []record.Problem, c criterion, whole bool, confirmations []db.Run) *builder {
	e := &experiment{Experiment: stored, criterion: c, candidates: map[settingKey]*setting{}}
	b := &builder{experiment: e, whole: whole, contests: map[contestKey]*contest{}}
	for i := range problems {
		p := newContest(&problems[i])
		b.contests[contestKey{id: problems[i].ID}], e.problems = p, append(e.problems, p)
	}
	for i := range confirmations {
		e.candidates[keyOf(&confirmations[i])] = nil
	}
	return b
}

// add takes a batch of runs in the given order. To keep every run, give them all at once.
func (b *builder) add(runs []*db.Run, order []int32, scores []float64) {
	if b.whole {
		b.runs, b.scores, b.alongLines, b.settings = runs, scores, order, make([]*setting, len(runs))
	}
	for _, i := range order {
		run := runs[i]
		s := b.settingFor(run)
		if s == nil {
			continue
		}
		if s.problem.note(run, scores[i]); !run.Pending() {
			b.finished++
			b.seeds.add(s, run, scores[i])
		}
		if b.whole {
			if b.settings[i] = s; !run.Pending() {
				s.runs = append(s.runs, run)
			}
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
	} else if b.endLine(); !b.beginFamily(run) {
		return nil
	}
	if !b.whole {
		own := *run // so as not to hold the batch
		run = &own
	}
	s := newSetting(b.family, run)
	if len(b.line) > 0 { // its neighbour's count of seeds is a good guess
		neighbour := b.line[len(b.line)-1]
		s.grid, s.runs = make([]sample, 0, len(neighbour.grid)), make([]*db.Run, 0, len(neighbour.runs))
	}
	if _, tested := b.candidates[keyOf(run)]; tested {
		b.candidates[keyOf(run)] = s
	}
	b.line = append(b.line, s)
	return s
}

func (b *builder) beginFamily(run *db.Run) (known bool) {
	f := newFamily(run)
	where := contestKey{run.ProblemID, f.claims}
	if b.contests[where] == nil {
		if !f.outside {
			return false
		}
		b.contests[where] = unjudged(f.claims)
		b.problems = append(b.problems, b.contests[where])
	}
	f.problem = b.contests[where]
	f.asRun = b.metric == "" && (b.tolerance == 0 || b.tolerance == f.tolerance())
	f.problem.noteFamily(f)
	if f.problem.network() && (b.tolerance != 0 || finite(f.tolerance()) && !f.outside) {
		f.problem.judged = true
	}
	b.family, b.key = f, familyOf(run)
	return true
}

func (b *builder) endLine() {
	if len(b.line) == 0 {
		return
	}
	b.seeds.finish(b.line[len(b.line)-1])
	d := b.family.problem.division(b.family)
	if d.addLine(b.line); b.whole {
		d.settings = append(d.settings, b.line...)
	}
	b.line = b.line[:0]
}

func (b *builder) finish() {
	b.endLine()
	b.problems = filtered(b.problems, func(p *contest) bool { return len(p.divisions) > 0 })
	for _, p := range b.problems {
		for key, d := range p.divisions {
			b.methods = include(b.methods, key.method)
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
	slices.SortFunc(b.methods, compareMethods)
	b.palette = newPalette(b.methods, b.problems)
	for _, p := range b.problems {
		p.palette = b.palette
	}
}
