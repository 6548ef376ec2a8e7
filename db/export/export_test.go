package export

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"tracker/db"
	"tracker/db/dbtest"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

func must[T any](value T, err error) T { return dbtest.Must(value, err) }

// grid is a table as text that shows every bit of its values. Its first row is the header.
type grid [][]string

func (g *grid) Header(columns []string) error {
	*g = append(*g, columns)
	return nil
}

func (g *grid) Row(values []any) error {
	row := make([]string, len(values))
	for i, value := range values {
		row[i] = plain(value)
	}
	return g.Header(row)
}

func queried(t *testing.T, d *db.DB, query string) (g grid) {
	s := must(d.Snapshot(t.Context()))
	defer s.Close()
	dbtest.Check(s.Query(query, &g))
	return g
}

func fromSQLite(path, query string) (g grid) {
	file := must(sql.Open("sqlite", path))
	defer file.Close()
	rows := must(file.Query(query))
	g.Header(must(rows.Columns()))
	values, fields := make([]any, len(g[0])), make([]any, len(g[0]))
	for i := range values {
		fields[i] = &values[i]
	}
	for rows.Next() {
		dbtest.Check(rows.Scan(fields...))
		g.Row(values)
	}
	dbtest.Check(rows.Err())
	return g
}

func fromParquet(path string) (g grid) {
	reader := parquet.NewReader(bytes.NewReader(must(os.ReadFile(path))))
	g.Header(slices.Concat(reader.Schema().Columns()...))
	for rows := make([]parquet.Row, 1); ; {
		if count, err := reader.ReadRows(rows); count == 0 && err == io.EOF {
			return g
		}
		values := make([]any, len(rows[0]))
		for i, value := range rows[0] {
			switch {
			case value.IsNull():
			case value.Kind() == parquet.Int64:
				values[i] = value.Int64()
			case value.Kind() == parquet.Double:
				values[i] = value.Double()
			default:
				values[i] = value.String()
			}
		}
		g.Row(values)
	}
}

func same(t *testing.T, what string, got, want grid) {
	t.Helper()
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("%s (-want +got):\n%.2000s", what, cmp.Diff(want, got))
	}
}

// varied has awkward values, a grid's text that takes several pages, and a run from outside.
func varied(t *testing.T) *db.DB {
	d, runs := dbtest.Create(t), dbtest.Runs(0, 5)
	runs[3].Rule = &record.Rule{Name: "sgdm", Revision: "1f", Text: "[[method]]\nname = \"sgdm\"  # η\n"}
	dbtest.Store(t, d, "first", runs[:3], 4200)
	odd := dbtest.Stretch(runs[3], record.TestLoss, 1<<40, 1<<40+7, 1)
	copy(odd.Values, []float64{math.Inf(1), math.Inf(-1), math.NaN(), 5e-324, math.MaxFloat64, 0, math.Copysign(0, -1)})
	dbtest.StoreOne(t, d, `η, "odd"`, runs[3], 1<<40+6, odd)
	long := record.Experiment{Name: "unfinished", Grid: strings.Repeat("# a comment\n", 4000)}
	dbtest.Check(must(d.Record(t.Context(), long, []record.Problem{dbtest.Problem}, slices.Values(runs[4:]), dbtest.By)).Close())
	run := must(d.CreateOutsideRun(t.Context(), outside.Run{Key: dbtest.KeyOf("outside"), Experiment: record.Experiment{Name: "outside"}, Status: outside.Running}))
	log := outside.Log{
		Params: []outside.Label{{Key: "width", Value: "8"}}, Tags: []outside.Label{{Key: outside.NameTag, Value: "first"}},
		Values: []outside.Value{{Series: "size", Number: 7}},
	}
	for step := range int64(4) {
		log.Values = append(log.Values, outside.Value{Series: "accuracy", Step: step, Number: float64(step) / 3})
	}
	dbtest.Check(d.ChangeOutsideRun(t.Context(), run.Key, outside.Change{Log: log, Status: outside.Finished}))
	dbtest.Check(d.StoreArtifact(t.Context(), run.Key.String(), "notes.txt", strings.NewReader("text")))
	dbtest.Confirm(t, d, "first", runs[:3], dbtest.Runs(100, 102))
	return d
}

