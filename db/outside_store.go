package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// Stored counts what became of the runs that were given.
type Stored struct {
	Added    int
	Replaced int // they were here, with another log
	Known    int // they were here just so, or in a later state
}

func (s *Stored) add(more Stored) {
	s.Added += more.Added
	s.Replaced += more.Replaced
	s.Known += more.Known
}

// StoreOutsideRuns stores whole runs, each in the experiment of its name, with its values in any order. A run whose
// key is here replaces the stored one, unless that was heard from later. Heard defaults to the run's latest time.
// Each run is committed whole, some at a time, so an interrupted call can be repeated.
func (d *DB) StoreOutsideRuns(ctx context.Context, runs []outside.Run) (stored Stored, err error) {
	if stored, err = d.storeOutsideRuns(ctx, runs); err != nil {
		return stored, err
	}
	return stored, d.RefreshOutsideRuns(ctx)
}

func (d *DB) storeOutsideRuns(ctx context.Context, runs []outside.Run) (all Stored, err error) {
	for some := range groups(runs, func(r outside.Run) int64 { return valueSize * int64(len(r.Values)) }) {
		var stored Stored
		err := d.write(ctx, func(tx *sql.Tx) (err error) {
			stored, err = storeWholeRuns(tx, some)
			return cmp.Or(err, ctx.Err())
		})
		if err != nil {
			return all, err
		}
		all.add(stored)
	}
	return all, nil
}

func storeWholeRuns(tx *sql.Tx, runs []outside.Run) (stored Stored, err error) {
	keys := make([]record.Key, len(runs))
	for i := range runs {
		keys[i] = runs[i].Key
	}
	here, err := selectWholeRuns(tx, `o.key IN (SELECT unhex(value) FROM json_each(?))`, keyList(keys))
	if err != nil {
		return stored, err
	}
	known := map[record.Key]*loggedRun{}
	for i := range here {
		known[here[i].Key] = &here[i]
	}
	s, err := newRunStore(tx)
	if err != nil {
		return stored, err
	}
	runIDs, err := unloggedRunIDs(tx, keys)
	if err != nil {
		return stored, err
	}
	done := map[record.Key]bool{}
	for _, run := range runs {
		run.Heard = cmp.Or(run.Heard, latestTime(run))
		switch old := known[run.Key]; {
		case done[run.Key] || old != nil && (old.Heard > run.Heard || sameLog(old.Run, run)):
			stored.Known++
		case old != nil:
			stored.Replaced++
			err = s.replace(old, run)
		default:
			stored.Added++
			err = s.add(run, runIDs[run.Key])
		}
		done[run.Key] = true
		if err != nil {
			return stored, err
		}
	}
	return stored, s.finish()
}

// unloggedRunIDs finds the runs that are stored without a log, as one is that an earlier release merged and that is
// damaged.
func unloggedRunIDs(tx *sql.Tx, keys []record.Key) (map[record.Key]int64, error) {
	runs, err := appendRuns(nil, tx, `planned_runs r`, `key IN (SELECT unhex(value) FROM json_each(?))
		AND NOT EXISTS (SELECT 1 FROM outside_runs o WHERE o.run_id = r.id)`, keyList(keys))
	ids := map[record.Key]int64{}
	for _, r := range runs {
		if !r.External {
			return nil, mistake.Errorf("the id %s is that of a run that a grid has computed", r.Key)
		}
		ids[r.Key] = r.ID
	}
	return ids, err
}

func latestTime(run outside.Run) int64 {
	latest := max(run.Start, run.End)
	for _, v := range run.Values {
		latest = max(latest, v.Time)
	}
	return latest
}

func sameLog(stored, run outside.Run) bool {
	sameLabels := func(sorted, others []outside.Label) bool {
		byKey := func(a, b outside.Label) int { return strings.Compare(a.Key, b.Key) }
		return slices.Equal(sorted, slices.SortedFunc(slices.Values(others), byKey))
	}
	sameValue := func(a, b outside.Value) bool {
		return a.Series == b.Series && a.Step == b.Step && a.Time == b.Time &&
			math.Float64bits(a.Number) == math.Float64bits(b.Number)
	}
	return stored.Status == run.Status && stored.End == run.End &&
		stored.Deleted == run.Deleted && len(stored.Links) == len(run.Links) &&
		sameLabels(stored.Params, run.Params) && sameLabels(stored.Tags, run.Tags) &&
		slices.EqualFunc(stored.Values, outside.Sort(slices.Clone(run.Values)), sameValue)
}

