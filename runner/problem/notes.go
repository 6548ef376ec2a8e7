package problem

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/problem/linalg"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// describe says in words what a user should know about a solution.
func (p *Problem) describe(solution *record.Solution) (notes []string) {
	switch solution.Case {
	case record.LeastNorm:
		notes = append(notes, p.describeLeastNorm())
	case record.Infimum:
		cause := p.Model.GLM.WhyNoMinimiser(solution.OptimalObjective)
		notes = append(notes, fmt.Sprintf("%s, so F has no minimiser: gaps are measured against its infimum, %.7g, "+
			"and there is no squared_distance. Any l2 above 0 gives it one.", cause, solution.OptimalObjective))
	}
	if p.Model.GLM != nil && p.Model.GLM.Caveat != "" {
		notes = append(notes, p.Model.GLM.Caveat)
	}
	return append(notes, describeBound(solution)...)
}

func (p *Problem) describeLeastNorm() string {
	cause := "Some columns are collinear"
	switch {
	case p.Quadratic != nil:
		cause = "An eigenvalue is 0"
	case p.Classes > 0:
		cause = "A shift common to all classes changes no loss"
	case p.Model.merelyConvex():
		return "Some columns are collinear on the rows whose loss has curvature, so the minimiser need not be unique."
	case p.Graph != nil:
		cause = "Some groups of fused weights have columns that are collinear or zero"
	}
	return cause + ", so the minimiser need not be unique: x* is the one of least norm."
}

// describeBound states the bound or the rounding, unless both are too small for a tolerance to meet.
func describeBound(solution *record.Solution) []string {
	const (
		failure = "The solver could not certify the optimum: "
		advice  = " Scaling the data or a larger l2 makes the problem easier."
	)
	share := solution.RelativeGap(solution.GapBound)
	rounding := solution.RelativeGap(solution.GapRounding)
	bound := fmt.Sprintf("F* may be up to %.2g above the true minimum, "+
		"so no run counts as converged at a tolerance under %.2g.",
		solution.GapBound, share+rounding)
	switch {
	case math.IsInf(share, 1):
		return []string{
			failure + "F* may be any amount above the true minimum, so no run counts as converged." + advice,
		}
	case !solution.Certified:
		return []string{failure + bound + advice}
	case rounding > max(1e-11, share):
		return []string{fmt.Sprintf("Rounding can move a gap by up to %.2g, "+
			"so no run counts as converged at a tolerance under %.2g.",
			solution.GapRounding, share+rounding)}
	case share > 1e-14:
		return []string{bound}
	}
	return nil
}

// refusal names the columns that keep the solver from certifying x.
func (s *solver) refusal(x []float64) error {
	place := cmp.Or(s.where, fmt.Sprintf("problem %q", s.Record.Name))
	if slices.Min(s.columnSizes) < linalg.LeastSize {
		tiny := s.nameColumns(func(j int) bool { return s.columnSizes[j] < linalg.LeastSize })
		return mistake.Errorf("%s: the optimum cannot be found, because the values of %s are too small to square; "+
			"use larger units",
			place, tiny)
	}
	terms := product(x, s.columnSizes)
	cancels := func(j int) bool { return !(math.Abs(terms[j]) < largest(terms)/100) }
	advice := "leave one out with ignore, or raise l2"
	for j, mean := range linalg.ExactGradient(s.a, slices.Repeat([]float64{1}, s.a.Rows)) {
		if cancels(j) && math.Abs(mean.High) > 0.999*s.columnSizes[j] { // centring takes most of it away
			advice = `set scale = "columns", leave one out with ignore, or raise l2`
		}
	}
	return mistake.Errorf("%s: the optimum cannot be held in double precision, "+
		"because it rests on the last digits of %s, which cancel each other; %s",
		place, s.nameColumns(cancels), advice)
}

func (s *solver) nameColumns(chosen func(j int) bool) string {
	var names []string
	for j, column := range s.Data.Columns {
		if chosen(j) {
			names = append(names, strconv.Quote(column.Name))
		}
	}
	last := len(names) - 1
	if last == 0 {
		return "the column " + names[0]
	}
	return "the columns " + strings.Join(names[:last], ", ") + " and " + names[last]
}
