package problem

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/portable"
	"tracker/runner/problem/dd"
	"tracker/runner/problem/linalg"
)

// softmax is the smoothPart of a softmax model. A point's z, slopes and curvatures go by row and then by class,
// and z is measured from the row's likeliest class, its top.
type softmax struct {
	*solver
	outputs *linalg.Outputs
	preconditioner
}

func newSoftmax(ctx context.Context, p *Problem, narrow bool) *softmax {
	a := &p.Data.Train.Matrix
	s := &softmax{outputs: linalg.NewOutputs(a, p.Classes)}
	s.solver = &solver{Problem: p, f: s, ctx: ctx, a: a, narrow: narrow, budget: new(budget), labelSize: 0.5}
	products := 4000
	if p.L1+p.L2 == 0 {
		products = 1000 // most likely there is only an infimum, which more would not reach either
	}
	s.workLimit = max(1e10, products*linalg.ClassProductWork(a, p.Classes))
	s.columnSizes = slices.Repeat(columnSizes(s.gram()), p.Classes)
	s.start = s.at(make([]float64, p.Dimension()))
	return s
}

// row returns row i's part of numbers that go by row and then by class.
func (p *Problem) row(numbers []float64, i int) []float64 { return numbers[i*p.Classes:][:p.Classes] }

func (p *Problem) label(i int) int { return int(p.Data.Train.Labels[i]) }

func (s *softmax) top(here *point, i int) int { return floats.MaxIdx(s.row(here.z, i)) }

// classRows is the losses' state, with each row's softmax.
type classRows struct {
	rowLosses
	shares []float64
}

func (p *Problem) newClassRows() *classRows {
	n := p.Data.Train.Rows
	r := &classRows{newRowLosses(n * p.Classes), make([]float64, n*p.Classes)}
	r.z = make([]float64, n*p.Classes)
	r.values = make([]float64, n)
	return r
}

// softmaxes replaces the outputs of some rows by their softmax. Its exp is the kernels', which is the same everywhere.
func (p *Problem) softmaxes(exp *losses, z []float64) {
	for row := range slices.Chunk(z, p.Classes) {
		floats.AddConst(-floats.Max(row), row)
	}
	for block := range slices.Chunk(z, linalg.BlockRows) {
		copy(block, exp.means(block))
	}
	for row := range slices.Chunk(z, p.Classes) {
		total := 0.0
		for _, odds := range row {
			total += odds
		}
		floats.Scale(1/total, row)
	}
}

// fillClasses works out the rows from the given one on, and replaces their outputs by their slopes.
// Each result keeps its relative precision as the loss tends to zero.
func (p *Problem) fillClasses(r *classRows, exp *losses, from int, z []float64) {
	copy(r.z[from*p.Classes:], z)
	p.softmaxes(exp, z)
	copy(r.shares[from*p.Classes:], z)
	for i := from; i < from+len(z)/p.Classes; i++ {
		outputs := p.row(r.z, i)
		shares := p.row(r.shares, i)
		slopes := p.row(z, i-from)
		top := floats.MaxIdx(outputs)
		floats.AddConst(-outputs[top], outputs)
		r.values[i] = portable.Log1p(sumWithout(shares, top)/shares[top]) - outputs[p.label(i)]
		slopes[p.label(i)] = -sumWithout(shares, p.label(i))
		linalg.Variances(p.row(r.curvatures, i), shares)
	}
	copy(r.slopes[from*p.Classes:], z)
}

func sumWithout(v []float64, skipped int) (sum float64) {
	for k, value := range v {
		if k != skipped {
			sum += value
		}
	}
	return sum
}

// fitClasses returns the losses' state at x, and ∇f(x).
func (p *Problem) fitClasses(outputs *linalg.Outputs, x []float64) (rows *classRows, gradient []float64) {
	rows = p.newClassRows()
	gradient = make([]float64, len(x))
	baselines := p.Baselines()
	outputs.Pass(gradient, x, func() func(int, []float64) {
		exp := Poisson.losses()
		return func(from int, z []float64) {
			for row := range slices.Chunk(z, p.Classes) {
				floats.Add(row, baselines)
			}
			p.fillClasses(rows, exp, from, z)
		}
	})
	return rows, gradient
}

