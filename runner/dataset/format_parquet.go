package dataset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// parquetFile reads a Parquet file's columns.
type parquetFile struct {
	*parquet.File
	table  *table
	fields []parquetField // one for each of the table's columns
	room   *budget        // for unpacking, beside the table's own
}

// parquetField says where a column is stored, and how to read a value of it that is not null.
type parquetField struct {
	leaf int
	read func(parquet.Value) (number float64, text string) // nil if the column can be no feature
}

func openParquet(f *file, _ Source) (t *table, err error) {
	p := &parquetFile{room: newBudget(f.name)}
	err = shielded(f.name, func() (err error) {
		p.File, err = parquet.OpenFile(f.whole, f.whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
		return err
	})
	if err != nil {
		return nil, err
	}
	pandas := p.pandasColumns()
	l := layout{kind: "Parquet", unit: "row"}
	var types []declared
	var index []string
	for _, column := range p.Root().Columns() {
		known := pandas[column.Name()]
		if known.isIndex {
			index = append(index, tidy(column.Name()))
			continue
		}
		read, unfit := parquetReader(column)
		known.unfit = cmp.Or(known.unfit, unfit)
		l.header, types = append(l.header, column.Name()), append(types, known.declared)
		p.fields = append(p.fields, parquetField{column.Index(), read})
	}
	l.width = len(types)
	if p.table, err = newTable(f.name, l); err != nil {
		return nil, err
	}
	for j, c := range p.table.columns {
		c.declared = types[j]
	}
	if len(index) > 0 {
		p.table.note("pandas' index is not a feature: %s", list(index))
	}
	p.table.records = p.records
	return p.table, nil
}

type pandasColumn struct {
	declared
	isIndex bool
}

// pandasColumns returns what pandas noted about its columns, which Parquet's own types do not tell.
func (p *parquetFile) pandasColumns() map[string]pandasColumn {
	var noted struct {
		Index   []any `json:"index_columns"` // a column's name, or a range that is not stored
		Columns []struct {
			Name       string `json:"field_name"`
			PandasType string `json:"pandas_type"`
			NumPyType  string `json:"numpy_type"`
		}
	}
	text, _ := p.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &noted) // other programs note nothing
	columns := map[string]pandasColumn{}
	for _, c := range noted.Columns {
		column := pandasColumn{isIndex: slices.Contains(noted.Index, any(c.Name))}
		column.categorical = c.PandasType == "categorical"
		if strings.HasPrefix(c.NumPyType, "timedelta") || strings.HasPrefix(c.NumPyType, "period") {
			column.unfit = datesOrTimes
		}
		columns[c.Name] = column
	}
	return columns
}

// parquetReader returns how to read a column's values, or else what they are.
func parquetReader(column *parquet.Column) (read func(parquet.Value) (float64, string), unfit string) {
	if !column.Leaf() || column.Repeated() {
		return nil, "lists or records"
	}
	var logical format.LogicalTypeValue
	if annotation := column.Type().LogicalType(); annotation != nil {
		logical = annotation.Value
	}
	kind := column.Type().Kind()
	switch logical := logical.(type) {
	case *format.DateType, *format.TimeType, *format.TimestampType:
		return nil, datesOrTimes
	case *format.NullType:
		return func(parquet.Value) (float64, string) { return math.NaN(), "" }, ""
	case *format.DecimalType:
		return func(v parquet.Value) (float64, string) { return decimalValue(v, logical.Scale), "" }, ""
	case *format.IntType:
		if !logical.IsSigned && kind == parquet.Int32 {
			return func(v parquet.Value) (float64, string) { return float64(v.Uint32()), "" }, ""
		} else if !logical.IsSigned {
			return func(v parquet.Value) (float64, string) { return float64(v.Uint64()), "" }, ""
		}
	}
	switch kind {
	case parquet.Int96:
		return nil, datesOrTimes
	case parquet.FixedLenByteArray:
		return nil, "bytes or 16-bit floats"
	}
	return plainValue, ""
}

