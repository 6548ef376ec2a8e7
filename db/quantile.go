package db

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"modernc.org/sqlite"
)

// registerQuantiles adds median(x) and quantile(x, share), which take infinities, unlike SQLite's own.
func registerQuantiles(d *sqlite.Driver) {
	start := func(sqlite.FunctionContext) (sqlite.AggregateFunction, error) { return &quantile{share: 0.5}, nil }
	d.MustRegisterFunction("median", &sqlite.FunctionImpl{NArgs: 1, Deterministic: true, MakeAggregate: start})
	d.MustRegisterFunction("quantile", &sqlite.FunctionImpl{NArgs: 2, Deterministic: true, MakeAggregate: start})
}

// quantile leaves NULL out, and interpolates linearly as NumPy does.
type quantile struct {
	share  float64
	values []float64
}

func toNumber(value driver.Value) (float64, bool) {
	switch v := value.(type) {
	case int64:
		return float64(v), true
	case float64:
		return v, true
	case string:
		x, err := strconv.ParseFloat(strings.TrimSpace(v), 64)
		return x, err == nil && !math.IsNaN(x)
	}
	return 0, false
}

func (q *quantile) Step(_ *sqlite.FunctionContext, args []driver.Value) error {
	if len(args) == 2 {
		share, ok := toNumber(args[1])
		if !ok || share < 0 || share > 1 {
			return errors.New("quantile's second argument must be a number from 0 to 1")
		}
		q.share = share
	}
	if x, ok := toNumber(args[0]); ok {
		q.values = append(q.values, x)
	} else if args[0] != nil {
		return fmt.Errorf("median and quantile take numbers, not %q", args[0])
	}
	return nil
}

func (q *quantile) WindowInverse(_ *sqlite.FunctionContext, args []driver.Value) error {
	if x, ok := toNumber(args[0]); ok {
		if i := slices.Index(q.values, x); i >= 0 {
			q.values = slices.Delete(q.values, i, i+1)
		}
	}
	return nil
}

func (q *quantile) WindowValue(*sqlite.FunctionContext) (driver.Value, error) {
	if len(q.values) == 0 {
		return nil, nil
	}
	slices.Sort(q.values)
	place, fraction := math.Modf(q.share * float64(len(q.values)-1))
	low := q.values[int(place)]
	if fraction == 0 || low == q.values[int(place)+1] {
		return low, nil
	}
	return orNull((1-fraction)*low + fraction*q.values[int(place)+1]), nil
}

func (q *quantile) Final(*sqlite.FunctionContext) {}
