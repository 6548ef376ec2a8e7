package problem

import (
	"math"
	"math/big"
	"slices"
)

// The oracle minimises F with 320 bits, by a damped proximal Newton method that shares nothing with the solver.

const oracleBits = 320

type number = *big.Float

func blank() number            { return new(big.Float).SetPrec(oracleBits) }
func exact(x float64) number   { return blank().SetFloat64(x) }
func plus(a, b number) number  { return blank().Add(a, b) }
func less(a, b number) number  { return blank().Sub(a, b) }
func times(a, b number) number { return blank().Mul(a, b) }
func over(a, b number) number  { return blank().Quo(a, b) }
func size(a number) number     { return blank().Abs(a) }

func rounded(a number) float64 {
	x, _ := a.Float64()
	return x
}

func exactVector(v []float64) (numbers []number) {
	for _, x := range v {
		numbers = append(numbers, exact(x))
	}
	return numbers
}

func inner(u, v []number) number {
	sum, term := blank(), blank()
	for k := range u {
		sum.Add(sum, term.Mul(u[k], v[k]))
	}
	return sum
}

// along returns u + t·v.
func along(u []number, t number, v []number) (sum []number) {
	for k := range u {
		sum = append(sum, plus(u[k], times(t, v[k])))
	}
	return sum
}

