package implicit_test

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/dataset"
	"tracker/runner/engine"
	"tracker/runner/engine/implicit"
	"tracker/runner/lanes"
	"tracker/runner/portable"
	"tracker/runner/problem"
	"tracker/runner/problem/linalg"
)

var awkwardTables = flag.Int("tables", 60, "how many badly scaled tables to take joint steps on")

// spoil gives the columns units from 1e-6 to 1e12, and makes some of them constant, timestamps,
// rounded copies or exact sums.
func spoil(p *engine.Problem, random *rand.Rand) *engine.Problem {
	a := p.Data.Train.Values
	d := p.Dimension()
	for j := range min(d, 12) {
		kind := random.IntN(8)
		unit := math.Pow10(random.IntN(19) - 6)
		for i := j; i < len(a); i += d {
			switch {
			case kind == 0:
				a[i] = 1
			case kind == 1:
				a[i] = 1.7e12 + math.Round(1e5*a[i])
			case kind == 2 && j > 0:
				a[i] = float64(float32(1.8 * a[i-1]))
			case kind == 3 && j > 1 && a[j-1] > 1e12 && a[j-2] > 1e12:
				a[i] = math.Round(a[i-1]) - math.Round(a[i-2])
			case kind < 6:
				a[i] *= unit
			}
		}
	}
	return engine.Prepare(p.Problem, linalg.Kernels())
}

func exactly(x float64) *big.Float { return new(big.Float).SetPrec(500).SetFloat64(x) }

// addProduct adds the product of some numbers to sum.
func addProduct(sum *big.Float, factors ...float64) {
	product := exactly(1)
	for _, factor := range factors {
		product.Mul(product, exactly(factor))
	}
	sum.Add(sum, product)
}

func rounded(x *big.Float) float64 {
	f, _ := x.Float64()
	return f
}

// stepError is x's Newton decrement as the step from v, worked out with 500 bits, over what is allowed:
// a relative 1e-8, and the rounding of x itself.
func stepError(p *engine.Problem, rows dataset.Examples, eta float64, v, x []float64) float64 {
	d := len(x)
	share := eta / float64(rows.Rows)
	h := make([][]*big.Float, d) // the Hessian, with the gradient as its last column
	size := floats.Dot(x, x) + floats.Dot(v, v)
	rounding := 0.0
	for j := range h {
		for range d + 1 {
			h[j] = append(h[j], exactly(0))
		}
		addProduct(h[j][j], 1+eta*p.L2)
		addProduct(h[j][d], 1+eta*p.L2, x[j])
		addProduct(h[j][d], -v[j])
		if x[j] != 0 {
			addProduct(h[j][d], eta, math.Copysign(p.L1, x[j]))
		}
	}
	for i, label := range rows.Labels {
		_, a := rows.Row(i)
		product := exactly(0)
		terms := 0.0
		for j := range a {
			addProduct(product, a[j], x[j])
			terms += math.Abs(a[j]) * (math.Abs(x[j]) + math.Abs(v[j]))
		}
		z := rounded(product)
		slope, curvature := slopeOf(p.Model, z, label)
		if p.Model == problem.Logistic && label == 1 {
			slope = -1 / (1 + math.Exp(z))
		}
		size += math.Abs(share) * (curvature*(1+z*z) + slope*slope/max(1, curvature))
		rounding += math.Abs(share) * curvature * terms * terms
		for j := range a {
			addProduct(h[j][d], share, slope, a[j])
			for k := range a {
				addProduct(h[j][k], share, curvature, a[j], a[k])
			}
		}
	}
	return math.Sqrt(decrement(h, x, eta*p.L1, size) / (1e-16*size*(1+eta*p.L2) + 1e-30*rounding + 1e-300))
}

// decrement eliminates the entries that are free to move, and then tries each that l1 holds at zero.
// Where changing the data by 1e-13 would remove the gradient, it passes over those, over collinear columns, and
// over any of a step too wide to factor.
func decrement(h [][]*big.Float, x []float64, limit, size float64) (sum float64) {
	d := len(x)
	diagonal, left := make([]float64, d), make([]int, d)
	for j := range h {
		diagonal[j] = math.Abs(rounded(h[j][j]))
		left[j] = j
	}
	held := func(j int) bool { return x[j] == 0 && limit > 0 }
	shareLeft := func(j int) float64 { return math.Abs(rounded(h[j][j])) / diagonal[j] }
	rank := func(j int) float64 {
		if held(j) {
			return -1
		}
		return shareLeft(j)
	}
	for len(left) > 0 {
		slices.SortFunc(left, func(j, k int) int { return cmp.Compare(rank(k), rank(j)) })
		j := left[0]
		gradient := rounded(h[left[0]][d])
		left = left[1:]
		if held(j) {
			gradient = portable.SoftThreshold(gradient, limit)
		}
		if (held(j) || shareLeft(j) < 1e-26 || d > *implicit.MostFactored) && gradient*gradient < 1e-26*diagonal[j]*size {
			continue
		}
		sum += gradient * gradient / math.Abs(rounded(h[j][j]))
		if held(j) {
			continue
		}
		for _, k := range left {
			multiple := new(big.Float).Quo(h[k][j], h[j][j])
			for l := range h[k] {
				h[k][l].Sub(h[k][l], new(big.Float).Mul(multiple, h[j][l]))
			}
		}
	}
	return sum
}

