package db

import (
	"database/sql"
	"errors"
	"slices"

	"tracker/runner/outside"
	"tracker/runner/record"
)

// withDescendants adds to some rows of outside_runs those that inherit from them.
func withDescendants(tx *sql.Tx, ids []int64) ([]int64, error) {
	return column[int64](tx, `WITH RECURSIVE family(id, key) AS (SELECT id, key FROM outside_runs WHERE id`+inList+`
		UNION SELECT c.id, c.key FROM family f CROSS JOIN outside_runs c ON c.parent = f.key) SELECT id FROM family`,
		idList(ids))
}

// publish makes the ordinary tables show some rows of outside_runs as they now stand, and leaves their sweeps to be
// judged.
func publish(tx *sql.Tx, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	p := &publisher{concluder: newConcluder(tx), prepared: prepared(tx), setupIDs: map[setup]int64{}}
	// An upgradedCopy cannot write chunks.
	if err := tx.QueryRow(`SELECT count(*) FROM main.sqlite_schema WHERE name = 'chunks'`).Scan(&p.packs); err != nil {
		return err
	}
	if err := eachWholeGroup(tx, ids, p.publishGroup); err != nil {
		return err
	}
	parents, err := column[int64](tx, `SELECT o.id FROM outside_runs o JOIN summaries s USING (run_id)
		WHERE o.key IN (SELECT parent FROM outside_runs WHERE id`+inList+
		`) AND (outcome = 'parent') != `+hasChildren, idList(ids))
	if err != nil {
		return err
	}
	return publish(tx, parents)
}

type publisher struct {
	*concluder
	packs    bool
	prepared *preparedTx
	setupIDs map[setup]int64

	lastRunID                                int64
	runs, members, chunks, summaries, series *inserter
}

func (p *publisher) publishGroup(runs []loggedRun) (err error) {
	ids := make([]int64, len(runs))
	for i := range runs {
		ids[i] = runs[i].id
	}
	if err := p.withdraw(runs); err != nil {
		return err
	}
	hidden, err := column[int64](p.tx, `UPDATE experiments SET stale = TRUE
		WHERE id IN (SELECT experiment_id FROM outside_runs WHERE id`+inList+`) RETURNING iif(deleted, id, 0)`, idList(ids))
	if err != nil {
		return err
	}
	if err := p.begin(); err != nil {
		return err
	}
	for i := range runs {
		runs[i].Deleted = runs[i].Deleted || slices.Contains(hidden, runs[i].Experiment.ID)
		if err := p.publishRun(&runs[i]); err != nil {
			return err
		}
	}
	return errors.Join(p.runs.flush(), p.members.flush(), p.chunks.flush(), p.summaries.flush(), p.series.flush())
}

func (p *publisher) begin() (err error) {
	p.runs = newInserter(p.tx, "planned_runs", "id, "+runColumns)
	p.members = newInserter(p.tx, "members", "experiment_id, run_id")
	p.chunks = newChunkInserter(p.tx)
	p.summaries = newSummaryInserter(p.tx)
	p.series = newInserter(p.tx, "series_summaries", "run_id, "+seriesSummaryColumns)
	p.runs.onConflict = "REPLACE"
	p.lastRunID, err = lastRunID(p.tx)
	return err
}

// withdraw leaves of the runs' results only their rows of planned_runs, so that they keep their ids.
func (p *publisher) withdraw(runs []loggedRun) error {
	var shown []int64
	for _, r := range runs {
		if r.runID != 0 {
			shown = append(shown, r.runID)
		}
	}
	if len(shown) == 0 {
		return nil
	}
	const among = ` IN (SELECT value FROM json_each(?1));`
	statements := `DELETE FROM members WHERE experiment_id IN (SELECT id FROM experiments) AND run_id` + among +
		`DELETE FROM summaries WHERE run_id` + among + `DELETE FROM series_summaries WHERE run_id` + among
	if p.packs {
		statements += `DELETE FROM chunks WHERE run_id` + among
	}
	_, err := p.tx.Exec(statements, idList(shown))
	return err
}

func (p *publisher) publishRun(r *loggedRun) error {
	var own record.Outcome
	if !r.Deleted {
		result, problem, err := p.conclude(r)
		if err != nil {
			return err
		}
		if err := errors.Join(p.place(r, result.Run, problem), p.storeResult(r, result)); err != nil {
			return err
		}
		if problem == nil && result.Outcome.IsResult() {
			own = result.Outcome
		}
		if (loggedValues{r.Values, r.rows}).scattered(len(result.Chunks)) {
			if err := rewriteValues(p.tx, r.id, r.Values); err != nil {
				return err
			}
		}
	}
	_, err := p.prepared.Exec(`UPDATE outside_runs
		SET stale = FALSE, run_id = nullif(?, 0), bytes = ?, own_outcome = nullif(?, ''), sweep = ? WHERE id = ?`,
		r.runID, valueSize*len(r.Values), string(own), outside.ProblemName(r.Params), r.id)
	return err
}

// place gives a run its id, if it has none yet, and its setting.
func (p *publisher) place(r *loggedRun, run record.Run, problem *record.Problem) (err error) {
	u := setup{method: run.Method, batch: run.Batch, settings: run.Settings, external: true}
	if problem != nil {
		u.problemID = problem.ID
	}
	if p.setupIDs[u] == 0 {
		if p.setupIDs[u], err = storeSetup(p.prepared, u); err != nil {
			return err
		}
	}
	if r.runID == 0 {
		p.lastRunID++
		r.runID = p.lastRunID
	}
	seed := sql.Null[int64]{V: run.Seed, Valid: run.Seed != record.NoSeed}
	return errors.Join(
		p.runs.add(r.runID, r.Key[:], p.setupIDs[u], run.TypedEta, run.TypedBeta, run.Eta, run.EtaScaled, run.Beta, seed),
		p.members.add(r.Experiment.ID, r.runID))
}

func (p *publisher) storeResult(r *loggedRun, result outside.Result) (err error) {
	var rows []packed
	if p.packs && r.Status.Ended() {
		if rows, err = packAll(result.Chunks); err != nil {
			return err
		}
	}
	var bytes int64
	for _, row := range rows {
		bytes += int64(len(row.data))
		err = errors.Join(err, addChunk(p.chunks, r.runID, row))
	}
	for _, c := range result.Chunks {
		err = errors.Join(err, addSeriesSummary(p.series, r.runID, c.Summarise()))
	}
	return errors.Join(err, addSummary(p.summaries, r.runID, nil, bytes, &result.Summary))
}
