package db

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// Claim asks to compute runs. It grants those that have not finished and that no live process
// owns, and clears away what they logged after their checkpoints.
func (r *Recorder) Claim(ctx context.Context, keys []record.Key) ([]record.Claim, error) {
	var claims []record.Claim
	var granted map[record.Key]*progress
	err := r.db.write(ctx, func(tx *sql.Tx) error {
		claims = make([]record.Claim, len(keys))
		granted = make(map[record.Key]*progress, len(keys))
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
				granted[keys[i]] = p
				mine = append(mine, s.id)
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
	picked := func(table string) string {
		return `DELETE FROM ` + table + ` WHERE rowid IN (SELECT t.rowid FROM ` + inRanges(table+" t", "run_id") + `);`
	}
	_, err := tx.Exec(picked("chunks")+picked("checkpoints")+picked("summaries"), sql.Named("ranges", idRanges(ids)))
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
	err := tx.QueryRow(`SELECT iteration, bytes, state FROM checkpoints WHERE run_id = ?`,
		p.id).Scan(&checkpoint.Iteration, &promised, &sealed)
	if err != nil {
		return nil, err
	}
	_, err = tx.Exec(`DELETE FROM chunks WHERE run_id = ? AND last_iteration > ?`, p.id, checkpoint.Iteration)
	if err != nil {
		return nil, err
	}
	found, err := intactBytes(ctx, tx, []int64{p.id})
	if err != nil {
		return nil, err
	}
	checkpoint.State, err = chunk.Unseal(sealed)
	if err != nil || found[p.id] != promised {
		return nil, nil
	}
	p.bytes = promised
	return &checkpoint, nil
}