func (s *softmax) at(x []float64) *point {
	rows, gradient := s.fitClasses(s.outputs, x)
	portable.AddScaled(gradient, s.L2, x)
	here := s.newPoint(x, rows.rowLosses, gradient)
	here.shares = rows.shares
	return here
}

// exactAt is at, with the products in twice the precision.
func (s *softmax) exactAt(x []float64) dualPoint {
	products := make([][]dd.Number, s.Classes)
	for k, baseline := range s.Baselines() {
		products[k] = linalg.ExactTimes(s.a, x[k*s.a.Columns:][:s.a.Columns])
		for i, product := range products[k] {
			products[k][i] = product.Add(dd.From(baseline))
		}
	}
	rows := s.newClassRows()
	exp := Poisson.losses()
	z := make([]float64, s.Classes)
	for i := range s.a.Rows {
		for k := range z {
			z[k] = products[k][i].High
		}
		top := products[floats.MaxIdx(z)][i]
		for k := range z {
			z[k] = products[k][i].Sub(top).High
		}
		s.fillClasses(rows, exp, i, z)
	}
	gradient := s.keptGradient(&point{z: rows.z, shares: rows.shares}, rows.slopes)
	dd.AddScaled(gradient, dd.From(s.L2), dd.Vector(x))
	at := s.newPoint(x, rows.rowLosses, dd.Rounded(gradient))
	at.shares = rows.shares
	here := s.newDual(at, nil, 4*float64(s.a.Rows+s.Classes)*roundoff*roundoff)
	here.exactGradient = gradient
	return here
}

// rowTerms bounds the terms of each of a row's products by those of each column's largest weight.
func (s *softmax) rowTerms(x []float64) []float64 {
	most := make([]float64, s.a.Columns)
	for weights := range slices.Chunk(x, s.a.Columns) {
		for j, weight := range weights {
			most[j] = max(most[j], math.Abs(weight))
		}
	}
	return s.solver.termSizes(most)
}

func (s *softmax) termSizes(x []float64) []float64 {
	terms := make([]float64, s.a.Rows*s.Classes)
	for i, size := range s.rowTerms(x) {
		floats.AddConst(size, s.row(terms, i))
	}
	return terms
}

// times returns what a step adds to each output, less what it adds to the row's top.
func (s *softmax) times(here *point, step []float64) []float64 {
	change := s.outputs.Times(step)
	for i := range s.a.Rows {
		floats.AddConst(-s.row(change, i)[s.top(here, i)], s.row(change, i))
	}
	return change
}

func (s *softmax) slopeChange(here *point, change []float64, t float64) float64 {
	return linalg.Mean(s.a.Rows, func(from, to int) (sum float64) {
		from, to = from*s.Classes, to*s.Classes
		shares := portable.AddScaledTo(make([]float64, to-from), here.z[from:to], t, change[from:to])
		s.softmaxes(Poisson.losses(), shares)
		for k, share := range shares {
			sum += float64((share - here.shares[from+k]) * change[from+k])
		}
		return sum
	})
}

func (s *softmax) classGram(shares []float64) *linalg.ClassGram {
	return linalg.NewClassGram(s.outputs, shares, &s.work)
}

// curvature is formed where that costs no more than the products that the active-set method would make.
func (s *softmax) curvature(here *point) curvature {
	h := s.classGram(here.shares)
	if s.factoringCost() < 150 {
		h.Form(s.ctx)
	}
	return h
}

// margin is the least by which a label's output leads the others of its row. It is not positive if there is a penalty.
func (s *softmax) margin(here *point) float64 {
	if s.L1+s.L2 > 0 {
		return 0
	}
	least := math.Inf(1)
	for i := range s.a.Rows {
		outputs := s.row(here.z, i)
		for k, z := range outputs {
			if k != s.label(i) {
				least = min(least, outputs[s.label(i)]-z)
			}
		}
	}
	return least
}

// canVanish reports whether an entry is neither its row's label nor its top.
func (s *softmax) canVanish(here dualPoint, entry int) bool {
	return here.z[entry] < 0 && entry%s.Classes != s.label(entry/s.Classes)
}
