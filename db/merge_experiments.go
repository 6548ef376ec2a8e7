package db

import (
	"bytes"
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// incoming is an experiment of the other database.
type incoming struct {
	plan           // its Name is the one that its grid asks for
	name    string // the one that it has there
	deleted bool   // by a client

	idHere   int64
	nameHere string
}

func (m *merger) copyExperiments() (all []incoming, err error) {
	err = each(m.source, func(rows *sql.Rows) error {
		var e incoming
		var updated int64
		err := rows.Scan(&e.ID, &e.name, &e.Name, &e.Grid, &e.Path, &e.digest, &updated, &e.deleted)
		e.updated = time.UnixMilli(updated)
		all = append(all, e)
		return err
	}, `SELECT id, name, grid_name, grid, path, digest, updated, deleted
		FROM experiments WHERE NOT superseded ORDER BY id`)
	if err != nil {
		return nil, err
	}
	// Two experiments there stay two here, however alike they are.
	var taken []int64
	spokenFor := func(g storedGrid) bool {
		return slices.Contains(taken, g.id) ||
			slices.ContainsFunc(all, func(e incoming) bool { return slices.Contains(g.places, e.Path) })
	}
	for i := range all {
		e := &all[i]
		if e.idHere, err = m.copyExperiment(e, spokenFor); err != nil {
			return nil, err
		}
		taken = append(taken, e.idHere)
		e.problems = nil
	}
	return all, nil
}

func (m *merger) copyExperiment(e *incoming, spokenFor func(storedGrid) bool) (id int64, err error) {
	if e.problems, err = gridProblems(m.source, e.ID); err != nil {
		return 0, err
	}
	for i, p := range e.problems {
		e.problems[i].Optimum, err = readOptimum(m.source, p.ID, e.ID)
		if err != nil && !errors.Is(err, chunk.ErrDamaged) {
			return 0, err
		}
	}
	var unread error
	e.runs = func(yield func(record.Run) bool) { unread = m.eachComputedMember(e.ID, yield) }
	var name, note string
	err = m.db.write(m.ctx, func(tx *sql.Tx) (err error) {
		planner, err := m.planner(tx)
		if err != nil {
			return err
		}
		id, note, err = m.choosePlan(planner, e, spokenFor)
		if err != nil || unread != nil {
			return cmp.Or(unread, err)
		}
		if err := m.copyConfirmations(planner, id, e); err != nil {
			return err
		}
		name, err = experimentName(tx, id)
		return err
	})
	if err != nil {
		return 0, err
	}
	if name != e.name {
		m.Notes = append(m.Notes, fmt.Sprintf("its experiment %s is called %s here", e.name, name))
	}
	if note != "" {
		m.Notes = append(m.Notes, note)
	}
	e.nameHere = name
	m.Experiments = append(m.Experiments, name)
	return id, nil
}

// eachComputedMember reads the runs of the other database's grid, some at a time, while yield wants more.
func (m *merger) eachComputedMember(experimentID int64, yield func(record.Run) bool) (err error) {
	var runs []Run
	for after := int64(0); ; after = runs[len(runs)-1].ID {
		runs, err = appendRuns(runs[:0], m.source, `members CROSS JOIN planned_runs r ON r.id = members.run_id`,
			`experiment_id = ? AND members.run_id > ? ORDER BY members.run_id LIMIT ?`, experimentID, after, runsPerStatement)
		if err != nil || len(runs) == 0 {
			return err
		}
		for _, r := range runs {
			if !r.External && !yield(r.Run) {
				return nil
			}
		}
	}
}

// choosePlan returns the experiment here, and stores the other database's grid in it unless its own is later.
func (m *merger) choosePlan(
	planner *planner, e *incoming, spokenFor func(storedGrid) bool,
) (id int64, note string, err error) {
	if e.digest == nil {
		id, _, err = ensureExperiment(planner.tx, e.name)
		return id, "", err
	}
	here, oneFile, err := m.counterpart(planner.tx, e, spokenFor)
	if err != nil {
		return 0, "", err
	}
	const differs = "its grid for %s differs from the one here; the experiment follows the later, which is %s, " +
		"and the other's runs stay as unused ones"
	plan := e.plan
	later := e.updated.UnixMilli() > here.updated
	switch {
	case here.id == 0:
		if here.id, err = experimentForGrid(planner.tx, e.name, e.Path); err != nil {
			return 0, "", err
		}
	case bytes.Equal(here.digest, e.digest):
		// Another copy of the file has other paths, which may not hold here.
		if !later || !oneFile {
			return here.id, "", nil
		}
	case !later:
		return here.id, fmt.Sprintf(differs, e.name, "the one here"), nil
	default:
		note = fmt.Sprintf(differs, e.name, "its own")
		if !oneFile && len(here.places) > 0 {
			plan.Path = here.places[0]
		}
	}
	return here.id, note, m.db.storePlan(m.ctx, planner, here.id, &plan)
}

// counterpart finds the experiment here that has a version of the same grid, and says if it is from the same file.
// That a file is gone says nothing of a move, since the other database may be from another machine.
func (m *merger) counterpart(
	tx *sql.Tx, e *incoming, spokenFor func(storedGrid) bool,
) (_ storedGrid, oneFile bool, err error) {
	grids, err := m.db.gridsNamed(tx, e.Name)
	if err != nil {
		return storedGrid{}, false, err
	}
	c := &comparison{db: m.db, tx: tx, plan: &e.plan}
	if found, err := c.first(grids, c.samePath, c.samePlace); found.id != 0 || err != nil {
		return found, true, err
	}
	found, err := c.first(slices.DeleteFunc(grids, spokenFor), c.unedited, c.besideDatabase)
	return found, found.gone() && mayExist(e.Path), err
}
