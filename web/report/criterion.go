package report

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"tracker/db"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// The usual ways to rank. Any other metric's name is one too.
const (
	RankBySpeed    = "speed"
	RankByTestLoss = record.TestLoss
)

// criterion is what makes a run good. The zero value is the grid's own: the cost of settling within its tolerance.
type criterion struct {
	tolerance       float64
	metric          string
	highest, atBest bool
}

var (
	namesAGain = regexp.MustCompile(`(^|[^a-z])(acc|accuracy|auc|auroc|f1|precision|recall|score|reward|r2|iou|bleu|rouge)([^a-z]|$)`)
	namesACost = regexp.MustCompile(`loss|error|gap|distance|norm|objective|perplexity|nonzeros|sharpness|passes|iterations|^rate$|(^|[^a-z])(r?mse|mae|err|nll)([^a-z]|$)`)
)

func (v View) criterion() (criterion, error) {
	c := criterion{tolerance: v.Tolerance}
	if v.Rank == "" || v.Rank == RankBySpeed || v.Rank == passesToSettle {
		return c, nil
	}
	c.metric, c.atBest, c.highest = v.Rank, v.RankAtBest, v.RankOrder == Highest
	if metric, final := strings.CutPrefix(v.Rank, "final_"); final && summarised[metric] != nil {
		c.metric = metric
	}
	if v.RankOrder != "" {
		return c, nil
	}
	name := strings.ToLower(c.metric)
	if c.highest = namesAGain.MatchString(name); c.highest == namesACost.MatchString(name) {
		return c, mistake.Errorf("the name %q does not say whether more is better: rank by its highest or its lowest", v.Rank)
	}
	return c, nil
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
	iterationsToSettle:        func(r *db.Run) float64 { return shown(r.IterationsToSettle, infinity) },
	"iterations_to_tolerance": func(r *db.Run) float64 { return shown(r.IterationsToTolerance, infinity) },
	"passes_to_tolerance":     func(r *db.Run) float64 { return shown(r.PassesToTolerance, infinity) },
}

// sign makes less better.
func (c criterion) sign() float64 {
	if c.highest {
		return -1
	}
	return 1
}

// scoresOf returns each run's value of the metric, times its sign, or NaN.
func (c criterion) scoresOf(ctx context.Context, database *db.DB, runs []db.Run) ([]float64, error) {
	scores := slices.Repeat([]float64{missing}, len(runs))
	if c.metric == "" {
		return scores, nil
	}
	if last := summarised[c.metric]; last != nil && !(c.atBest && slices.Contains(record.Metrics, c.metric)) {
		for i := range runs {
			scores[i] = c.sign() * last(&runs[i])
		}
		return scores, nil
	}
	return scores, database.EachStretch(ctx, runs, c.metric, func(i int, _ []record.Tick, values []float64) {
		if !c.atBest {
			scores[i] = c.sign() * values[len(values)-1]
			return
		}
		for _, value := range values {
			if c.sign()*value < scores[i] || math.IsNaN(scores[i]) {
				scores[i] = c.sign() * value
			}
		}
	})
}
