package db

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tracker/db/chunk"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// problemColumns are the same for every experiment that has the problem.
const problemColumns = `key, model, rows, features, l2, l1, data_hash, notes, optimum_case, certified,
	residual, optimal_objective, initial_gap, smoothness, row_smoothness, strong_convexity,
	least_curvature, greatest_curvature,
	gap_bound, gap_rounding, constant_gap, fused, edges, graph_hash`

// A problem is described by its own row p, or by an experiment's row e of experiment_problems.
const (
	ownDescription        = `p.name, p.settings, p.data_notes`
	experimentDescription = `coalesce(e.name, p.name), coalesce(e.settings, p.settings), coalesce(e.data_notes, p.data_notes)`
)

// selectProblems reads problems, without their optima. from must give the table as p.
func selectProblems(tx *sql.Tx, description, from string, args ...any) (problems []record.Problem, err error) {
	err = each(tx, func(rows *sql.Rows) error {
		var p record.Problem
		err := rows.Scan(&p.ID, &p.Name, &p.Settings, (*textList)(&p.DataNotes),
			(*storedKey)(&p.Key), &p.Model, &p.Rows, &p.Features,
			nullable(&p.L2), nullable(&p.L1), &p.DataHash, (*textList)(&p.Notes), &p.Case, &p.Certified,
			nullable(&p.Residual), nullable(&p.OptimalObjective), nullable(&p.InitialGap),
			nullable(&p.Smoothness), nullable(&p.RowSmoothness), nullable(&p.StrongConvexity),
			nullable(&p.LeastCurvature), nullable(&p.GreatestCurvature), nullable(&p.GapBound), nullable(&p.GapRounding),
			nullable(&p.ConstantGap), &p.Fused, &p.Edges, &p.GraphHash)
		problems = append(problems, p)
		return err
	}, `SELECT p.id, `+description+`, `+problemColumns+` FROM `+from, args...)
	return problems, err
}

// problemByID describes a problem as an experiment does, if that has it.
func problemByID(tx *sql.Tx, id, experimentID int64) (record.Problem, error) {
	problems, err := selectProblems(tx, experimentDescription, `problems p
		LEFT JOIN experiment_problems e ON e.problem_id = p.id AND e.experiment_id = ? WHERE p.id = ?`, experimentID, id)
	if err != nil {
		return record.Problem{}, err
	}
	if len(problems) == 0 {
		return record.Problem{}, notFound("there is no problem %d", id)
	}
	return problems[0], nil
}

// problemCache holds the problems that one transaction has read, by id.
type problemCache map[int64]*record.Problem

// get returns nil for the id 0, which stands for no problem.
func (c problemCache) get(tx *sql.Tx, id int64) (*record.Problem, error) {
	if id != 0 && c[id] == nil {
		p, err := problemByID(tx, id, 0)
		if err != nil {
			return nil, err
		}
		c[id] = &p
	}
	return c[id], nil
}

func readPackedOptimum(tx *sql.Tx, problemID int64) ([]record.Weight, error) {
	var data []byte
	var kind record.Case
	err := tx.QueryRow(`SELECT data, optimum_case FROM problems LEFT JOIN packed_optima ON problem_id = id WHERE id = ?`,
		problemID).Scan(&data, &kind)
	if kind == record.Unknown {
		return nil, nil
	}
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, err
	}
	weights, err := chunk.DecodeOptimum(data)
	if err != nil {
		return nil, fmt.Errorf("the optimum of problem %d holds %w: run its grid again to compute it anew", problemID, err)
	}
	return weights, nil
}

// SolvedProblem returns a stored problem with its optimum. One whose optimum is damaged counts as missing.
func (d *DB) SolvedProblem(ctx context.Context, key record.Key) (p record.Problem, found bool, err error) {
	err = d.read(ctx, func(tx *sql.Tx) error {
		problems, err := selectProblems(tx, ownDescription, `problems p WHERE key = ?`, key[:])
		if err != nil || len(problems) == 0 {
			return err
		}
		p = problems[0]
		p.Optimum, err = readOptimum(tx, p.ID, 0)
		found = err == nil
		return err
	})
	if errors.Is(err, chunk.ErrDamaged) {
		return record.Problem{}, false, nil
	}
	return p, found, err
}

// Problems returns an experiment's problems in its grid's order and under its grid's names, then
// any others that its runs from outside use. They come without Optimum, which SolvedProblem gives.
func (d *DB) Problems(ctx context.Context, experimentID int64) ([]record.Problem, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]record.Problem, error) { return experimentProblems(tx, experimentID) })
}

