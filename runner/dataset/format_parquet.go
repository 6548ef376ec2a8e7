package dataset

import (
	"cmp"
	"math"

	"github.com/parquet-go/parquet-go"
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
		l.header = append(l.header, column.Name())
		types = append(types, known.declared)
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
		rows += float64(group.NumRows)
		largest = max(largest, unpacked)
	}
	if err := newBudget(p.table.name).spend(wholeBytes(rows * float64(cellBytes*len(read)+rowBytes))); err != nil {
		return err
	}
	return p.room.spend(wholeBytes(largest))
}

func (p *parquetFile) records(yield func(record, error) bool) {
	read := p.table.columnsToRead()
	if err := p.checkSize(read); err != nil {
		yield(record{}, err)
		return
	}
	width := len(p.fields)
	line := 0
	step := 1 + (1<<16)/width
	b := &parquetBatch{parquetFile: p, values: make([]parquet.Value, step)}
	b.cells = make([]string, step*width)
	b.numbers = make([]float64, step*width)
	for _, b.group = range p.RowGroups() {
		b.readers = make([]parquet.ValueReader, width)
		for left := int(b.group.NumRows()); left > 0; left -= step {
			rows := min(step, left)
			for _, c := range read {
				if err := b.readColumn(c, rows); err != nil {
					yield(record{}, err)
					return
				}
			}
			for at := 0; at < rows*width; at += width {
				line++
				if !yield(record{line, b.cells[at : at+width], b.numbers[at : at+width]}, nil) {
					return
				}
			}
		}
	}
}

// parquetBatch turns some of a row group's values, which lie column after column, into rows.
type parquetBatch struct {
	*parquetFile
	group   parquet.RowGroup
	readers []parquet.ValueReader // by column
	values  []parquet.Value
	cells   []string
	numbers []float64
}

// readColumn fills one column of the next rows.
func (b *parquetBatch) readColumn(c *tableColumn, rows int) error {
	j := c.number - 1
	width := len(b.fields)
	if b.fields[j].read == nil {
		for i := range rows {
			b.numbers[i*width+j] = math.NaN()
			b.cells[i*width+j] = c.unfit
		}
		return nil
	}
	for at := j; rows > 0; {
		values, err := b.nextValues(j, rows)
		if err != nil {
			return err
		}
		for _, value := range values {
			number := math.NaN()
			text := ""
			if !value.IsNull() {
				number, text = b.fields[j].read(value)
			}
			// A dictionary can repeat a long text at no cost in the file.
			if len(text) > longText {
				if err := b.room.spend(int64(len(text))); err != nil {
					return err
				}
			}
			b.numbers[at] = number
			b.cells[at] = text
			at += width
		}
		rows -= len(values)
	}
	return nil
}

const longText = 100

// nextValues returns at least one of column j's values. They hold until the next call.
func (b *parquetBatch) nextValues(j, most int) ([]parquet.Value, error) {
	size := 0
	err := shielded(b.table.name, func() (err error) {
		if b.readers[j] == nil {
			b.readers[j] = parquet.NewColumnChunkValueReader(b.group.ColumnChunks()[b.fields[j].leaf])
		}
		size, err = b.readers[j].ReadValues(b.values[:most])
		return err
	})
	return b.values[:size], err
}
