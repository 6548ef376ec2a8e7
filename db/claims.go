package db

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	sqlite3 "modernc.org/sqlite/lib"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// Finished reports which runs have ended and are whole. It reads all their chunks.
func (d *DB) Finished(ctx context.Context, keys []record.Key) ([]bool, error) {
	const keysPerPart = 128
	finished := make([]bool, len(keys))
	err := d.readParts(ctx, len(keys), keysPerPart, func(tx *sql.Tx, from, to int) error {
		states, err := readStates(ctx, tx, keys[from:to])
		for i, s := range states {
			finished[from+i] = s.finished
		}
		return err
	})
	return finished, err
}

// state is how far a run has come.
type state struct {
	id       int64 // 0 if it is not stored
	ended    bool  // it has a summary
	finished bool  // and all its chunks are whole
	claimed  bool
	saved    bool // it has a checkpoint
}

func readStates(ctx context.Context, tx *sql.Tx, keys []record.Key) ([]state, error) {
	states := make([]state, len(keys))
	promised := map[int64]int64{}
	var ended []int64
	var i, id int64
	var bytes, claimed, saved sql.NullInt64
	err := each(tx, func(rows *sql.Rows) error {
		err := rows.Scan(&i, &id, &bytes, &claimed, &saved)
		states[i] = state{id: id, ended: bytes.Valid, claimed: claimed.Valid, saved: saved.Valid}
		if _, seen := promised[id]; bytes.Valid && !seen {
			promised[id], ended = bytes.Int64, append(ended, id)
		}
		return err
	}, `SELECT j.key, r.id, s.bytes, c.run_id, k.run_id FROM json_each(?) j CROSS JOIN planned_runs r ON r.key = unhex(j.value)
		LEFT JOIN summaries s ON s.run_id = r.id LEFT JOIN claims c ON c.run_id = r.id LEFT JOIN checkpoints k ON k.run_id = r.id`,
		keyList(keys))
	if err != nil {
		return nil, err
	}
	found, err := intactBytes(ctx, tx, ended)
	for i, s := range states {
		states[i].finished = s.ended && found[s.id] == promised[s.id]
	}
	return states, err
}

// intactBytes returns the size of each run's undamaged chunks.
func intactBytes(ctx context.Context, tx *sql.Tx, runIDs []int64) (map[int64]int64, error) {
	sizes := make(map[int64]int64, len(runIDs))
	err := each(tx, func(rows *sql.Rows) error {
		var id, size int64
		err := rows.Scan(&id, &size)
		sizes[id] = size
		if err != nil {
			return err
		}
		return ctx.Err()
	}, `SELECT j.value, (SELECT coalesce(sum(tracker_intact_size(data, outline)), 0) FROM chunks WHERE run_id = j.value)
		FROM json_each(?) j`, idList(runIDs))
	if !hasCode(err, sqlite3.SQLITE_CORRUPT) {
		return sizes, err
	}
	// A page of the file is damaged. Find the runs that do not need it.
	if len(runIDs) > 1 {
		for _, id := range runIDs {
			one, err := intactBytes(ctx, tx, []int64{id})
			if err != nil {
				return nil, err
			}
			sizes[id] = one[id]
		}
	}
	return sizes, nil
}

// Claim asks to compute runs. It grants those that have not finished and that no live process
// owns, and clears away what they logged after their checkpoints.
func (r *Recorder) Claim(ctx context.Context, keys []record.Key) ([]record.Claim, error) {
	var claims []record.Claim
	var granted map[record.Key]*progress
	err := r.db.write(ctx, func(tx *sql.Tx) error {
		claims, granted = make([]record.Claim, len(keys)), make(map[record.Key]*progress, len(keys))
		states, err := readStates(ctx, tx, keys)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(states, func(s state) bool { return s.claimed && !s.ended }) {
			if _, err := r.db.buryOwners(tx); err != nil {
				return err
			}
			if states, err = readStates(ctx, tx, keys); err != nil {
				return err
			}
		}
		var mine, afresh []int64
		for i, s := range states {
			switch {
			case s.id == 0:
				return fmt.Errorf("run %s was not recorded", keys[i])
			case s.finished:
				claims[i].Status = record.Finished
			case s.claimed && !s.ended, granted[keys[i]] != nil:
				claims[i].Status = record.Busy
			default:
				p := &progress{id: s.id}
				if s.saved && !s.ended {
					if claims[i].Checkpoint, err = p.resume(ctx, tx); err != nil {
						return err
					}
				}
				if claims[i].Checkpoint == nil {
					afresh = append(afresh, s.id)
				}
				granted[keys[i]], mine = p, append(mine, s.id)
			}
		}
		if err := clearRuns(tx, afresh); err != nil {
			return err
		}
		_, err = tx.Exec(`INSERT OR REPLACE INTO claims SELECT value, ? FROM json_each(?)`, r.ownerID, idList(mine))
		return err
	})
	if err != nil {
		return nil, err
	}
	r.queue.grant(granted)
	return claims, nil
}

// clearRuns makes runs pending, with nothing logged.
func clearRuns(tx *sql.Tx, ids []int64) error {
	_, err := tx.Exec(`DELETE FROM chunks WHERE run_id IN (SELECT value FROM json_each(?1));
		DELETE FROM checkpoints WHERE run_id IN (SELECT value FROM json_each(?1));
		DELETE FROM summaries WHERE run_id IN (SELECT value FROM json_each(?1))`, idList(ids))
	return err
}

// progress is what the recorder knows of a run that it owns.
type progress struct {
	id    int64
	bytes int64 // of the chunks so far
}

// resume cuts a run back to its checkpoint and returns that, or nil if anything up to it is damaged.
func (p *progress) resume(ctx context.Context, tx *sql.Tx) (*record.Checkpoint, error) {
	var checkpoint record.Checkpoint
	var promised int64
	var sealed []byte
	err := tx.QueryRow(`SELECT iteration, bytes, state FROM checkpoints WHERE run_id = ?`, p.id).Scan(&checkpoint.Iteration, &promised, &sealed)
	if err != nil {
		return nil, err
	}
	if _, err := tx.Exec(`DELETE FROM chunks WHERE run_id = ? AND last_iteration > ?`, p.id, checkpoint.Iteration); err != nil {
		return nil, err
	}
	found, err := intactBytes(ctx, tx, []int64{p.id})
	if err != nil {
		return nil, err
	}
	if checkpoint.State, err = chunk.Unseal(sealed); err != nil || found[p.id] != promised {
		return nil, nil
	}
	p.bytes = promised
	return &checkpoint, nil
}
