package db

import (
	"database/sql"
	"database/sql/driver"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"

	"tracker/runner/outside"
)

// A row of outside_batches holds up to valuesPerBatch values, of valueSize bytes each.
const (
	valueSize      = 24
	valuesPerBatch = 1 << 14
)

// logWriter adds to the logs of runs, within one transaction.
type logWriter struct{ labels, links, latest, batches *inserter }

func newLogWriter(tx *sql.Tx) logWriter {
	w := logWriter{
		labels:  newInserter(tx, "outside_labels", "run_id, tag, name, value"),
		links:   newInserter(tx, "outside_links", "run_id, kind, link"),
		latest:  newInserter(tx, "outside_series", "run_id, name, step, time, bits"),
		batches: newInserter(tx, "outside_batches", "run_id, series, data"),
	}
	w.labels.onConflict, w.links.onConflict = "REPLACE", "IGNORE"
	w.latest.upsert = ` ON CONFLICT DO UPDATE SET step = excluded.step, time = excluded.time, bits = excluded.bits
		WHERE (excluded.step, excluded.time) >= (step, time)`
	return w
}

// add takes the id of a row of outside_runs.
func (w logWriter) add(id int64, log outside.Log) (err error) {
	for _, param := range log.Params {
		err = errors.Join(err, w.labels.add(id, false, param.Key, param.Value))
	}
	for _, tag := range log.Tags {
		err = errors.Join(err, w.labels.add(id, true, tag.Key, tag.Value))
	}
	for _, link := range log.Links {
		err = errors.Join(err, w.links.add(id, link.Kind, link.Message))
	}
	for series := range outside.GroupBySeries(outside.Sort(slices.Clone(log.Values))) {
		last := series[len(series)-1]
		err = errors.Join(err, w.latest.add(id, last.Series, last.Step, last.Time, int64(math.Float64bits(last.Number))))
		for batch := range slices.Chunk(series, valuesPerBatch) {
			err = errors.Join(err, w.batches.add(id, last.Series, encodeValues(batch)))
		}
	}
	return err
}

func (w logWriter) flush() error {
	return errors.Join(w.labels.flush(), w.links.flush(), w.latest.flush(), w.batches.flush())
}

func encodeValues(values []outside.Value) []byte {
	data := make([]byte, 0, valueSize*len(values))
	for _, v := range values {
		data = binary.LittleEndian.AppendUint64(data, uint64(v.Step))
		data = binary.LittleEndian.AppendUint64(data, uint64(v.Time))
		data = binary.LittleEndian.AppendUint64(data, math.Float64bits(v.Number))
	}
	return data
}

// loggedValues are a run's values, in the order of outside.Sort, and the count of the rows that hold them.
type loggedValues struct {
	values []outside.Value
	rows   int
}

// readValues reads the rows of outside_batches that a condition picks, by run.
func readValues(tx *sql.Tx, where string, args ...any) (map[int64]loggedValues, error) {
	byRun := map[int64]loggedValues{}
	var series string
	err := scan(tx, func(row []driver.Value) error {
		id, _ := row[0].(int64)
		if name, _ := row[1].(string); name != series {
			series = strings.Clone(name)
		}
		data, _ := row[2].([]byte)
		l := byRun[id]
		l.values = slices.Grow(l.values, len(data)/valueSize)
		l.rows++
		for ; len(data) >= valueSize; data = data[valueSize:] {
			l.values = append(l.values, outside.Value{
				Series: series,
				Step:   int64(binary.LittleEndian.Uint64(data)),
				Time:   int64(binary.LittleEndian.Uint64(data[8:])),
				Number: math.Float64frombits(binary.LittleEndian.Uint64(data[16:])),
			})
		}
		byRun[id] = l
		return nil
	}, `run_id, series, data`, `outside_batches INDEXED BY outside_batches_by_run WHERE `+where, args...) // and so as they came
	for id, l := range byRun {
		byRun[id] = loggedValues{outside.Sort(l.values), l.rows}
	}
	return byRun, err
}

// scattered reports whether the values are in so many rows that it pays to write them anew.
func (l loggedValues) scattered(series int) bool { return l.rows > 2*series+len(l.values)/64 }

func rewriteValues(tx *sql.Tx, id int64, values []outside.Value) error {
	if _, err := tx.Exec(`DELETE FROM outside_batches WHERE run_id = ?`, id); err != nil {
		return err
	}
	w := newLogWriter(tx)
	return errors.Join(w.add(id, outside.Log{Values: values}), w.flush())
}