// runStore adds whole runs within one transaction.
type runStore struct {
	tx          *sql.Tx
	runs        *inserter
	logs        logWriter
	lastID      int64
	experiments map[string]int64
	problems    map[problemName]record.Key
	ids, bound  []int64 // of all the runs, and of those whose problem was looked up here
}

type problemName struct {
	experimentID int64
	name         string
}

func newRunStore(tx *sql.Tx) (*runStore, error) {
	s := &runStore{tx: tx, logs: newLogWriter(tx), experiments: map[string]int64{}, problems: map[problemName]record.Key{}}
	s.runs = newInserter(tx, "outside_runs",
		"id, run_id, key, experiment_id, user, status, started, ended, heard, deleted, parent, problem, tolerance, bytes")
	return s, tx.QueryRow(`SELECT coalesce(max(id), 0) FROM outside_runs`).Scan(&s.lastID)
}

func (s *runStore) add(run outside.Run, runID int64) (err error) {
	name := run.Experiment.Name
	if s.experiments[name] == 0 {
		if s.experiments[name], _, err = ensureExperiment(s.tx, name); err != nil {
			return err
		}
	}
	s.lastID++
	return s.insert(loggedRun{Run: run, id: s.lastID, runID: runID}, s.experiments[name])
}

// replace keeps the run's ids and its experiment.
func (s *runStore) replace(old *loggedRun, run outside.Run) error {
	_, err := s.tx.Exec(`DELETE FROM outside_labels WHERE run_id = ?1; DELETE FROM outside_links WHERE run_id = ?1;
		DELETE FROM outside_series WHERE run_id = ?1; DELETE FROM outside_batches WHERE run_id = ?1;
		DELETE FROM outside_runs WHERE id = ?1`, old.id)
	if err != nil {
		return err
	}
	return s.insert(loggedRun{Run: run, id: old.id, runID: old.runID}, old.Experiment.ID)
}

func (s *runStore) insert(r loggedRun, experimentID int64) error {
	if name := outside.ProblemName(r.Params); name != "" && r.Problem == (record.Key{}) {
		wanted := problemName{experimentID, name}
		if _, looked := s.problems[wanted]; !looked {
			key, _, err := problemNamed(s.tx, experimentID, name)
			if err != nil && !mistake.Is(err) { // a name that fits several problems leaves the run without a gap
				return err
			}
			s.problems[wanted] = key
		}
		r.Problem = s.problems[wanted]
		s.bound = append(s.bound, r.id)
	}
	s.ids = append(s.ids, r.id)
	parent, nested := outside.ParseKey(outside.Find(r.Tags, outside.ParentTag))
	err := s.runs.add(r.id, sql.Null[int64]{V: r.runID, Valid: r.runID != 0},
		r.Key[:], experimentID, r.User, string(r.Status),
		r.Start, r.End, r.Heard, r.Deleted, keyOrNull(parent, nested && parent != r.Key),
		keyOrNull(r.Problem, r.Problem != record.Key{}), r.Tolerance, valueSize*len(r.Values))
	return errors.Join(err, s.logs.add(r.id, r.Log))
}

func (s *runStore) finish() error {
	if err := errors.Join(s.runs.flush(), s.logs.flush()); err != nil || len(s.ids) == 0 {
		return err
	}
	if err := takeTolerances(s.tx, s.bound); err != nil {
		return err
	}
	// The time of an experiment with a grid says which version of that is the later.
	_, err := s.tx.Exec(`UPDATE experiments SET updated = ? WHERE digest IS NULL
		AND id IN (SELECT experiment_id FROM outside_runs WHERE id`+inList+`)`, time.Now().UnixMilli(), idList(s.ids))
	if err != nil {
		return err
	}
	ids, err := withDescendants(s.tx, s.ids)
	if err != nil {
		return err
	}
	return publish(s.tx, ids)
}
