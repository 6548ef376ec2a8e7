package db

import (
	"database/sql"
	"encoding/json"

	"tracker/runner/record"
)

// sameFunction is true of two rows p and q of problems that differ only in the version that solved them.
const sameFunction = `p.data_hash = q.data_hash AND p.model = q.model AND p.l2 IS q.l2 AND p.l1 IS q.l1
	AND p.fused = q.fused AND p.graph_hash = q.graph_hash AND p.id != q.id`

// bringOutsideRuns moves runs from outside to an experiment's problems from other versions' solutions of
// them, so that they are still compared with its runs. With onlyAbandoned, it leaves those that a grid has.
func bringOutsideRuns(tx *sql.Tx, experimentID int64, onlyAbandoned bool) error {
	var moves [][2]int64
	err := each(tx, func(rows *sql.Rows) error {
		var from, to int64
		err := rows.Scan(&from, &to)
		moves = append(moves, [2]int64{from, to})
		return err
	}, `SELECT q.id, p.id FROM problems q CROSS JOIN experiment_problems e CROSS JOIN problems p ON p.id = e.problem_id
		WHERE q.key IN (SELECT problem FROM outside_runs)
		AND NOT (? AND q.id IN (SELECT problem_id FROM experiment_problems)) AND e.experiment_id = ? AND `+sameFunction,
		onlyAbandoned, experimentID)
	if err != nil {
		return err
	}
	for _, move := range moves {
		from, err := problemByID(tx, move[0], 0)
		if err != nil {
			return err
		}
		to, err := problemByID(tx, move[1], 0)
		if err != nil {
			return err
		}
		if penalisesIntercept(from) && !sameOptimalObjective(from, to) {
			continue
		}
		if err := moveLoggedRuns(tx, from, to); err != nil {
			return err
		}
	}
	return nil
}

// penalisesIntercept marks the problems whose objective can differ between versions: the first
// release pulled the intercept towards 0, and later ones pull it towards the best constant.
func penalisesIntercept(p record.Problem) bool {
	var settings struct{ Intercept bool }
	return p.L2+p.L1 > 0 && json.Unmarshal([]byte(p.Settings), &settings) == nil && settings.Intercept
}

// moveLoggedRuns measures runs anew from what their clients sent. A run stays while its own experiment's grid does.
func moveLoggedRuns(tx *sql.Tx, from, to record.Problem) error {
	ids, err := column[int64](tx, `UPDATE outside_runs SET problem = ? WHERE problem = ?
		AND experiment_id NOT IN (SELECT experiment_id FROM experiment_problems WHERE problem_id = ?)
		RETURNING id`, to.Key[:], from.Key[:], from.ID)
	if err != nil {
		return err
	}
	if err := takeTolerances(tx, ids); err != nil {
		return err
	}
	if ids, err = withDescendants(tx, ids); err != nil {
		return err
	}
	if err := publish(tx, ids); err != nil {
		return err
	}
	return refresh(tx)
}
