package export

import (
	"fmt"
	"math"
	"reflect"

	"github.com/parquet-go/parquet-go"

	"tracker/db"
)

// rowsPerGroup bounds the memory that writing and reading need.
const rowsPerGroup = 1 << 20

func startParquet(file *output, _ []db.Table) (func(db.Table) (tableWriter, error), error) {
	return func(t db.Table) (tableWriter, error) {
		w := parquet.NewWriter(file, parquetSchema(t), parquet.Compression(&parquet.Snappy), parquet.WriteBufferSize(1<<20))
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
	writer  *parquet.Writer
	columns [][]parquet.Value // not yet handed to the writer
	inGroup int
}

func (t *parquetTable) add(column int, value parquet.Value) {
	defined := 0
	if column >= t.Key && !value.IsNull() {
		defined = 1
	}
	t.columns[column] = append(t.columns[column], value.Level(0, defined, column))
}

func (t *parquetTable) Row(values []any) error {
	for c, value := range values {
		t.add(c, parquet.ValueOf(value))
	}
	return t.flush(1024)
}

func (t *parquetTable) Iterates(b *db.Iterates) error {
	for _, iteration := range b.Iterations {
		t.add(0, parquet.Int64Value(b.RunID))
		t.add(1, parquet.Int64Value(iteration))
	}
	for c, values := range b.Values {
		for i := range b.Iterations {
			if len(values) == 0 || math.IsNaN(values[i]) {
				t.add(2+c, parquet.NullValue())
			} else {
				t.add(2+c, parquet.DoubleValue(values[i]))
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
