package db

import (
	"database/sql"
	"errors"

	"tracker/runner/record"
)

// setup is what runs share when they differ only in η, β and seed.
type setup struct {
	problemID int64 // 0 for none
	problem   record.Key
	method    string
	methodID  int64 // 0 for none
	batch     int
	settings  string
	external  bool
}

func readSetup(tx *sql.Tx, id int64) (*setup, error) {
	var u setup
	err := tx.QueryRow(
		`SELECT coalesce(p.id, 0), coalesce(p.key, zeroblob(16)), method, coalesce(method_id, 0), batch, u.settings, external
		FROM setups u LEFT JOIN problems p ON p.id = problem_id WHERE u.id = ?`, id).
		Scan(&u.problemID, (*storedKey)(&u.problem), &u.method, &u.methodID, &u.batch, &u.settings, &u.external)
	return &u, err
}

// storeSetup returns the id of a setup, which it adds if it is new. It goes by problemID alone.
func storeSetup(tx *preparedTx, u setup) (id int64, err error) {
	args := []any{u.problemID, u.method, u.methodID, u.batch, u.settings, u.external}
	found := tx.QueryRow(`SELECT id FROM setups
		WHERE problem_id IS nullif(?, 0) AND method = ? AND method_id IS nullif(?, 0)
			AND batch = ? AND settings = ? AND external = ?`, args...)
	if err := found.Scan(&id); !errors.Is(err, sql.ErrNoRows) {
		return id, err
	}
	added, err := tx.Exec(`INSERT OR FAIL INTO setups (problem_id, method, method_id, batch, settings, external)
		VALUES (nullif(?, 0), ?, nullif(?, 0), ?, ?, ?)`, args...)
	if err != nil {
		return 0, err
	}
	return added.LastInsertId()
}
