package starter

import "math"

// size is how much a grid runs and keeps.
type size struct {
	Passes     int64 // the budget, unless Iterations is
	Iterations int64
	Seeds      int
	LogEvery   int64
	Etas       int
	Betas      []float64
}

// A rough model of the runner on two cores.
const (
	entriesPerSecond = 5e9 // runs × steps × stored entries in a row
	stepOverhead     = 40  // in entries
	sparseFactor     = 1.5 // what catching up on a column adds
	wideFactor       = 4   // what it adds that the weights no longer fit in the cache
	wideColumns      = 2000
	evaluationFactor = 2  // whole-data metrics cost about as much as the steps
	bytesPerIterate  = 32 // with test metrics

	wantedSeconds = 40 // confirmation adds up to half
	wantedBytes   = 150e6

	// The template's methods, with and without β.
	momentumMethods, plainMethods = 3, 3
)

func (s size) runs() float64 {
	return float64(s.Seeds * s.Etas * (momentumMethods*len(s.Betas) + plainMethods))
}

// chooseSize fits the grid to the time and the disk. It gives up seeds first, then passes, then detail.
func chooseSize(rows, entriesPerRow float64, columns int, sparse bool) size {
	stepSeconds := (entriesPerRow + stepOverhead) * evaluationFactor / entriesPerSecond
	if sparse {
		stepSeconds *= sparseFactor
	}
	if sparse && columns > wideColumns {
		stepSeconds *= wideFactor
	}
	affordable := func(s size) float64 { return wantedSeconds / stepSeconds / s.runs() }

	// Small data gets more passes, as a heatmap of a few hundred steps shows little.
	passes := max(30, roundDown(5000/rows))
	s := size{Seeds: 3, Etas: 16, Betas: []float64{0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98}}
	if affordable(s) < float64(passes)*rows {
		s.Seeds = 1
	}
	if affordable(s) < 10*rows {
		s.Etas, s.Betas = 8, []float64{0, 0.5, 0.9, 0.98}
	}
	steps := min(affordable(s), float64(passes)*rows)
	// A snapshot alone costs a pass, so a budget of very few would leave some methods no step.
	if steps < 3*rows {
		s.Iterations = roundDown(steps)
	} else {
		s.Passes = min(passes, int64(affordable(s)/rows))
	}
	for s.LogEvery = 1; s.runs()*steps/float64(s.LogEvery)*bytesPerIterate > wantedBytes; {
		s.LogEvery *= 10
	}
	return s
}

// roundDown keeps a number's first digit, and is at least 1.
func roundDown(number float64) int64 {
	unit := math.Pow(10, math.Floor(math.Log10(max(number, 1))))
	return max(1, int64(math.Floor(number/unit)*unit))
}
