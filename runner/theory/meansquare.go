package theory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// MeanSquareAssumes labels the mean-square boundary.
const MeanSquareAssumes = "mean-square stability of least squares without l1, with uniform sampling, constant η and averaged implicit steps"

// ErrTooLarge is wrapped by the error for a problem whose mean-square boundary would take too long.
var ErrTooLarge = errors.New("the problem is too large for the mean-square boundary")

// MaxMeanSquareWork bounds rows × features × the lesser of the two.
const MaxMeanSquareWork = 20_000_000

const (
	scansPerDecade = 3
	maxScans       = 90
	// crossingPrecision is the relative error in the ends of the stable intervals.
	crossingPrecision = 2e-3
)

// MeanSquareFits returns an error that wraps ErrTooLarge if a problem of this size is past the limits.
func MeanSquareFits(rows, features int) error {
	if float64(rows)*float64(features)*float64(min(rows, features)) > MaxMeanSquareWork {
		return fmt.Errorf("%w: it is %d × %d, and rows × features × the lesser of the two may be at most %d million",
			ErrTooLarge, rows, features, MaxMeanSquareWork/1_000_000)
	}
	return nil
}

// Interval is an open interval of η. Its ends may be infinite.
type Interval struct{ Low, High float64 }

// Contains reports whether eta lies in the interval.
func (i Interval) Contains(eta float64) bool { return i.Low < eta && eta < i.High }

// Sampled is a stochastic method on least squares, with rows drawn uniformly.
type Sampled struct {
	Family   Family    // Proximal means the averaged implicit step
	Data     []float64 // the data matrix, row after row
	Features int
	L2       float64
	Batch    int
}

// StableSteps returns, for each β, the intervals of η between low and high, with 0 < low < high, in which
// the method is stable in mean square. An end that equals low or high is only the search's edge;
// any other is a crossing of the boundary.
func (s Sampled) StableSteps(ctx context.Context, betas []float64, low, high float64) ([][]Interval, error) {
	if !(0 < low && low < high && high <= math.MaxFloat64) {
		return nil, fmt.Errorf("the mean-square boundary needs a range of positive steps, not %g to %g", low, high)
	}
	analysis, err := s.analyse()
	if err != nil {
		return nil, err
	}
	decades := math.Log10(high) - math.Log10(low)
	etas := make([]float64, max(1, min(int(math.Ceil(decades*scansPerDecade)), maxScans))+1)
	scanned := make([]func() *modes, len(etas)) // they do not depend on β
	for k := range etas {
		etas[k] = math.Pow(10, math.Log10(low)+decades*float64(k)/float64(len(etas)-1))
		scanned[k] = sync.OnceValue(func() *modes { return analysis.modesAt(etas[k]) })
	}
	etas[0], etas[len(etas)-1] = low, high

	stable := make([][]Interval, len(betas))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for b, beta := range betas {
		group.Go(func() error {
			stable[b] = (&search{ctx, analysis, beta}).intervals(etas, scanned)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return stable, nil
}

// search finds the boundary for one β.
type search struct {
	ctx      context.Context
	analysis *analysis
	beta     float64
}

func (s *search) intervals(etas []float64, scanned []func() *modes) (stable []Interval) {
	var before float64
	for k, eta := range etas {
		if s.ctx.Err() != nil {
			return nil
		}
		gain := s.analysis.gain(scanned[k](), s.beta)
		if crossed := k > 0 && (gain < 1) != (before < 1); crossed && gain < 1 {
			stable = append(stable, Interval{s.crossing(eta, etas[k-1], gain, before), etas[len(etas)-1]})
		} else if crossed {
			stable[len(stable)-1].High = s.crossing(etas[k-1], eta, before, gain)
		} else if k == 0 && gain < 1 {
			stable = append(stable, Interval{eta, etas[len(etas)-1]})
		}
		before = gain
	}
	return stable
}

// crossing finds the boundary between a stable and an unstable η, given the gain at each. The gain is
// close to a power of η, so it interpolates their logarithms, and bisects where the gain is infinite.
func (s *search) crossing(stable, unstable, stableGain, unstableGain float64) float64 {
	in, out := math.Log(stable), math.Log(unstable)
	inGain, outGain := math.Log(stableGain), math.Log(unstableGain)
	for last := math.NaN(); ; {
		share := inGain / (inGain - outGain)
		interpolated := share > 0 && share < 1
		if !interpolated {
			share = 0.5
		}
		next := in + share*(out-in)
		if math.Abs(out-in) < crossingPrecision || s.ctx.Err() != nil {
			return math.Exp(next)
		}
		gain := math.Log(s.analysis.gain(s.analysis.modesAt(math.Exp(next)), s.beta))
		// The secant through the last two points estimates the distance that is left.
		lastGain := inGain
		if last == out {
			lastGain = outGain
		}
		if left := gain * (next - last) / (gain - lastGain); interpolated && !math.IsInf(lastGain, 0) && math.Abs(left) < crossingPrecision/2 {
			return math.Exp(next - left)
		}
		// Halving the gain at an end that stays put twice running keeps both ends moving.
		if gain < 0 {
			if last == in {
				outGain /= 2
			}
			in, inGain = next, gain
		} else {
			if last == out {
				inGain /= 2
			}
			out, outGain = next, gain
		}
		last = next
	}
}