// exp has about 60 digits. Past ±2000 it stands still, which keeps every sum short.
func exp(z number) number {
	far := rounded(z)
	if math.Abs(far) > 2000 {
		z = exact(math.Copysign(2000, far))
	}
	halvings := max(0, z.MantExp(nil)+12)
	small := blank().SetMantExp(z, -halvings)
	sum := exact(1)
	one := exact(1)
	for k := 14.0; k > 0; k-- {
		sum.Add(one, sum.Quo(sum.Mul(sum, small), big.NewFloat(k)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}

// logOnePlus takes e ≥ 0, and corrects the float64 answer by a series.
func logOnePlus(e number) number {
	guess := exact(math.Log1p(rounded(e)))
	r := less(over(plus(exact(1), e), exp(guess)), exact(1))
	return plus(guess, times(r, plus(exact(1), times(r, less(over(r, exact(3)), exact(0.5))))))
}

type oracle struct {
	*Problem
	columns [][]number
	// features is the columns of a softmax model's data.
	features [][]number
	// magnitudes is the size of the numbers that each column was rounded from.
	magnitudes []float64
	// mended says that some columns may be collinear only up to rounding. Those that were seen are now exactly so.
	mended bool
}

func newOracle(p *Problem) *oracle {
	o := &oracle{Problem: p, columns: make([][]number, p.Columns())}
	for i := range p.Data.Train.Rows {
		for j, a := range denseRow(p, i) {
			o.columns[j] = append(o.columns[j], exact(a))
		}
	}
	for j, column := range p.Data.Columns {
		size := o.rootMeanSquare(o.columns[j])
		o.magnitudes = append(o.magnitudes, size+min(math.Abs(column.Shift/column.Scale), 1e6*size))
	}
	o.mendCollinear()
	if p.Classes > 0 {
		o.pairClasses()
	}
	return o
}

func (o *oracle) rootMeanSquare(v []number) float64 {
	return math.Sqrt(rounded(inner(v, v)) / float64(len(v)))
}

// mendCollinear applies the manual's definition: a column that others give to within 10⁻¹⁴ of the terms is collinear.
func (o *oracle) mendCollinear() {
	d := len(o.columns)
	rests := slices.Clone(o.columns)
	mixes := make([][]number, d)
	open := make([]int, d)
	for j := range d {
		mixes[j], open[j] = exactVector(make([]float64, d)), j
		mixes[j][j] = exact(1)
	}
	share := func(j int) float64 { return o.rootMeanSquare(rests[j]) / o.magnitudes[j] }
	var taken [][]number
	for len(open) > 0 {
		j := slices.MaxFunc(open, func(j, k int) int { return big.NewFloat(share(j)).Cmp(big.NewFloat(share(k))) })
		open = slices.DeleteFunc(open, func(k int) bool { return k == j })
		terms := 0.0
		for k, multiple := range mixes[j] {
			terms += math.Abs(rounded(multiple)) * o.magnitudes[k]
		}
		rest := o.rootMeanSquare(rests[j])
		if rest <= 1e-14*terms {
			if rest > 1e-50*terms {
				o.columns[j], o.mended = o.fitByFew(j, taken, 1e-14*terms), true
			}
			// Once the rows are used up, a copy's rounding is no longer seen, yet a penalty could gain by it.
			o.mended = o.mended || len(taken) == o.Data.Train.Rows && o.L1+o.L2 > 0
			continue
		}
		taken = append(taken, o.columns[j])
		for _, k := range open {
			part := over(inner(rests[k], rests[j]), inner(rests[j], rests[j]))
			part.Neg(part)
			rests[k] = along(rests[k], part, rests[j])
			mixes[k] = along(mixes[k], part, mixes[j])
		}
	}
}

// fitByFew returns column j's projection on as few of the others as bring it within the given distance.
func (o *oracle) fitByFew(j int, others [][]number, within float64) []number {
	without := func(v, u []number) []number { return along(v, less(blank(), over(inner(v, u), inner(u, u))), u) }
	rest, others := o.columns[j], slices.Clone(others)
	for o.rootMeanSquare(rest) > within {
		best := slices.MaxFunc(others, func(u, v []number) int {
			gain := func(w []number) number { return over(times(inner(w, rest), inner(w, rest)), inner(w, w)) }
			return gain(u).Cmp(gain(v))
		})
		rest = without(rest, best)
		others = slices.DeleteFunc(others, func(u []number) bool { return u[0] == best[0] })
		for k := range others {
			others[k] = without(others[k], best)
		}
	}
	return along(o.columns[j], exact(-1), rest)
}

// at returns F(x), and each row's ℓ′/n and ℓ″/n.
func (o *oracle) at(x []number) (objective number, slopes, curvatures []number) {
	n, one := exact(float64(o.Data.Train.Rows)), exact(1)
	objective = times(exact(o.L2/2), inner(x, x))
	for _, weight := range x {
		objective = plus(objective, times(exact(o.L1), size(weight)))
	}
	if o.Classes > 0 {
		return o.addClassLosses(objective, x)
	}
	for i, label := range o.Data.Train.Labels {
		z, b := exact(o.Offset()), exact(label)
		for j, column := range o.columns {
			z.Add(z, times(column[i], x[j]))
		}
		var loss, mean, curvature number
		switch o.Model {
		case Linear:
			loss = over(times(less(z, b), less(z, b)), exact(2))
			mean = z
			curvature = one
		case huber:
			slope := less(z, b)
			curvature = one
			if size(slope).Cmp(one) > 0 {
				slope, curvature = exact(float64(slope.Sign())), exact(1e-25) // with none, a step has no end
			}
			loss = times(slope, less(less(z, b), over(slope, exact(2))))
			mean = plus(b, slope)
		case Poisson:
			mean = exp(z)
			loss, curvature = less(mean, times(b, z)), mean
		case Logistic:
			e := exp(less(blank(), size(z)))
			loss, mean = less(logOnePlus(e), times(b, z)), over(e, plus(one, e))
			curvature = times(mean, less(one, mean))
			if z.Sign() > 0 {
				loss, mean = plus(loss, z), less(one, mean)
			}
		}
		objective = plus(objective, over(loss, n))
		slopes = append(slopes, over(less(mean, b), n))
		curvatures = append(curvatures, over(curvature, n))
	}
	return objective, slopes, curvatures
}

// infimum descends from x until a step gains no more than the given amount.
func (o *oracle) infimum(x []number, negligible float64) (objective number, settled bool) {
	objective, slopes, curvatures := o.at(x)
	for range 400 {
		step := along(o.modelMinimiser(x, slopes, curvatures), exact(-1), x)
		before := objective
		from := x
		try := func(t float64) bool {
			y := along(from, exact(t), step)
			value, s, c := o.at(y)
			better := value.Cmp(objective) < 0
			if better {
				x = y
				objective = value
				slopes = s
				curvatures = c
			}
			return better
		}
		t := 1.0
		for t > 1e-30 && !try(t) {
			t /= 4
		}
		for t >= 1 && t < 64 && rounded(less(before, objective)) > negligible && try(2*t) {
			t *= 2
		}
		if rounded(less(before, objective)) <= negligible {
			return objective, true
		}
	}
	return objective, false
}

// modelMinimiser minimises the penalty plus f's quadratic model at x, by a search over the weights' signs.
func (o *oracle) modelMinimiser(x, slopes, curvatures []number) []number {
	d := len(x)
	h, pull := make([][]number, d), make([]number, d) // the model is yᵀHy/2 − pullᵀy + l1‖y‖₁
	for j, column := range o.columns {
		weighted := make([]number, len(column))
		for i := range column {
			weighted[i] = times(column[i], curvatures[i])
		}
		for _, other := range o.columns {
			h[j] = append(h[j], inner(weighted, other))
		}
		h[j][j] = plus(h[j][j], exact(1e-50*o.magnitudes[j]*o.magnitudes[j]))
		pull[j] = less(inner(h[j], x), inner(column, slopes))
		h[j][j] = plus(h[j][j], exact(o.L2))
	}
	y, signs := slices.Clone(x), make([]int, d)
	for j := range d {
		signs[j] = y[j].Sign()
	}
	for range 50 * d {
		var free []int
		var system [][]number
		for j := range d {
			if signs[j] != 0 || o.L1 == 0 {
				free = append(free, j)
			}
		}
		for _, j := range free {
			var row []number
			for _, k := range free {
				row = append(row, h[j][k])
			}
			system = append(system, append(row, less(pull[j], exact(o.L1*float64(signs[j])))))
		}
		target := exactVector(make([]float64, d))
		for k, value := range eliminate(system) {
			target[free[k]] = value
		}
		t, blocking := exact(1), -1
		for _, j := range free {
			if o.L1 > 0 && target[j].Sign() == -signs[j] && over(y[j], less(y[j], target[j])).Cmp(t) < 0 {
				t, blocking = over(y[j], less(y[j], target[j])), j
			}
		}
		y = along(y, t, along(target, exact(-1), y))
		if blocking >= 0 {
			y[blocking], signs[blocking] = blank(), 0
			continue
		}
		limit := times(exact(o.L1), plus(exact(1), exact(1e-35)))
		entering := -1
		for j := range d {
			force := less(pull[j], inner(h[j], y))
			if entering < 0 && o.L1 > 0 && signs[j] == 0 && size(force).Cmp(limit) > 0 {
				entering, signs[j] = j, force.Sign()
			}
		}
		if entering < 0 {
			break
		}
	}
	return y
}

// eliminate solves a positive definite system whose rows end in their right-hand sides.
func eliminate(rows [][]number) (solution []number) {
	for k, pivot := range rows {
		for i, row := range rows {
			if i != k {
				rows[i] = along(row, less(blank(), over(row[k], pivot[k])), rows[k])
			}
		}
	}
	for k, row := range rows {
		solution = append(solution, over(row[len(rows)], row[k]))
	}
	return solution
}
