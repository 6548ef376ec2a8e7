package db

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"slices"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// Snapshot is the public Tables as they stood at one moment. It is for one goroutine, and writers
// cannot shorten the WAL until it is closed.
type Snapshot struct {
	db           *DB
	ctx          context.Context // for the virtual tables, which SQLite calls without one
	pool         *sql.DB
	conn         *sql.Conn // runs users' SQL
	chunks       *sql.Tx   // feeds the virtual tables while conn is in a statement
	problems     map[int64]*record.Problem
	experimentID int64 // whose names the optima bear; 0 for none
	failure      error // a virtual table's, of which SQLite passes on only the text
}

// Snapshot begins a snapshot, whose work ends with ctx.
func (d *DB) Snapshot(ctx context.Context) (*Snapshot, error) {
	s := &Snapshot{db: d, ctx: ctx, problems: map[int64]*record.Problem{}}
	if err := s.begin(); err != nil {
		s.Close()
		return nil, d.explain(err)
	}
	return s, nil
}

func (s *Snapshot) begin() (err error) {
	own := &sqlite.Driver{}
	registerQuantiles(own)
	var views strings.Builder
	for _, packed := range packedTables {
		table := &virtualTable{packed, s}
		if err := own.RegisterModule("unpack_"+table.Name, table); err != nil {
			return err
		}
		views.WriteString(table.view())
	}
	for _, t := range Tables {
		if _, packed := findPacked(t); !packed {
			views.WriteString(`CREATE TEMP VIEW ` + t.Name + ` AS SELECT ` +
				strings.Join(t.Names(), ", ") + ` FROM main.` + t.Name + `;`)
		}
	}
	options := "mode=ro&" + briefWait
	if s.db.reading == frozenOptions {
		options = frozenOptions
	}
	source := connector{driver: own, address: address(s.db.path, options)}
	if s.db.copy != nil {
		source = s.db.copy.connector(own, "")
	}
	s.pool = sql.OpenDB(source)
	if err := s.db.whileBusy(s.ctx, forWriter, s.lock); err != nil {
		return err
	}
	if _, err := s.conn.ExecContext(s.ctx, views.String()+`PRAGMA query_only = 1; SELECT count FROM changes`); err != nil {
		return err
	}
	// This begins later than conn's, so it has every run that conn can ask for.
	if s.chunks, err = s.db.beginRead(s.ctx); err != nil {
		return err
	}
	problems, err := selectProblems(s.chunks, ownDescription, "problems p")
	if err != nil {
		return err
	}
	for i, p := range problems {
		s.problems[p.ID] = &problems[i]
	}
	// Even a read-only connection lets ATTACH and VACUUM INTO write files.
	if _, err := sqlite.Limit(s.conn, sqlite3.SQLITE_LIMIT_ATTACHED, 0); err != nil {
		return err
	}
	return s.conn.Raw(func(conn any) error { return conn.(sqlite.AuthorizerRegisterer).RegisterAuthorizer(authorize) })
}

// lock begins conn's transaction.
func (s *Snapshot) lock() (err error) {
	if s.conn == nil {
		if s.conn, err = s.pool.Conn(s.ctx); err != nil {
			return err
		}
	}
	if _, err = s.conn.ExecContext(s.ctx, `BEGIN;`+s.db.lockForReading()); err != nil {
		s.conn.ExecContext(s.ctx, `ROLLBACK`)
	}
	return err
}

func findPacked(t Table) (packedTable, bool) {
	i := slices.IndexFunc(packedTables, func(p packedTable) bool { return p.Name == t.Name })
	return packedTables[max(i, 0)], i >= 0
}

// authorize keeps users' SQL from changing the connection, whose being read-only does the rest.
func authorize(action sqlite.AuthorizerActionCode, name, _, _, _ string) sqlite.AuthorizerReturnCode {
	harmless := []string{"table_info", "table_xinfo", "table_list", "function_list", "integrity_check", "quick_check"}
	switch action {
	case sqlite.AuthAttach, sqlite.AuthTransaction, sqlite.AuthSavepoint:
		return sqlite.AuthorizerDeny
	case sqlite.AuthPragma:
		if !slices.Contains(harmless, strings.ToLower(name)) {
			return sqlite.AuthorizerDeny
		}
	}
	return sqlite.AuthorizerOK
}

// Close ends the snapshot.
func (s *Snapshot) Close() {
	if s.conn != nil {
		s.conn.Close()
	}
	if s.pool != nil {
		s.pool.Close()
	}
	if s.chunks != nil {
		s.chunks.Rollback()
	}
}

func (s *Snapshot) remember(err error) error {
	if err != nil {
		s.failure = err
	}
	return err
}

// RowWriter takes the result of a query. A value is nil, int64, float64, string or []byte.
type RowWriter interface {
	Header(columns []string) error
	Row(values []any) error // values lasts only for the call
}

// Query runs SQL that only reads.
func (s *Snapshot) Query(query string, out RowWriter, args ...any) error {
	s.failure = nil
	rows, err := s.conn.QueryContext(s.ctx, query, args...)
	if err != nil {
		return s.explain(err)
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return s.explain(err)
	}
	if err := out.Header(columns); err != nil {
		return err
	}
	values := make([]any, len(columns))
	fields := make([]any, len(columns))
	for i := range values {
		fields[i] = &values[i]
	}
	for rows.Next() {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		if err := out.Row(values); err != nil {
			return err
		}
	}
	return s.explain(rows.Err())
}

// explain tells the user's mistakes in SQL from the database's failures.
func (s *Snapshot) explain(err error) error {
	switch {
	case err == nil:
		return nil
	case s.ctx.Err() != nil:
		return s.ctx.Err()
	case s.failure != nil:
		return s.db.explain(s.failure)
	case hasCode(err, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_AUTH), strings.Contains(err.Error(), "because it is a view"):
		return mistake.Errorf("the tables are read-only here; to change a copy of them, use 'tracker export FILE.sqlite'")
	case errors.As(err, new(*sqlite.Error)) &&
		!hasCode(err, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_MISMATCH, sqlite3.SQLITE_TOOBIG):
		return s.db.explain(err)
	}
	message := regexp.MustCompile(`^SQL logic error: | \(\d+\)$`).ReplaceAllString(err.Error(), "")
	if strings.HasPrefix(message, "no such table") {
		message += "; the tables are " + TableNames()
	} else if strings.HasPrefix(message, "no such column") {
		message += "; put text in 'single quotes', and see 'tracker sql --help' for the columns"
	}
	return mistake.Errorf("%s", message)
}
