package tables

import (
	"bytes"
	"encoding/json"
	"io"

	"tracker/web/report/lists"
)

// Records is rows of exact values, for programs to read. CSV and JSON have the same fields.
type Records struct {
	names []string
	rows  [][]any
}

// RecordField is a field of a record.
type RecordField[Row any] struct {
	Name  string
	Value func(Row) any
}

// NewRecords has a record for each row.
func NewRecords[Row any](rows []Row, fields []RecordField[Row]) Records {
	return Records{
		names: lists.Map(fields, func(f RecordField[Row]) string { return f.Name }),
		rows: lists.Map(rows, func(row Row) []any {
			return lists.Map(fields, func(f RecordField[Row]) any { return f.Value(row) })
		}),
	}
}

// WriteCSV writes a line for each record.
func WriteCSV(w io.Writer, r Records) error {
	table := NewCSV(w, lists.Map(r.names, func(name string) any { return name })...)
	for _, row := range r.rows {
		table.Add(row...)
	}
	return table.Close()
}

// WriteJSON writes a list of objects, whose fields keep their order.
func WriteJSON(w io.Writer, r Records) error {
	objects := make([]json.RawMessage, len(r.rows))
	for i, row := range r.rows {
		fields := make([][]byte, len(row))
		for j, value := range row {
			text, err := json.Marshal(value)
			if err != nil {
				return err
			}
			fields[j] = append([]byte(`"`+r.names[j]+`":`), text...)
		}
		objects[i] = append(append([]byte("{"), bytes.Join(fields, []byte(","))...), '}')
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(objects)
}
