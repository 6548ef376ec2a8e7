package dataset

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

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
		return float64(v.Float()), "NaN" // the text counts only if the number is NaN, which is not null
	case parquet.Double:
		return v.Double(), "NaN"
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