func someRows(p *engine.Problem, from, count int) dataset.Examples {
	d := p.Dimension()
	values := p.Data.Train.Values[from*d:][:count*d]
	return dataset.Examples{
		Matrix: dataset.Matrix{Rows: count, Columns: d, Values: values}, Labels: p.Data.Train.Labels[from:][:count],
	}
}

func TestJointStepsDoNotDependOnUnits(t *testing.T) {
	t.Run("factored", checkAwkwardTables)
	defer func(most int) { *implicit.MostFactored = most }(*implicit.MostFactored)
	*implicit.MostFactored = 0
	t.Run("iterated", checkAwkwardTables)
}

func checkAwkwardTables(t *testing.T) {
	for seed := range uint64(*awkwardTables) {
		random := rand.New(rand.NewPCG(seed, 9))
		model := rowModels[seed%4]
		name := []string{"ppa", "sppa"}[random.IntN(2)]
		rows := []int{4, 8, 40}[random.IntN(3)]
		columns := 2 + random.IntN(9)
		l2 := []float64{0, 0, 1e-3}[random.IntN(3)]
		l1 := []float64{0, 0, 1e-2}[random.IntN(3)]
		p := spoil(randomRows(random, model, rows, columns, 100, l2, l1), random)
		spec := cyclic(p, name, rows/2, true)
		runs := []engine.Lane{{Eta: 1e-12}, {Eta: 1e-6}, {Eta: 1e-2}, {Eta: 100}, {Eta: 1e6}, {Eta: 1e12}}
		if model == problem.Linear && l1 == 0 && random.IntN(3) == 0 {
			runs = []engine.Lane{{Eta: -1e-9}, {Eta: -0.013}, {Eta: -170}}
		}
		what := fmt.Sprintf("table %d (%s on %s, %d × %d, l2 %g, l1 %g)", seed, name, model, rows, columns, l2, l1)

		pack := engine.NewPack(p, spec, runs)
		batch := spec.Shared.Batch
		for step := range 3 {
			before := make([][]float64, len(runs))
			for lane := range runs {
				before[lane] = weights(pack, lane)
			}
			advance(t, pack, int64(step+1))
			for lane, run := range runs {
				miss := stepError(p, someRows(p, step*batch%rows, batch), run.Eta, before[lane], weights(pack, lane))
				if !(miss <= 1) {
					t.Errorf("%s: step %d at η = %g is off by %.2g times what is allowed", what, step, run.Eta, miss)
				}
			}
		}
		lane := random.IntN(len(runs))
		for _, kernel := range lanes.Available() {
			k, _ := lanes.Choose(kernel)
			alone := advance(t, engine.NewPack(engine.Prepare(p.Problem, k), spec, runs[lane:][:1]), pack.Iteration)
			if !floats.Same(weights(alone, 0), weights(pack, lane)) {
				t.Errorf("%s: η = %g has other bits alone on %s", what, runs[lane].Eta, kernel)
			}
		}
	}
}

// A copy of a column in other units differs from it only by rounding, which a step must not try to fit.
func TestACopyInOtherUnitsChangesNoPrediction(t *testing.T) {
	const rows, columns = 50, 4
	for _, model := range rowModels {
		var predictions [2][]float64
		for copied := range 2 {
			p := randomRows(rand.New(rand.NewPCG(1, 2)), model, rows, columns, 10, 0, 0)
			for row := range slices.Chunk(p.Data.Train.Values, columns) {
				row[0] *= 1e11
				row[1] = row[0] * 10.7639 * float64(copied)
			}
			p = engine.Prepare(p.Problem, linalg.Kernels())
			x := weights(advance(t, engine.NewPack(p, cyclic(p, "ppa", 0, true), []engine.Lane{{Eta: 1e9}}), 3), 0)
			for row := range slices.Chunk(p.Data.Train.Values, columns) {
				predictions[copied] = append(predictions[copied], floats.Dot(row, x))
			}
		}
		d := difference(predictions[1], predictions[0])
		if !(d < 1e-10) {
			t.Errorf("%s: the predictions differ by %g", model, d)
		}
	}
}
