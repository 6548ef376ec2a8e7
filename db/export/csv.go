package export

import (
	"bufio"
	"encoding/csv"
	"encoding/hex"
	"io"
	"math"
	"strconv"

	"tracker/db"
	"tracker/runner/support/sheet"
)

func startCSV(file *output, _ []db.Table) (func(db.Table) (tableWriter, error), error) {
	return func(t db.Table) (tableWriter, error) {
		w := newCSV(file)
		return w, w.Header(t.Names())
	}, nil
}

type csvWriter struct {
	out    *bufio.Writer
	quoted *csv.Writer // writes straight into out
	fields []string
}

func newCSV(w io.Writer) *csvWriter {
	out := bufio.NewWriterSize(w, 1<<20)
	return &csvWriter{out: out, quoted: csv.NewWriter(out)}
}

// appendNumber writes the fewest digits that give the same float64 back.
func appendNumber(text []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return text
	case math.IsInf(x, 1):
		return append(text, "inf"...)
	case math.IsInf(x, -1):
		return append(text, "-inf"...)
	case size >= 1e-4 && size < 1e15:
		return strconv.AppendFloat(text, x, 'f', -1, 64)
	}
	return strconv.AppendFloat(text, x, 'g', -1, 64)
}

// plain is a value's text; NULL is empty.
func plain(value any) string {
	switch v := value.(type) {
	case int64:
		return strconv.FormatInt(v, 10)
	case float64:
		return string(appendNumber(nil, v))
	case string:
		return v
	case []byte:
		return hex.EncodeToString(v)
	}
	return ""
}

func (w *csvWriter) Header(columns []string) error { return w.Row(asValues(columns)) }

func asValues(texts []string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return values
}

func (w *csvWriter) Row(values []any) error {
	w.fields = w.fields[:0]
	for _, value := range values {
		if text, ok := value.(string); ok {
			value = sheet.Text(text)
		}
		w.fields = append(w.fields, plain(value))
	}
	return w.quoted.Write(w.fields)
}

func (w *csvWriter) Iterates(b *db.Iterates) error {
	for i, iteration := range b.Iterations {
		line := strconv.AppendInt(w.out.AvailableBuffer(), b.RunID, 10)
		line = strconv.AppendInt(append(line, ','), iteration, 10)
		for _, values := range b.Values {
			if line = append(line, ','); len(values) > 0 {
				line = appendNumber(line, values[i])
			}
		}
		if _, err := w.out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}

func (w *csvWriter) Close() error {
	w.quoted.Flush()
	return w.quoted.Error()
}
