package dataset

// recordBatch holds copies of some records.
type recordBatch struct {
	records []record
	cells   []string
	bytes   int
	err     error // what follows the records
}

func (b *recordBatch) add(r record) {
	from := len(b.cells)
	b.cells = append(b.cells, r.cells...)
	b.records = append(b.records, record{line: r.line, cells: b.cells[from:]})
	for _, cell := range r.cells {
		b.bytes += len(cell) + 1
	}
}

// readAhead gives the same records of text, but splits them on another core while the caller converts their cells.
func readAhead(all records) records {
	return func(yield func(record, error) bool) {
		const batches = 4
		empty := make(chan *recordBatch, batches)
		full := make(chan *recordBatch, batches)
		for range batches {
			empty <- &recordBatch{}
		}
		go fillBatches(all, empty, full)
		defer func() {
			close(empty)
			for range full { // the file must not be read once this returns
			}
		}()
		for b := range full {
			for _, r := range b.records {
				if !yield(r, nil) {
					return
				}
			}
			if b.err != nil {
				yield(record{}, b.err)
				return
			}
			empty <- &recordBatch{records: b.records[:0], cells: b.cells[:0]}
		}
	}
}

// fillBatches ends with the records, or with the empty batches.
func fillBatches(all records, empty <-chan *recordBatch, full chan<- *recordBatch) {
	const batchBytes = 1 << 16
	defer close(full)
	b := <-empty
	for r, err := range all {
		if err != nil {
			b.err = err
			break
		}
		b.add(r)
		if b.bytes < batchBytes {
			continue
		}
		full <- b
		b = <-empty
		if b == nil {
			return
		}
	}
	full <- b
}
