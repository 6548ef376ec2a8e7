package report

import (
	"math"
	"slices"

	"tracker/web/report/num"
	"tracker/web/report/plot"
)

// buckets calls do on each stretch of points that share a bucket.
func (r *curveReader) buckets(xs []float64, do func(from, to int)) {
	span := plot.Range{Low: xs[0], High: xs[len(xs)-1], Log: r.window.Log}
	if span.Log && span.Low <= 0 {
		span.Low = xs[1]
	}
	bucketOf := func(x float64) int {
		return int(min(max(span.Place(x)*float64(r.window.Buckets), 0), float64(r.window.Buckets-1)))
	}
	for from := 0; from < len(xs); {
		bucket := bucketOf(xs[from])
		length, _ := slices.BinarySearchFunc(xs[from+1:], bucket+1,
			func(x float64, next int) int { return bucketOf(x) - next })
		do(from, from+1+length)
		from += 1 + length
	}
}

func (r *curveReader) fits(xs []float64) bool { return len(xs) <= 2*r.window.Buckets+2 }

// line keeps both ends, and each bucket's least and greatest value and its first that is not finite.
func (r *curveReader) line(read seedPoints) plot.Line {
	var line plot.Line
	if read.run != nil {
		line.Run, line.Seed = read.run.ID, read.run.Seed
	}
	if r.fits(read.x) {
		line.X = read.x
		line.Y = num.Numbers(read.y)
		return line
	}
	kept := []int{0, len(read.x) - 1}
	r.buckets(read.x, func(from, to int) {
		least, greatest, broken := -1, -1, -1
		for i := from; i < to; i++ {
			switch y := read.y[i]; {
			case !num.Finite(y):
				broken = int(min(uint(broken), uint(i)))
			case least < 0:
				least, greatest = i, i
			case y < read.y[least]:
				least = i
			case y > read.y[greatest]:
				greatest = i
			}
		}
		kept = append(kept, least, greatest, broken)
	})
	slices.Sort(kept)
	for _, i := range slices.Compact(kept) {
		if i >= 0 {
			line.X = append(line.X, read.x[i])
			line.Y = append(line.Y, num.Number(read.y[i]))
		}
	}
	return line
}

// band keeps both ends, and each bucket's extremes at its middle.
func (r *curveReader) band(xs, low, high []float64) *plot.Band {
	band := &plot.Band{}
	add := func(from, to int) {
		least, greatest := slices.Min(low[from:to]), slices.Max(high[from:to])
		if least > greatest {
			least, greatest = math.NaN(), math.NaN()
		}
		band.X = append(band.X, xs[(from+to)/2])
		band.Low = append(band.Low, num.Number(least))
		band.High = append(band.High, num.Number(greatest))
	}
	if r.fits(xs) {
		for i := range xs {
			add(i, i+1)
		}
		return band
	}
	add(0, 1)
	r.buckets(xs[1:len(xs)-1], func(from, to int) { add(from+1, to+1) })
	add(len(xs)-1, len(xs))
	return band
}