func experimentProblems(tx *sql.Tx, experimentID int64) ([]record.Problem, error) {
	return selectProblems(tx, experimentDescription, `problems p
		LEFT JOIN experiment_problems e ON e.problem_id = p.id AND e.experiment_id = ?1
		WHERE e.name IS NOT NULL OR EXISTS (SELECT 1 FROM setups WHERE external AND problem_id = p.id) AND p.id IN (
			SELECT u.problem_id FROM members m JOIN planned_runs r ON r.id = m.run_id JOIN setups u ON u.id = r.setup_id
			WHERE m.experiment_id = ?1)
		ORDER BY e.position NULLS LAST, p.id`, experimentID)
}

// FindProblem returns, with its optimum, the problem that a name, an id or a key stands for.
// With an empty reference there must be only one. experiment, unless empty, narrows the search.
func (d *DB) FindProblem(ctx context.Context, experiment, reference string) (record.Problem, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (p record.Problem, err error) {
		var experimentID int64
		if experiment != "" {
			if experimentID, err = findExperiment(tx, experiment); err != nil {
				return p, err
			}
		}
		p, err = findProblem(tx, experimentID, reference)
		if err == nil {
			p.Optimum, err = readOptimum(tx, p.ID, experimentID)
		}
		return p, err
	})
}

// findProblem searches all experiments if experimentID is 0. The one run last then describes the problem,
// since its paths are the likeliest to hold.
func findProblem(tx *sql.Tx, experimentID int64, reference string) (record.Problem, error) {
	all, err := selectProblems(tx, experimentDescription, `problems p JOIN experiment_problems e ON e.problem_id = p.id
		JOIN experiments x ON x.id = e.experiment_id WHERE ? IN (0, x.id) ORDER BY x.updated DESC, x.id DESC, p.id`,
		experimentID)
	if err != nil {
		return record.Problem{}, err
	}
	for _, label := range []func(record.Problem) string{
		func(p record.Problem) string { return p.Name },
		func(p record.Problem) string { return fmt.Sprint(p.ID) },
		func(p record.Problem) string { return p.Key.String() },
	} {
		matches := distinct(all, func(p record.Problem) bool { return reference == "" || label(p) == reference })
		if len(matches) == 1 {
			return matches[0], nil
		}
		if len(matches) > 1 {
			return record.Problem{}, mistake.Errorf("say which problem, by its name or id: %s", listProblems(matches))
		}
	}
	return record.Problem{}, notFound("there is no problem %q; the problems are: %s", reference, listProblems(all))
}

// distinct keeps the first of the wanted problems that are one function, whichever version solved them.
func distinct(problems []record.Problem, wanted func(record.Problem) bool) (kept []record.Problem) {
	seen := map[string]bool{}
	for _, p := range problems {
		function := fmt.Sprintln(p.Model, p.DataHash, p.L2, p.L1, p.Fused, p.GraphHash)
		if wanted(p) && !seen[function] {
			seen[function] = true
			kept = append(kept, p)
		}
	}
	return kept
}

func listProblems(problems []record.Problem) string {
	if len(problems) == 0 {
		return "none"
	}
	var labels []string
	slices.SortStableFunc(problems, func(a, b record.Problem) int { return cmp.Compare(a.ID, b.ID) })
	for _, p := range problems {
		labels = append(labels, fmt.Sprintf("%s (id %d)", p.Name, p.ID))
	}
	return strings.Join(slices.Compact(labels), ", ")
}

// storeProblem returns the problem's id. A known problem keeps its solution, against which its runs
// were measured, and takes the new name.
func storeProblem(tx *sql.Tx, p record.Problem) (id int64, err error) {
	values := []any{p.Name, p.Settings, jsonText(p.DataNotes),
		p.Key[:], p.Model, p.Rows, p.Features, p.L2, p.L1, p.DataHash, jsonText(p.Notes), string(p.Case), p.Certified,
		p.Residual, p.OptimalObjective, p.InitialGap, p.Smoothness, p.RowSmoothness, p.StrongConvexity,
		p.LeastCurvature, p.GreatestCurvature, p.GapBound, p.GapRounding, p.ConstantGap, p.Fused, p.Edges, p.GraphHash}
	// Naming a known problem's id keeps the insert from using up a new one.
	err = tx.QueryRow(`INSERT INTO problems (name, settings, data_notes, `+problemColumns+`, id)
		VALUES (`+strings.Repeat("?, ", len(values))+`(SELECT id FROM problems WHERE key = ?))
		ON CONFLICT DO UPDATE SET name = excluded.name RETURNING id`, append(values, p.Key[:])...).Scan(&id)
	if err != nil || p.Optimum == nil {
		return id, err
	}
	stored, err := column[[]byte](tx, `SELECT data FROM packed_optima WHERE problem_id = ?`, id)
	if err != nil || len(stored) == 1 && intact(stored[0]) {
		return id, err
	}
	_, err = tx.Exec(`INSERT OR REPLACE INTO packed_optima VALUES (?, ?)`, id, chunk.EncodeOptimum(p.Optimum))
	return id, err
}

func intact(sealed []byte) bool {
	_, err := chunk.Unseal(sealed)
	return err == nil
}
