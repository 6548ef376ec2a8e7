package lanes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// pack is the lanes of one trial. A run draws the same numbers whatever its lane and its neighbours.
type pack struct {
	*testing.T
	*Kernels
	width   int
	shared  *rand.Rand
	runs    []int // in each lane
	own     []*rand.Rand
	results [][]float64 // of each lane
	fenced  []Array
}

const (
	runCount = MaxWidth + 8
	// divergedRun draws NaNs and infinities, which must not reach its neighbours.
	divergedRun = 0
	fence       = 12345.0
)

// forEveryPack runs a trial at every width of every instruction set, and requires that each run
// has the same results, bit for bit, as it has alone in portable Go.
func forEveryPack(t *testing.T, trial func(p *pack)) {
	t.Helper()
	try := func(k *Kernels, runs []int) [][]float64 {
		p := &pack{
			T: t, Kernels: k, width: len(runs), shared: rand.New(rand.NewPCG(1, 0)),
			runs: runs, results: make([][]float64, len(runs)),
		}
		for _, run := range runs {
			p.own = append(p.own, rand.New(rand.NewPCG(2, uint64(run))))
		}
		trial(p)
		p.checkFences()
		return p.results
	}
	defer func(usual int) { largeBytes = usual }(largeBytes)
	sets := allKernels(t)
	var alone [][]float64
	for run := range runCount {
		alone = append(alone, try(sets["go"], []int{run})[0])
	}
	shuffle := rand.New(rand.NewPCG(3, 0))
	for _, name := range Available() {
		for _, width := range widths(sets[name]) {
			runs := shuffle.Perm(runCount)[:width]
			largeBytes = shuffle.IntN(2) << 20 // so that half the packs look ahead
			for lane, got := range try(sets[name], runs) {
				want := alone[runs[lane]]
				for i := range want {
					if !sameBits(got[i], want[i]) {
						t.Fatalf("%s, lane %d of %d: result %d is %v, but %v alone in portable Go",
							name, lane, width, i, got[i], want[i])
					}
				}
			}
		}
	}
}

func allKernels(t *testing.T) map[string]*Kernels {
	sets := map[string]*Kernels{}
	for _, name := range Available() {
		k, err := Choose(name)
		if err != nil {
			t.Fatal(err)
		}
		sets[name] = k
	}
	return sets
}

// widths gives every number of registers that a vector can span. With one lane to a register
// there are too many, so it gives those that begin and end the bundles.
func widths(k *Kernels) (all []int) {
	if k.Register() == 1 {
		return []int{2, 3, 4, 7, 8, 15, MaxWidth}
	}
	for runs := range MaxWidth {
		all = append(all, k.Width(runs+1))
	}
	return slices.Compact(all)
}

func sameBits(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

// draw is mostly normal, with some zeros of both signs.
func draw(r *rand.Rand) float64 {
	x := r.NormFloat64()
	if r.IntN(10) == 0 {
		return math.Copysign(0, x)
	}
	return x
}

// numbers draws numbers that all lanes share.
func (p *pack) numbers(count int) []float64 {
	numbers := make([]float64, count)
	for i := range numbers {
		numbers[i] = draw(p.shared)
	}
	return numbers
}

func (p *pack) fill(a Array) Array {
	for j := range a.Count {
		for lane, r := range p.own {
			a.At(j)[lane] = draw(r)
			if p.runs[lane] == divergedRun && r.IntN(2) == 0 {
				a.At(j)[lane] = []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e300}[r.IntN(4)]
			}
		}
	}
	return a
}

// array draws an array without gaps, between two fences.
func (p *pack) array(count int) Array {
	whole := NewArray(count+2, p.width)
	p.addFences(whole.Slice(0, 1), whole.Slice(count+1, 1))
	return p.fill(whole.Slice(1, count))
}

// strided draws an array with fences between its vectors.
func (p *pack) strided(count int) Array {
	whole := NewArray(count, p.width+2)
	p.addFences(whole.Lanes(0, 1), whole.Lanes(p.width+1, 1))
	return p.fill(whole.Lanes(1, p.width))
}

func (p *pack) vector() []float64 { return p.array(1).At(0) }

func (p *pack) positiveVector() []float64 { return apply(math.Abs, p.array(1)).At(0) }

// apply replaces each number x of a by f(x).
func apply(f func(float64) float64, a Array) Array {
	for j := range a.Count {
		for lane, x := range a.At(j) {
			a.At(j)[lane] = f(x)
		}
	}
	return a
}

func clone(a Array) Array {
	copied := NewArray(a.Count, a.Width)
	for j := range a.Count {
		copy(copied.At(j), a.At(j))
	}
	return copied
}

func (p *pack) addFences(fences ...Array) {
	for _, a := range fences {
		p.fenced = append(p.fenced, apply(func(float64) float64 { return fence }, a))
	}
}

func (p *pack) checkFences() {
	for _, a := range p.fenced {
		for j := range a.Count {
			if slices.ContainsFunc(a.At(j), func(x float64) bool { return x != fence }) {
				p.Fatalf("%s, width %d: a kernel wrote outside its array", p.Name(), p.width)
			}
		}
	}
}

// Name is that of the instruction set.
func (p *pack) Name() string { return p.Kernels.Name }

// keep adds to the results that are compared between packs.
func (p *pack) keep(a Array) {
	for j := range a.Count {
		for lane, x := range a.At(j) {
			p.results[lane] = append(p.results[lane], x)
		}
	}
}

// expect keeps a result, and compares it with plain arithmetic. A run alone stands for all packs.
func (p *pack) expect(what string, got Array, want func(j int) float64) {
	p.Helper()
	p.keep(got)
	if p.width > 1 || p.runs[0] == divergedRun {
		return
	}
	for j, x := range got.Lane(0) {
		y := want(j)
		if x != y && !(math.Abs(x-y) <= 1e-13*(1+math.Abs(y))) && !sameBits(x, y) {
			p.Fatalf("%s, run %d: entry %d is %v, want %v", what, p.runs[0], j, x, y)
		}
	}
}

// expectSame keeps a result, and compares its bits with another's.
func (p *pack) expectSame(what string, got, want Array) {
	p.Helper()
	p.keep(got)
	for j := range got.Count {
		if !slices.EqualFunc(got.At(j), want.At(j), sameBits) {
			p.Fatalf("%s, %s: vector %d is\n%v, want\n%v", what, p.Name(), j, got.At(j), want.At(j))
		}
	}
}

// at is entry j of the first lane.
func at(a Array, j int) float64 { return a.At(j)[0] }

func sumOf(count int, term func(j int) float64) (sum float64) {
	for j := range count {
		sum += term(j)
	}
	return sum
}

func softThreshold(x, t float64) float64 { return math.Copysign(max(math.Abs(x)-t, 0), x) }

// row draws a row with values in so many of the columns.
func (p *pack) row(values, columns int) *Row {
	row := &Row{}
	if values > 0 {
		row.Values = p.numbers(values)
	}
	for _, column := range p.shared.Perm(columns)[:values] {
		row.Indices = append(row.Indices, int32(column))
	}
	slices.Sort(row.Indices)
	row.Indices = slices.Grow(row.Indices, LookAhead)
	return row
}

func spelledOut(row *Row, columns int) []float64 {
	dense := make([]float64, columns)
	for i, column := range row.Indices {
		dense[column] = row.Values[i]
	}
	return dense
}
