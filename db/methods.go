package db

import (
	"database/sql"

	"tracker/runner/record"
)

const addRule = `INSERT INTO methods (name, revision, text, logs, updated) VALUES (?, ?, ?, ?, ?)
	ON CONFLICT (name, revision) DO `

// reword stores a rule's text as it was at some time, unless the database has a later wording.
func reword(tx *sql.Tx, r *record.Rule, milliseconds int64) error {
	_, err := tx.Exec(
		addRule+`UPDATE SET text = excluded.text, updated = excluded.updated WHERE excluded.updated >= updated`,
		r.Name, r.Revision, r.Text, r.Logs, milliseconds)
	return err
}

// storeRule returns the id of a rule, which it adds if it is new.
func storeRule(tx *sql.Tx, r *record.Rule) (id int64, err error) {
	err = tx.QueryRow(addRule+`UPDATE SET name = name RETURNING id`, r.Name, r.Revision, r.Text, r.Logs, 0).Scan(&id)
	return id, err
}

func readRule(tx *sql.Tx, id int64) (*record.Rule, error) {
	var r record.Rule
	err := tx.QueryRow(`SELECT name, revision, text, logs FROM methods WHERE id = ?`, id).Scan(&r.Name,
		&r.Revision, &r.Text, &r.Logs)
	return &r, err
}

// copyRules gives each rule the later of its two wordings.
func (m *merger) copyRules() error {
	return m.db.write(m.ctx, func(tx *sql.Tx) error {
		return each(m.source, func(rows *sql.Rows) error {
			var r record.Rule
			var updated int64
			if err := rows.Scan(&r.Name, &r.Revision, &r.Text, &r.Logs, &updated); err != nil {
				return err
			}
			return reword(tx, &r, updated)
		}, `SELECT name, revision, text, logs, updated FROM methods ORDER BY id`)
	})
}
