package report

import (
	"cmp"
	"errors"
	"regexp"
	"strings"

	"tracker/runner/outside"
	"tracker/runner/support/mistake"
)

// RankBySpeed is the usual way to rank. Any metric's name is another.
const RankBySpeed = "speed"

// criterion is what a reader has said makes a run good. The zero value is the grid's own, the cost of settling within
// its tolerance, and for runs from outside that have no gap, their deciding metric.
type criterion struct {
	tolerance float64
	metric    string
	atBest    bool
	order     string // Highest or Lowest is best; "" if the metric says
}

func (v View) criterion() criterion {
	c := criterion{tolerance: v.Tolerance, metric: v.Rank, atBest: v.RankAtBest, order: v.RankOrder}
	if metric, final := strings.CutPrefix(v.Rank, "final_"); final && summarised[metric] != nil {
		c.metric = metric
	}
	if c.metric == RankBySpeed || c.metric == passesToSettle {
		c.metric = ""
	}
	return c
}

// rankMetric is the reading that ranks a problem's runs. Without a metric, the cost of settling does.
type rankMetric struct {
	reading
	highest bool // more is better
}

var errNoOrder = errors.New("the metric has no better end")

// rankMetric takes the metric to use where the criterion has none, and the one that decides the experiment's runs
// from outside.
func (c criterion) rankMetric(usual string, deciding outside.Metric) (rankMetric, error) {
	metric := cmp.Or(c.metric, usual)
	if metric == "" {
		return rankMetric{}, nil
	}
	order := cmp.Or(c.order, betterEnd(metric, deciding))
	if order == "" {
		return rankMetric{}, mistake.OfKind(errNoOrder,
			"the name %q does not say whether more is better: rank by its highest or its lowest", metric)
	}
	d := rankMetric{reading{metric, Last}, order == Highest}
	if c.atBest {
		d.at = order
	}
	return d, nil
}

// ownCosts are the words of tracker's own metrics that no training script uses for a loss.
var ownCosts = regexp.MustCompile(`(^|_)(norm|nonzeros|sharpness|passes|iterations)(_|$)|^rate$`)

// betterEnd is Highest or Lowest, or "" for a name that does not say.
func betterEnd(metric string, deciding outside.Metric) string {
	highest, known := outside.MoreIsBetter(metric)
	if metric == deciding.Name {
		highest, known = deciding.Highest, true
	}
	switch {
	case highest:
		return Highest
	case known || ownCosts.MatchString(metric):
		return Lowest
	}
	return ""
}

// sign makes less better.
func sign(highest bool) float64 {
	if highest {
		return -1
	}
	return 1
}
