package db

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"tracker/runner/record"
)

// setup is what runs share when they differ only in η, β and seed.
type setup struct {
	problemID int64 // 0 for none
	problem   record.Key
	method    string
	batch     int
	settings  string
	external  bool
}

func readSetup(tx *sql.Tx, id int64) (*setup, error) {
	var u setup
	err := tx.QueryRow(`SELECT coalesce(p.id, 0), coalesce(p.key, zeroblob(16)), method, batch, u.settings, external
		FROM setups u LEFT JOIN problems p ON p.id = problem_id WHERE u.id = ?`, id).
		Scan(&u.problemID, (*storedKey)(&u.problem), &u.method, &u.batch, &u.settings, &u.external)
	return &u, err
}

// storeSetup returns the id of a setup, which it adds if it is new. It goes by problemID alone.
func storeSetup(tx *sql.Tx, u setup) (id int64, err error) {
	args := []any{u.problemID, u.method, u.batch, u.settings, u.external}
	err = tx.QueryRow(`SELECT id FROM setups
		WHERE problem_id IS nullif(?, 0) AND method = ? AND batch = ? AND settings = ? AND external = ?`, args...).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		err = tx.QueryRow(`INSERT INTO setups (problem_id, method, batch, settings, external)
			VALUES (nullif(?, 0), ?, ?, ?, ?) RETURNING id`, args...).Scan(&id)
	}
	return id, err
}

// runsPerStatement bounds the lists of keys and ids that one statement takes.
const runsPerStatement = 2048

// runIDs returns the ids of runs, with 0 for those that are not stored.
func runIDs(tx *sql.Tx, keys []record.Key) ([]int64, error) {
	ids := make([]int64, len(keys))
	err := each(tx, func(rows *sql.Rows) error {
		var i, id int64
		err := rows.Scan(&i, &id)
		ids[i] = id
		return err
	}, `SELECT j.key, r.id FROM json_each(?) j CROSS JOIN planned_runs r ON r.key = unhex(j.value)`, keyList(keys))
	return ids, err
}

// planner adds runs that are not stored yet.
type planner struct {
	tx       *sql.Tx
	problems map[record.Key]int64
	setups   map[setup]int64
	inserter *inserter
}

func newPlanner(tx *sql.Tx, problems []record.Problem) (*planner, error) {
	p := &planner{tx, map[record.Key]int64{}, map[setup]int64{}, newInserter(tx, "planned_runs", "id, "+runColumns)}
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
	ids, err := runIDs(p.tx, keys)
	if err != nil {
		return nil, err
	}
	var lastID int64
	if err := p.tx.QueryRow(`SELECT coalesce(max(id), 0) FROM planned_runs`).Scan(&lastID); err != nil {
		return nil, err
	}
	added := make(map[record.Key]int64, len(runs))
	for i := range runs {
		r := &runs[i]
		if ids[i] == 0 {
			ids[i] = added[r.Key]
		}
		if ids[i] != 0 {
			continue
		}
		setupID, err := p.setupOf(r)
		if err != nil {
			return nil, err
		}
		var seed any
		if r.Seed != record.NoSeed {
			seed = r.Seed
		}
		lastID++
		ids[i], added[r.Key] = lastID, lastID
		if err := p.inserter.add(lastID, r.Key[:], setupID, r.TypedEta, r.TypedBeta, r.Eta, r.EtaScaled, r.Beta, seed); err != nil {
			return nil, err
		}
	}
	return ids, p.inserter.flush()
}

func (p *planner) setupOf(r *Run) (id int64, err error) {
	u := setup{p.problems[r.Problem], r.Problem, r.Method, r.Batch, r.Settings, r.External}
	if u.problemID == 0 && !u.external {
		return 0, fmt.Errorf("the problem of run %s was not given", r.Key)
	}
	if id = p.setups[u]; id == 0 {
		id, err = storeSetup(p.tx, u)
		p.setups[u] = id
	}
	return id, err
}

// storeAll returns the ids of any number of runs.
func (p *planner) storeAll(ctx context.Context, runs iter.Seq[record.Run]) (ids []int64, err error) {
	batch := make([]Run, 0, runsPerStatement)
	flush := func() error {
		more, err := p.store(batch)
		ids, batch = append(ids, more...), batch[:0]
		return cmp.Or(err, ctx.Err())
	}
	for r := range runs {
		if batch = append(batch, Run{Run: r}); len(batch) == cap(batch) {
			if err := flush(); err != nil {
				return nil, err
			}
		}
	}
	err = flush()
	return ids, err
}

func digestOf(runs iter.Seq[record.Run]) []byte {
	hash := sha256.New()
	var key record.Key
	for r := range runs {
		key = r.Key
		hash.Write(key[:])
	}
	return hash.Sum(nil)
}

// plan is what a grid makes of an experiment.
type plan struct {
	record.Experiment
	problems []record.Problem
	runs     iter.Seq[record.Run]
	digest   []byte
	updated  time.Time
}

// storePlan makes the experiment hold exactly the plan's runs, beside any from outside.
func (p *planner) storePlan(ctx context.Context, plan plan) (id int64, err error) {
	var stored []byte
	err = p.tx.QueryRow(`INSERT INTO experiments (id, name, grid, updated) VALUES ((SELECT id FROM experiments WHERE name = ?1), ?1, ?2, ?3)
		ON CONFLICT DO UPDATE SET grid = ?2, updated = ?3 RETURNING id, digest`,
		plan.Name, plan.Grid, plan.updated.UnixMilli()).Scan(&id, &stored)
	if err != nil {
		return 0, err
	}
	if _, err := p.tx.Exec(`DELETE FROM experiment_problems WHERE experiment_id = ?`, id); err != nil {
		return 0, err
	}
	for position, problem := range plan.problems {
		_, err := p.tx.Exec(`INSERT OR IGNORE INTO experiment_problems VALUES (?, ?, ?, ?)`, id, p.problems[problem.Key], position, problem.Name)
		if err != nil {
			return 0, err
		}
	}
	if slices.Equal(stored, plan.digest) {
		return id, nil
	}
	ids, err := p.storeAll(ctx, plan.runs)
	if err != nil {
		return 0, err
	}
	_, err = p.tx.Exec(`UPDATE experiments SET digest = ?2 WHERE id = ?1;
		DELETE FROM members WHERE experiment_id = ?1 AND NOT (
			SELECT external FROM planned_runs r JOIN setups u ON u.id = setup_id WHERE r.id = run_id)`, id, plan.digest)
	if err != nil {
		return 0, err
	}
	return id, addMembers(p.tx, id, ids)
}

func addMembers(tx *sql.Tx, experimentID int64, runIDs []int64) error {
	for ids := range slices.Chunk(runIDs, runsPerStatement) {
		if _, err := tx.Exec(`INSERT OR IGNORE INTO members SELECT ?, value FROM json_each(?)`, experimentID, idList(ids)); err != nil {
			return err
		}
	}
	return nil
}
