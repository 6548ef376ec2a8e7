package db

import (
	"database/sql"
	"slices"
)

// keepForOwners hands the processes that are running an experiment a copy of it, before an edit
// replaces it. So they lose no run to a removal, and rank their own grid.
func (d *DB) keepForOwners(tx *sql.Tx, id int64) error {
	owners, err := d.owners(tx)
	if err != nil || !slices.ContainsFunc(owners, func(o owner) bool { return o.alive && o.experimentID == id }) {
		return err
	}
	name, err := experimentName(tx, id)
	if err != nil {
		return err
	}
	copyID, err := experimentForGrid(tx, name+"-before-edit", "")
	if err != nil {
		return err
	}
	_, err = tx.Exec(`UPDATE experiments SET superseded = TRUE,
			(grid, digest, updated) = (SELECT grid, digest, updated FROM experiments WHERE id = ?1) WHERE id = ?2;
		INSERT INTO experiment_problems (experiment_id, `+experimentProblemColumns+`)
			SELECT ?2, `+experimentProblemColumns+` FROM experiment_problems WHERE experiment_id = ?1;
		INSERT INTO members SELECT ?2, run_id FROM members WHERE experiment_id = ?1 AND `+isComputed+`;
		INSERT INTO confirming SELECT ?2, run_id, stage FROM confirming WHERE experiment_id = ?1;
		UPDATE owners SET experiment_id = ?2 WHERE experiment_id = ?1`, id, copyID)
	return err
}

// dropSuperseded deletes the copies that no process needs any longer. Their runs stay, as unused ones.
func dropSuperseded(tx *sql.Tx) error {
	ids, err := column[int64](tx, `SELECT id FROM experiments WHERE superseded
		AND id NOT IN (SELECT experiment_id FROM owners) AND id NOT IN (SELECT experiment_id FROM outside_runs)`)
	if err != nil {
		return err
	}
	for _, id := range ids {
		_, err := tx.Exec(
			`DELETE FROM members WHERE experiment_id = ?1; DELETE FROM experiment_problems WHERE experiment_id = ?1;
			DELETE FROM confirming WHERE experiment_id = ?1; DELETE FROM experiments WHERE id = ?1`, id)
		if err != nil {
			return err
		}
	}
	return nil
}
