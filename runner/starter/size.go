package starter

import (
	"math"
	"slices"

	"tracker/db"
	"tracker/runner"
)

const (
	// wantedSeconds is of one core, confirmation included. It is short of two minutes by the estimate's error.
	wantedSeconds = 78
	wantedBytes   = 200e6

	// A snapshot alone costs a pass.
	fewestPassesToReduce = 3
)

// detail is how finely a grid searches.
type detail struct {
	Seeds         int
	etasPerDecade int
	betas         []float64
	breadth       breadth
	fewestPasses  float64 // that are worth more than this much detail
}

// breadth is how many things a grid tries beside η and β.
type breadth int

const (
	narrow breadth = iota // four methods, seldom evaluated
	medium                // seven methods
	wide                  // also a constant η beside a falling one, and AdamW with and without weight decay
)

// details are in order, from the finest.
var details = []detail{
	{3, 3, []float64{0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99}, wide, 50},
	{2, 3, []float64{0, 0.5, 0.8, 0.9, 0.99}, wide, 40},
	{1, 3, []float64{0, 0.5, 0.8, 0.9, 0.99}, wide, 30},
	{1, 2, []float64{0, 0.5, 0.9, 0.99}, medium, 20},
	{1, 2, []float64{0, 0.9}, medium, 15},
	{1, 1, []float64{0, 0.9}, medium, 10},
	{1, 2, []float64{0, 0.9}, narrow, 12},
	{1, 1, []float64{0.9}, narrow, 0},
}

// size is how much a grid runs and keeps.
type size struct {
	detail
	Passes   float64
	LogEvery int64
	Confirm  bool // the grid must ask for confirmation, which would take more than its usual share
}

// chooseSize returns the finest grid that fits the time and the disk, with as many passes as then fit and are of use.
func chooseSize(shapes []shape, estimate func(size) (runner.Estimate, error)) (z size, err error) {
	fewestRows := math.Inf(1)
	mostRows := 0.0
	for _, s := range shapes {
		fewestRows, mostRows = min(fewestRows, s.rows), max(mostRows, s.rows)
	}
	budgets := usefulBudgets(fewestRows)
	for _, d := range details {
		for _, passes := range budgets {
			if passes < d.fewestPasses {
				break
			}
			z = size{detail: d, Passes: passes}
			e, err := z.fitDisk(passes*mostRows, estimate)
			if err != nil {
				return z, err
			}
			z.Confirm = e.LeastConfirming > 0.9*e.Confirming
			if e.Seconds+max(e.Confirming, e.LeastConfirming) <= wantedSeconds {
				return z, nil
			}
		}
	}
	return z, nil
}

// usefulBudgets lists round numbers of passes, from the most.
// Small data gets more, as a few thousand steps show little.
func usefulBudgets(rows float64) (passes []float64) {
	for power := -4; power <= 2; power++ {
		for _, digits := range []float64{10, 12, 15, 20, 25, 30, 40, 50, 60, 80} {
			budget := digits * math.Pow10(power+4) / 1e5
			if budget*rows >= 1 && budget <= max(100, 50_000/rows) {
				passes = append(passes, budget)
			}
		}
	}
	slices.Reverse(passes)
	return passes
}

// fitDisk sets LogEvery for runs of so many steps, and returns the estimate with it.
func (z *size) fitDisk(steps float64, estimate func(size) (runner.Estimate, error)) (runner.Estimate, error) {
	const mostLogged = 1e5 // in a run; no grid here is small enough to keep more
	z.LogEvery = int64(math.Pow10(max(0, int(math.Log10(steps/mostLogged)))))
	for ; ; z.LogEvery *= 10 {
		e, err := estimate(*z)
		if err != nil || db.Size(int64(e.Runs), int64(e.Series), int64(e.Values)) <= wantedBytes ||
			float64(z.LogEvery) >= steps {
			return e, err
		}
	}
}
