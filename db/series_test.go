package db_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"tracker/db"
	"tracker/db/dbtest"
	"tracker/runner/record"
)

// extremes gives the minimum and maximum in each bucket of the iterations from one to another.
func extremes(s db.Series, from, to int64, buckets int) map[int][2]float64 {
	found := map[int][2]float64{}
	for i, iteration := range s.Iterations {
		if value := s.Values[i]; iteration >= from && iteration <= to && !math.IsNaN(value) {
			bucket := min(int(float64(iteration-from)*(float64(buckets)/float64(to-from))), buckets-1)
			old, seen := found[bucket]
			if !seen {
				old = [2]float64{value, value}
			}
			found[bucket] = [2]float64{min(old[0], value), max(old[1], value)}
		}
	}
	return found
}

func TestThinningKeepsEachBucketsExtremes(t *testing.T) {
	const last = 100_000
	random := rand.New(rand.NewPCG(1, 2))
	d, run := dbtest.Create(t), dbtest.Runs(0, 1)[0]
	c := dbtest.Stretch(run, record.Gap, 0, last+1, 1)
	for i := range c.Values {
		c.Values[i] = random.NormFloat64()
	}
	c.Values[77_777] = 1e300
	c.Values[5] = math.Inf(-1)
	c.Values[30_000] = math.NaN()
	dbtest.StoreOne(t, d, "first", run, last, c)
	read := func(w db.Window) db.Series { return must(d.Series(t.Context(), 1, record.Gap, w)) }
	whole := read(db.Window{})
	same(t, "whole", slices.EqualFunc(whole.Values, c.Values, func(a, b float64) bool {
		return math.Float64bits(a) == math.Float64bits(b)
	}), true)

	for range 40 {
		from := random.Int64N(last / 2)
		to := from + 1 + random.Int64N(last-from)
		buckets := 1 + random.IntN(1<<random.IntN(9))
		thin := read(db.Window{From: float64(from), To: float64(to), Buckets: buckets})
		what := fmt.Sprintf("%d to %d in %d", from, to, buckets)
		same(t, what, extremes(thin, from, to, buckets), extremes(whole, from, to, buckets))
		same(t, what+": ends", []int64{thin.Iterations[0], thin.Iterations[len(thin.Iterations)-1]}, []int64{from, to})
		same(t, what+": size", len(thin.Values) <= 4*buckets+1 && slices.IsSorted(thin.Iterations), true)
		same(t, what+": NaN", slices.Contains(thin.Iterations, 30_000), from <= 30_000 && 30_000 <= to)
		same(t, what+": by passes",
			read(db.Window{ByPasses: true, From: float64(from) / 4, To: float64(to) / 4, Buckets: buckets}), thin)
	}
	zoomed := read(db.Window{From: 4090, To: 4100, Buckets: 100})
	same(t, "zoomed", []any{zoomed.Values, zoomed.Thinned}, []any{c.Values[4090:4101], false})
	logarithmic := read(db.Window{Buckets: 100, Log: true})
	same(t, "logarithmic", []any{logarithmic.Iterations[:20], logarithmic.Thinned}, []any{whole.Iterations[:20], true})
	same(t, "outside", read(db.Window{From: 2 * last, To: math.Inf(1), Buckets: 10}).Values, nil)
}

func TestAStoredObjectiveGivesTheGap(t *testing.T) {
	d, run := dbtest.Create(t), dbtest.Runs(7, 8)[0]
	dbtest.StoreOne(t, d, "first", run, 1, dbtest.Stretch(run, record.Objective, 0, 2, 1))
	same(t, "series", must(d.Series(t.Context(), 1, record.RelativeGap, db.Window{})).Values, []float64{0.125, 0})
	same(t, "table", query(t, d, `SELECT objective, gap, relative_gap FROM iterates`), "1 0.5 0.125; 0.5 0 0")
}

func TestSeriesOfManyRunsAreThoseOfEach(t *testing.T) {
	d := filled(t, 300, 20)
	ids := make([]int64, 300)
	for i := range ids {
		ids[i] = int64(len(ids) - i)
	}
	window := db.Window{From: 3, To: 17, Buckets: 2}
	for i, series := range must(d.SeriesOfRuns(t.Context(), ids, record.RelativeGap, window)) {
		same(t, "series", series, must(d.Series(t.Context(), ids[i], record.RelativeGap, window)))
	}
	if _, err := d.SeriesOfRuns(t.Context(), append(ids, 301), record.Gap, window); !errors.Is(err, db.ErrNotFound) {
		t.Errorf("with a run that does not exist: %v", err)
	}
}
