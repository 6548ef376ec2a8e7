package imports

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"math"
	"os"
	"slices"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// Stored counts what became of a source.
type Stored struct {
	db.Stored
	Deleted   int // runs that were stored before, and that MLflow has since deleted
	Artifacts int // new or changed
}

// Check refuses a table's run whose name is taken, in the database or in another table, by a run that it does not
// continue. Names such as 1, 2, 3 come again in the next sweep, and importing that would lose the first.
// database may be nil, to check the sources only against each other.
func Check(ctx context.Context, database *db.DB, sources []*Source) error {
	type found struct {
		run  *outside.Run
		path string
	}
	byKey := map[record.Key]found{}
	var keys []record.Key
	for _, s := range sources {
		for i := 0; s.isTable && i < len(s.Runs); i++ {
			run := &s.Runs[i]
			if other, taken := byKey[run.Key]; !taken {
				keys = append(keys, run.Key)
			} else if why := whyNotLater(*other.run, *run); why != "" {
				return mistake.Errorf("%s: %s also has a run %q, but %s; import them into different experiments",
					s.Path, other.path, run.Name(), why)
			}
			byKey[run.Key] = found{run, s.Path}
		}
	}
	if database == nil {
		return nil
	}
	return database.EachWholeOutsideRun(ctx, keys, func(stored outside.Run) error {
		now := byKey[stored.Key]
		if why := whyNotLater(stored, *now.run); why != "" {
			return mistake.Errorf(
				"%s: the experiment %q already has a run %q, but %s; keep both with --experiment NAME, or give --replace",
				now.path, stored.Experiment.Name, stored.Name(), why)
		}
		return nil
	})
}

// whyNotLater says why a run cannot be a later state of an earlier one, or returns "". A job that
// was resumed may have measured some steps again, so only the start of each series must be the same.
func whyNotLater(earlier, later outside.Run) string {
	series := map[string][]outside.Value{}
	for values := range outside.GroupBySeries(later.Values) {
		series[values[0].Series] = values
	}
	for _, param := range earlier.Params {
		if value := outside.Find(later.Params, param.Key); value != param.Value && series[param.Key] == nil {
			return fmt.Sprintf("there its %s is %.40q", param.Key, param.Value)
		}
	}
	for values := range outside.GroupBySeries(earlier.Values) {
		first := values[0]
		now := series[values[0].Series]
		at, _ := slices.BinarySearchFunc(now, first.Step,
			func(v outside.Value, step int64) int { return cmp.Compare(v.Step, step) })
		switch last := values[len(values)-1]; {
		case math.IsNaN(first.Number):
		case at == len(now) || now[at].Step != first.Step || now[at].Number != first.Number:
			return fmt.Sprintf("there its %s is %g at step %d", first.Series, first.Number, first.Step)
		case last.Step > now[len(now)-1].Step && !math.IsNaN(last.Number):
			return fmt.Sprintf("there its %s goes on to step %d", last.Series, last.Step)
		}
	}
	return ""
}

// Store adds a source's runs to the database, or brings them up to date. Each run and file is stored whole,
// so an interrupted call can be repeated.
func (s *Source) Store(ctx context.Context, database *db.DB) (stored Stored, err error) {
	runs := slices.Clip(s.Runs)
	err = database.EachWholeOutsideRun(ctx, s.deleted, func(run outside.Run) error {
		if !run.Deleted {
			run.Deleted = true
			runs = append(runs, run)
			stored.Deleted++
		}
		return nil
	})
	if err != nil {
		return stored, err
	}
	for _, experiment := range s.Experiments() {
		if err := database.ChangeExperiment(ctx, experiment, db.ExperimentChange{Tags: s.tags[experiment]}); err != nil {
			return stored, err
		}
	}
	if stored.Stored, err = database.StoreOutsideRuns(ctx, runs); err != nil {
		return stored, err
	}
	stored.Replaced -= stored.Deleted
	for _, m := range s.models {
		if _, err := database.CreateModel(ctx, m.experiment, m.Model); err != nil {
			return stored, err
		}
	}
	heard := map[record.Key]int64{}
	for _, run := range s.Runs {
		heard[run.Key] = run.Heard
	}
	for _, a := range s.files {
		changed, err := a.store(ctx, database, heard[a.run])
		if err != nil {
			return stored, fmt.Errorf("%s: %w", a.file, err)
		}
		if changed {
			stored.Artifacts++
		}
	}
	return stored, nil
}

// Experiments names those that have runs, in their order.
func (s *Source) Experiments() (names []string) {
	for _, run := range s.Runs {
		if !slices.Contains(names, run.Experiment.Name) {
			names = append(names, run.Experiment.Name)
		}
	}
	return names
}

// store leaves a stored file as it is if it is the same, or from a later state of its run.
func (a artifact) store(ctx context.Context, database *db.DB, heard int64) (changed bool, err error) {
	file, err := os.Open(a.file)
	if err != nil {
		return false, err
	}
	defer file.Close()
	known, err := database.OwnedArtifacts(ctx, a.owner, a.path)
	if err != nil {
		return false, err
	}
	if len(known) > 0 {
		run, err := database.OutsideRun(ctx, a.run)
		if err != nil || run.Heard > heard {
			return false, err
		}
		hash := sha256.New()
		if _, err := io.Copy(hash, file); err != nil || hex.EncodeToString(hash.Sum(nil)) == known[0].SHA256 {
			return false, err
		}
	}
	return true, database.ImportArtifact(ctx, a.owner, a.path, heard, io.NewSectionReader(file, 0, math.MaxInt64))
}
