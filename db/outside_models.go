package db

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"tracker/runner/outside"
)

// CreateModel stores a model in the experiment of a name, and returns it as stored.
func (d *DB) CreateModel(ctx context.Context, experiment string, model outside.Model) (_ outside.Model, err error) {
	err = d.write(ctx, func(tx *sql.Tx) (err error) {
		if model.Experiment, _, err = ensureExperiment(tx, experiment); err != nil {
			return err
		}
		return storeModel(tx, model)
	})
	return model, err
}

// ChangeModel commits what change does to a model, and returns the result.
func (d *DB) ChangeModel(ctx context.Context, id string, change func(*outside.Model)) (model outside.Model, err error) {
	err = d.write(ctx, func(tx *sql.Tx) (err error) {
		if model, err = readModel(tx, id); err != nil {
			return err
		}
		change(&model)
		model.Updated = max(model.Updated, time.Now().UnixMilli())
		return storeModel(tx, model)
	})
	return model, err
}

// Model returns a model, even one that a client has deleted.
func (d *DB) Model(ctx context.Context, id string) (outside.Model, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (outside.Model, error) { return readModel(tx, id) })
}

// Models returns those of an experiment.
func (d *DB) Models(ctx context.Context, experimentID int64) ([]outside.Model, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]outside.Model, error) {
		return selectModels(tx, `experiment_id = ?`, experimentID)
	})
}

func readModel(tx *sql.Tx, id string) (outside.Model, error) {
	models, err := selectModels(tx, `id = ?`, id)
	if err != nil {
		return outside.Model{}, err
	}
	if len(models) == 0 {
		return outside.Model{}, notFound("no model with the id %.80q was logged here", id)
	}
	return models[0], nil
}

func selectModels(tx *sql.Tx, where string, arg any) (models []outside.Model, err error) {
	err = each(tx, func(rows *sql.Rows) error {
		var model outside.Model
		var text []byte
		if err := rows.Scan(&model.Experiment, &text); err != nil {
			return err
		}
		err := json.Unmarshal(text, &model)
		models = append(models, model)
		return err
	}, `SELECT experiment_id, model FROM outside_models WHERE `+where, arg)
	return models, err
}

// storeModel leaves a later version of the model as it is.
func storeModel(tx *sql.Tx, model outside.Model) error {
	text, _ := json.Marshal(model) // strings and integers cannot fail
	_, err := tx.Exec(`INSERT INTO outside_models VALUES (?, ?, ?, ?)
		ON CONFLICT DO UPDATE SET model = excluded.model WHERE model ->> 'updated' <= ?`,
		model.ID, model.Experiment, model.Run, string(text), model.Updated)
	return err
}
