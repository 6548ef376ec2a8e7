package db

import (
	"cmp"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"tracker/runner/record"
)

// Filter narrows the tables of a snapshot. The zero Filter keeps everything.
type Filter struct {
	Experiment string // a name or an id
	Where      string // an SQL condition on the table runs
	Every      int64  // keep the iterates and steps that are multiples of this, and each run's last
}

// Selection is the rows of a snapshot that pass a filter.
type Selection struct {
	Runs  int
	Bytes int64 // of the runs' packed series

	snapshot                    *Snapshot
	every                       int64
	experimentID                int64 // 0 for all
	runs, problems, experiments []int64
	confirmations               []int64
	described                   map[int64]record.Problem // as the chosen experiment has them
}

// ids returns the first column of a query, in order and without repeats.
func (s *Snapshot) ids(query string, args ...any) ([]int64, error) {
	var ids []int64
	err := s.Query(query, rowFunc(func(values []any) error {
		if id, ok := values[0].(int64); ok {
			ids = append(ids, id)
		}
		return nil
	}), args...)
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// Select applies a filter. It keeps the problems and experiments of the runs that pass.
func (s *Snapshot) Select(f Filter) (_ *Selection, err error) {
	c := &Selection{snapshot: s, every: max(f.Every, 1), described: map[int64]record.Problem{}}
	query := `SELECT id FROM runs WHERE TRUE`
	if f.Experiment != "" {
		if err := c.chooseExperiment(s.chunks, f.Experiment); err != nil {
			return nil, s.db.explain(err)
		}
		query = `SELECT id FROM (` + runsOfExperiment(c.experimentID) + `) runs WHERE TRUE`
	}
	condition := ""
	if strings.TrimSpace(f.Where) != "" {
		condition = " AND (" + strings.TrimRight(f.Where, "; \n") + "\n)"
	}
	if c.runs, err = s.ids(query + condition); err != nil {
		return nil, err
	}
	if c.confirmations, err = s.ids(`SELECT id FROM confirmations runs WHERE TRUE` + condition); err != nil {
		return nil, err
	}
	c.Runs = len(c.runs)
	all := f.Experiment+f.Where == ""
	runs := idList(c.runs)
	c.problems, err = s.ids(`SELECT id FROM problems WHERE ? OR id IN (SELECT problem_id FROM runs WHERE id`+
		inList+`)`, all, runs)
	if err != nil {
		return nil, err
	}
	c.experiments, err = s.ids(`SELECT id FROM experiments WHERE ?1 OR id = ?2 OR ?2 = 0 AND id IN (
		SELECT experiment_id FROM members WHERE run_id`+inList+`)`, all, c.experimentID, runs)
	if err != nil {
		return nil, err
	}
	err = s.chunks.QueryRow(`SELECT coalesce(sum(bytes), 0) FROM summaries WHERE run_id`+inList, runs).Scan(&c.Bytes)
	return c, s.db.explain(err)
}

// runsOfExperiment is a query for an experiment's part of the table runs, with its own names for the problems.
func runsOfExperiment(id int64) string {
	columns := Tables[slices.IndexFunc(Tables, func(t Table) bool { return t.Name == "runs" })].Names()
	columns[slices.Index(columns, "problem")] = `coalesce(e.name, problem) AS problem`
	return fmt.Sprintf(`SELECT %s FROM runs
		LEFT JOIN (SELECT problem_id, name FROM experiment_problems WHERE experiment_id = %[2]d) e USING (problem_id)
		WHERE id IN (SELECT run_id FROM experiment_runs WHERE experiment_id = %[2]d)`, strings.Join(columns, ", "), id)
}

func (c *Selection) chooseExperiment(tx *sql.Tx, reference string) (err error) {
	if c.experimentID, err = findExperiment(tx, reference); err != nil {
		return err
	}
	c.snapshot.experimentID = c.experimentID
	problems, err := experimentProblems(tx, c.experimentID)
	for _, p := range problems {
		c.described[p.ID] = p
	}
	return err
}

// rowFunc is a RowWriter that needs no header.
type rowFunc func([]any) error

func (rowFunc) Header([]string) error    { return nil }
func (f rowFunc) Row(values []any) error { return f(values) }

// Rows calls do on a table's rows, in the order of its key. Iterates is the way to read that table.
func (c *Selection) Rows(t Table, do func(values []any) error) error {
	read := func(do rowFunc, where string, args ...any) error {
		return c.snapshot.Query(`SELECT * FROM `+t.Name+` WHERE `+where+` ORDER BY `+t.keyColumns(), do, args...)
	}
	// redescribed puts the chosen experiment's name and settings for a problem into the columns that the table has.
	redescribed := func(idColumn, nameColumn, settingsColumn string) rowFunc {
		names := t.Names()
		id := slices.Index(names, idColumn)
		name := slices.Index(names, nameColumn)
		settings := slices.Index(names, settingsColumn)
		return func(values []any) error {
			problemID, _ := values[id].(int64)
			if p, found := c.described[problemID]; found {
				values[name] = p.Name
				if settings >= 0 {
					values[settings] = p.Settings
				}
			}
			return do(values)
		}
	}
	switch t.Name {
	case "experiments":
		return read(do, "id"+inList, idList(c.experiments))
	case "experiment_runs":
		return read(do, "experiment_id"+inList+" AND +run_id"+inList, idList(c.experiments), idList(c.runs))
	case "problems":
		return read(redescribed("id", "name", "settings"), "id"+inList, idList(c.problems))
	case "methods":
		return read(do, "id IN (SELECT method_id FROM ended_runs WHERE id"+inList+")",
			idList(slices.Concat(c.runs, c.confirmations)))
	case "runs":
		return read(redescribed("problem_id", "problem", ""), "id"+inList, idList(c.runs))
	case "confirmations":
		return read(redescribed("problem_id", "problem", ""), "experiment_id"+inList+" AND +id"+inList,
			idList(c.experiments), idList(c.confirmations))
	case "logged_runs", "params", "tags", "series_summaries", "artifacts":
		return read(do, "run_id"+inList, idList(c.runs))
	case optimaTable.Name:
		return c.unpack(t, c.problems, do)
	case metricsTable.Name:
		return c.metrics(do)
	}
	return fmt.Errorf("the table %s is not read by rows", t.Name)
}

func (c *Selection) unpack(t Table, ids []int64, do func([]any) error) error {
	s := c.snapshot
	packed, _ := findPacked(t)
	ids, err := s.ids(`SELECT id FROM (`+packed.parents+`) WHERE id`+inList, idList(ids))
	if err != nil {
		return err
	}
	rows, err := packed.open(s)
	if err != nil {
		return s.db.explain(err)
	}
	defer rows.close()
	values := make([]any, len(t.Columns))
	for _, id := range ids {
		if err := rows.start(id, everything); err != nil {
			return s.db.explain(err)
		}
		for more, err := rows.advance(); more || err != nil; more, err = rows.advance() {
			if err != nil {
				return s.db.explain(err)
			}
			for i := range values {
				values[i] = rows.value(i)
			}
			if err := cmp.Or(s.ctx.Err(), do(values)); err != nil {
				return err
			}
		}
	}
	return nil
}

// metrics thins each series, holding a row back until it is known whether it is the series' last.
func (c *Selection) metrics(do func([]any) error) error {
	var held []any
	err := c.unpack(metricsTable, c.runs, func(values []any) error {
		if held != nil && (held[2].(int64)%c.every == 0 || !slices.Equal(held[:2], values[:2])) {
			if err := do(held); err != nil {
				return err
			}
		}
		held = append(held[:0], values...)
		return nil
	})
	if err != nil || held == nil {
		return err
	}
	return do(held)
}

// Iterates calls do on the rows of the table iterates, in order, with the share of them that is
// done. The block lasts only for the call.
func (c *Selection) Iterates(do func(block *Iterates, share float64) error) error {
	s := c.snapshot
	reader, err := newIterateReader(s.chunks, s.problems)
	if err != nil {
		return s.db.explain(err)
	}
	defer reader.close()
	var before int64
	for _, id := range c.runs {
		if err := reader.start(id, everything.from); err != nil {
			return s.db.explain(err)
		}
		for block, err := reader.next(); block != nil || err != nil; block, err = reader.next() {
			if err := cmp.Or(err, s.ctx.Err()); err != nil {
				return s.db.explain(err)
			}
			if c.every > 1 {
				block.Keep(func(iteration int64) bool { return iteration%c.every == 0 || iteration == reader.last })
			}
			if err := do(block, min(float64(before+reader.found)/float64(max(c.Bytes, 1)), 1)); err != nil {
				return err
			}
		}
		before += reader.found
	}
	return nil
}
