package imports

import (
	"cmp"
	"context"
	"database/sql"
	"math"
	"slices"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/support/mistake"
)

// databaseReader reads MLflow's SQLite store in one transaction. After an error it reads nothing more.
type databaseReader struct {
	*Source
	ctx         context.Context
	tx          *sql.Tx
	err         error
	experiments map[int64]*experiment
	runs        map[string]*storedRun
}

func (s *Source) readDatabase(ctx context.Context) ([]*experiment, error) {
	r := &databaseReader{Source: s, ctx: ctx, experiments: map[int64]*experiment{}, runs: map[string]*storedRun{}}
	var experiments []*experiment
	err := db.ReadForeign(ctx, s.Path, func(tx *sql.Tx) error {
		r.tx = tx
		var tables []string
		var table string
		r.each(`SELECT name FROM sqlite_schema`, []any{&table}, func() { tables = append(tables, table) })
		if r.err == nil && !slices.Contains(tables, "alembic_version") {
			return mistake.Errorf("it is not a database of MLflow's; for one of tracker's, use 'tracker merge'")
		}
		experiments = r.readExperiments()
		r.readRuns()
		r.readValues()
		if slices.Contains(tables, "logged_models") { // from MLflow 3
			r.readModels()
		}
		return r.err
	})
	if err != nil && err != ctx.Err() {
		err = mistake.Errorf("cannot import %s: %w", s.Path, err)
	}
	return experiments, err
}

// each calls do after it has scanned a row into fields.
func (r *databaseReader) each(query string, fields []any, do func()) {
	if r.err != nil {
		return
	}
	rows, err := r.tx.QueryContext(r.ctx, query)
	r.err = err
	if err != nil {
		return
	}
	defer rows.Close()
	for r.err == nil && rows.Next() {
		r.err = rows.Scan(fields...)
		if r.err == nil {
			do()
		}
	}
	r.err = cmp.Or(r.err, rows.Err())
}

// labels adds each row of an owner, a key and a value to the list that of gives for that owner.
// For an owner that is left out, that is a spare one.
func labels[ID any](r *databaseReader, query string, of func(ID) *[]outside.Label) {
	var owner ID
	var key string
	var value sql.NullString
	r.each(query, []any{&owner, &key, &value}, func() {
		list := of(owner)
		*list = append(*list, outside.Label{Key: key, Value: value.String})
	})
}

func (r *databaseReader) readExperiments() (all []*experiment) {
	var id int64
	var name string
	r.each(`SELECT experiment_id, name FROM experiments WHERE lifecycle_stage IS NOT 'deleted' ORDER BY 1`,
		[]any{&id, &name}, func() {
			r.experiments[id] = &experiment{name: name}
			all = append(all, r.experiments[id])
		})
	labels(r, `SELECT experiment_id, key, value FROM experiment_tags`, func(id int64) *[]outside.Label {
		return &cmp.Or(r.experiments[id], new(experiment)).tags
	})
	return all
}

func (r *databaseReader) readRuns() {
	var experimentID int64
	var row storedRun
	fields := []any{
		&experimentID, &row.id, &row.name, &row.User, &row.Status, &row.Start, &row.End, &row.Deleted, &row.location.uri,
	}
	r.each(`SELECT experiment_id, run_uuid, coalesce(name, ''), coalesce(user_id, ''), status, coalesce(start_time, 0),
		coalesce(end_time, 0), lifecycle_stage IS 'deleted', coalesce(artifact_uri, '') FROM runs ORDER BY start_time, rowid`, fields, func() {
		if e := r.experiments[experimentID]; e != nil {
			run := row
			e.runs = append(e.runs, &run)
			r.runs[run.id] = &run
		}
	})
	labels(r, `SELECT run_uuid, key, value FROM params`, func(id string) *[]outside.Label {
		return &cmp.Or(r.runs[id], &row).Params
	})
	labels(r, `SELECT run_uuid, key, value FROM tags`, func(id string) *[]outside.Label {
		return &cmp.Or(r.runs[id], &row).Tags
	})
}

func (r *databaseReader) readValues() {
	var id string
	var v outside.Value
	var isNaN bool
	names := map[string]string{}
	// In the order of their arrival, which is all that orders values without a step within one millisecond.
	r.each(`SELECT run_uuid, key, step, timestamp, value, is_nan FROM metrics ORDER BY rowid`,
		[]any{&id, &v.Series, &v.Step, &v.Time, &v.Number, &isNaN}, func() {
			run := r.runs[id]
			if run == nil || run.Deleted {
				return
			}
			if isNaN {
				v.Number = math.NaN()
			} else if math.Abs(v.Number) == math.MaxFloat64 { // as MLflow stores an infinity
				v.Number = math.Copysign(math.Inf(1), v.Number)
			}
			v.Series = cmp.Or(names[v.Series], v.Series)
			names[v.Series] = v.Series
			run.Values = append(run.Values, v)
			r.err = r.spend(1)
		})
}

func (r *databaseReader) readModels() {
	var experimentID int64
	var status int
	var row storedModel
	models := map[string]*storedModel{}
	fields := []any{
		&experimentID, &row.ID, &row.Name, &row.Type, &status, &row.Run,
		&row.Created, &row.Updated, &row.Deleted, &row.location.uri,
	}
	r.each(`SELECT experiment_id, model_id, name, coalesce(model_type, ''), status, coalesce(source_run_id, ''),
		creation_timestamp_ms, last_updated_timestamp_ms, lifecycle_stage IS 'deleted', artifact_location FROM logged_models`, fields, func() {
		if e := r.experiments[experimentID]; e != nil {
			m := row
			m.Status = modelStatus(status)
			e.models = append(e.models, &m)
			models[m.ID] = &m
		}
	})
	labels(r, `SELECT model_id, param_key, param_value FROM logged_model_params`, func(id string) *[]outside.Label {
		return &cmp.Or(models[id], &row).Params
	})
	labels(r, `SELECT model_id, tag_key, tag_value FROM logged_model_tags`, func(id string) *[]outside.Label {
		return &cmp.Or(models[id], &row).Tags
	})
}
