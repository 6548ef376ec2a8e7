package export

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"tracker/db"
)

// startSQLite has SQLite make the empty tables, which it then fills page by page. Rows come in the
// order of their keys, so this needs no search. That is why we write pages ourselves: an export
// is seven times faster than with INSERT.
func startSQLite(file *output, tables []db.Table) (func(db.Table) (tableWriter, error), error) {
	image, roots, err := db.EmptyExport(tables, pageSize)
	if err != nil {
		return nil, err
	}
	pages, err := newPager(file, image)
	return func(t db.Table) (tableWriter, error) {
		return &sqliteTable{Table: t, tree: newTree(pages, roots[t.Name])}, nil
	}, err
}

type sqliteTable struct {
	db.Table
	tree        *tree
	types, body []byte // the two parts of the record being made
	record      []byte
	lastKey     []any
}

// SQLite's serial types, from https://www.sqlite.org/fileformat.html#record_format.
const (
	serialNull    = 0
	serialInt64   = 6
	serialFloat64 = 7
	serialText    = 13 // plus twice the length
)

func (t *sqliteTable) integer(x int64) {
	switch {
	case x == int64(int8(x)):
		t.types, t.body = append(t.types, 1), append(t.body, byte(x))
	case x == int64(int16(x)):
		t.types, t.body = append(t.types, 2), binary.BigEndian.AppendUint16(t.body, uint16(x))
	case x == int64(int32(x)):
		t.types, t.body = append(t.types, 4), binary.BigEndian.AppendUint32(t.body, uint32(x))
	default:
		t.types, t.body = append(t.types, serialInt64), binary.BigEndian.AppendUint64(t.body, uint64(x))
	}
}

func (t *sqliteTable) real(x float64) {
	if math.IsNaN(x) {
		t.types = append(t.types, serialNull)
		return
	}
	t.types, t.body = append(t.types, serialFloat64), binary.BigEndian.AppendUint64(t.body, math.Float64bits(x))
}

// endRecord adds the record to the table. No table has the columns for a header of over 127 bytes.
func (t *sqliteTable) endRecord() error {
	t.record = append(append(append(t.record[:0], byte(1+len(t.types))), t.types...), t.body...)
	t.types, t.body = t.types[:0], t.body[:0]
	return t.tree.add(t.record)
}

// rises checks a row's key, since rows out of order would make a corrupt file.
func (t *sqliteTable) rises(key []any) error {
	order := 0
	for i := 0; i < len(t.lastKey) && order == 0; i++ {
		switch last := t.lastKey[i].(type) {
		case int64:
			order = cmp.Compare(key[i].(int64), last)
		case string:
			order = cmp.Compare(key[i].(string), last)
		}
	}
	if t.lastKey != nil && order <= 0 {
		return fmt.Errorf("the table %s has the key %v after %v", t.Name, key, t.lastKey)
	}
	t.lastKey = append(t.lastKey[:0], key...)
	return nil
}

func (t *sqliteTable) Row(values []any) error {
	if err := t.rises(values[:t.Key]); err != nil {
		return err
	}
	for _, value := range values {
		switch v := value.(type) {
		case int64:
			t.integer(v)
		case float64:
			t.real(v)
		case string:
			t.types, t.body = appendVarint(t.types, serialText+2*len(v)), append(t.body, v...)
		default:
			t.types = append(t.types, serialNull)
		}
	}
	return t.endRecord()
}

func (t *sqliteTable) Iterates(b *db.Iterates) error {
	for i, iteration := range b.Iterations {
		if i == 0 || i == len(b.Iterations)-1 {
			if err := t.rises([]any{b.RunID, iteration}); err != nil {
				return err
			}
		}
		if i > 0 && iteration <= b.Iterations[i-1] {
			return fmt.Errorf("run %d has the iteration %d after %d", b.RunID, iteration, b.Iterations[i-1])
		}
		t.integer(b.RunID)
		t.integer(iteration)
		for _, values := range b.Values {
			if len(values) == 0 {
				t.types = append(t.types, serialNull)
			} else {
				t.real(values[i])
			}
		}
		if err := t.endRecord(); err != nil {
			return err
		}
	}
	return nil
}

func (t *sqliteTable) Close() error { return t.tree.finish() }
