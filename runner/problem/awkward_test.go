package problem

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

var (
	awkwardTables = flag.Int("tables", 120, "how many awkward tables to check against the oracle")
	firstTable    = flag.Int("first-table", 0, "the seed of the first of them")
)

// table is columns of numbers, with the labels last.
type table [][]float64

func (t *table) add(n int, value func(i int) float64) []float64 {
	column := make([]float64, n)
	for i := range column {
		column[i] = value(i)
	}
	*t = append(*t, column)
	return column
}

func toDigits(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return x
}

// addAwkward adds a column or a few, of a kind that real tables have.
func (t *table) addAwkward(random *rand.Rand, n int) {
	earlier := (*t)[random.IntN(len(*t))]
	switch random.IntN(10) {
	case 0: // in other units, and perhaps rounded
		factor := pick(random, 1, -2, 10.7639104167, math.Pi*1e6)
		digits := pick(random, 17, 17, 15, 9, 7, 4)
		t.add(n, func(i int) float64 { return toDigits(factor*earlier[i], digits) })
	case 1:
		t.add(n, func(i int) float64 { return float64(float32(1.8*earlier[i] + 32)) })
	case 2: // times in milliseconds
		span := pick(random, 1e5, 1e7, 1e9)
		t.add(n, func(int) float64 { return 1.7e12 + math.Floor(span*random.Float64()) })
	case 3:
		start := t.add(n, func(int) float64 { return 1.7e12 + 1000*float64(random.IntN(1e6)) })
		duration := t.add(n, func(int) float64 { return 1000 * float64(random.IntN(4000)) })
		t.add(n, func(i int) float64 { return start[i] + duration[i] })
	case 4, 5: // one-hot, with rare values
		count, values := 2+random.IntN(4), make([]int, n)
		for i := range values {
			values[i] = min(random.IntN(count), random.IntN(count))
		}
		for k := range count {
			t.add(n, func(i int) float64 { return float64(1 - min(1, max(values[i]-k, k-values[i]))) })
		}
	case 6:
		base := t.add(n, func(int) float64 { return float64(18 + random.IntN(60)) })
		for power := range 1 + random.IntN(3) {
			t.add(n, func(i int) float64 { return math.Pow(base[i], float64(power+2)) })
		}
	case 7:
		t.add(n, func(int) float64 { return float64(1990 + random.IntN(35)) })
	case 8:
		t.add(n, func(i int) float64 { return earlier[i] + (*t)[0][i] })
	default:
		unit := pick(random, 1e-9, 1e-3, 1, 1e9)
		t.add(n, func(int) float64 { return unit * random.NormFloat64() })
	}
}

// awkwardTable draws features and labels. A strong signal leaves the classes nearly or wholly separable.
func awkwardTable(random *rand.Rand, model *Model) (t table) {
	n := pick(random, 6, 20, 20, 40, 40, 100)
	width := pick(random, 2, 3, 5, 5, 8, 8, 12)
	if random.IntN(100) == 0 {
		n, width = 100, 54
	}
	t.add(n, func(int) float64 { return random.NormFloat64() })
	for len(t) < width {
		t.addAwkward(random, n)
	}
	z := make([]float64, n)
	strength := pick(random, 0.3, 1, 1, 4, 20) / math.Sqrt(float64(len(t)))
	for _, column := range t {
		mean, deviation := stat.MeanStdDev(column, nil)
		weight := strength * random.NormFloat64() / max(deviation, 1e-12*math.Abs(mean), 1e-300)
		for i, value := range column {
			z[i] += weight * (value - mean)
		}
	}
	unit := pick(random, 1, 1, 1e5)
	labels := t.add(n, func(i int) float64 {
		switch model {
		case Linear:
			return unit * (3 + z[i] + random.NormFloat64())
		case Poisson:
			return math.Floor(math.Exp(min(z[i], 8)) * random.ExpFloat64())
		}
		return max(0, math.Copysign(1, 1/(1+math.Exp(-z[i]))-random.Float64()))
	})
	if model != Linear && slices.Max(labels) == slices.Min(labels) {
		labels[0], labels[1] = 0, 1
	}
	return t
}

// write returns the path of the table as a file.
func (t table) write(test *testing.T) string {
	var text strings.Builder
	for j := range len(t) - 1 {
		fmt.Fprintf(&text, "c%d,", j)
	}
	text.WriteString("y\n")
	for i := range t[0] {
		var cells []string
		for _, column := range t {
			cells = append(cells, fmt.Sprint(column[i]))
		}
		text.WriteString(strings.Join(cells, ",") + "\n")
	}
	path := filepath.Join(test.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		test.Fatal(err)
	}
	return path
}

func awkwardSpec(t *testing.T, seed int) (Spec, table) {
	random := rand.New(rand.NewPCG(uint64(seed), 11))
	s := Spec{
		Model: pick(random, Linear, Logistic, Poisson), Target: "y", Intercept: random.IntN(3) > 0,
		L2: fixed(pick(random, 0, 0, 0, 1e-8, 1e-3)), L1: fixed(pick(random, 0, 0, 0, 1e-6, 1e-4, 0.01)),
		Scale: pick(random, "none", "none", "none", "columns"),
	}
	columns := awkwardTable(random, s.Model)
	s.Data = columns.write(t)
	return s, columns
}

