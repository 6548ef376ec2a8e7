package db

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"time"

	"tracker/runner/mistake"
	"tracker/runner/outside"
	"tracker/runner/record"
)

// CreateOutsideRun starts a run in the experiment of its name, and returns it as stored.
func (d *DB) CreateOutsideRun(ctx context.Context, run outside.Run) (stored outside.Run, err error) {
	err = d.write(ctx, func(tx *sql.Tx) error {
		experimentID, _, err := ensureExperiment(tx, run.Experiment.Name)
		if err != nil {
			return err
		}
		var id int64
		err = tx.QueryRow(`INSERT INTO outside_runs (key, experiment_id, user, status, started) VALUES (?, ?, ?, ?, ?) RETURNING id`,
			run.Key[:], experimentID, run.User, string(run.Status), run.Start).Scan(&id)
		if err != nil {
			return err
		}
		if err := addTags(tx, id, run.Tags); err != nil {
			return err
		}
		stored, err = readOutsideRun(tx, run.Key)
		return err
	})
	return stored, err
}

// ChangeOutsideRun commits all of a change, with its effect on the run's result, or none of it.
// Making the same change again changes nothing.
func (d *DB) ChangeOutsideRun(ctx context.Context, key record.Key, change outside.Change) error {
	return d.write(ctx, func(tx *sql.Tx) error {
		id, status, err := findOutsideRun(tx, key)
		if err != nil {
			return err
		}
		if err := addParams(tx, id, change.Params); err != nil {
			return err
		}
		if err := addTags(tx, id, change.Tags); err != nil {
			return err
		}
		if err := addValues(tx, id, change.Values); err != nil {
			return err
		}
		if change.Status != "" || change.End != 0 || change.Deleted != nil {
			_, err := tx.Exec(`UPDATE outside_runs SET status = coalesce(nullif(?, ''), status), ended = coalesce(nullif(?, 0), ended),
				deleted = coalesce(?, deleted) WHERE id = ?`, string(change.Status), change.End, change.Deleted, id)
			if err != nil {
				return err
			}
		} else if len(change.Params)+len(change.Values) == 0 {
			return nil
		}
		if !status.Ended() && !change.Status.Ended() {
			return nil
		}
		if shown, err := publish(tx, id, key); !shown || err != nil {
			return err
		}
		_, err = tx.Exec(`UPDATE experiments SET updated = ? WHERE id = (SELECT experiment_id FROM outside_runs WHERE id = ?)`,
			time.Now().UnixMilli(), id)
		return err
	})
}

func addParams(tx *sql.Tx, id int64, params []outside.Label) error {
	for _, param := range params {
		var stored string
		err := tx.QueryRow(`INSERT INTO outside_labels VALUES (?, FALSE, ?, ?) ON CONFLICT DO UPDATE SET value = value RETURNING value`,
			id, param.Key, param.Value).Scan(&stored)
		if err != nil {
			return err
		}
		if stored != param.Value {
			return mistake.Errorf("the parameter %q is already %.80q, and cannot change to %.80q", param.Key, stored, param.Value)
		}
	}
	return bindProblem(tx, id, outside.ProblemName(params))
}

func addTags(tx *sql.Tx, id int64, tags []outside.Label) error {
	for _, tag := range tags {
		if _, err := tx.Exec(`INSERT OR REPLACE INTO outside_labels VALUES (?, TRUE, ?, ?)`, id, tag.Key, tag.Value); err != nil {
			return err
		}
	}
	return nil
}

func addValues(tx *sql.Tx, id int64, values []outside.Value) error {
	in := newInserter(tx, "outside_values", "series_id, step, time, bits")
	in.onConflict = "IGNORE"
	seriesIDs := map[string]int64{}
	for _, v := range values {
		seriesID, known := seriesIDs[v.Series]
		if !known {
			err := tx.QueryRow(`SELECT id FROM outside_series WHERE run_id = ? AND name = ?`, id, v.Series).Scan(&seriesID)
			if errors.Is(err, sql.ErrNoRows) {
				err = tx.QueryRow(`INSERT INTO outside_series (run_id, name) VALUES (?, ?) RETURNING id`, id, v.Series).Scan(&seriesID)
			}
			if err != nil {
				return err
			}
			seriesIDs[v.Series] = seriesID
		}
		if err := in.add(seriesID, v.Step, v.Time, int64(math.Float64bits(v.Number))); err != nil {
			return err
		}
	}
	return in.flush()
}
