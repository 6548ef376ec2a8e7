package db

import (
	"context"
	"database/sql"
	"math"

	"tracker/runner/record"
)

// Extent is a series' last value, and the lowest and highest of its finite ones. Each is NaN where there is none.
type Extent struct{ Last, Lowest, Highest float64 }

// Extents returns one metric's extent in each run. A run from outside has that of its values so far.
func (d *DB) Extents(ctx context.Context, runs []*Run, metric string) ([]Extent, error) {
	extents := make([]Extent, len(runs))
	summarised := map[int64]*Extent{}
	var summarisedIDs []int64
	var packed []Run
	var ofPacked []*Extent
	for i, run := range runs {
		extents[i] = Extent{math.NaN(), math.NaN(), math.NaN()}
		if run.External && metric != record.RelativeGap {
			summarised[run.ID] = &extents[i]
			summarisedIDs = append(summarisedIDs, run.ID)
		} else {
			packed = append(packed, *run)
			ofPacked = append(ofPacked, &extents[i])
		}
	}
	const runsPerPart = 8192
	err := d.readParts(ctx, len(summarisedIDs), runsPerPart, func(tx *sql.Tx, from, to int) error {
		take := func(id int64, s record.SeriesSummary) { *summarised[id] = Extent{s.Last, s.Lowest, s.Highest} }
		return scanSeriesSummaries(tx, take, inRanges("series_summaries", "run_id")+` WHERE name = :name`,
			sql.Named("ranges", idRanges(summarisedIDs[from:to])), sql.Named("name", metric))
	})
	if err != nil {
		return nil, err
	}
	return extents, d.EachStretch(ctx, packed, metric, func(i int, _ []record.Tick, values []float64) {
		ofPacked[i].extend(values)
	})
}

func (e *Extent) extend(values []float64) {
	e.Last = values[len(values)-1]
	for _, value := range values {
		if math.IsInf(value, 0) {
			continue
		}
		if value < e.Lowest || math.IsNaN(e.Lowest) {
			e.Lowest = value
		}
		if value > e.Highest || math.IsNaN(e.Highest) {
			e.Highest = value
		}
	}
}
