package db

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"tracker/runner/record"
)

// querier is a *sql.Tx or a *preparedTx.
type querier interface {
	Query(query string, args ...any) (*sql.Rows, error)
	QueryRow(query string, args ...any) *sql.Row
}

// preparedTx compiles each query once, which takes longer than running a small one.
type preparedTx struct {
	*sql.Tx
	statements map[string]*sql.Stmt
}

func prepared(tx *sql.Tx) *preparedTx { return &preparedTx{tx, map[string]*sql.Stmt{}} }

func (tx *preparedTx) statement(query string) (s *sql.Stmt, err error) {
	if tx.statements[query] == nil {
		tx.statements[query], err = tx.Prepare(query)
	}
	return tx.statements[query], err
}

func (tx *preparedTx) Query(query string, args ...any) (*sql.Rows, error) {
	s, err := tx.statement(query)
	if err != nil {
		return nil, err
	}
	return s.Query(args...)
}

func (tx *preparedTx) Exec(query string, args ...any) (sql.Result, error) {
	s, err := tx.statement(query)
	if err != nil {
		return nil, err
	}
	return s.Exec(args...)
}

func (tx *preparedTx) QueryRow(query string, args ...any) *sql.Row {
	s, err := tx.statement(query)
	if err != nil {
		return tx.Tx.QueryRow(query, args...) // only this can put the error in a Row
	}
	return s.QueryRow(args...)
}

// each calls do on every row of a query.
func each(tx querier, do func(*sql.Rows) error, query string, args ...any) error {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return err
	}
	return eachRow(rows, do)
}

func eachRow(rows *sql.Rows, do func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := do(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// column returns the values of a query with one column.
func column[T any](tx querier, query string, args ...any) (values []T, err error) {
	err = each(tx, func(rows *sql.Rows) error {
		var value T
		err := rows.Scan(&value)
		values = append(values, value)
		return err
	}, query, args...)
	return values, err
}

// readValue is DB.read for a function with a result.
func readValue[T any](ctx context.Context, d *DB, get func(*sql.Tx) (T, error)) (value T, err error) {
	err = d.read(ctx, func(tx *sql.Tx) error {
		value, err = get(tx)
		return err
	})
	return value, err
}

// number scans NULL as NaN. SQLite does the reverse by itself.
type number float64

func (n *number) Scan(value any) error {
	switch v := value.(type) {
	case float64:
		*n = number(v)
	case int64:
		*n = number(v)
	case nil:
		*n = number(math.NaN())
	default:
		return fmt.Errorf("%v is not a number", value)
	}
	return nil
}

func nullable(x *float64) *number { return (*number)(x) }

// storedKey scans a key.
type storedKey record.Key

func (k *storedKey) Scan(value any) error {
	bytes, _ := value.([]byte)
	if len(bytes) != len(k) {
		return fmt.Errorf("%v is not a key", value)
	}
	copy(k[:], bytes)
	return nil
}

// textList scans a JSON array of strings, or NULL.
type textList []string

func (l *textList) Scan(value any) error {
	text, _ := value.(string)
	return json.Unmarshal([]byte(cmp.Or(text, "null")), (*[]string)(l))
}

func jsonText[T int64 | string](list []T) string {
	text, _ := json.Marshal(list)
	return string(text)
}

// idList and keyList make the JSON arrays with which json_each lets one statement serve many runs.
func idList(ids []int64) string { return jsonText(append([]int64{}, ids...)) }

func keyList(keys []record.Key) string {
	text := append(make([]byte, 0, 36*len(keys)+2), '[')
	for i, key := range keys {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(hex.AppendEncode(append(text, '"'), key[:]), '"')
	}
	return string(append(text, ']'))
}

// inserter adds rows to a table many to a statement, which spares the driver's cost for each.
type inserter struct {
	tx      *sql.Tx
	into    string // "table (columns)"
	width   int
	full    *sql.Stmt
	pending []any

	onConflict string
	upsert     string // a clause to follow the rows
}

const rowsPerInsert = 32

func newInserter(tx *sql.Tx, table, columns string) *inserter {
	return &inserter{
		tx: tx, into: table + " (" + columns + ")", width: strings.Count(columns, ",") + 1, onConflict: "FAIL",
	}
}

// statement says OR FAIL by default, since a statement that may have to undo itself keeps a journal of its
// own, and any error rolls back the whole transaction anyway.
func (in *inserter) statement() string {
	row := "(?" + strings.Repeat(",?", in.width-1) + ")"
	return "INSERT OR " + in.onConflict + " INTO " + in.into + " VALUES " + row +
		strings.Repeat(","+row, len(in.pending)/in.width-1) +
		in.upsert
}

// add keeps its arguments until flush.
func (in *inserter) add(row ...any) (err error) {
	in.pending = append(in.pending, row...)
	if len(in.pending) < rowsPerInsert*in.width {
		return nil
	}
	if in.full == nil {
		if in.full, err = in.tx.Prepare(in.statement()); err != nil {
			return err
		}
	}
	_, err = in.full.Exec(in.pending...)
	in.pending = in.pending[:0]
	return err
}

func (in *inserter) flush() (err error) {
	if len(in.pending) > 0 {
		_, err = in.tx.Exec(in.statement(), in.pending...)
	}
	in.pending = in.pending[:0]
	return err
}

// inList follows a column, and takes an idList.
const inList = ` IN (SELECT value FROM json_each(?))`
