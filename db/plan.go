package db

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"iter"
	"slices"
	"time"

	"tracker/runner/record"
)

// runsPerStatement bounds the lists of keys and ids that one statement takes.
const runsPerStatement = 2048

// planner adds runs that are not stored yet.
type planner struct {
	tx       *sql.Tx
	problems map[record.Key]int64
	prepared *preparedTx
	inserter *inserter

	setupIDs map[setup]int64 // of the runs being stored
	ruleIDs  map[*record.Rule]int64
	hadRuns  bool // the database had some before
}

func newPlanner(tx *sql.Tx, problems []record.Problem) (*planner, error) {
	last, err := lastRunID(tx)
	if err != nil {
		return nil, err
	}
	// SQLite numbers the runs: a statement that gave ids would journal every page of the index that it touches.
	p := &planner{
		tx: tx, problems: map[record.Key]int64{}, prepared: prepared(tx),
		inserter: newInserter(tx, "planned_runs", runColumns), setupIDs: map[setup]int64{}, hadRuns: last > 0,
		ruleIDs: map[*record.Rule]int64{},
	}
	p.inserter.onConflict = "IGNORE"
	for _, problem := range problems {
		id, err := storeProblem(tx, problem)
		if err != nil {
			return nil, err
		}
		p.problems[problem.Key] = id
	}
	return p, nil
}

// store returns the ids of up to runsPerStatement runs.
func (p *planner) store(runs []Run) ([]int64, error) {
	keys := make([]record.Key, len(runs))
	for i := range runs {
		keys[i] = runs[i].Key
	}
	// An insert that is ignored uses up an id, so the known runs are looked for first.
	find := consecutiveIDs
	if p.hadRuns {
		find = runIDs
	}
	ids, err := find(p.tx, keys)
	if err != nil {
		return nil, err
	}
	before, err := lastRunID(p.tx)
	if err != nil {
		return nil, err
	}
	clear(p.setupIDs)
	clear(p.ruleIDs)
	next := before
	for i := range runs {
		if ids[i] != 0 {
			continue
		}
		r := &runs[i]
		setupID, err := p.setupOf(r)
		if err != nil {
			return nil, err
		}
		var seed any
		if r.Seed != record.NoSeed {
			seed = r.Seed
		}
		next++
		ids[i] = next
		if err := p.inserter.add(r.Key[:], setupID, r.TypedEta, r.TypedBeta, r.Eta, r.EtaScaled, r.Beta, seed); err != nil {
			return nil, err
		}
	}
	if err := p.inserter.flush(); err != nil {
		return nil, err
	}
	var added int64
	err = p.tx.QueryRow(`SELECT count(*) FROM planned_runs WHERE id > ?`, before).Scan(&added)
	if err != nil || added == next-before {
		return ids, err
	}
	return runIDs(p.tx, keys) // some were given twice
}

// lastRunID is the greatest id that a run has ever had.
func lastRunID(tx *sql.Tx) (id int64, err error) {
	err = tx.QueryRow(`SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'planned_runs'`).Scan(&id)
	return id, err
}

func (p *planner) setupOf(r *Run) (id int64, err error) {
	if r.Rule != nil && p.ruleIDs[r.Rule] == 0 {
		if p.ruleIDs[r.Rule], err = storeRule(p.tx, r.Rule); err != nil {
			return 0, err
		}
	}
	u := setup{p.problems[r.Problem], r.Problem, r.Method, p.ruleIDs[r.Rule], r.Batch, r.Settings, r.External}
	if u.problemID == 0 && !u.external {
		return 0, fmt.Errorf("the problem of run %s was not given", r.Key)
	}
	id = p.setupIDs[u]
	if id == 0 {
		id, err = storeSetup(p.prepared, u)
		p.setupIDs[u] = id
	}
	return id, err
}

