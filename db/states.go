package db

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"slices"

	sqlite3 "modernc.org/sqlite/lib"

	"tracker/runner/record"
)

// Finished reports which runs have ended and are whole. It reads all their chunks.
func (d *DB) Finished(ctx context.Context, keys []record.Key) ([]bool, error) {
	keysPerPart := min(max(len(keys)/32, 32), 1024)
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

// consecutiveIDs returns the ids of the runs that lie where they would if they had been stored together, as a
// grid's are, and 0 for the others. Reading them in a row costs far less than searching the index for each.
func consecutiveIDs(tx *sql.Tx, keys []record.Key) ([]int64, error) {
	ids := make([]int64, len(keys))
	if len(keys) == 0 {
		return ids, nil
	}
	var first int64
	err := tx.QueryRow(`SELECT id FROM planned_runs WHERE key = ?`, keys[0][:]).Scan(&first)
	if errors.Is(err, sql.ErrNoRows) {
		return ids, nil
	} else if err != nil {
		return nil, err
	}
	return ids, scan(tx, func(row []driver.Value) error {
		id, _ := row[0].(int64)
		if key, _ := row[1].([]byte); id >= first && id-first < int64(len(keys)) && slices.Equal(key, keys[id-first][:]) {
			ids[id-first] = id
		}
		return nil
	}, `id, key`, `planned_runs WHERE id BETWEEN ? AND ?`, first, first+int64(len(keys))-1)
}

// runIDs returns the ids of runs, with 0 for those that are not stored.
func runIDs(tx *sql.Tx, keys []record.Key) ([]int64, error) {
	ids, err := consecutiveIDs(tx, keys)
	if err != nil || !slices.Contains(ids, 0) {
		return ids, err
	}
	var others []record.Key
	var places []int
	for i, id := range ids {
		if id == 0 {
			others = append(others, keys[i])
			places = append(places, i)
		}
	}
	return ids, scan(tx, func(row []driver.Value) error {
		i, _ := row[0].(int64)
		ids[places[i]], _ = row[1].(int64)
		return nil
	}, `j.key, r.id`, `json_each(?) j CROSS JOIN planned_runs r ON r.key = unhex(j.value)`, keyList(others))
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
	ids, err := runIDs(tx, keys)
	if err != nil {
		return nil, err
	}
	ranges := idRanges(ids)
	promised, summariesErr := sumByRun(ctx, tx, "summaries", "bytes", ranges)
	claims, claimsErr := sumByRun(ctx, tx, "claims", "1", ranges)
	checkpoints, checkpointsErr := sumByRun(ctx, tx, "checkpoints", "1", ranges)
	if err := cmp.Or(summariesErr, claimsErr, checkpointsErr); err != nil {
		return nil, err
	}
	states := make([]state, len(keys))
	var ended []int64
	for i, id := range ids {
		states[i] = state{id: id, claimed: claims[id] > 0, saved: checkpoints[id] > 0}
		_, states[i].ended = promised[id]
		if states[i].ended {
			ended = append(ended, id)
		}
	}
	found, err := intactBytes(ctx, tx, ended)
	for i, s := range states {
		states[i].finished = s.ended && found[s.id] == promised[s.id]
	}
	return states, err
}

// sumByRun adds up a whole number over each run's rows of a table.
func sumByRun(ctx context.Context, tx *sql.Tx, table, number, ranges string) (map[int64]int64, error) {
	sums := map[int64]int64{}
	return sums, scan(tx, func(row []driver.Value) error {
		id, _ := row[0].(int64)
		n, _ := row[1].(int64)
		sums[id] += n
		return ctx.Err()
	}, `run_id, `+number, inRanges(table, "run_id"), sql.Named("ranges", ranges))
}

// intactBytes returns the size of each run's undamaged chunks.
func intactBytes(ctx context.Context, tx *sql.Tx, runIDs []int64) (map[int64]int64, error) {
	sizes := make(map[int64]int64, len(runIDs))
	err := scan(tx, func(row []driver.Value) error {
		id, _ := row[0].(int64)
		data, _ := row[1].([]byte)
		if outline, _ := row[2].([]byte); intact(data) && (row[2] == nil || intact(outline)) {
			sizes[id] += int64(len(data))
		}
		return ctx.Err()
	}, `run_id, data, outline`, inRanges("chunks", "run_id"), sql.Named("ranges", idRanges(runIDs)))
	if !hasCode(err, sqlite3.SQLITE_CORRUPT) {
		return sizes, err
	}
	// A page of the file is damaged. Find the runs that do not need it.
	clear(sizes)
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