func TestEveryFormatHoldsTheSameValues(t *testing.T) {
	d, folder := varied(t), t.TempDir()
	write := func(name, table string) string {
		path := filepath.Join(folder, name)
		must(Tables(t.Context(), d, path, Options{Table: table, Force: true}))
		return path
	}
	all := write("all.sqlite", "")
	same(t, "integrity", fromSQLite(all, `PRAGMA integrity_check`)[1:], grid{{"ok"}})
	for _, table := range db.Tables {
		query := `SELECT * FROM ` + table.Name + ` ORDER BY ` + strings.Join(table.Names()[:table.Key], ", ")
		want := queried(t, d, query)
		if len(want) < 2 {
			t.Errorf("%s is empty", table.Name)
		}
		same(t, table.Name+" in SQLite", fromSQLite(all, query), want)
		same(t, table.Name+" in Parquet", fromParquet(write("one.parquet", table.Name)), want)
		text := must(os.ReadFile(write("one.CSV", table.Name)))
		same(t, table.Name+" in CSV", must(csv.NewReader(bytes.NewReader(text)).ReadAll()), want)
	}
	same(t, "awkward values", fromSQLite(all, `SELECT test_loss FROM iterates WHERE run_id = 4`)[1:],
		grid{{"inf"}, {"-inf"}, {""}, {"5e-324"}, {"1.7976931348623157e+308"}, {"0"}, {"-0"}})
}

func TestFilters(t *testing.T) {
	d, path := varied(t), filepath.Join(t.TempDir(), "out.db")
	const counts = `SELECT (SELECT group_concat(id) FROM experiments), (SELECT group_concat(run_id) FROM experiment_runs),
		(SELECT count(*) FROM problems), (SELECT count(*) FROM optima), (SELECT group_concat(id) FROM runs),
		(SELECT count(*) FROM iterates), (SELECT group_concat(name || step) FROM metrics)`
	for filter, want := range map[db.Filter][]string{
		{Experiment: "first"}: {"1", "1,2,3", "1", "2", "1,2,3", "12603", ""},
		{Experiment: "first", Where: "eta > 0.2 OR id = 4 -- note"}: {"1", "2,3", "1", "2", "2,3", "8402", ""},
		{Where: "id = 1;", Every: 1000}:                             {"1", "1", "1", "2", "1", "6", ""},
		{Experiment: "outside", Every: 2}:                           {"4", "6", "0", "0", "6", "0", "accuracy0,accuracy2,accuracy3,size0"},
		{Where: "FALSE"}:                                            {"", "", "0", "0", "", "0", ""},
	} {
		must(Tables(t.Context(), d, path, Options{Filter: filter, Force: true}))
		same(t, fmt.Sprint(filter), fromSQLite(path, counts)[1:], grid{want})
	}
}

