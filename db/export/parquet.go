package export

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/parquet-go/parquet-go"

	"tracker/db"
)

// rowsPerGroup bounds the memory that writing and reading need.
const rowsPerGroup = 1 << 20

func startParquet(file *output, _ []db.Table) (func(db.Table) (tableWriter, error), error) {
	return func(t db.Table) (tableWriter, error) {
		w := parquet.NewGenericWriter[any](file, parquetSchema(t), parquet.Compression(&parquet.Snappy), parquet.WriteBufferSize(1<<20))
		return &parquetTable{Table: t, writer: w, columns: make([][]parquet.Value, len(t.Columns))}, nil
	}, nil
}

// parquetSchema goes through a struct type, since the library sorts the columns of any other schema.
func parquetSchema(t db.Table) *parquet.Schema {
	types := map[string]reflect.Type{"INTEGER": reflect.TypeFor[int64](), "REAL": reflect.TypeFor[float64](), "TEXT": reflect.TypeFor[string]()}
	fields := make([]reflect.StructField, len(t.Columns))
	for i, c := range t.Columns {
		tag := c.Name
		if i >= t.Key {
			tag += ",optional"
		} else if c.Type == "INTEGER" {
			tag += ",delta"
		}
		fields[i] = reflect.StructField{Name: fmt.Sprint("F", i), Type: types[c.Type], Tag: reflect.StructTag(`parquet:"` + tag + `"`)}
	}
	return parquet.NewSchema(t.Name, parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface()))
}

type parquetTable struct {
	db.Table
	writer  *parquet.GenericWriter[any]
	columns [][]parquet.Value // not yet handed to the writer
	inGroup int
}

func (t *parquetTable) Row(values []any) error {
	for c, value := range values {
		defined := 0
		if c >= t.Key && value != nil {
			defined = 1
		}
		t.columns[c] = append(t.columns[c], parquet.ValueOf(value).Level(0, defined, c))
	}
	return t.flush(1024)
}

// Iterates fills a column with nulls first, since making a value costs far more than copying one.
func (t *parquetTable) Iterates(b *db.Iterates) error {
	repeat := func(column int, value parquet.Value) []parquet.Value {
		from := len(t.columns[column])
		t.columns[column] = slices.Grow(t.columns[column], len(b.Iterations))[:from+len(b.Iterations)]
		added := t.columns[column][from:]
		for i := range added {
			added[i] = value
		}
		return added
	}
	repeat(0, parquet.Int64Value(b.RunID).Level(0, 0, 0))
	for _, iteration := range b.Iterations {
		t.columns[1] = append(t.columns[1], parquet.Int64Value(iteration).Level(0, 0, 1))
	}
	for c, values := range b.Values {
		added := repeat(2+c, parquet.NullValue().Level(0, 0, 2+c))
		for i, x := range values {
			if !math.IsNaN(x) {
				added[i] = parquet.DoubleValue(x).Level(0, 1, 2+c)
			}
		}
	}
	return t.flush(1024)
}

// flush hands the rows over once there are so many.
func (t *parquetTable) flush(rows int) error {
	if len(t.columns[0]) < rows {
		return nil
	}
	t.inGroup += len(t.columns[0])
	for c, w := range t.writer.ColumnWriters() {
		if _, err := w.WriteRowValues(t.columns[c]); err != nil {
			return err
		}
		t.columns[c] = t.columns[c][:0]
	}
	if t.inGroup < rowsPerGroup {
		return nil
	}
	t.inGroup = 0
	return t.writer.Flush()
}

func (t *parquetTable) Close() error {
	if err := t.flush(1); err != nil {
		return err
	}
	return t.writer.Close()
}
