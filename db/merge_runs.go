package db

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"

	"tracker/runner/record"
)

// stored is what a summary's row holds beside the Summary.
type stored struct{ runID, provenanceID, bytes int64 }

// hasNoLog is true of a row s of summaries that is not from outside.
const hasNoLog = `NOT EXISTS (SELECT 1 FROM outside_runs o WHERE o.run_id = s.run_id)`

// copyRuns copies the finished runs that were computed, a few megabytes a transaction.
func (m *merger) copyRuns(progress func(share float64)) error {
	var all []stored
	err := each(m.source, func(rows *sql.Rows) error {
		var s stored
		err := rows.Scan(&s.runID, &s.provenanceID, &s.bytes)
		all = append(all, s)
		return err
	}, `SELECT run_id, coalesce(provenance_id, 0), bytes FROM summaries s WHERE `+hasNoLog+` ORDER BY run_id`)
	if err != nil {
		return err
	}
	done := 0
	for batch := range groups(all, func(s stored) int64 { return s.bytes }) {
		if err := m.copyBatch(batch); err != nil {
			return err
		}
		done += len(batch)
		progress(float64(done) / float64(len(all)))
	}
	return nil
}

func (m *merger) copyBatch(batch []stored) error {
	runs, err := appendRuns(nil, m.source, `planned_runs r`,
		`r.id BETWEEN ? AND ? AND outcome NOT NULL AND `+hasNoLog+` ORDER BY r.id`,
		batch[0].runID, batch[len(batch)-1].runID)
	if err != nil {
		return err
	}
	if len(runs) != len(batch) {
		return fmt.Errorf("%s is damaged: it has summaries without runs", m.other.name)
	}
	keys := make([]record.Key, len(runs))
	for i := range runs {
		keys[i] = runs[i].Key
	}
	there, err := readStates(m.ctx, m.source, keys)
	if err != nil {
		return err
	}
	// The transaction may be tried again, so what it learns counts only once it has committed.
	var next merger
	err = m.db.write(m.ctx, func(tx *sql.Tx) error {
		next = *m
		next.provenance = maps.Clone(m.provenance)
		planner, err := m.planner(tx)
		if err != nil {
			return err
		}
		if _, err := planner.store(runs); err != nil {
			return err
		}
		if _, err := m.db.buryOwners(tx); err != nil {
			return err
		}
		here, err := readStates(m.ctx, tx, keys)
		if err != nil {
			return err
		}
		var copies []runCopy
		for i, s := range here {
			counted := 1
			if m.offGrid[runs[i].ID] {
				counted = 0
			}
			switch {
			case s.finished:
				next.Known += counted
			case m.disputed[runs[i].Problem]:
			case !there[i].finished:
				next.Notes = append(next.Notes, fmt.Sprintf("its run %d is damaged, and was left out", runs[i].ID))
			case !s.claimed || s.ended:
				copies = append(copies, runCopy{batch[i], &runs[i].Summary, s.id})
				next.Copied += counted
			}
		}
		return next.copySeries(tx, copies)
	})
	if err == nil {
		*m = next
	}
	return err
}

type runCopy struct {
	stored
	summary *record.Summary
	id      int64 // here
}

func (m *merger) copySeries(tx *sql.Tx, copies []runCopy) error {
	from := make([]int64, len(copies))
	to := make([]int64, len(copies))
	for i, c := range copies {
		from[i], to[i] = c.runID, c.id
	}
	if err := clearRuns(tx, to); err != nil {
		return err
	}
	chunks := newChunkInserter(tx)
	err := each(m.source, func(rows *sql.Rows) error {
		var i int
		var c packed
		if err := rows.Scan(&i, &c.metric, &c.first, &c.last, &c.outline, &c.data); err != nil {
			return err
		}
		return cmp.Or(m.ctx.Err(), addChunk(chunks, to[i], c))
	}, `SELECT j.key, `+chunkColumns+` FROM json_each(?) j CROSS JOIN chunks ON run_id = j.value`, idList(from))
	if err != nil {
		return err
	}
	if err := chunks.flush(); err != nil {
		return err
	}
	summaries := newSummaryInserter(tx)
	for _, c := range copies {
		provenanceID, err := m.copyProvenance(tx, c.stored)
		if err != nil {
			return err
		}
		if err := addSummary(summaries, c.id, provenanceID, c.bytes, c.summary); err != nil {
			return err
		}
	}
	if err := summaries.flush(); err != nil {
		return err
	}
	return checkOptima(tx, to, nil)
}

// copyProvenance returns the id here of a run's provenance, or nil if it has none.
func (m *merger) copyProvenance(tx *sql.Tx, s stored) (any, error) {
	if s.provenanceID == 0 {
		return nil, nil
	}
	if id, known := m.provenance[s.provenanceID]; known {
		return id, nil
	}
	by, err := readProvenance(m.source, s.runID)
	if err != nil {
		return nil, err
	}
	id, err := storeProvenance(tx, by)
	m.provenance[s.provenanceID] = id
	return id, err
}