// checkAgainstOracle checks a solved problem's F* and its bound.
func checkAgainstOracle(t *testing.T, p *Problem) {
	t.Helper()
	r := p.Record
	o := newOracle(p)
	x := exactVector(p.Optimum())
	scale := math.Abs(r.OptimalObjective) + r.InitialGap
	for _, value := range []float64{scale, r.GapBound, r.GapRounding, r.Smoothness, r.RowSmoothness,
		r.StrongConvexity} {
		if !(value >= 0 && value < math.Inf(1)) {
			t.Fatalf("the record is %+v", r.Solution)
		}
	}
	objective, slopes, _ := o.at(x)
	infimum, settled := o.infimum(x, max(1e-3*r.GapBound, 1e-36*scale))
	if !settled {
		t.Errorf("the oracle did not settle")
	}
	open := 0.0 // what the rounding of collinear columns leaves open
	if o.mended {
		for j, weight := range p.Optimum() {
			open += 2e-14 * math.Abs(weight) * o.magnitudes[j] * o.rootMeanSquare(slopes) * float64(len(slopes))
		}
		open += 1e-20 * scale
	}
	gap := rounded(less(objective, infimum))
	if gap > r.GapBound+open {
		t.Errorf("x* is %g above the infimum, and the bound is %g", gap, r.GapBound)
	}
	open += r.GapBound + 1e-14*scale
	off := r.OptimalObjective - rounded(infimum)
	if math.Abs(off) > open {
		t.Errorf("F* = %v is off by %g, and the bound is %g", r.OptimalObjective, off, r.GapBound)
	}
}

func TestAwkwardTablesAreCertifiedOrRefused(t *testing.T) {
	counts := map[string]int{}
	for seed := *firstTable; seed < *firstTable+*awkwardTables; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, _ := awkwardSpec(t, seed)
			p := load(t, s)
			t.Logf("%s, %d × %d, l2 %g, l1 %g, scale %s", p.Model, p.Record.Rows, p.Dimension(), p.L2, p.L1, s.Scale)
			if err := p.Solve(t.Context()); err != nil {
				t.Log(err)
				counts["refused"]++
				if !mistake.Is(err) || !strings.Contains(err.Error(), `the columns "c`) {
					t.Errorf("the error is %q", err)
				}
				return
			}
			if !p.Record.Certified {
				t.Error("neither certified nor refused")
			}
			counts[string(p.Record.Case)]++
			checkAgainstOracle(t, p)
		})
	}
	t.Log(counts)
	if counts["refused"] > max(1, *awkwardTables/50) {
		t.Errorf("too many tables were refused: %v", counts)
	}
}

// Each kind of bound must hold wherever a solver might stop, and not only where this one does.
func TestBoundsHoldAwayFromTheOptimum(t *testing.T) {
	for seed := *firstTable; seed < *firstTable+*awkwardTables/2; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			spec, _ := awkwardSpec(t, seed)
			p := load(t, spec)
			random := rand.New(rand.NewPCG(uint64(seed), 12))
			gapAt := exactGaps(t, p)
			s := newSolver(t.Context(), p, seed%2 == 0)
			precise := s.newPrecise(math.Inf(1))
			for _, spread := range []float64{1e-13, 1e-9, 1e-5, 1e-2} {
				x := nearOptimum(p, random, spread)
				checkBounds(t, p, s, precise.bound, x, gapAt(x))
			}
		})
	}
}

// exactGaps solves a problem, and returns the oracle's F(x) − inf F.
func exactGaps(t *testing.T, p *Problem) func(x []float64) float64 {
	o := newOracle(p)
	if o.mended || p.Solve(t.Context()) != nil {
		t.Skip("its F* is known only to the rounding of the data")
	}
	infimum, _ := o.infimum(exactVector(p.Optimum()), 1e-34*p.Record.InitialGap)
	return func(x []float64) float64 {
		objective, _, _ := o.at(exactVector(x))
		return rounded(less(objective, infimum))
	}
}

func nearOptimum(p *Problem, random *rand.Rand, spread float64) []float64 {
	x := p.Optimum()
	shrunk := 1 - spread*random.Float64()
	for j := range x {
		x[j] *= shrunk * (1 + spread*spread*random.NormFloat64())
	}
	return x
}

// bounder is the solver for one output, or that for many classes.
type bounder interface {
	at([]float64) *point
	exactAt([]float64) dualPoint
	plainDual(*point) dualPoint
	boundWithoutSystem(dualPoint) float64
	boundByPenalty(dualPoint) float64
	boundByCorrection(dualPoint, corrector) float64
	newtonCorrection(dualPoint, *keptRows) correction
}

