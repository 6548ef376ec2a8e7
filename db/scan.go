package db

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"errors"
	"sync"
	"sync/atomic"

	"modernc.org/sqlite"
)

// takers holds the function of each scan that is under way, under a number that SQL can name.
var (
	takers    sync.Map
	lastTaker atomic.Int64
)

// tracker_take(taker, row...) hands a row to one of those.
func init() {
	sqlite.MustRegisterFunction("tracker_take", &sqlite.FunctionImpl{
		NArgs: -1, VolatileArgs: true,
		Scalar: func(_ *sqlite.FunctionContext, args []driver.Value) (driver.Value, error) {
			if len(args) > 0 {
				number, _ := args[0].(int64)
				if take, found := takers.Load(number); found {
					return nil, take.(func([]driver.Value) error)(args[1:])
				}
			}
			return nil, errors.New("tracker_take is for tracker's own use")
		},
	})
}

// scan calls take on each row of SELECT columns FROM from. take must not use tx, nor keep the row, whose text and
// bytes are SQLite's own.
//
// Use each unless there are very many rows. With rows.Scan, loading 100,000 runs takes 1.5 times the processor time,
// and finding which are finished 1.7 times. The times of a first page and of a repeated grid in docs/performance.md
// rest on those two.
func scan(tx *sql.Tx, take func(row []driver.Value) error, columns, from string, args ...any) error {
	var failed error
	number := lastTaker.Add(1)
	takers.Store(number, func(row []driver.Value) error {
		failed = take(row)
		return failed
	})
	defer takers.Delete(number)
	// Under count, min or max, SQLite would ignore the order of a subquery.
	_, err := tx.Exec(`SELECT sum(tracker_take(?, `+columns+`)) FROM `+from, append([]any{number}, args...)...)
	return cmp.Or(failed, err)
}
