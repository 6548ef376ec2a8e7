package tables

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"math"
	"strconv"
	"strings"

	"tracker/runner/support/sheet"
	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// CSV writes CSV in which words stay words.
type CSV struct {
	*csv.Writer
	row []string
}

// NewCSV writes the header.
func NewCSV(w io.Writer, header ...any) *CSV {
	s := &CSV{Writer: csv.NewWriter(w)}
	s.Add(header...)
	return s
}

// Add writes a row. A missing number is an empty cell, and an infinite one is "inf".
func (s *CSV) Add(cells ...any) {
	s.row = s.row[:0]
	for _, cell := range cells {
		s.row = append(s.row, CSVCell(cell))
	}
	_ = s.Write(s.row) // Close reports the error
}

// CSVCell writes a value exactly. One of an unknown type, such as nil, is empty.
func CSVCell(cell any) string {
	switch v := cell.(type) {
	case string:
		return sheet.Text(v)
	case json.RawMessage:
		return string(v)
	case []num.Number:
		return strings.Join(lists.Map(v, func(n num.Number) string { return CSVCell(n) }), " ")
	case interface{ Cell() any }: // a type that knows its own plain value
		return CSVCell(v.Cell())
	case num.Number:
		return CSVCell(float64(v))
	case float64:
		switch {
		case math.IsNaN(v):
			return ""
		case math.IsInf(v, 0):
			return strings.TrimPrefix(strings.ToLower(num.Exact(v)), "+")
		}
		return num.Exact(v)
	case int:
		return strconv.Itoa(v)
	case int64:
		return strconv.FormatInt(v, 10)
	case bool:
		return strconv.FormatBool(v)
	}
	return ""
}

// Close reports the first error in writing.
func (s *CSV) Close() error {
	s.Flush()
	return s.Error()
}
