package db

import (
	"database/sql"
	"errors"
	"slices"

	"tracker/db/chunk"
	"tracker/runner/record"
)

const experimentProblemColumns = `problem_id, position, name, settings, data_notes, feature_names`

// gridProblems returns the problems of an experiment's grid, as it describes them, without their optima.
func gridProblems(tx *sql.Tx, experimentID int64) ([]record.Problem, error) {
	return selectProblems(tx, experimentDescription, `problems p JOIN experiment_problems e ON e.problem_id = p.id
		WHERE e.experiment_id = ? ORDER BY e.position`, experimentID)
}

// storeGridProblems replaces an experiment's problems, with its own names, paths and notes for them.
func storeGridProblems(tx *sql.Tx, experimentID int64, problems []record.Problem, ids map[record.Key]int64) error {
	if _, err := tx.Exec(`DELETE FROM experiment_problems WHERE experiment_id = ?`, experimentID); err != nil {
		return err
	}
	for position, p := range problems {
		packed, err := readPackedOptimum(tx, ids[p.Key])
		if err != nil && !errors.Is(err, chunk.ErrDamaged) {
			return err
		}
		var names any
		if !slices.EqualFunc(packed, p.Optimum, func(a, b record.Weight) bool { return a.Name == b.Name }) {
			names = jsonText(featureNames(p.Optimum))
		}
		_, err = tx.Exec(`INSERT OR IGNORE INTO experiment_problems (experiment_id, `+experimentProblemColumns+`)
			VALUES (?, ?, ?, ?, ?, ?, ?)`, experimentID, ids[p.Key], position, p.Name, p.Settings, jsonText(p.DataNotes), names)
		if err != nil {
			return err
		}
	}
	return describeProblems(tx)
}

func featureNames(weights []record.Weight) []string {
	names := make([]string, len(weights))
	for j, w := range weights {
		names[j] = w.Name
	}
	return names
}

// describeProblems gives each problem's own row the description of the oldest experiment that has it.
func describeProblems(tx *sql.Tx) error {
	_, err := tx.Exec(`UPDATE problems SET (settings, data_notes) = (
			SELECT settings, data_notes FROM experiment_problems WHERE problem_id = id ORDER BY experiment_id LIMIT 1)
		WHERE id IN (SELECT problem_id FROM experiment_problems)`)
	return err
}

// readOptimum names the weights as an experiment does or, if that lacks the problem, as the oldest that has it.
func readOptimum(tx *sql.Tx, problemID, experimentID int64) ([]record.Weight, error) {
	weights, err := readPackedOptimum(tx, problemID)
	if err != nil {
		return nil, err
	}
	var names textList
	err = tx.QueryRow(`SELECT (SELECT feature_names FROM experiment_problems WHERE problem_id = ?
		ORDER BY experiment_id != ?, experiment_id LIMIT 1)`, problemID, experimentID).Scan(&names)
	for j := range min(len(names), len(weights)) {
		weights[j].Name = names[j]
	}
	return weights, err
}