func TestAFailedExportHarmsNothing(t *testing.T) {
	d, folder := varied(t), t.TempDir()
	path := filepath.Join(folder, "out.db")
	dbtest.Check(os.WriteFile(path, []byte("precious"), 0o644))
	for name, c := range map[string]struct {
		path string
		Options
	}{
		"no --force":           {path, Options{}},
		"the working database": {d.Path(), Options{Force: true}},
		"no such format":       {path + ".xlsx", Options{}},
		"no such folder":       {filepath.Join(folder, "none", "out.db"), Options{}},
		"no such table":        {path, Options{Force: true, Table: "run"}},
		"no such experiment":   {path, Options{Force: true, Filter: db.Filter{Experiment: "none"}}},
		"no such column":       {path, Options{Force: true, Filter: db.Filter{Where: "method = sgd"}}},
	} {
		if _, err := Tables(t.Context(), d, c.path, c.Options); !mistake.Is(err) {
			t.Errorf("%s: %v", name, err)
		}
	}
	ctx, interrupt := context.WithCancel(t.Context())
	if _, err := Tables(ctx, d, path, Options{Force: true, Progress: func(float64) { interrupt() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("interrupted: %v", err)
	}
	fromSQLite(d.Path(), `UPDATE chunks SET data = substr(data, 2) WHERE run_id = 3 RETURNING id`)
	if _, err := Tables(t.Context(), d, path, Options{Force: true}); !errors.As(err, new(*db.DamagedError)) {
		t.Errorf("damaged: %v", err)
	}
	if entries := must(os.ReadDir(folder)); len(entries) != 1 || string(must(os.ReadFile(path))) != "precious" {
		t.Errorf("the folder holds %v", entries)
	}
}

// writeTexts makes a file whose table has the given texts, after skipping some pages.
func writeTexts(t *testing.T, texts []string, skip uint32) string {
	path := filepath.Join(t.TempDir(), "out.db")
	file := must(os.Create(path))
	defer file.Close()
	table := db.Table{Name: "t", Key: 1, Columns: []db.Column{{Name: "id", Type: "INTEGER"}, {Name: "text", Type: "TEXT"}}}
	out := must(must(startSQLite(&output{file: file}, []db.Table{table}))(table))
	out.(*sqliteTable).tree.pages.count += skip
	must(file.Seek(int64(skip)*pageSize, io.SeekCurrent))
	for i, text := range texts {
		dbtest.Check(out.Row([]any{int64(i*i*i) - 200, text}))
	}
	dbtest.Check(out.Close())
	return path
}

func checkTexts(t *testing.T, path string, texts []string) {
	t.Helper()
	if got := slices.Concat(fromSQLite(path, `SELECT text FROM t`)[1:]...); !slices.Equal(got, texts) {
		t.Errorf("%d rows of %d came back, or not as written", len(got), len(texts))
	}
	same(t, "integrity", fromSQLite(path, `PRAGMA integrity_check(t)`)[1:], grid{{"ok"}})
}

// Long rows make a tree of three levels out of a few dozen.
func TestTreesOfEveryShape(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var texts []string
	for len(texts) < 70 {
		path := writeTexts(t, texts, 0)
		checkTexts(t, path, texts)
		same(t, "whole file", fromSQLite(path, `PRAGMA integrity_check`)[1:], grid{{"ok"}})
		around := []int{maxLocal, maxLocal, minLocal + perOverflow, maxLocal + perOverflow, 3 * perOverflow}[random.IntN(5)]
		texts = append(texts, strings.Repeat(string(rune('0'+len(texts))), around-random.IntN(12)))
	}
}

func TestATreePassesTheLockPage(t *testing.T) {
	texts := slices.Repeat([]string{strings.Repeat("x", 3*pageSize)}, 8)
	checkTexts(t, writeTexts(t, texts, lockPage-4), texts)
}

func TestPrinters(t *testing.T) {
	for format, want := range map[string]string{
		"table": "name                    x     x\n=η_1 & \"b\"        1.5e-07  NULL\n\"two\\nlines\"  -1000000.25   inf\n",
		"csv":   "name,x,x\n\"'=η_1 & \"\"b\"\"\",1.5e-07,\n\"two\nlines\",-1000000.25,inf\n",
		"json": `[
  {"name": "=η_1 \u0026 \"b\"", "x": 1.5e-7, "x:2": null},
  {"name": "two\nlines", "x": -1000000.25, "x:2": 9e999}
]
`,
		"latex": `\begin{tabular}{lrr}
\hline
name & x & x \\
\hline
=η\_1 \& "b" & $1.5 \times 10^{-7}$ & -- \\
two lines & $-1 \times 10^{6}$ & $\infty$ \\
\hline
\end{tabular}
`,
	} {
		var text strings.Builder
		p := must(NewPrinter(&text, format))
		dbtest.Check(errors.Join(p.Header([]string{"name", "x", "x"}), p.Row([]any{`=η_1 & "b"`, 1.5e-7, nil}),
			p.Row([]any{"two\nlines", -1000000.25, math.Inf(1)}), p.Close()))
		if text.String() != want {
			t.Errorf("%s:\n%s", format, text.String())
		}
	}
}

func BenchmarkExport(b *testing.B) {
	for _, c := range []struct{ runs, iterations int }{{100, 50_000}, {20_000, 100}} {
		d := dbtest.Create(b)
		dbtest.Store(b, d, "first", dbtest.Runs(0, c.runs), int64(c.iterations))
		report := func(b *testing.B) {
			b.ReportMetric(float64(b.N*c.runs*c.iterations)/b.Elapsed().Seconds(), "rows/s")
		}
		for _, name := range []string{"out.sqlite", "out.parquet", "out.csv"} {
			b.Run(fmt.Sprint(c.runs, "runs/", name), func(b *testing.B) {
				for b.Loop() {
					must(Tables(b.Context(), d, filepath.Join(b.TempDir(), name), Options{}))
				}
				report(b)
			})
		}
		b.Run(fmt.Sprint(c.runs, "runs/sql"), func(b *testing.B) {
			for b.Loop() {
				s := must(d.Snapshot(b.Context()))
				dbtest.Check(s.Query(`SELECT run_id, min(batch_loss) FROM iterates GROUP BY 1`, new(grid)))
				s.Close()
			}
			report(b)
		})
	}
}
