package portable

import (
	"math"
	"math/rand/v2"
)

// Stored problems are made again from their seeds. So these use a generator's numbers just as math/rand/v2 and
// Gonum do on amd64, whose draws the first release took.

// ziggurat covers a falling density with strips of equal area, as in Marsaglia and Tsang (2000).
// Strip 0 has the tail, and strip 1 is the top.
type ziggurat struct {
	density func(x float64) float64
	strips  []strip
}

type strip struct {
	inside uint32  // a whole number under this lies beneath the density, at any height in the strip
	step   float32 // turns the whole number into x
	floor  float32 // the density at the strip's end
}

// newZiggurat is for whole numbers under limit.
func newZiggurat(count int, limit, tail, area float64, density, inverse func(float64) float64) *ziggurat {
	strips := make([]strip, count)
	base := area / density(tail)
	strips[0] = strip{uint32(tail / base * limit), float32(base / limit), 1}
	for i, end := count-1, tail; i > 0; i-- {
		above := 0.0
		if i > 1 {
			above = inverse(area/end + density(end))
		}
		strips[i] = strip{uint32(above / end * limit), float32(end / limit), float32(density(end))}
		end = above
	}
	return &ziggurat{density, strips}
}

// accepts draws a height in strip i, and reports whether that is beneath the density at x.
func (z *ziggurat) accepts(random *rand.Rand, i int, x float64) bool {
	floor := z.strips[i].floor
	top := z.strips[i-1].floor
	return floor+float32(float32(random.Float64())*(top-floor)) < float32(z.density(x))
}

const normalTail, exponentialTail = 3.442619855899, 7.69711747013104972

var (
	normals = newZiggurat(128, 1<<31, normalTail, 9.91256303526217e-3,
		func(x float64) float64 { return Exp(-0.5 * x * x) },
		func(y float64) float64 { return math.Sqrt(-2 * Log(y)) })
	exponentials = newZiggurat(256, 1<<32, exponentialTail, 3.949659822581572e-3,
		func(x float64) float64 { return Exp(-x) },
		func(y float64) float64 { return -Log(y) })
)

// Normal draws a standard normal.
func Normal(random *rand.Rand) float64 {
	for {
		bits := random.Uint64()
		whole := float64(int32(bits))
		i := int(bits >> 32 % 128)
		s := &normals.strips[i]
		x := float64(whole * float64(s.step))
		switch {
		case math.Abs(whole) < float64(s.inside):
			return x
		case i == 0:
			return math.Copysign(normalTail+beyondNormalTail(random), x)
		case normals.accepts(random, i, x):
			return x
		}
	}
}

func beyondNormalTail(random *rand.Rand) float64 {
	for {
		x := float64(-Log(random.Float64()) * (1 / normalTail))
		if -2*Log(random.Float64()) >= x*x {
			return x
		}
	}
}

// Exponential draws one with the mean 1.
func Exponential(random *rand.Rand) float64 {
	for {
		bits := random.Uint64()
		whole := uint32(bits)
		i := int(bits >> 32 % 256)
		s := &exponentials.strips[i]
		x := float64(float64(whole) * float64(s.step))
		switch {
		case whole < s.inside:
			return x
		case i == 0:
			return exponentialTail - Log(random.Float64())
		case exponentials.accepts(random, i, x):
			return x
		}
	}
}

// Poisson draws a count: by adding up waits if the mean is small, and otherwise by Hörmann's transformed rejection
// (1993).
func Poisson(random *rand.Rand, mean float64) (count float64) {
	if mean < 10 {
		for waited := Exponential(random); waited < mean; waited += Exponential(random) {
			count++
		}
		return count
	}
	b := 0.931 + float64(2.53*math.Sqrt(mean))
	a := float64(0.02483*b) - 0.059
	hatArea := 1.1239 + 1.1328/(b-3.4)
	squeeze := 0.9277 - 3.6224/(b-2)
	for {
		u := float64(random.Float64()) - 0.5
		v := random.Float64()
		margin := 0.5 - math.Abs(u)
		count = math.Floor(float64((2*a/margin+b)*u) + mean + 0.43)
		switch {
		case margin >= 0.07 && v <= squeeze:
			return count
		case count <= 0 || margin < 0.013 && v > margin:
		case Log(v*hatArea/(a/(margin*margin)+b)) <= logChance(count, mean):
			return count
		}
	}
}

// logChance is log(e^−mean · mean^count / count!). Stirling's series lets its great terms cancel exactly.
func logChance(count, mean float64) float64 {
	const fewestForSeries = 20
	if count < fewestForSeries {
		return logChance(count+1, mean) + Log((count+1)/mean)
	}
	excess := count - mean
	series := polynomial(1/(count*count), []float64{1. / 12, -1. / 360, 1. / 1260, -1. / 1680}) / count
	return math.FMA(-count, Log1p(excess/mean), excess) - Log(math.Sqrt(2*math.Pi*count)) - series
}
