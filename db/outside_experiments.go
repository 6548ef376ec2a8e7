package db

import (
	"context"
	"database/sql"
	"maps"

	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// OutsideExperiment is an experiment as clients see it.
type OutsideExperiment struct {
	record.Experiment // without its grid
	Tags              []outside.Label
	Deleted           bool // by a client, which hides its runs until it is restored
}

// OutsideExperiments returns every experiment, by id.
func (d *DB) OutsideExperiments(ctx context.Context) ([]OutsideExperiment, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (all []OutsideExperiment, err error) {
		err = each(tx, func(rows *sql.Rows) error {
			var e OutsideExperiment
			var key, value sql.NullString
			err := rows.Scan(&e.ID, &e.Name, &e.Deleted, &key, &value)
			if len(all) == 0 || all[len(all)-1].ID != e.ID {
				all = append(all, e)
			}
			if last := &all[len(all)-1]; key.Valid {
				last.Tags = append(last.Tags, outside.Label{Key: key.String, Value: value.String})
			}
			return err
		}, `SELECT id, e.name, deleted, t.name, value
			FROM experiments e LEFT JOIN experiment_tags t ON experiment_id = id ORDER BY id, t.name`)
		return all, err
	})
}

func experimentTags(tx *sql.Tx, id int64) (tags []outside.Label, err error) {
	err = each(tx, func(rows *sql.Rows) error {
		var tag outside.Label
		err := rows.Scan(&tag.Key, &tag.Value)
		tags = append(tags, tag)
		return err
	}, `SELECT name, value FROM experiment_tags WHERE experiment_id = ? ORDER BY name`, id)
	return tags, err
}

// ExperimentChange is a write to an experiment. What it leaves zero stays as it was.
type ExperimentChange struct {
	Name    string
	Tags    []outside.Label // those of outside.Role.Tag have its runs read anew
	Untag   []string
	Deleted *bool
}

// ChangeExperiment commits a change to the experiment of a name, which it makes if need be.
func (d *DB) ChangeExperiment(ctx context.Context, name string, change ExperimentChange) error {
	return d.write(ctx, func(tx *sql.Tx) error {
		id, _, err := ensureExperiment(tx, name)
		if err != nil {
			return err
		}
		if change.Name != "" || change.Deleted != nil {
			if err := renameOrDelete(tx, id, name, change); err != nil {
				return err
			}
		}
		rolesChanged, err := retag(tx, id, change)
		if err != nil || !rolesChanged && change.Deleted == nil {
			return err
		}
		if _, err := tx.Exec(`UPDATE outside_runs SET stale = TRUE WHERE experiment_id = ?`, id); err != nil {
			return err
		}
		return refresh(tx)
	})
}

func renameOrDelete(tx *sql.Tx, id int64, name string, change ExperimentChange) error {
	var hasGrid, taken bool
	err := tx.QueryRow(`SELECT digest NOT NULL, EXISTS (SELECT 1 FROM experiments WHERE name = ?2 AND id != ?1)
		FROM experiments WHERE id = ?1`, id, change.Name).Scan(&hasGrid, &taken)
	switch {
	case err != nil:
		return err
	case hasGrid && (change.Deleted == nil || *change.Deleted):
		return mistake.Errorf("the experiment %q belongs to a grid file: rename it there, or delete it with 'tracker rm'",
			name)
	case taken:
		return mistake.Errorf("there already is an experiment %q", change.Name)
	}
	_, err = tx.Exec(
		`UPDATE experiments SET name = coalesce(nullif(?, ''), name), deleted = coalesce(?, deleted) WHERE id = ?`,
		change.Name, change.Deleted, id)
	return err
}

func retag(tx *sql.Tx, id int64, change ExperimentChange) (rolesChanged bool, err error) {
	before, err := experimentTags(tx, id)
	if err != nil {
		return false, err
	}
	for _, tag := range change.Tags {
		if _, err := tx.Exec(`INSERT OR REPLACE INTO experiment_tags VALUES (?, ?, ?)`, id, tag.Key, tag.Value); err != nil {
			return false, err
		}
	}
	_, err = tx.Exec(`DELETE FROM experiment_tags WHERE experiment_id = ? AND name`+inList, id, jsonText(change.Untag))
	if err != nil {
		return false, err
	}
	after, err := experimentTags(tx, id)
	return !maps.Equal(outside.RolesIn(before), outside.RolesIn(after)), err
}

// OutsideParams returns the parameters of each of an experiment's runs from outside, with those that it inherits,
// and the roles that the user has given. It leaves out parents and deleted runs.
func (d *DB) OutsideParams(
	ctx context.Context, experimentID int64,
) (params [][]outside.Label, roles outside.Roles, err error) {
	err = d.read(ctx, func(tx *sql.Tx) error {
		runs, _, err := selectLabelled(tx, `o.experiment_id = ? AND NOT o.deleted AND NOT `+hasChildren, experimentID)
		if err != nil {
			return err
		}
		c := newConcluder(tx)
		for _, r := range runs {
			if err := c.inherit(&r.Run); err != nil {
				return err
			}
			params = append(params, r.Params)
		}
		roles, err = c.rolesOf(experimentID)
		return err
	})
	return params, roles, err
}
