package db

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tracker/runner/record"
)

// storedGrid is an experiment that has a grid, as a plan that asks for its name sees it.
type storedGrid struct {
	id, updated int64
	text        string
	digest      []byte
	// places is where its file was when it last ran, and where that is now if it moved with the
	// database. It is empty if that is not known.
	places []string
}

// gridsNamed returns the experiments that a grid with the given name could replace, the latest first.
func (d *DB) gridsNamed(tx *sql.Tx, name string) (grids []storedGrid, err error) {
	err = each(tx, func(rows *sql.Rows) error {
		var g storedGrid
		var path, relative string
		err := rows.Scan(&g.id, &g.updated, &g.text, &g.digest, &path, &relative)
		if path != "" {
			g.places = append(g.places, path)
		}
		if relative != "" {
			g.places = append(g.places, filepath.Join(d.folder(), filepath.FromSlash(relative)))
		}
		grids = append(grids, g)
		return err
	}, `SELECT id, updated, grid, digest, path, relative_path FROM experiments
		WHERE ? IN (name, grid_name) AND digest NOT NULL AND NOT superseded ORDER BY updated DESC, id DESC`, name)
	return grids, err
}

// comparison tells whether a plan is a later version of a stored grid. Where in doubt it is not,
// since a second experiment loses nothing.
type comparison struct {
	db   *DB
	tx   *sql.Tx
	plan *plan
	err  error
}

// first returns the first grid that passes a test, trying the tests in order; its id is 0 if none does.
func (c *comparison) first(grids []storedGrid, tests ...func(storedGrid) bool) (storedGrid, error) {
	for _, test := range tests {
		if i := slices.IndexFunc(grids, test); i >= 0 {
			return grids[i], c.err
		}
	}
	return storedGrid{}, c.err
}

// earlierVersion returns the experiment that a grid replaces when it is run, or 0.
func (d *DB) earlierVersion(tx *sql.Tx, p *plan) (int64, error) {
	grids, err := d.gridsNamed(tx, p.Name)
	if err != nil {
		return 0, err
	}
	c := &comparison{db: d, tx: tx, plan: p}
	found, err := c.first(grids, c.samePath, c.samePlace, c.linked, c.moved, c.besideDatabase)
	return found.id, err
}

// ExperimentOfGrid returns the experiment that a grid file last ran into, or else one that has its name and text.
func (d *DB) ExperimentOfGrid(ctx context.Context, grid record.Experiment) (name string, err error) {
	return readValue(ctx, d, func(tx *sql.Tx) (name string, err error) {
		grids, err := d.gridsNamed(tx, grid.Name)
		if err != nil {
			return "", err
		}
		grid.Path = resolveFolder(grid.Path)
		c := &comparison{db: d, tx: tx, plan: &plan{Experiment: grid}}
		found, _ := c.first(grids, c.samePath, c.samePlace, func(g storedGrid) bool { return g.text == grid.Grid })
		if found.id == 0 {
			return "", notFound("this grid has not been run into %s; run it, or name an experiment", d.path)
		}
		err = tx.QueryRow(`SELECT name FROM experiments WHERE id = ?`, found.id).Scan(&name)
		return name, err
	})
}

func (c *comparison) samePath(g storedGrid) bool {
	return len(g.places) > 0 && g.places[0] == c.plan.Path
}

// samePlace sees through another mount, and follows a folder that was moved or copied with the database.
func (c *comparison) samePlace(g storedGrid) bool {
	return slices.ContainsFunc(g.places, func(place string) bool {
		return filepath.Base(place) == filepath.Base(c.plan.Path) && sameFile(filepath.Dir(place), filepath.Dir(c.plan.Path))
	})
}

// linked asks for common data too, since links to one grid from two folders read each folder's files.
func (c *comparison) linked(g storedGrid) bool {
	return slices.ContainsFunc(g.places, func(place string) bool { return sameFile(place, c.plan.Path) }) &&
		c.knownProblems(g) > 0
}

func (c *comparison) moved(g storedGrid) bool {
	return g.gone() && (c.unedited(g) || c.keepsMostRuns(g))
}

