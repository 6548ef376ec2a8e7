package runner

import (
	"math"

	"tracker/runner/portable"
	"tracker/runner/record"
)

// rateFit measures the factor by which ‖x − x*‖ shrinks per iteration. It keeps evenly spaced samples,
// and thins them as the run goes on, so its memory is fixed.
type rateFit struct {
	Samples []sample
	Last    sample // the latest one seen
	Spacing int    // a sample is kept for every 2^Spacing seen
	Wait    int    // how many are passed over before the next is kept
	Floor   float64
	Ended   bool // Last is under Floor
}

type sample struct {
	Iteration       int64
	SquaredDistance float64
}

const mostSamples = 256

// add takes the next iterates' squared distances. Only a run's last may be other than finite.
func (f *rateFit) add(ticks []record.Tick, squaredDistances []float64) {
	n := len(squaredDistances)
	if n > 0 && !(squaredDistances[n-1] < math.Inf(1)) {
		squaredDistances = squaredDistances[:n-1]
	}
	if f.Ended || len(squaredDistances) == 0 {
		return
	}
	if ticks[0].Iteration == 0 {
		f.Floor = 1e-24 * squaredDistances[0]
	}
	above, floor := 0, f.Floor
	for above < len(squaredDistances) && squaredDistances[above] > floor {
		above++
	}
	for ; f.Wait < above; f.Wait += 1 << f.Spacing {
		f.keep(sample{ticks[f.Wait].Iteration, squaredDistances[f.Wait]})
	}
	last := min(above, len(squaredDistances)-1)
	f.Last = sample{ticks[last].Iteration, squaredDistances[last]}
	f.Ended = last == above
	f.Wait = f.Wait - above
}

func (f *rateFit) keep(s sample) {
	if len(f.Samples) == mostSamples {
		for i := range mostSamples / 2 {
			f.Samples[i] = f.Samples[2*i]
		}
		f.Samples = f.Samples[:mostSamples/2]
		f.Spacing = f.Spacing + 1
	}
	f.Samples = append(f.Samples, s)
}

// rate fits a line to the logarithms over the later half of the samples, by least squares.
// A run too short for that has its rate taken from its first and last distance.
func (f *rateFit) rate() float64 {
	if len(f.Samples) == 0 || f.Last.Iteration == 0 {
		return math.NaN()
	}
	later, end := f.Samples, f.Samples[len(f.Samples)-1].Iteration
	for 2*later[0].Iteration < end {
		later = later[1:]
	}
	if len(later) < 2 {
		return portable.Pow(f.Last.SquaredDistance/f.Samples[0].SquaredDistance, 0.5/float64(f.Last.Iteration))
	}
	var middle, covariance, variance float64
	for _, s := range later {
		middle += float64(s.Iteration) / float64(len(later))
	}
	for _, s := range later {
		t := float64(s.Iteration) - middle
		covariance += float64(t * portable.Log(s.SquaredDistance/later[0].SquaredDistance))
		variance += float64(t * t)
	}
	return portable.Exp(covariance / variance / 2)
}