func plainValue(v parquet.Value) (number float64, text string) {
	switch v.Kind() {
	case parquet.Boolean:
		return math.NaN(), spellTruth(v.Boolean())
	case parquet.Int32:
		return float64(v.Int32()), ""
	case parquet.Int64:
		return float64(v.Int64()), ""
	case parquet.Float:
		return float64(v.Float()), ""
	case parquet.Double:
		return v.Double(), ""
	}
	return math.NaN(), string(v.ByteArray())
}

// decimalValue rounds a decimal as its digits would be rounded in a text file.
func decimalValue(v parquet.Value, scale int32) float64 {
	digits := new(big.Int)
	switch v.Kind() {
	case parquet.Int32:
		digits.SetInt64(int64(v.Int32()))
	case parquet.Int64:
		digits.SetInt64(v.Int64())
	default: // two's complement, big-endian
		stored := v.ByteArray()
		digits.SetBytes(stored)
		if len(stored) > 0 && stored[0] >= 0x80 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), 8*uint(len(stored))))
		}
	}
	number, _ := scanNumber(fmt.Sprintf("%de%d", digits, -scale))
	return number
}

// checkSize refuses, from the file's footer alone, what would not fit in memory.
func (p *parquetFile) checkSize(read []*tableColumn) error {
	var rows, largest float64
	for _, group := range p.Metadata().RowGroups {
		unpacked := 0.0
		for _, c := range read {
			if field := p.fields[c.number-1]; field.read != nil && field.leaf < len(group.Columns) {
				unpacked += float64(group.Columns[field.leaf].MetaData.TotalUncompressedSize)
			}
		}
		rows, largest = rows+float64(group.NumRows), max(largest, unpacked)
	}
	if err := newBudget(p.table.name).spend(wholeBytes(rows * float64(cellBytes*len(read)+rowBytes))); err != nil {
		return err
	}
	return p.room.spend(wholeBytes(largest))
}

func (p *parquetFile) records(yield func(record, error) bool) {
	read := p.table.columnsToRead()
	err := p.checkSize(read)
	line := 0
	for _, group := range p.RowGroups() {
		if err != nil {
			break
		}
		// The file holds column after column, so some rows at a time are turned round.
		width, readers := len(p.fields), make([]parquet.ValueReader, len(p.fields))
		values := make([]parquet.Value, min(1+(1<<16)/width, int(max(group.NumRows(), 0))))
		some := record{cells: make([]string, len(values)*width), numbers: make([]float64, len(values)*width)}
		for left := int(group.NumRows()); left > 0 && err == nil; left -= len(values) {
			values = values[:min(len(values), left)]
			for _, c := range read {
				if err == nil {
					err = p.readColumn(group, c.number-1, readers, values, some)
				}
			}
			for at := 0; at < len(values)*width && err == nil; at += width {
				line++
				if !yield(record{line, some.cells[at : at+width], some.numbers[at : at+width]}, nil) {
					return
				}
			}
		}
	}
	if err != nil {
		yield(record{}, err)
	}
}

// readColumn fills column j of some rows, as many as there is room for in values.
func (p *parquetFile) readColumn(group parquet.RowGroup, j int, readers []parquet.ValueReader, values []parquet.Value, rows record) error {
	field, width := p.fields[j], len(p.fields)
	if field.read == nil {
		for i := range values {
			rows.numbers[i*width+j], rows.cells[i*width+j] = math.NaN(), p.table.columns[j].unfit
		}
		return nil
	}
	for done := 0; done < len(values); {
		size := 0
		err := shielded(p.table.name, func() (err error) {
			if readers[j] == nil {
				readers[j] = parquet.NewColumnChunkValueReader(group.ColumnChunks()[field.leaf])
			}
			if size, err = readers[j].ReadValues(values[done:]); err == io.EOF {
				return io.ErrUnexpectedEOF
			}
			return err
		})
		if err != nil {
			return err
		}
		// Values last only as long as their page, so they are copied before any more are read.
		for _, value := range values[done : done+size] {
			at := done*width + j
			rows.numbers[at], rows.cells[at] = math.NaN(), ""
			if !value.IsNull() {
				rows.numbers[at], rows.cells[at] = field.read(value)
			}
			// A dictionary can repeat a long text at no cost in the file.
			if length := len(rows.cells[at]); length > longText {
				if err := p.room.spend(int64(length)); err != nil {
					return err
				}
			}
			done++
		}
	}
	return nil
}

const longText = 100