// besideDatabase takes an experiment whose file is not known to come from where the first one usually is.
func (c *comparison) besideDatabase(g storedGrid) bool {
	return len(g.places) == 0 && c.plan.Path != "" && sameFile(filepath.Dir(c.plan.Path), c.db.folder()) &&
		c.knownProblems(g) > 0
}

func (c *comparison) unedited(g storedGrid) bool {
	return bytes.Equal(g.digest, c.plan.digest) || g.text == c.plan.Grid && c.knownProblems(g) == len(c.plan.problems)
}

// knownProblems counts the plan's problems whose data or settings the stored grid has too.
func (c *comparison) knownProblems(g storedGrid) (count int) {
	stored, err := gridProblems(c.tx, g.id)
	c.err = errors.Join(c.err, err)
	known := map[string]bool{}
	for _, p := range stored {
		known[p.DataHash], known[p.Settings] = true, true
	}
	for _, p := range c.plan.problems {
		if known[p.DataHash] || known[p.Settings] {
			count++
		}
	}
	return count
}

func (c *comparison) keepsMostRuns(g storedGrid) bool {
	var keys []record.Key
	var kept, all int
	countKept := func() {
		var some int
		err := c.tx.QueryRow(`SELECT count(*) FROM json_each(?) j CROSS JOIN planned_runs r ON r.key = unhex(j.value)
			CROSS JOIN members ON experiment_id = ? AND run_id = r.id`, keyList(keys), g.id).Scan(&some)
		c.err = errors.Join(c.err, err)
		kept += some
		keys = keys[:0]
	}
	for r := range c.plan.runs {
		keys = append(keys, r.Key)
		if len(keys) == runsPerStatement {
			countKept()
		}
	}
	countKept()
	err := c.tx.QueryRow(`SELECT count(*) FROM members WHERE experiment_id = ? AND `+isComputed, g.id).Scan(&all)
	c.err = errors.Join(c.err, err)
	return 2*kept > all
}

func (g storedGrid) gone() bool { return !slices.ContainsFunc(g.places, mayExist) }

func mayExist(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func sameFile(a, b string) bool {
	one, _ := os.Stat(a)
	other, _ := os.Stat(b)
	return os.SameFile(one, other)
}

// folder is the database's, without symbolic links.
func (d *DB) folder() string { return filepath.Dir(resolveFolder(d.path)) }

// resolveFolder makes a path absolute, and follows the links in it but for the file's own.
func resolveFolder(path string) string {
	absolute, err := filepath.Abs(path)
	if path == "" || err != nil {
		return path
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(absolute))
	if err != nil {
		return absolute
	}
	return filepath.Join(folder, filepath.Base(absolute))
}

// relativePath is the way from the database's folder to a file, or "" if there is none.
func (d *DB) relativePath(path string) string {
	relative, _ := filepath.Rel(d.folder(), path)
	return filepath.ToSlash(relative)
}

// experimentForGrid returns an experiment that has no grid yet. If another grid has the name, it
// gets one such as b/grid from its path, or else grid-2.
func experimentForGrid(tx *sql.Tx, name, path string) (int64, error) {
	holders := func(name string) ([]string, error) {
		return column[string](tx, `SELECT path FROM experiments WHERE name = ? AND digest NOT NULL`, name)
	}
	taken, err := holders(name)
	if len(taken) > 0 && path != "" {
		name = tellingPart(path, taken[0], name) + "/" + name
		taken, err = holders(name)
	}
	for stem, number := name, 2; len(taken) > 0; number++ {
		name = fmt.Sprintf("%s-%d", stem, number)
		taken, err = holders(name)
	}
	if err != nil {
		return 0, err
	}
	id, _, err := ensureExperiment(tx, name)
	return id, err
}

// tellingPart is the last part of a grid's path in which it differs from another's.
func tellingPart(path, other, name string) string {
	file := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	folder, otherFolder := filepath.Dir(path), filepath.Dir(other)
	if folder == otherFolder && file != name {
		return file
	}
	for folder != otherFolder && folder != filepath.Dir(folder) && filepath.Base(folder) == filepath.Base(otherFolder) {
		folder, otherFolder = filepath.Dir(folder), filepath.Dir(otherFolder)
	}
	if folder == filepath.Dir(folder) {
		return file
	}
	return filepath.Base(folder)
}
