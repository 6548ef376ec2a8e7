package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"tracker/runner/record"
)

// Experiment is a stored experiment with its size and state.
type Experiment struct {
	record.Experiment
	Runs     int   // pending ones too
	Finished int   // the runs that have gone their whole way
	Bytes    int64 // about what its finished runs take on disk, shared ones too
	Running  bool  // a live process is computing its runs
	Updated  time.Time

	// The runs that confirm its answer, which are no part of Runs, and those of them that have ended.
	Confirmations, Confirmed int

	Unfinished Unfinished // of its runs from outside
	Deleted    bool       // by a client, which hides those
}

// Unfinished counts runs from outside that have not gone their whole way. One that failed by diverging has.
type Unfinished struct{ Running, Failed, Killed, Abandoned int }

// Add counts a run, if its outcome is one of these.
func (u *Unfinished) Add(outcome record.Outcome) {
	switch outcome {
	case record.Running:
		u.Running++
	case record.Failed:
		u.Failed++
	case record.Killed:
		u.Killed++
	case record.Abandoned:
		u.Abandoned++
	}
}

// Total is their sum.
func (u Unfinished) Total() int { return u.Running + u.Failed + u.Killed + u.Abandoned }

// String is such as "1 running, 2 failed", or "".
func (u Unfinished) String() string {
	var parts []string
	outcomes := []record.Outcome{record.Running, record.Failed, record.Killed, record.Abandoned}
	for i, count := range []int{u.Running, u.Failed, u.Killed, u.Abandoned} {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", outcomes[i]))
		}
	}
	return strings.Join(parts, ", ")
}

func countUnfinished(tx *sql.Tx, experimentID int64) (u Unfinished, err error) {
	err = tx.QueryRow(`SELECT count(*) FILTER (WHERE l.status = 'running'), count(*) FILTER (WHERE l.status = 'failed'),
			count(*) FILTER (WHERE l.status = 'killed'), count(*) FILTER (WHERE l.status = 'abandoned')
		FROM outside_runs o CROSS JOIN logged_runs l USING (run_id) CROSS JOIN summaries USING (run_id)
		WHERE o.experiment_id = ? AND o.status != 'FINISHED' AND outcome != 'diverged'`, experimentID).
		Scan(&u.Running, &u.Failed, &u.Killed, &u.Abandoned)
	return u, err
}

// State is "running", "confirming", "finished", "incomplete" or "deleted".
func (e *Experiment) State() string {
	switch {
	case e.Running && e.Finished == e.Runs && e.Confirmations > 0:
		return "confirming"
	case e.Deleted && e.Runs == 0:
		return "deleted"
	case e.Running || e.Unfinished.Running > 0:
		return "running"
	case e.Finished == e.Runs && e.Confirmed == e.Confirmations:
		return "finished"
	}
	return "incomplete"
}

// Stopped reports whether runs of its grid or of its confirmation are left, with nothing to compute them.
func (e *Experiment) Stopped() bool {
	return !e.Running && (e.Finished+e.Unfinished.Total() < e.Runs || e.Confirmed < e.Confirmations)
}

// Experiments returns every experiment, the one whose grid was run last first.
func (d *DB) Experiments(ctx context.Context) ([]Experiment, error) {
	return readValue(ctx, d, func(tx *sql.Tx) ([]Experiment, error) { return d.selectExperiments(tx, allMembers, "TRUE") })
}

// BareExperiments is Experiments without the sizes and states, which take a pass over all the runs.
func (d *DB) BareExperiments(ctx context.Context) ([]record.Experiment, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (experiments []record.Experiment, err error) {
		err = each(tx, func(rows *sql.Rows) error {
			var e record.Experiment
			err := rows.Scan(&e.ID, &e.Name, &e.Grid)
			experiments = append(experiments, e)
			return err
		}, `SELECT id, name, grid FROM experiments ORDER BY updated DESC, id DESC`)
		return experiments, err
	})
}

// Experiment returns the experiment with the given name or, failing that, id.
func (d *DB) Experiment(ctx context.Context, reference string) (Experiment, error) {
	return readValue(ctx, d, func(tx *sql.Tx) (Experiment, error) {
		id, err := findExperiment(tx, reference)
		if err != nil {
			return Experiment{}, err
		}
		found, err := d.selectExperiments(tx, allMembers, "e.id = ?", id)
		if err != nil {
			return Experiment{}, err
		}
		return found[0], nil
	})
}

