package main

import (
	"crypto/sha256"
	"database/sql"
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"tracker/db/dbtest"
)

// results is an export, read with plain SQL as a user would.
type results struct {
	t  testing.TB
	db *sql.DB
}

// exported exports the database in dir and opens the result.
func exported(t testing.TB, dir string, flags ...string) results {
	t.Helper()
	path := filepath.Join(t.TempDir(), "export.sqlite")
	tracker(t, dir, append([]string{"export", path}, flags...)...)
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return results{t, db}
}

// ran runs a grid in a new folder and exports it.
func ran(t testing.TB, grid string) results {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", unconfirmed(grid))
	tracker(t, dir, "run", "grid.toml")
	return exported(t, dir)
}

// each scans every row of a query into targets, calling do after each.
func (r results) each(query string, do func(), targets ...any) {
	r.t.Helper()
	rows, err := r.db.Query(query)
	if err != nil {
		r.t.Fatalf("%s: %v", query, err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			r.t.Fatalf("%s: %v", query, err)
		}
		do()
	}
	if err := rows.Err(); err != nil {
		r.t.Fatalf("%s: %v", query, err)
	}
}

// number returns a query's one value, with NULL as NaN.
func (r results) number(query string, arguments ...any) float64 {
	r.t.Helper()
	var value sql.NullFloat64
	if err := r.db.QueryRow(query, arguments...).Scan(&value); err != nil {
		r.t.Fatalf("%s: %v", query, err)
	}
	if !value.Valid {
		return math.NaN()
	}
	return value.Float64
}

// fingerprints returns, by key, a hash of the bits of each run's summary and iterates.
func (r results) fingerprints() map[string][sha256.Size]byte {
	r.t.Helper()
	prints := map[string][sha256.Size]byte{}
	for _, query := range []string{
		`SELECT key, outcome, iterations, final_objective, final_gap, iterations_to_tolerance, passes_to_tolerance, rate FROM runs`,
		`SELECT key, iteration, i.passes, batch_loss, squared_distance, objective, gap, relative_gap
		 FROM iterates i JOIN runs ON id = run_id ORDER BY run_id, iteration`,
	} {
		var key string
		var v [7]any
		r.each(query, func() { prints[key] = sha256.Sum256(fmt.Appendf(nil, "%x %x", prints[key], v)) },
			&key, &v[0], &v[1], &v[2], &v[3], &v[4], &v[5], &v[6])
	}
	return prints
}

// sameBits fails unless got has every run of want, with the same bits.
func sameBits(t testing.TB, what string, got, want map[string][sha256.Size]byte) {
	t.Helper()
	differing := 0
	for key := range want {
		if got[key] != want[key] {
			differing++
		}
	}
	if differing > 0 || len(want) == 0 {
		t.Errorf("%s: %d of %d runs are missing or differ", what, differing, len(want))
	}
}

// working opens dir's database as another SQLite client would.
func working(t *testing.T, dir string) results {
	db := dbtest.Must(sql.Open("sqlite", "file:"+filepath.Join(dir, "tracker.db")+"?_pragma=busy_timeout(30000)"))
	db.SetMaxIdleConns(0)
	t.Cleanup(func() { db.Close() })
	return results{t, db}
}
