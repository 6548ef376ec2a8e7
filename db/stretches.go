package db

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"tracker/db/chunk"
	"tracker/runner/record"
)

// EachStretch calls do on one metric of many runs, a stretch at a time, with the run's index. A run's stretches
// come in order, but different runs' may come at once. The slices last only for the call.
func (d *DB) EachStretch(
	ctx context.Context, runs []Run, metric string, do func(i int, ticks []record.Tick, values []float64),
) error {
	runsPerPart := min(max(len(runs)/16, 16), 1024)
	return d.readParts(ctx, len(runs), runsPerPart, func(tx *sql.Tx, from, to int) error {
		return eachStretch(ctx, tx, runs[from:to], metric, func(i int, p chunk.Points) { do(from+i, p.Ticks, p.Values) })
	})
}

func eachStretch(ctx context.Context, tx *sql.Tx, runs []Run, metric string, do func(i int, p chunk.Points)) error {
	type reading struct {
		index   int
		from    string
		convert func(float64) float64
	}
	readings := map[int64]reading{}
	problems := problemCache{}
	var ids, outsideIDs []int64
	for i, run := range runs {
		if run.Outcome == "" {
			continue
		}
		p, err := problems.get(tx, run.ProblemID)
		if err != nil {
			return err
		}
		// Only a run from outside stores its objective, and none stores its relative gap.
		stored := func(name string) bool {
			return name != record.RelativeGap && (name != record.Objective || run.External)
		}
		if from, convert, ok := source(metric, stored, p.StartingAt(run.InitialGap)); ok {
			readings[run.ID] = reading{i, from, convert}
			ids = append(ids, run.ID)
			if run.External {
				outsideIDs = append(outsideIDs, run.ID)
			}
		}
	}
	derivedFrom := metric
	if metric == record.Objective || metric == record.RelativeGap {
		derivedFrom = record.Gap
	}
	give := func(r reading, points chunk.Points) {
		for i := 0; r.convert != nil && i < len(points.Values); i++ {
			points.Values[i] = r.convert(points.Values[i])
		}
		do(r.index, points)
	}
	fromLogs, err := column[int64](tx, `SELECT run_id FROM summaries s WHERE `+isUnpacked+` AND run_id`+inList,
		idList(outsideIDs))
	if err != nil {
		return err
	}
	repeating := prepared(tx)
	for _, id := range fromLogs {
		whole, err := sketchesOf(repeating, id, readings[id].from)
		if err != nil {
			return err
		}
		for _, s := range whole {
			give(readings[id], s.Points)
		}
		delete(readings, id)
	}
	var points chunk.Points
	return scan(tx, func(row []driver.Value) error {
		id, _ := row[0].(int64)
		data, _ := row[2].([]byte)
		r := readings[id]
		if row[1] != r.from {
			return nil
		}
		if err := points.Decode(data); err != nil {
			return blame(err, id, r.from)
		}
		give(r, points)
		return ctx.Err()
	}, `run_id, metric, data`, inRanges("chunks INDEXED BY chunks_by_run", "run_id")+` WHERE metric IN (:metric, :source)`,
		sql.Named("ranges", idRanges(ids)), sql.Named("metric", metric), sql.Named("source", derivedFrom))
}
