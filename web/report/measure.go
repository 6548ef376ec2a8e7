package report

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/stats"
)

// Colouring names a measure: one of these, or any series.
type Colouring string

const (
	ByOutcome    Colouring = "outcome"
	ByGap        Colouring = "gap"
	ByDistance   Colouring = "distance"
	ByIterations Colouring = "iterations"
	ByPasses     Colouring = "passes"
	ByRate       Colouring = "rate"
	ByShare      Colouring = "share"
	ByTestLoss   Colouring = "test_loss"
	ByLoss       Colouring = "loss" // the final objective, where no optimum is known
)

// measure is a number for each setting, which a heatmap shows as a colour and Sensitivity as a height.
type measure struct {
	reading
	name    Colouring
	title   string
	kind    measureKind
	highest bool                   // more is better
	of      func(*setting) float64 // the median; nil until a series has been read
	ofRun   func(*db.Run) float64  // nil where only a setting has a value
}

// measureKind says how a measure's values are scaled and compared.
type measureKind int

const (
	plainMeasure measureKind = iota // on a linear scale, and not compared between methods
	costMeasure                     // infinite for a run that does not converge
	errorMeasure                    // 0 at the optimum, so that ratios mean something
	valueMeasure                    // with no natural zero, so that only differences do
)

func (m measure) comparable() bool { return m.kind != plainMeasure }

// logarithmic reports whether the measure's positive values go on a log scale.
func (m measure) logarithmic() bool { return m.comparable() && !m.highest }

// summaryMeasure is one whose median each setting keeps.
func summaryMeasure(name Colouring, metric, title string, kind measureKind, of func(*setting) float64) measure {
	return measure{reading: reading{metric, Last}, name: name, title: title, kind: kind, of: of, ofRun: summarised[metric]}
}

var summaryMeasures = []measure{
	summaryMeasure(ByGap, record.RelativeGap, "final relative gap",
		errorMeasure, func(s *setting) float64 { return s.gap }),
	summaryMeasure(ByLoss, record.Objective, "final objective", valueMeasure, func(s *setting) float64 { return s.loss }),
	summaryMeasure(ByOutcome, "", "outcome", plainMeasure, (*setting).finalError),
	summaryMeasure(ByDistance, record.SquaredDistance, "final squared distance", errorMeasure,
		func(s *setting) float64 { return s.distance }),
	summaryMeasure(ByPasses, passesToSettle, "passes to settle", costMeasure,
		func(s *setting) float64 { return s.passes }),
	summaryMeasure(ByIterations, iterationsToSettle, "iterations to settle", costMeasure,
		func(s *setting) float64 { return s.iterations }),
	summaryMeasure(ByRate, "rate", "measured rate per iteration", plainMeasure,
		func(s *setting) float64 { return s.rate }),
	{name: ByShare, title: "share of seeds converged", highest: true, of: (*setting).shareConverged},
	summaryMeasure(ByTestLoss, record.TestLoss, "final test loss", valueMeasure,
		func(s *setting) float64 { return s.testLoss }),
}

// Colourings lists the names of the measures that are not just a series.
func Colourings() []string {
	return lists.Map(summaryMeasures, func(m measure) string { return string(m.name) })
}

// has reports whether the problem's runs can have one of the summaryMeasures.
func (p *problemRuns) has(m measure) bool {
	switch m.name {
	case ByOutcome:
		return true
	case ByTestLoss:
		return p.hasTestLoss && p.record != nil
	case ByLoss:
		return p.record != nil && (!p.hasGap || p.network())
	case ByDistance, ByRate:
		return p.hasGap && !p.network()
	}
	return p.hasGap
}

