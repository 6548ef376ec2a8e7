package db_test

import (
	"database/sql"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tracker/db"
	"tracker/db/dbtest"
)

func must[T any](value T, err error) T { return dbtest.Must(value, err) }

var check = dbtest.Check

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got, cmpopts.EquateNaNs(), cmpopts.EquateEmpty()); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func fileSize(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

// tamper changes a file as another SQLite client would.
func tamper(path, statements string) {
	raw := must(sql.Open("sqlite", path))
	defer raw.Close()
	must(raw.Exec(`PRAGMA busy_timeout = 10000;` + statements))
}

// flipBit is an SQL expression for a blob column with one byte changed.
func flipBit(column string) string {
	return fmt.Sprintf(
		`unhex(substr(hex(%[1]s), 1, 20) || iif(substr(hex(%[1]s), 21, 1) = '0', '1', '0') || substr(hex(%[1]s), 22))`,
		column)
}

// lines gathers a result as text, a row to a line.
type lines []string

func (*lines) Header([]string) error { return nil }

func (l *lines) Row(values []any) error {
	*l = append(*l, strings.TrimSpace(fmt.Sprintln(values...)))
	return nil
}

func tryQuery(t testing.TB, d *db.DB, text string) (string, error) {
	s := must(d.Snapshot(t.Context()))
	defer s.Close()
	var result lines
	err := s.Query(text, &result)
	return strings.Join(result, "; "), err
}

func query(t testing.TB, d *db.DB, text string) string {
	t.Helper()
	result, err := tryQuery(t, d, text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return result
}

// contents is every value of the public tables.
func contents(t testing.TB, d *db.DB) (all []string) {
	t.Helper()
	for _, table := range db.Tables {
		order := strings.Join(table.Names()[:table.Key], ", ")
		all = append(all, strings.Split(query(t, d, `SELECT * FROM `+table.Name+` ORDER BY `+order), "; ")...)
	}
	return all
}

// filled returns a database with one finished experiment, named "first".
func filled(t testing.TB, runs int, iterations int64) *db.DB {
	d := dbtest.Create(t)
	dbtest.Store(t, d, "first", dbtest.Runs(0, runs), iterations)
	return d
}
