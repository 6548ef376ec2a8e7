package lanes

import (
	"math"
	"testing"

	"tracker/runner/lanes/program"
)

var counts = []int{0, 1, 7}

func TestElementwise(t *testing.T) {
	forEveryPack(t, func(p *pack) {
		for _, n := range counts {
			a := p.strided(n)
			b := p.array(n)
			c := p.vector()
			limit := p.positiveVector()
			check := func(what string, compute func(out Array), want func(out, a, b float64) float64) {
				out := p.strided(n)
				before := clone(out)
				compute(out)
				p.expect(what, out, func(j int) float64 { return want(at(before, j), at(a, j), at(b, j)) })
			}
			check("Multiply", func(out Array) { p.Multiply(out, a, b) }, func(_, a, b float64) float64 { return a * b })
			check("Divide", func(out Array) { p.Divide(out, a, b) }, func(_, a, b float64) float64 { return a / b })
			check("Copy", func(out Array) { p.Copy(out, a) }, func(_, a, _ float64) float64 { return a })
			check("Scale", func(out Array) { p.Scale(out, c, a) }, func(_, a, _ float64) float64 { return c[0] * a })
			check("Scale in place", func(out Array) { p.Scale(out, c, out) },
				func(out, _, _ float64) float64 { return c[0] * out })
			check("AddScaled", func(out Array) { p.AddScaled(out, c, a) },
				func(out, a, _ float64) float64 { return out + c[0]*a })
			check("Subtract", func(out Array) { p.Subtract(out, a) }, func(out, a, _ float64) float64 { return out - a })
			check("Threshold", func(out Array) { p.Threshold(out, a, limit) },
				func(_, a, _ float64) float64 { return softThreshold(a, limit[0]) })

			out := p.strided(n)
			scale := p.numbers(n)
			shift := p.numbers(n)
			p.Affine(out, a, scale, shift)
			p.expect("Affine", out, func(j int) float64 { return scale[j]*at(a, j) + shift[j] })
		}
	})
}

func TestSumsOverColumns(t *testing.T) {
	forEveryPack(t, func(p *pack) {
		for _, n := range counts {
			x := p.strided(n)
			y := p.array(n)
			out := p.vector()
			p.Inner(out, x, y)
			p.expect("Inner", One(out), func(int) float64 {
				return sumOf(n, func(j int) float64 { return at(x, j) * at(y, j) })
			})

			before := out[0]
			centre := p.numbers(n)
			p.AddDistance(out, x, centre)
			p.expect("AddDistance", One(out), func(int) float64 {
				return before + sumOf(n, func(j int) float64 { return math.Pow(at(x, j)-centre[j], 2) })
			})

			before = out[0]
			quadratic := &Quadratic{Centre: centre, HalfCurvature: p.numbers(n), Slope: p.numbers(n), L1: 0.3}
			p.AddQuadratic(out, x, quadratic)
			p.expect("AddQuadratic", One(out), func(int) float64 {
				return before + sumOf(n, func(j int) float64 {
					e := at(x, j) - centre[j]
					return quadratic.HalfCurvature[j]*e*e + quadratic.Slope[j]*e +
						quadratic.L1*(math.Abs(at(x, j))-math.Abs(centre[j]))
				})
			})
			p.Broadcast(x, centre)
			p.expect("Broadcast", x, func(j int) float64 { return centre[j] })
		}
	})
}

// A run that has diverged must stay so, or it would be reported as a result.
func TestFlushAndThresholdKeepWhatIsNotFinite(t *testing.T) {
	const small = program.Negligible
	nan := math.NaN()
	inf := math.Inf(1)
	numbers := []float64{5e-324, -small / 2, small, -3, 0.25, nan, inf, -inf}
	forEveryPack(t, func(p *pack) {
		a := p.strided(len(numbers))
		out := p.array(len(numbers))
		p.Affine(a, Repeat(Zeros[:p.width], a.Count), make([]float64, a.Count), numbers)
		inEveryLane := func(want ...float64) Array {
			for lane := range p.width {
				out.SetLane(lane, want)
			}
			return out
		}
		p.Flush(a)
		p.expectSame("Flush", a, inEveryLane(0, 0, small, -3, 0.25, nan, inf, -inf))
		p.Threshold(a, a, Ones)
		p.expectSame("Threshold", a, inEveryLane(0, 0, 0, -2, 0, nan, inf, -inf))
	})
}