// measures is those that a problem's runs can have, the default first: that which ranks them, if a metric does.
func (e *experiment) measures(ctx context.Context, p *problemRuns) ([]measure, error) {
	series, err := e.series.seriesOf(ctx, p)
	offered := lists.Filter(summaryMeasures, p.has)
	for _, metric := range series {
		if !slices.ContainsFunc(offered, func(m measure) bool { return m.metric == metric }) {
			offered = append(offered, e.seriesMeasure(p, metric, offered))
		}
	}
	if i := slices.IndexFunc(offered, func(m measure) bool {
		return m.metric == p.rankMetric.metric
	}); i > 0 && p.hasScores {
		offered = slices.Concat(offered[i:i+1], offered[:i], offered[i+1:])
	}
	return offered, err
}

func (e *experiment) seriesMeasure(p *problemRuns, metric string, others []measure) measure {
	m := measure{reading: reading{metric, Last}, name: Colouring(metric), kind: valueMeasure}
	m.title = m.reading.title()
	m.highest = betterEnd(metric, e.deciding) == Highest
	if metric == p.rankMetric.metric {
		m.highest = p.rankMetric.highest
	}
	if slices.ContainsFunc(others, func(other measure) bool { return other.name == m.name }) {
		m.name = Colouring(m.formula())
	}
	if p.record != nil && (metric == record.Gap || metric == record.RelativeGap) {
		m.kind = errorMeasure
	}
	return m
}

// spellings lets a measure be named by its column in the export.
var spellings = map[string]string{
	"final_gap": record.RelativeGap, "passes_to_tolerance": passesToSettle, "iterations_to_tolerance": iterationsToSettle,
}

// A measure's name and its metric can differ, and either finds it.
// A heatmap tries names first, and Sensitivity metrics.
func byName(m measure) string   { return string(m.name) }
func byMetric(m measure) string { return cmp.Or(m.metric, string(m.name)) }

// findMeasure is the index of the one that is asked for, or -1.
func findMeasure(offered []measure, asked string, preferred func(measure) string) int {
	names := []string{asked, spellings[asked]}
	if asked == string(ByLoss) || asked == record.Objective {
		names = append(names, record.Objective, outside.LossAmong(lists.Map(offered, byMetric)))
	}
	for _, name := range names {
		for _, key := range []func(measure) string{preferred, byName, byMetric} {
			if i := slices.IndexFunc(offered, func(m measure) bool { return key(m) == name }); i >= 0 {
				return i
			}
		}
	}
	return -1
}

// takenAt is the measure at one value of its series. By default that is the last, or the one that ranks the
// problem's runs.
func (m measure) takenAt(at string, p *problemRuns) measure {
	switch {
	case at == "" && m.metric == p.rankMetric.metric:
		at = p.rankMetric.at
	case at == Best && m.highest:
		at = Highest
	case at == Best:
		at = Lowest
	}
	if m.hasSeries() && at != "" && at != Last {
		m.at = at
		m.of = nil
		m.title = m.reading.title()
	}
	return m
}

func (m measure) hasSeries() bool { return m.metric != "" && isSeries(m.metric) }

// read makes a measure ready for some settings.
func (e *experiment) read(ctx context.Context, m measure, settings []*setting) (measure, error) {
	if m.of != nil {
		return m, nil
	}
	var runs []*db.Run
	for _, s := range settings {
		runs = append(runs, s.runs...)
	}
	values, err := m.values(ctx, e.series, runs)
	if err != nil {
		return m, err
	}
	byRun := make(map[*db.Run]float64, len(runs))
	for i, run := range runs {
		byRun[run] = values[i]
	}
	m.ofRun = func(run *db.Run) float64 { return byRun[run] }
	m.of = func(s *setting) float64 {
		values := m.seeds(s)
		if s.outcome != Diverged && len(values) == s.diverged {
			return num.Missing
		}
		return stats.Median(values)
	}
	return m, nil
}

// seeds is the values of a setting's runs that have one. A run that diverged has the worst.
func (m measure) seeds(s *setting) (values []float64) {
	for _, run := range s.runs {
		value := m.ofRun(run)
		if run.Outcome == record.Diverged {
			value = sign(m.highest) * num.Infinity
		}
		if !math.IsNaN(value) {
			values = append(values, value)
		}
	}
	return values
}