func findExperiment(tx *sql.Tx, reference string) (int64, error) {
	ids, err := column[int64](tx,
		`SELECT id FROM experiments WHERE ?1 IN (name, CAST(id AS TEXT)) ORDER BY name != ?1`, reference)
	if err != nil {
		return 0, err
	}
	if len(ids) > 0 {
		return ids[0], nil
	}
	names, err := column[string](tx, `SELECT name FROM experiments ORDER BY updated DESC LIMIT 20`)
	if err != nil {
		return 0, err
	}
	known := "the database has none"
	if len(names) > 0 {
		known = fmt.Sprintf("the database has %s", strings.Join(names, ", "))
	}
	return 0, notFound("there is no experiment %q; %s", reference, known)
}

func (d *DB) selectExperiments(tx *sql.Tx, members, where string, args ...any) (experiments []Experiment, err error) {
	owners, err := d.owners(tx)
	if err != nil {
		return nil, err
	}
	err = each(tx, func(rows *sql.Rows) error {
		var e Experiment
		var updated int64
		err := rows.Scan(&e.ID, &e.Name, &e.Grid, &updated, &e.Runs, &e.Finished,
			&e.Bytes, &e.Confirmations, &e.Confirmed, &e.Deleted)
		e.Bytes += Size(int64(e.Finished), 0, 0)
		e.Updated = time.UnixMilli(updated)
		e.Running = slices.ContainsFunc(owners, func(o owner) bool { return o.alive && o.experimentID == e.ID })
		experiments = append(experiments, e)
		return err
	}, `SELECT e.id, e.name, e.grid, e.updated, count(m.run_id), count(s.run_id), coalesce(sum(s.bytes), 0) +
			(SELECT coalesce(sum(bytes), 0) FROM confirming c JOIN summaries USING (run_id) WHERE c.experiment_id = e.id) +
			(SELECT coalesce(sum(bytes), 0) FROM outside_runs o WHERE o.experiment_id = e.id) +
			(SELECT coalesce(sum(bytes), 0) FROM outside_files f WHERE f.experiment_id = e.id),
			(SELECT count(*) FROM confirming c WHERE c.experiment_id = e.id),
			(SELECT count(*) FROM confirming c JOIN summaries USING (run_id) WHERE c.experiment_id = e.id), e.deleted
		FROM experiments e LEFT JOIN `+members+` m ON m.experiment_id = e.id LEFT JOIN summaries s USING (run_id)
		WHERE `+where+` GROUP BY e.id ORDER BY e.updated DESC, e.id DESC`, args...)
	for i := 0; i < len(experiments) && err == nil; i++ {
		e := &experiments[i]
		e.Unfinished, err = countUnfinished(tx, e.ID)
		e.Finished -= e.Unfinished.Total()
	}
	return experiments, err
}

// ExperimentNames returns the id and name of every experiment, without the cost of counting its runs.
func (d *DB) ExperimentNames(ctx context.Context) (experiments []record.Experiment, err error) {
	err = d.read(ctx, func(tx *sql.Tx) error {
		return each(tx, func(rows *sql.Rows) error {
			var e record.Experiment
			err := rows.Scan(&e.ID, &e.Name)
			experiments = append(experiments, e)
			return err
		}, `SELECT id, name FROM experiments ORDER BY id`)
	})
	return experiments, err
}

// CreateExperiment adds an experiment without a grid, unless the name is taken.
func (d *DB) CreateExperiment(ctx context.Context, name string) (id int64, created bool, err error) {
	err = d.write(ctx, func(tx *sql.Tx) error {
		id, created, err = ensureExperiment(tx, name)
		return err
	})
	return id, created, err
}

func ensureExperiment(tx *sql.Tx, name string) (id int64, created bool, err error) {
	err = tx.QueryRow(`SELECT id FROM experiments WHERE name = ?`, name).Scan(&id)
	created = errors.Is(err, sql.ErrNoRows)
	if created {
		err = tx.QueryRow(`INSERT INTO experiments (name, updated) VALUES (?, ?) RETURNING id`,
			name, time.Now().UnixMilli()).Scan(&id)
	}
	return id, created, err
}

func experimentName(tx *sql.Tx, id int64) (name string, err error) {
	err = tx.QueryRow(`SELECT name FROM experiments WHERE id = ?`, id).Scan(&name)
	return name, err
}
