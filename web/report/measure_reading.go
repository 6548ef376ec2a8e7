package report

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"tracker/db"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// Which value of a series stands for its run. Best is the Lowest or the Highest, whichever is better.
const (
	Last    = "last"
	Lowest  = "lowest"
	Highest = "highest"
	Best    = "best"
)

// reading is one number of each run: a metric's Last, Lowest or Highest value.
type reading struct{ metric, at string }

var metricTitles = map[string]string{
	record.BatchLoss: "batch loss", record.SquaredDistance: "squared distance to the optimum",
	record.Gap: "gap, F(x) − F*", record.RelativeGap: "relative gap", record.TestLoss: "test loss",
	record.TestError: "test error", record.GradientNorm: "gradient norm", record.Nonzeros: "non-zero weights",
}

func metricTitle(name string) string { return cmp.Or(metricTitles[name], name) }

func (r reading) title() string {
	switch {
	case !isSeries(r.metric):
		return r.metric
	case r.at == Last:
		return "final " + metricTitle(r.metric)
	}
	return r.at + " " + metricTitle(r.metric)
}

// formula is the reading as a filter or a column names it: "max(val_acc)".
func (r reading) formula() string {
	return map[string]string{Last: "last", Lowest: "min", Highest: "max"}[r.at] + "(" + r.metric + ")"
}

var wholeFormula = regexp.MustCompile(`^(last|min|max|best)\((.+)\)$`)

// parseReading takes a bare name for its last value. What it gives may be at Best.
func parseReading(text string) reading {
	parts := wholeFormula.FindStringSubmatch(text)
	if parts == nil {
		return reading{text, Last}
	}
	return reading{parts[2], map[string]string{"last": Last, "min": Lowest, "max": Highest, "best": Best}[parts[1]]}
}

const (
	passesToSettle     = "passes_to_settle"
	iterationsToSettle = "iterations_to_settle"
)

// summarised gives the metrics whose last value is in a run's summary. A cost that was never reached is infinite.
var summarised = map[string]func(*db.Run) float64{
	record.Objective:          func(r *db.Run) float64 { return r.FinalObjective },
	record.Gap:                func(r *db.Run) float64 { return r.FinalGap },
	record.RelativeGap:        func(r *db.Run) float64 { return r.FinalRelativeGap },
	record.SquaredDistance:    func(r *db.Run) float64 { return r.FinalSquaredDistance },
	record.TestLoss:           func(r *db.Run) float64 { return r.FinalTestLoss },
	record.TestError:          func(r *db.Run) float64 { return r.FinalTestError },
	"rate":                    func(r *db.Run) float64 { return r.Rate },
	passesToSettle:            func(r *db.Run) float64 { return num.Or(r.PassesToSettle, num.Infinity) },
	iterationsToSettle:        func(r *db.Run) float64 { return num.Or(r.IterationsToSettle, num.Infinity) },
	"iterations_to_tolerance": func(r *db.Run) float64 { return num.Or(r.IterationsToTolerance, num.Infinity) },
	"passes_to_tolerance":     func(r *db.Run) float64 { return num.Or(r.PassesToTolerance, num.Infinity) },
}

// isSeries is false of the metrics that a run has only one value of, such as its costs.
func isSeries(metric string) bool {
	return summarised[metric] == nil || slices.Contains(record.Metrics, metric)
}

// extentSource is a database, or a cache of one.
type extentSource interface {
	Extents(ctx context.Context, runs []*db.Run, metric string) ([]db.Extent, error)
}

// values has one for each run, which is NaN where the run lacks the metric.
func (r reading) values(ctx context.Context, source extentSource, runs []*db.Run) ([]float64, error) {
	if last := summarised[r.metric]; last != nil && (r.at == Last || !isSeries(r.metric)) {
		return lists.Map(runs, last), nil
	}
	extents, err := source.Extents(ctx, runs, r.metric)
	return lists.Map(extents, func(e db.Extent) float64 {
		switch r.at {
		case Lowest:
			return e.Lowest
		case Highest:
			return e.Highest
		}
		return e.Last
	}), err
}
