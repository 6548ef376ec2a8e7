package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// CreateOutsideRun starts a run in the experiment of its name, and returns it as stored.
func (d *DB) CreateOutsideRun(ctx context.Context, run outside.Run) (stored outside.Run, err error) {
	run.Heard = cmp.Or(run.Heard, time.Now().UnixMilli())
	err = d.write(ctx, func(tx *sql.Tx) error {
		if _, err := storeWholeRuns(tx, []outside.Run{run}); err != nil {
			return err
		}
		stored, err = readOutsideRun(tx, run.Key)
		return err
	})
	return stored, err
}

// ChangeOutsideRun commits all of a change or none of it. Making the same change again changes nothing.
// What follows from a running run's values, and from a large sweep, waits for RefreshOutsideRuns.
func (d *DB) ChangeOutsideRun(ctx context.Context, key record.Key, change outside.Change) error {
	return d.write(ctx, func(tx *sql.Tx) error {
		id, status, err := findOutsideRun(tx, key)
		if err != nil {
			return err
		}
		nests := change.Untag == outside.ParentTag || outside.Find(change.Tags, outside.ParentTag) != ""
		changesState := change.Status != "" || change.End != 0 || change.Deleted != nil
		opens, err := opensSeries(tx, id, change.Values)
		if err != nil {
			return err
		}
		redescribes := nests || changesState || opens || len(change.Params) > 0
		if err := applyChange(tx, id, change, redescribes || len(change.Values) > 0); err != nil {
			return err
		}
		if nests {
			if err := nest(tx, id, outside.Find(change.Tags, outside.ParentTag)); err != nil {
				return err
			}
		}
		if !redescribes && (!status.Ended() || len(change.Values) == 0) {
			return nil
		}
		ids := []int64{id}
		if nests || len(change.Params) > 0 {
			if ids, err = withDescendants(tx, ids); err != nil {
				return err
			}
		}
		if err := publish(tx, ids); err != nil || !status.Ended() && !change.Status.Ended() {
			return err
		}
		return judgeUnlessLarge(tx, id)
	})
}

// opensSeries reports whether some value is the first of its series, in a run that has few. Showing each
// of thousands at once would take quadratic time.
func opensSeries(tx *sql.Tx, id int64, values []outside.Value) (bool, error) {
	const few = 32
	if len(values) == 0 {
		return false, nil
	}
	names, err := column[string](tx, `SELECT name FROM outside_series WHERE run_id = ? LIMIT ?`, id, few)
	isNew := func(v outside.Value) bool { return !slices.Contains(names, v.Series) }
	return len(names) < few && slices.ContainsFunc(values, isNew), err
}

func applyChange(tx *sql.Tx, id int64, change outside.Change, stale bool) error {
	_, err := tx.Exec(
		`UPDATE outside_runs SET status = coalesce(nullif(?, ''), status), ended = coalesce(nullif(?, 0), ended),
		deleted = coalesce(?, deleted), heard = max(heard, ?), stale = stale OR ? WHERE id = ?`,
		string(change.Status), change.End, change.Deleted, time.Now().UnixMilli(), stale, id)
	if err != nil {
		return err
	}
	if err := addParams(tx, id, change.Params); err != nil {
		return err
	}
	if change.Untag != "" {
		if err := deleteTag(tx, id, change.Untag); err != nil {
			return err
		}
	}
	w := newLogWriter(tx)
	return cmp.Or(w.add(id, outside.Log{Tags: change.Tags, Values: change.Values, Links: change.Links}), w.flush())
}

func addParams(tx *sql.Tx, id int64, params []outside.Label) error {
	for _, param := range params {
		var stored string
		err := tx.QueryRow(
			`INSERT INTO outside_labels VALUES (?, FALSE, ?, ?) ON CONFLICT DO UPDATE SET value = value RETURNING value`,
			id, param.Key, param.Value).Scan(&stored)
		if err != nil {
			return err
		}
		if stored != param.Value {
			return mistake.Errorf("the parameter %q is already %.80q, and cannot change to %.80q",
				param.Key, stored, param.Value)
		}
	}
	return bindProblem(tx, id, outside.ProblemName(params))
}

func deleteTag(tx *sql.Tx, id int64, name string) error {
	_, err := tx.Exec(`DELETE FROM outside_labels WHERE run_id = ? AND tag = TRUE AND name = ?`, id, name)
	return err
}

// nest gives a run another parent, or none.
func nest(tx *sql.Tx, id int64, parent string) error {
	former, err := column[int64](tx,
		`SELECT p.id FROM outside_runs o JOIN outside_runs p ON p.key = o.parent WHERE o.id = ?`, id)
	if err != nil {
		return err
	}
	_, err = tx.Exec(`UPDATE outside_runs SET parent = nullif(?, key) WHERE id = ?`,
		keyOrNull(outside.ParseKey(parent)), id)
	if err != nil {
		return err
	}
	return publish(tx, former)
}

func keyOrNull(key record.Key, valid bool) any {
	if !valid {
		return nil
	}
	return key[:]
}

// bindProblem ties a run to the problem that has the name now, for a grid may change meanwhile.
func bindProblem(tx *sql.Tx, id int64, name string) error {
	if name == "" {
		return nil
	}
	experiments, err := column[int64](tx, `SELECT experiment_id FROM outside_runs WHERE id = ? AND problem IS NULL`, id)
	if err != nil || len(experiments) == 0 {
		return err
	}
	key, found, err := problemNamed(tx, experiments[0], name)
	if found {
		_, err = tx.Exec(`UPDATE outside_runs SET problem = ? WHERE id = ?`, key[:], id)
		err = cmp.Or(err, takeTolerances(tx, []int64{id}))
	}
	return err
}

// problemNamed searches an experiment first, and then all.
func problemNamed(tx *sql.Tx, experimentID int64, name string) (_ record.Key, found bool, err error) {
	for _, experiment := range []int64{experimentID, 0} {
		if p, err := findProblem(tx, experiment, name); !errors.Is(err, ErrNotFound) {
			return p.Key, err == nil, err
		}
	}
	return record.Key{}, false, nil
}

// takeTolerances gives runs the tolerance of their problem's grid, which any run of that grid has.
// A run's own experiment comes first, then the latest.
func takeTolerances(tx *sql.Tx, ids []int64) error {
	_, err := tx.Exec(`UPDATE outside_runs AS o SET tolerance = coalesce((
			SELECT u.settings ->> 'tolerance' FROM members m CROSS JOIN planned_runs r ON r.id = m.run_id
			CROSS JOIN setups u ON u.id = r.setup_id WHERE NOT external AND m.experiment_id = (
				SELECT id FROM (SELECT e.id, e.id = o.experiment_id AS own, updated FROM problems p
					JOIN experiment_problems x ON x.problem_id = p.id
					JOIN experiments e ON e.id = x.experiment_id WHERE p.key = o.problem)
				ORDER BY own DESC, updated DESC LIMIT 1)
			LIMIT 1), 0)
		WHERE problem NOT NULL AND id`+inList, idList(ids))
	return err
}
