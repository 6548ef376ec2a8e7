package starter

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/problem"
)

// shape is what the sweeps need to know of a problem's training rows.
type shape struct {
	name          string
	rows, columns float64
	entries       float64 // in a row, on average
	spread        float64 // the greatest squared length of a row, over the mean
	manyClasses   bool
}

func shapeOf(p *problem.Problem) shape {
	train := &p.Data.Train
	s := shape{name: p.Record.Name, rows: float64(train.Rows), columns: float64(train.Columns), manyClasses: p.Classes > 0}
	s.entries = float64(len(train.Values)) / s.rows
	for i := range train.Rows {
		_, values := train.Row(i)
		s.spread = max(s.spread, floats.Dot(values, values))
	}
	s.spread /= floats.Dot(train.Values, train.Values) / s.rows
	return s
}

// logRange is a range whose ends are powers of ten.
type logRange struct{ From, To, Count int }

func newLogRange(from, to, perDecade int) logRange {
	return logRange{from, to, (to-from)*perDecade + 1}
}

// sweep is a [[sweep]]. What is zero is left out of it.
type sweep struct {
	Problems      []string
	Methods       []string
	About         string
	Eta           logRange
	PerL          bool
	Betas         []float64
	Batch         int
	Schedules     []string
	WeightDecays  []float64
	EvaluateEvery int64
}

// chooseSweeps gives all the problems the same sweeps, but for the batch and the evaluations.
func chooseSweeps(shapes []shape, z size) (all []sweep) {
	for _, shared := range sharedSweeps(shapes, z) {
		var variants []sweep
		for _, s := range shapes {
			own := shared.on(s, z)
			at := slices.IndexFunc(variants, func(w sweep) bool {
				return w.Batch == own.Batch && w.EvaluateEvery == own.EvaluateEvery
			})
			if at < 0 {
				at = len(variants)
				variants = append(variants, own)
			}
			variants[at].Problems = append(variants[at].Problems, s.name)
		}
		if len(variants) == 1 {
			variants[0].Problems = nil
		}
		all = append(all, variants...)
	}
	return all
}

// sharedSweeps has ranges that reach past what works, at both ends and on every problem.
func sharedSweeps(shapes []shape, z size) []sweep {
	third := "sppam"
	smallestEta := 1e-4
	spread := 1.0
	steps := 0.0
	for _, s := range shapes {
		if s.manyClasses {
			third = "snag" // an implicit step needs a model with one output
		}
		// To get anywhere, the steps must add up to a few over the typical curvature, and momentum lengthens each.
		smallestEta = min(smallestEta, (1-slices.Max(z.betas))*s.spread*s.columns/(z.Passes*s.rows))
		spread, steps = max(spread, s.spread), max(steps, z.Passes*s.rows)
	}
	// L is that of the longest row, and most rows can take a longer step.
	largest := int(math.Ceil(math.Log10(30 * spread)))
	// Momentum that remembers a tenth of the run or more cannot settle.
	tooMuch := 1 - math.Pow(10, -max(4, math.Floor(math.Log10(steps))))
	// An adaptive step moves a weight by about η, and all of them together must cover some part of 1.
	smallestAdaptive := min(-4, int(math.Floor(math.Log10(0.3*usualBatch/steps))))

	noisy := sweep{
		Methods: []string{"sgd", "sgdm", third}, About: "plain steps on sampled rows",
		Eta: newLogRange(int(math.Floor(math.Log10(smallestEta))), largest, z.etasPerDecade), PerL: true,
		Betas: slices.Concat(z.betas, []float64{tooMuch}), Schedules: []string{"cosine"},
	}
	reduced := sweep{
		Methods: []string{"svrg", "saga", "katyusha"}, About: "these reduce the noise of sampling",
		Eta: newLogRange(-3, largest, z.etasPerDecade), PerL: true,
		Betas: slices.Concat(z.betas, []float64{0.999, tooMuch}),
	}
	adaptive := sweep{
		Methods: []string{"adamw"}, About: "a step size for each weight",
		Eta:   newLogRange(smallestAdaptive, 1, z.etasPerDecade),
		Betas: []float64{0.9}, Batch: usualBatch, Schedules: []string{"cosine"}, WeightDecays: []float64{0},
	}
	switch z.breadth {
	case wide:
		noisy.Schedules = []string{"constant", "cosine"}
		adaptive.WeightDecays = []float64{0, 0.01}
	case narrow:
		noisy.Methods = []string{"sgd", "sgdm"}
		reduced.Methods = []string{"saga"}
		reduced.Betas = nil
		reduced.About = "it reduces the noise of sampling"
	}
	if len(z.betas) == 1 {
		noisy.Betas = z.betas
	}
	if z.Passes < fewestPassesToReduce {
		return []sweep{noisy, adaptive}
	}
	return []sweep{noisy, reduced, adaptive}
}

const usualBatch = 16

// on fits a sweep to one problem.
func (w sweep) on(s shape, z size) sweep {
	const fewestStepsInPass, fewEvaluations = 20, 10
	if w.Batch > 0 {
		// Such a step moves every weight, so it may as well read that many entries.
		wanted := min(max(float64(w.Batch), 2*s.columns/s.entries), s.rows/fewestStepsInPass)
		w.Batch = 1 << int(math.Log2(max(wanted, 1)))
	}
	if z.breadth == narrow {
		w.EvaluateEvery = roundUp(z.Passes * s.rows / float64(max(w.Batch, 1)) / fewEvaluations)
	}
	return w
}

// roundUp returns the least whole number of one digit and zeros that is at least x.
func roundUp(x float64) int64 {
	unit := math.Pow10(int(math.Log10(max(x, 1))))
	return int64(math.Ceil(x/unit) * unit)
}