func checkBounds(t *testing.T, p *Problem, s bounder, precise func(dualPoint) float64, x []float64, gap float64) {
	here := s.exactAt(x)
	bounds := map[string]float64{"without a system": s.boundWithoutSystem(here), "precise": precise(here)}
	if p.L2 > 0 {
		bounds["plain"] = s.boundByPenalty(s.plainDual(s.at(x)))
	}
	if p.L1 == 0 {
		bounds["Newton"] = s.boundByCorrection(here, s.newtonCorrection)
	}
	for name, bound := range bounds {
		if bound < gap {
			t.Errorf("the gap is %g, and the bound %s is %g", gap, name, bound)
		}
	}
}

func TestAwkwardTablesCanBeCancelledAtAnyMoment(t *testing.T) {
	for seed := *firstTable; seed < *firstTable+*awkwardTables/4; seed++ {
		s, _ := awkwardSpec(t, seed)
		p, err := load(t, s), context.Canceled
		for patience := 0; errors.Is(err, context.Canceled); patience += 1 + patience/4 {
			err = p.Solve(&countdown{Context: t.Context(), patience: patience})
		}
		if err != nil && !mistake.Is(err) {
			t.Errorf("seed %d: %v", seed, err)
		}
	}
}

func TestAColumnsUnitsDoNotChangeTheOptimum(t *testing.T) {
	for seed := *firstTable; seed < *firstTable+*awkwardTables; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, columns := awkwardSpec(t, seed)
			s.L2, s.L1 = Penalty{}, Penalty{}
			before := load(t, s)
			column := columns[seed%(len(columns)-1)]
			for i := range column {
				column[i] *= 1e9
			}
			s.Data = columns.write(t)
			after := load(t, s)
			if err := cmp.Or(before.Solve(t.Context()), after.Solve(t.Context())); err != nil {
				t.Skip(err)
			}
			// The product is rounded, which moves F as much as any rounding of the data.
			b, a := before.Record, after.Record
			open := b.GapBound + a.GapBound + 1e-14*(math.Abs(b.OptimalObjective)+b.InitialGap)
			x := before.Optimum()
			slopeSize := rootMeanProduct(before.exactRows(x).slopes, nil)
			for j, column := range before.Data.Columns {
				size := floats.Norm(mat.Col(nil, j, asDense(before)), 2) / math.Sqrt(float64(b.Rows))
				open += 4e-16 * (size + math.Abs(column.Shift/column.Scale)) * math.Abs(x[j]) * slopeSize
			}
			if math.Abs(a.OptimalObjective-b.OptimalObjective) > open {
				t.Errorf("F* went from %v (%s) to %v (%s)", b.OptimalObjective, b.Case, a.OptimalObjective, a.Case)
			}
		})
	}
}

// The factor's own rounding must not pass for a part of an exact dependence, or the shortest x is a wild one.
func TestExactDependenceBesideANearOne(t *testing.T) {
	const n = 300
	random, columns := rand.New(rand.NewPCG(1, 2)), table{}
	start := columns.add(n, func(int) float64 { return 1.7e12 + float64(random.IntN(1e7)) })
	duration := columns.add(n, func(int) float64 { return float64(random.IntN(4e6)) })
	columns.add(n, func(i int) float64 { return start[i] + duration[i] })
	celsius := columns.add(n, func(int) float64 { return random.NormFloat64() })
	columns.add(n, func(i int) float64 { return float64(float32(1.8*celsius[i] + 32)) })
	columns.add(n, func(int) float64 { return float64(random.IntN(2)) })
	p := solved(t, Spec{Model: Logistic, Data: columns.write(t), Target: "y", Intercept: true})
	checkAgainstOracle(t, p)
	x := p.Optimum()
	near(t, "the end's weight", x[2], x[0]+x[1], 1e-6) // x is orthogonal to (1, 1, −1, 0, …)
}

func TestTablesThatMisleadASmallGradient(t *testing.T) {
	for _, c := range []struct {
		spec Spec
		kind record.Case
		want float64
	}{
		{Spec{Model: Linear, Data: "twice-measured.csv", L1: fixed(1e-4)}, record.Unique, 408033882.4808976},
		{Spec{Model: Linear, Data: "rounded-copy.csv", L1: fixed(0.01)}, record.Unique, 13713.876402752392},
		{Spec{Model: Logistic, Data: "timestamps.csv"}, record.Infimum, 0},
		{Spec{Model: Poisson, Data: "timestamps.csv"}, record.LeastNorm, 0.7099050326252943},
		{Spec{Model: Poisson, Data: "start-end-duration.csv"}, record.LeastNorm, 0.6302869481044481},
		{Spec{Model: Poisson, Data: "start-end-duration.csv", Scale: "columns"}, record.LeastNorm, 0.6302869481044481},
	} {
		t.Run(c.spec.Model.Name+" "+c.spec.Data, func(t *testing.T) {
			c.spec.Data = "testdata/" + c.spec.Data
			c.spec.Target = "y"
			c.spec.Intercept = true
			p := solved(t, c.spec)
			checkAgainstOracle(t, p)
			near(t, "F*", p.Record.OptimalObjective, c.want, 1e-13)
			if p.Record.Case != c.kind {
				t.Errorf("the case is %q", p.Record.Case)
			}
		})
	}
}
