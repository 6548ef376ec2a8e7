package db

import (
	"database/sql"
	"errors"
	"time"

	"tracker/runner/outside"
	"tracker/runner/record"
)

// bindProblem ties a run to the problem that has the name now, for a grid may change meanwhile.
// The run's own experiment is searched first.
func bindProblem(tx *sql.Tx, id int64, name string) error {
	if name == "" {
		return nil
	}
	experiments, err := column[int64](tx, `SELECT experiment_id FROM outside_runs WHERE id = ? AND problem IS NULL`, id)
	if err != nil || len(experiments) == 0 {
		return err
	}
	for _, experiment := range []int64{experiments[0], 0} {
		p, err := findProblem(tx, experiment, name)
		if errors.Is(err, ErrNotFound) {
			continue
		}
		if err == nil {
			_, err = tx.Exec(`UPDATE outside_runs SET problem = ? WHERE id = ?`, p.Key[:], id)
		}
		return err
	}
	return nil
}

func boundProblem(tx *sql.Tx, id int64) (against outside.Reference, err error) {
	problems, err := selectProblems(tx, ownDescription, `problems p WHERE key = (SELECT problem FROM outside_runs WHERE id = ?)`, id)
	if err != nil || len(problems) == 0 {
		return against, err
	}
	against.Problem = &problems[0]
	// Any run of a grid has the grid's tolerance. The run's own experiment comes first, then the latest.
	err = tx.QueryRow(`SELECT coalesce((
			SELECT settings ->> 'tolerance' FROM members m CROSS JOIN planned_runs r ON r.id = m.run_id
			CROSS JOIN setups u ON u.id = r.setup_id WHERE NOT external AND m.experiment_id = (
				SELECT e.id FROM experiment_problems JOIN experiments e ON e.id = experiment_id WHERE problem_id = ?1
				ORDER BY e.id = (SELECT experiment_id FROM outside_runs WHERE id = ?2) DESC, updated DESC LIMIT 1)
			LIMIT 1), 0)`, against.ID, id).Scan(&against.Tolerance)
	return against, err
}

// publish makes the ordinary tables show the run's result as it now stands, or none, and reports which.
func publish(tx *sql.Tx, id int64, key record.Key) (shown bool, err error) {
	run, err := readOutsideRun(tx, key)
	if err != nil {
		return false, err
	}
	if err := withdraw(tx, run); err != nil || !run.Status.Ended() {
		return false, err
	}
	var values []outside.Value
	for _, latest := range run.Values {
		if values, err = appendValues(values, tx, id, latest.Series); err != nil {
			return false, err
		}
	}
	against, err := boundProblem(tx, id)
	if err != nil {
		return false, err
	}
	result, ok := outside.Conclude(run, values, against)
	if !ok {
		return false, nil
	}
	var problemID int64
	if result.Problem != (record.Key{}) {
		problemID = against.ID
	}
	runID, err := placeOutsideRun(tx, result.Run, problemID)
	if err != nil {
		return false, err
	}
	if err := addMembers(tx, run.Experiment.ID, []int64{runID}); err != nil {
		return false, err
	}
	return true, storeResult(tx, runID, result, record.Provenance{Kernel: outside.Source, Time: time.UnixMilli(run.Start)})
}

func withdraw(tx *sql.Tx, run outside.Run) error {
	ids, err := column[int64](tx, `SELECT id FROM planned_runs WHERE key = ?`, run.Key[:])
	if err != nil || len(ids) == 0 {
		return err
	}
	if _, err := tx.Exec(`DELETE FROM members WHERE experiment_id = ? AND run_id = ?`, run.Experiment.ID, ids[0]); err != nil {
		return err
	}
	return clearRuns(tx, ids)
}

// placeOutsideRun returns the run's id, which stays the same when late parameters change the rest.
func placeOutsideRun(tx *sql.Tx, r record.Run, problemID int64) (id int64, err error) {
	setupID, err := (&setupStore{tx: tx}).store(setup{problemID: problemID, method: r.Method, batch: r.Batch, settings: r.Settings, external: true})
	if err != nil {
		return 0, err
	}
	err = tx.QueryRow(`INSERT OR REPLACE INTO planned_runs (id, `+runColumns+`)
		VALUES ((SELECT id FROM planned_runs WHERE key = ?1), ?1, ?2, ?3, ?4, ?5, ?6, ?7, nullif(?8, ?9)) RETURNING id`,
		r.Key[:], setupID, r.TypedEta, r.TypedBeta, r.Eta, r.EtaScaled, r.Beta, r.Seed, record.NoSeed).Scan(&id)
	return id, err
}

func storeResult(tx *sql.Tx, runID int64, result outside.Result, by record.Provenance) (err error) {
	var p packer
	var rows []packed
	for _, c := range result.Chunks {
		if rows, err = p.pack(rows, c); err != nil {
			return err
		}
	}
	chunks, summaries := newChunkInserter(tx), newSummaryInserter(tx)
	var bytes int64
	for _, row := range rows {
		bytes += int64(len(row.data))
		if err := addChunk(chunks, runID, row); err != nil {
			return err
		}
	}
	provenanceID, err := storeProvenance(tx, by)
	if err != nil {
		return err
	}
	return errors.Join(chunks.flush(), addSummary(summaries, runID, provenanceID, bytes, &result.Summary), summaries.flush())
}
