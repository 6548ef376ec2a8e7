package db

import (
	"cmp"
	"database/sql"
	"math"
	"slices"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// unpacker gives the rows of a packed table for one run or problem at a time.
type unpacker interface {
	// start begins the rows of a run or problem. It may give rows outside within too.
	start(id int64, within span) error
	// advance moves to the next row, if there is one.
	advance() (bool, error)
	value(column int) any
	close()
}

// packedTable is a table that is unpacked as it is read.
type packedTable struct {
	Table
	parents string // a query for the ids that its first column can hold
	open    func(*Snapshot) (unpacker, error)
}

var packedTables = []packedTable{
	{IteratesTable, `SELECT id FROM main.runs`, func(s *Snapshot) (unpacker, error) {
		reader, err := newIterateReader(s.chunks, s.problems)
		return &iterateRows{iterateReader: reader}, err
	}},
	{metricsTable, `SELECT id FROM planned_runs p
		WHERE setup_id IN (SELECT id FROM setups WHERE external OR method_id IN (SELECT id FROM main.methods WHERE logs))
		AND EXISTS (SELECT 1 FROM main.runs r WHERE r.id = p.id)`, func(s *Snapshot) (unpacker, error) {
		return &metricRows{tx: s.chunks}, nil
	}},
	{optimaTable, `SELECT problem_id AS id FROM packed_optima`, func(s *Snapshot) (unpacker, error) {
		return &optimumRows{tx: s.chunks, experimentID: s.experimentID}, nil
	}},
}

func orNull(x float64) any {
	if math.IsNaN(x) {
		return nil
	}
	return x
}

type iterateRows struct {
	*iterateReader
	within  span
	whole   int64 // the reader's rows are whole from this iteration
	present *Iterates
	row     int
}

// start goes on from the present rows where it can: a join on iteration asks for one after another.
func (r *iterateRows) start(id int64, within span) error {
	r.within = within
	r.row = -1
	b := r.present
	if b != nil && b.RunID == id && within.from >= max(r.whole, b.Iterations[0]) &&
		within.from <= b.Iterations[len(b.Iterations)-1] {
		return nil
	}
	// Starting a little early costs about nothing, and serves a join that goes backwards.
	r.present = nil
	r.whole = within.from &^ (record.ChunkLength - 1)
	return r.iterateReader.start(id, r.whole)
}

func (r *iterateRows) advance() (_ bool, err error) {
	for r.row++; ; r.row = 0 {
		if b := r.present; b != nil {
			if r.row == 0 {
				r.row, _ = slices.BinarySearch(b.Iterations, r.within.from)
			}
			if r.row < len(b.Iterations) {
				return b.Iterations[r.row] <= r.within.to, nil
			}
		}
		r.present, err = r.next()
		if r.present == nil {
			return false, err
		}
	}
}

func (r *iterateRows) value(column int) any {
	switch {
	case column == 0:
		return r.present.RunID
	case column == 1:
		return r.present.Iterations[r.row]
	case len(r.present.Values[column-2]) == 0:
		return nil
	}
	return orNull(r.present.Values[column-2][r.row])
}

type metricRows struct {
	tx     *sql.Tx
	runID  int64
	rows   *chunkRows
	points chunk.Points
	row    int
}

func (r *metricRows) start(id int64, _ span) (err error) {
	r.close()
	r.runID = id
	r.points = r.points.Slice(0, 0)
	if fromLog, err := unpacked(r.tx, id); err != nil {
		return err
	} else if fromLog {
		r.rows, err = packOnTheSpot(r.tx, id, func(metric string) bool { return !slices.Contains(record.Metrics, metric) })
		return err
	}
	r.rows = &chunkRows{}
	r.rows.rows, err = r.tx.Query(`SELECT metric, data FROM chunks
		WHERE run_id = ? AND metric NOT IN (SELECT value FROM json_each(?)) ORDER BY metric, first_iteration`,
		id, jsonText(record.Metrics))
	return blame(err, id, "")
}

func (r *metricRows) advance() (bool, error) {
	r.row++
	if r.row < len(r.points.Ticks) {
		return true, nil
	}
	if !r.rows.next() {
		return false, blame(r.rows.err, r.runID, "")
	}
	r.row = 0
	err := r.points.Decode(r.rows.data)
	return err == nil, blame(err, r.runID, r.rows.metric)
}

func (r *metricRows) value(column int) any {
	switch column {
	case 0:
		return r.runID
	case 1:
		return r.rows.metric
	case 2:
		return r.points.Ticks[r.row].Iteration
	}
	return orNull(r.points.Values[r.row])
}

func (r *metricRows) close() { r.rows.close() }

type optimumRows struct {
	tx           *sql.Tx
	experimentID int64
	problemID    int64
	weights      []record.Weight
	row          int
}

func (r *optimumRows) start(id int64, _ span) (err error) {
	r.problemID = id
	r.row = -1
	r.weights = nil
	if stored, err := column[int64](r.tx, `SELECT 1 FROM packed_optima WHERE problem_id = ?`, id); len(stored) == 0 {
		return err
	}
	r.weights, err = readOptimum(r.tx, id, r.experimentID)
	slices.SortFunc(r.weights, func(a, b record.Weight) int { return cmp.Compare(a.Feature, b.Feature) })
	return err
}

func (r *optimumRows) advance() (bool, error) {
	r.row++
	return r.row < len(r.weights), nil
}

func (r *optimumRows) value(column int) any {
	w := &r.weights[r.row]
	switch {
	case column == 0:
		return r.problemID
	case column == 1:
		return w.Feature
	case column == 3:
		return orNull(w.Total())
	case w.Name == "":
		return nil
	}
	return w.Name
}

func (r *optimumRows) close() {}
