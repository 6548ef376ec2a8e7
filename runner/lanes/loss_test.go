package lanes

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"tracker/runner/loss"
)

type model struct {
	name   string
	of     func(*Kernels) *Loss
	loss   func(z, b float64) float64
	mean   func(z float64) float64
	labels []float64

	exactSlope func(z *big.Float, b float64) *big.Float
	curvature  func(z float64) float64
}

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

var (
	linear = model{
		name: "linear", of: func(k *Kernels) *Loss { return k.Loss(loss.Linear, 0) }, labels: []float64{0, -2.5, 1, 1e6},
		loss:       func(z, b float64) float64 { return (z - b) * (z - b) / 2 },
		mean:       func(z float64) float64 { return z },
		exactSlope: func(z *big.Float, b float64) *big.Float { return minus(z, exact(b)) },
		curvature:  func(float64) float64 { return 1 },
	}
	logistic = model{
		name: "logistic", of: func(k *Kernels) *Loss { return k.Loss(loss.Logistic, 0) }, labels: []float64{0, 1},
		loss: func(z, b float64) float64 { return math.Log1p(math.Exp(z)) - b*z },
		mean: sigmoid,
		exactSlope: func(z *big.Float, b float64) *big.Float {
			sign := exact(1 - 2*b)
			return times(sign, exactSigmoid(times(sign, z)))
		},
		curvature: func(z float64) float64 { return sigmoid(z) * sigmoid(-z) },
	}
	poisson = model{
		name: "poisson", of: func(k *Kernels) *Loss { return k.Loss(loss.Poisson, 0) },
		labels:     []float64{0, 1, 0.01, 7, 1234, 1e6},
		loss:       func(z, b float64) float64 { return math.Exp(z) - b*z },
		mean:       math.Exp,
		exactSlope: func(z *big.Float, b float64) *big.Float { return minus(exactExp(z), exact(b)) },
		curvature:  math.Exp,
	}
	models = []model{linear, logistic, poisson}
)

func TestSlopesAndLosses(t *testing.T) {
	for _, m := range models {
		t.Run(m.name, func(t *testing.T) {
			forEveryPack(t, func(p *pack) {
				for _, n := range append([]int{rowLanes, 2*rowLanes + 13}, counts...) {
					z := apply(func(z float64) float64 { return 3 * z }, p.array(n))
					out := p.vector()
					labels := slices.Repeat(m.labels, n)[:n]
					reference := p.numbers(n)
					before := out[0]
					predictions := z.Lane(0)
					m.of(p.Kernels).Add(out, z, labels, reference)
					p.expect("Add", One(out), func(int) float64 {
						return before + sumOf(n, func(i int) float64 { return m.loss(predictions[i], labels[i]) - reference[i] })
					})
					each := p.array(n)
					m.of(p.Kernels).Each(each, z, labels, reference)
					p.expect("Each", each, func(i int) float64 { return m.loss(predictions[i], labels[i]) - reference[i] })
					m.of(p.Kernels).Slopes(z, labels)
					p.expect("Slopes", z, func(i int) float64 { return m.mean(predictions[i]) - labels[i] })
				}
			})
		})
	}
}

func TestAnOffsetIsAddedToEveryProduct(t *testing.T) {
	const offset = -1.3
	for _, described := range loss.All {
		if described.OfResidual {
			continue
		}
		forEveryPack(t, func(p *pack) {
			with, without := p.Loss(described, offset), p.Loss(described, 0)
			for _, n := range append([]int{2*rowLanes + 13}, counts...) {
				z := p.array(n)
				labels := slices.Repeat([]float64{0, 1}, n)
				ones := slices.Repeat([]float64{1}, n)
				reach := p.positiveVector()
				for _, f := range []func(*Loss, Array){
					func(l *Loss, z Array) { l.Each(z, clone(z), labels, ones) },
					func(l *Loss, z Array) { l.Slopes(z, labels) },
					func(l *Loss, z Array) { l.ImplicitSlopes(z, Ones, reach, labels, ones) },
				} {
					got := clone(z)
					want := apply(func(z float64) float64 { return z + offset }, clone(z))
					f(with, got)
					f(without, want)
					p.expectSame("a result with the offset", got, want)
				}
			}
		})
	}
}

// Lanes far apart need different numbers of rounds, and must not notice.
func TestImplicitSlopesIgnoreTheirNeighbours(t *testing.T) {
	for _, m := range models {
		t.Run(m.name, func(t *testing.T) {
			forEveryPack(t, func(p *pack) {
				loss := m.of(p.Kernels)
				for _, n := range counts {
					z := apply(func(x float64) float64 { return math.Sinh(4 * x) }, p.array(n))
					reach := apply(func(x float64) float64 { return math.Exp(10 * x) }, p.array(1)).At(0)
					norms := apply(math.Abs, One(p.numbers(n+1))).At(0)
					loss.ImplicitSlopes(z, p.positiveVector(), reach, slices.Repeat(m.labels, n), norms)
					p.keep(z)
				}
			})
		})
	}
}
