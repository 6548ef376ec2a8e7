package db

import (
	"context"
	"fmt"
	"strings"

	"tracker/runner/record"
)

// Table is one of the tables that exports and queries show.
type Table struct {
	Name    string
	Columns []Column
	Key     int // so many leading columns are its primary key, and order its rows
}

// Column is a column of a Table. Its Type is INTEGER, REAL or TEXT.
type Column struct{ Name, Type string }

// Tables is the public schema.
var Tables = []Table{
	newTable("experiments", 1, "id INTEGER, name TEXT, grid TEXT"),
	newTable("experiment_runs", 2, "experiment_id INTEGER, run_id INTEGER"),
	newTable("problems", 1, `id INTEGER, name TEXT, model TEXT, rows INTEGER, features INTEGER, l2, l1,
		optimal_objective, smoothness, strong_convexity, settings TEXT, row_smoothness, initial_gap,
		optimum_case TEXT, certified INTEGER, residual, data_hash TEXT, gap_bound, constant_gap, fused, edges INTEGER`),
	optimaTable,
	newTable("methods", 1, "id INTEGER, name TEXT, revision TEXT, text TEXT"),
	newTable("runs", 1, "id INTEGER, "+publicRunColumns),
	newTable("confirmations", 2, "experiment_id INTEGER, id INTEGER, stage TEXT, "+publicRunColumns),
	IteratesTable,
	metricsTable,
	newTable("logged_runs", 1,
		`run_id INTEGER, name TEXT, status TEXT, user TEXT, started INTEGER, ended INTEGER, heard INTEGER,
		parent_id INTEGER`),
	newTable("params", 2, "run_id INTEGER, name TEXT, value TEXT"),
	newTable("tags", 2, "run_id INTEGER, name TEXT, value TEXT"),
	newTable("series_summaries", 2, `run_id INTEGER, name TEXT, count INTEGER, first, last, lowest, highest,
		first_step INTEGER, last_step INTEGER, lowest_step INTEGER, highest_step INTEGER, rises INTEGER`),
	newTable("artifacts", 2, "run_id INTEGER, path TEXT, bytes INTEGER, sha256 TEXT"),
}

const publicRunColumns = `key TEXT, problem_id INTEGER, problem TEXT, method TEXT, eta, eta_scaled, beta,
	batch INTEGER, seed INTEGER, settings TEXT, outcome TEXT, iterations INTEGER, final_objective, final_gap,
	iterations_to_tolerance INTEGER, passes_to_tolerance, rate, passes, final_relative_gap, final_squared_distance,
	final_test_loss, final_test_error, typed_eta, typed_beta, iterations_to_settle INTEGER, passes_to_settle,
	method_id INTEGER, initial_gap`

// The tables that are unpacked from chunks.
var (
	IteratesTable = newTable("iterates", 2,
		"run_id INTEGER, iteration INTEGER, passes, "+strings.Join(record.Metrics, ", "))
	metricsTable = newTable("metrics", 3, "run_id INTEGER, name TEXT, step INTEGER, value")
	optimaTable  = newTable("optima", 2, "problem_id INTEGER, feature INTEGER, name TEXT, value")
)

// newTable takes columns as SQL lists them. One without a type is REAL.
func newTable(name string, key int, columns string) Table {
	t := Table{Name: name, Key: key}
	for column := range strings.SplitSeq(columns, ",") {
		words := append(strings.Fields(column), "REAL")
		t.Columns = append(t.Columns, Column{words[0], words[1]})
	}
	return t
}

// Names returns the names of the table's columns.
func (t Table) Names() []string {
	names := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		names[i] = c.Name
	}
	return names
}

// Definition is the table's CREATE statement.
func (t Table) Definition() string {
	return "CREATE TABLE " + t.Name + " (\n  " + t.typedColumns() +
		",\n  PRIMARY KEY (" + t.keyColumns() + ")\n) WITHOUT ROWID"
}

func (t Table) typedColumns() string {
	columns := make([]string, len(t.Columns))
	for i, c := range t.Columns {
		columns[i] = c.Name + " " + c.Type
	}
	return strings.Join(columns, ",\n  ")
}

func (t Table) keyColumns() string { return strings.Join(t.Names()[:t.Key], ", ") }

// TableNames lists the public tables, for a message.
func TableNames() string {
	names := make([]string, len(Tables))
	for i, t := range Tables {
		names[i] = t.Name
	}
	return strings.Join(names, ", ")
}

// EmptyExport returns the bytes of a database in which the tables are empty, and their root pages.
func EmptyExport(tables []Table, pageSize int) (image []byte, roots map[string]uint32, err error) {
	ctx := context.Background()
	pool := connect("export", "mode=memory")
	defer pool.Close()
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer conn.Close()
	_, err = conn.ExecContext(ctx, fmt.Sprintf(`PRAGMA page_size = %d; PRAGMA application_id = %d`, pageSize, exportID))
	if err != nil {
		return nil, nil, err
	}
	roots = map[string]uint32{}
	for _, t := range tables {
		var root uint32
		if err := conn.QueryRowContext(ctx, t.Definition()+`; SELECT rootpage FROM sqlite_schema WHERE name = ?`,
			t.Name).Scan(&root); err != nil {
			return nil, nil, err
		}
		roots[t.Name] = root
	}
	err = conn.Raw(func(raw any) (err error) {
		image, err = raw.(interface{ Serialize() ([]byte, error) }).Serialize()
		return err
	})
	return image, roots, err
}