// storeMembers adds any number of runs to an experiment.
func (p *planner) storeMembers(ctx context.Context, experimentID int64, runs iter.Seq[record.Run]) error {
	batch := make([]Run, 0, runsPerStatement)
	flush := func() error {
		ids, err := p.store(batch)
		batch = batch[:0]
		if err != nil {
			return err
		}
		return cmp.Or(addMembers(p.tx, experimentID, ids), ctx.Err())
	}
	for r := range runs {
		batch = append(batch, Run{Run: r})
		if len(batch) == cap(batch) {
			if err := flush(); err != nil {
				return err
			}
		}
	}
	return flush()
}

// survey returns the digest of some runs, and their rules.
func survey(runs iter.Seq[record.Run]) (digest []byte, rules []*record.Rule) {
	hash := sha256.New()
	var key record.Key
	for r := range runs {
		key = r.Key
		hash.Write(key[:])
		if r.Rule != nil && !slices.Contains(rules, r.Rule) {
			rules = append(rules, r.Rule)
		}
	}
	return hash.Sum(nil), rules
}

// Follows reports whether some experiment has this text of a grid, and exactly these runs.
func (d *DB) Follows(ctx context.Context, grid string, runs iter.Seq[record.Run]) (bool, error) {
	digest, _ := survey(runs)
	return readValue(ctx, d, func(tx *sql.Tx) (found bool, err error) {
		err = tx.QueryRow(`SELECT EXISTS (SELECT 1 FROM experiments WHERE grid = ? AND digest = ? AND NOT superseded)`,
			grid, digest).Scan(&found)
		return found, err
	})
}

// plan is what a grid makes of an experiment.
type plan struct {
	record.Experiment
	problems []record.Problem
	runs     iter.Seq[record.Run]
	digest   []byte
	rules    []*record.Rule // as the grid words them
	updated  time.Time
}

// storePlan makes an experiment hold exactly the plan's runs, beside any from outside.
func (d *DB) storePlan(ctx context.Context, p *planner, id int64, plan *plan) error {
	var stored []byte
	if err := p.tx.QueryRow(`SELECT digest FROM experiments WHERE id = ?`, id).Scan(&stored); err != nil {
		return err
	}
	for _, rule := range plan.rules {
		if err := reword(p.tx, rule, plan.updated.UnixMilli()); err != nil {
			return err
		}
	}
	edited := !slices.Equal(stored, plan.digest)
	if edited {
		if err := d.keepForOwners(p.tx, id); err != nil {
			return err
		}
	}
	_, err := p.tx.Exec(
		`UPDATE experiments SET grid_name = ?, grid = ?, digest = ?, updated = ?, path = ?, relative_path = ?
		WHERE id = ?`, plan.Name, plan.Grid, plan.digest, plan.updated.UnixMilli(), plan.Path, d.relativePath(plan.Path), id)
	if err != nil {
		return err
	}
	if err := storeGridProblems(p.tx, id, plan.problems, p.problems); err != nil || !edited {
		return err
	}
	if _, err := p.tx.Exec(`DELETE FROM confirming WHERE experiment_id = ?`, id); err != nil {
		return err
	}
	if err := dropComputedMembers(p.tx, id); err != nil {
		return err
	}
	return p.storeMembers(ctx, id, plan.runs)
}

// isComputed is true of a row of members whose run is not from outside.
const isComputed = `NOT (SELECT external FROM planned_runs r JOIN setups u ON u.id = setup_id WHERE r.id = run_id)`

// dropComputedMembers goes a stretch of ids at a time, since a statement holds in memory all that it deletes.
func dropComputedMembers(tx *sql.Tx, experimentID int64) error {
	const stretch = 1 << 16
	last, err := lastRunID(tx)
	for from := int64(1); from <= last && err == nil; from += stretch {
		_, err = tx.Exec(`DELETE FROM members WHERE experiment_id = ? AND run_id BETWEEN ? AND ? AND `+isComputed,
			experimentID, from, from+stretch-1)
	}
	return err
}

func addMembers(tx *sql.Tx, experimentID int64, runIDs []int64) error {
	for ids := range slices.Chunk(runIDs, runsPerStatement) {
		_, err := tx.Exec(`INSERT OR IGNORE INTO members SELECT ?, value FROM json_each(?)`, experimentID, idList(ids))
		if err != nil {
			return err
		}
	}
	return nil
}
