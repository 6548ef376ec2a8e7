package db

import (
	"context"
	"database/sql"
	"slices"

	"tracker/runner/record"
)

// Confirmations returns an experiment's confirmation runs with their stages, pending ones too.
func (d *DB) Confirmations(ctx context.Context, experimentID int64) ([]Run, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]Run, error) { return selectConfirmations(tx, experimentID) })
}

func selectConfirmations(tx *sql.Tx, experimentID int64) (all []Run, err error) {
	for _, stage := range []record.Stage{record.Choosing, record.Scoring} {
		from := len(all)
		all, err = appendRuns(all, tx, `confirming c CROSS JOIN planned_runs r ON r.id = c.run_id`,
			`experiment_id = ? AND stage = ? ORDER BY c.run_id`, experimentID, string(stage))
		if err != nil {
			return nil, err
		}
		for i := range all[from:] {
			all[from+i].Stage = stage
		}
	}
	return all, nil
}

// Confirm makes exactly these runs, which have their stages, the confirmation runs of the recorder's experiment.
func (r *Recorder) Confirm(ctx context.Context, runs []record.Run) error {
	wanted := make([]Run, len(runs))
	for i, run := range runs {
		wanted[i].Run = run
	}
	return r.db.write(ctx, func(tx *sql.Tx) error {
		var experimentID int64
		if err := tx.QueryRow(`SELECT experiment_id FROM owners WHERE id = ?`, r.ownerID).Scan(&experimentID); err != nil {
			return r.explainLoss(err)
		}
		planner, err := newPlanner(tx, nil)
		if err != nil {
			return err
		}
		problems, err := experimentProblems(tx, experimentID)
		if err != nil {
			return err
		}
		for _, p := range problems {
			planner.problems[p.Key] = p.ID
		}
		return planner.setConfirmations(experimentID, wanted)
	})
}

func (p *planner) setConfirmations(experimentID int64, runs []Run) error {
	ids, err := p.storeConfirmationRuns(runs)
	if err != nil {
		return err
	}
	if _, err := p.tx.Exec(`DELETE FROM confirming WHERE experiment_id = ?`, experimentID); err != nil {
		return err
	}
	in := newInserter(p.tx, "confirming", "experiment_id, run_id, stage")
	for i, id := range ids {
		if err := in.add(experimentID, id, string(runs[i].Stage)); err != nil {
			return err
		}
	}
	return in.flush()
}

// storeConfirmationRuns returns the runs' ids, and marks those that are new as no part of a grid.
func (p *planner) storeConfirmationRuns(runs []Run) (ids []int64, err error) {
	before, err := lastRunID(p.tx)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(runs, runsPerStatement) {
		more, err := p.store(some)
		if err != nil {
			return nil, err
		}
		ids = append(ids, more...)
	}
	_, err = p.tx.Exec(`INSERT INTO off_grid SELECT id FROM planned_runs WHERE id > ?`, before)
	return ids, err
}

// copyConfirmations follows copyExperiment. An experiment takes the other's confirmation runs if the grid is the same
// and they are further on than its own.
func (m *merger) copyConfirmations(planner *planner, id int64, e *incoming) error {
	const progress = `SELECT count(*) FROM confirming JOIN summaries USING (run_id) WHERE experiment_id = ?1`
	var there, here int
	var sameGrid bool
	if err := m.source.QueryRow(progress, e.ID).Scan(&there); err != nil {
		return err
	}
	err := planner.tx.QueryRow(`SELECT digest IS ?2, (`+progress+`) FROM experiments WHERE id = ?1`,
		id, e.digest).Scan(&sameGrid, &here)
	if err != nil || !sameGrid || there <= here {
		return err
	}
	runs, err := selectConfirmations(m.source, e.ID)
	if err != nil {
		return err
	}
	return planner.setConfirmations(id, runs)
}

// copyOffGrid lists here the finished confirmation runs of the other database, so that copyRuns finds them marked.
func (m *merger) copyOffGrid() error {
	runs, err := appendRuns(nil, m.source, `off_grid o CROSS JOIN planned_runs r ON r.id = o.run_id`,
		`outcome NOT NULL ORDER BY o.run_id`)
	if err != nil || len(runs) == 0 {
		return err
	}
	m.offGrid = map[int64]bool{}
	for _, r := range runs {
		m.offGrid[r.ID] = true
	}
	return m.db.write(m.ctx, func(tx *sql.Tx) error {
		planner, err := m.planner(tx)
		if err == nil {
			_, err = planner.storeConfirmationRuns(runs)
		}
		return err
	})
}
