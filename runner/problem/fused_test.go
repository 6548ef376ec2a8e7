package problem

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"tracker/runner/dataset"
	"tracker/runner/record"
	"tracker/runner/support/testkit"
)

// fusedFromRows is fromRows with a fused penalty. It keeps the columns that are zero.
func fusedFromRows(
	t *testing.T, model *Model, a *mat.Dense, labels []float64, fused float64, edges [][2]int32,
) *Problem {
	n, d := a.Dims()
	m := dataset.Matrix{Rows: n, Columns: d, Values: slices.Clone(a.RawMatrix().Data)}
	data, err := dataset.FromMatrix(t.Context(), m, func(*dataset.Matrix) []float64 { return labels },
		dataset.Source{Chain: true})
	if err != nil {
		t.Fatal(err)
	}
	return &Problem{Model: model, Data: data, Fused: fused, Graph: &Graph{Edges: edges}}
}

// randomFused draws a problem whose graph may have cycles, repeated edges and isolated features,
// and whose columns may be zero, copies, in other units or more than the rows.
func randomFused(t *testing.T, seed uint64) *Problem {
	random := rand.New(rand.NewPCG(seed, 15))
	n := pick(random, 8, 40, 120)
	d := 2 + random.IntN(24)
	density := pick(random, 1, 1, 0.2)
	a, unit := mat.NewDense(n, d, nil), pick(random, 1, 1, 30.0)
	for j := range d {
		kind, scale := random.IntN(12), math.Pow(unit, -random.Float64())
		for i := range n {
			switch {
			case kind == 0 && j > 0:
			case kind == 1 && j > 0:
				a.Set(i, j, a.At(i, j-1))
			case random.Float64() < density || i == 0:
				a.Set(i, j, scale*random.NormFloat64()/math.Sqrt(float64(d)))
			}
		}
	}
	model := pick(random, Linear, Logistic, Poisson)
	truth := normals(random, d)
	labels := make([]float64, n)
	for i := range labels {
		labels[i], _ = model.drawLabel(floats.Dot(a.RawRowView(i), truth), 0.3, random)
	}
	labels[0], labels[1] = 0, 1 // so that they vary
	var edges [][2]int32
	for range 1 + random.IntN(3*d) {
		from := random.IntN(d)
		edge := [2]int32{int32(from), int32((from + 1 + random.IntN(d-1)) % d)}
		edges = append(edges, slices.Repeat([][2]int32{edge}, pick(random, 1, 1, 1, 2))...)
	}
	p := fusedFromRows(t, model, a, labels, pick(random, 1e-5, 1e-3, 1e-2, 0.1, 10), edges)
	p.L2, p.L1 = pick(random, 0, 0, 1e-6, 1e-2), pick(random, 0, 0, 1e-4, 1e-2)
	return p
}

func objective(p *Problem, x []float64) float64 {
	rows := p.exactRows(x)
	return rows.mean() + p.penalty(x)
}

// checkNotBeaten fails if a point disproves the optimum's bound.
func checkNotBeaten(t *testing.T, p *Problem, x []float64) {
	t.Helper()
	r := &p.Record
	allowed := r.GapBound + r.GapRounding + 1e-15*math.Abs(r.OptimalObjective)
	allowed += floats.Dot(p.RoundingRates(), sizes(difference(x, p.Optimum())))
	gap := objective(p, x) - r.OptimalObjective
	if gap < -allowed {
		t.Errorf("a point is %g under F*, whose bound is %g", -gap, r.GapBound)
	}
}

func sizes(v []float64) []float64 {
	for j := range v {
		v[j] = math.Abs(v[j])
	}
	return v
}

func TestRandomFusedProblemsAreCertified(t *testing.T) {
	for seed := range uint64(800) {
		p := randomFused(t, seed)
		if err := p.Solve(t.Context()); err != nil {
			t.Fatal(err)
		}
		r, notes := &p.Record, strings.Join(p.Record.Notes, " ")
		// Rows with no loss left can make the groups' system singular.
		excused := r.Case == record.Infimum && p.Data.Train.Rows <= p.Columns() &&
			strings.Contains(notes, "could not certify")
		if !r.Certified && !excused || strings.Contains(notes, "could not settle") {
			t.Errorf("seed %d: %s, with the bound %g: %s", seed, r.Case, r.GapBound, notes)
		}
	}
}

// Any dual point bounds the gap, so the bound must hold far from the optimum too.
func TestFusedBoundsHoldAwayFromTheOptimum(t *testing.T) {
	finite := 0
	for seed := range uint64(100) {
		p, random := randomFused(t, seed), rand.New(rand.NewPCG(seed, 1))
		s := newSolver(t.Context(), p, true)
		f, best := s.withGraph(), s.search()
		groups := f.network.Ties(best.x)
		for _, step := range []float64{1e-2, 1e-5, 1e-7} {
			for _, move := range [][]float64{normals(random, len(best.x)),
				groups.Spread(normals(random, groups.Count))} {
				moved := f.certify(f.at(best.moved(step, move)))
				gap := moved.objective - best.objective
				if gap > moved.bound+4*best.rounding {
					t.Errorf("seed %d: the gap is %g, and its bound %g", seed, gap, moved.bound)
				}
				if moved.bound < 1e-3 {
					finite++
				}
			}
		}
	}
	if finite < 300 {
		t.Errorf("only %d bounds said anything", finite)
	}
}

func TestFusedOptimaEqualClarabels(t *testing.T) {
	python := testkit.Python(t, "cvxpy", "clarabel")
	var problems []*Problem
	var asked []any
	for seed := range uint64(150) {
		p := certified(t, randomFused(t, seed))
		if p.Record.Case == record.Infimum {
			continue // an interior-point method needs a minimiser
		}
		problems = append(problems, p)
		asked = append(asked, map[string]any{
			"Model": p.Model, "Values": p.Data.Train.Dense(), "Labels": p.Data.Train.Labels,
			"Edges": p.Graph.Edges, "Fused": p.Fused, "L1": p.L1, "L2": p.L2,
		})
	}
	question, _ := json.Marshal(asked)
	command := exec.CommandContext(t.Context(), python, "testdata/clarabel_optima.py")
	command.Stdin, command.Stderr = bytes.NewReader(question), os.Stderr
	reply, err := command.Output()
	var theirs [][]float64
	if err != nil || json.Unmarshal(reply, &theirs) != nil || len(theirs) != len(problems) {
		t.Fatalf("Clarabel gave %d optima: %v", len(theirs), err)
	}
	var worstGap, worstDistance float64
	for k, p := range problems {
		checkNotBeaten(t, p, theirs[k])
		gap := objective(p, theirs[k]) - p.Record.OptimalObjective
		length := floats.Norm(p.Optimum(), 2)
		distance := floats.Distance(theirs[k], p.Optimum(), 2) / (1 + length)
		if p.Record.Case == record.LeastNorm {
			distance = (length - floats.Norm(theirs[k], 2)) / (1 + length) // theirs may be any that is no shorter
		}
		if gap > 1e-9 || distance > 1e-3 {
			t.Errorf("problem %d, %s: Clarabel's F is higher by %g, and its x differs by %g",
				k, p.Record.Case, gap, distance)
		}
		worstGap, worstDistance = max(worstGap, gap), max(worstDistance, distance)
	}
	t.Logf("%d problems: F differs by up to %.2g, and x by %.2g", len(problems), worstGap, worstDistance)
}

func TestFusedCases(t *testing.T) {
	chain := [][2]int32{{0, 1}, {1, 2}}
	for name, c := range map[string]struct {
		model        *Model
		rows, labels []float64
		edges        [][2]int32
		kind         record.Case
		x            []float64
	}{
		"two weights meet": {Linear, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}, []float64{1, 1.1, 3}, chain,
			record.Unique, []float64{1.2, 1.2, 2.7}},
		"a repeated edge counts twice": {Linear, []float64{1, 0, 0, 0, 1, 0, 0, 0, 1}, []float64{0, 5, 3},
			[][2]int32{{0, 1}, {1, 0}},
			record.Unique, []float64{0.6, 4.4, 3}},
		"an unused end follows its neighbour": {Linear, []float64{1, 0, 0, 0, 1, 0}, []float64{1, 3}, chain,
			record.Unique, []float64{1.2, 2.8, 2.8}},
		"an unused middle is free between its neighbours": {Linear, []float64{1, 0, 0, 0, 0, 1}, []float64{1, 3}, chain,
			record.LeastNorm, []float64{1.2, 1.2, 2.8}},
		"and is zero if that lies between": {Linear, []float64{1, 0, 0, 0, 0, 1}, []float64{-1, 3}, chain,
			record.LeastNorm, []float64{-0.8, 0, 2.8}},
		"equal weights separate the rows": {Logistic, []float64{1, 1, 0, -1, 0, -1}, []float64{1, 0}, chain,
			record.Infimum, nil},
		"an isolated weight separates one": {Logistic, []float64{1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 1},
			[]float64{1, 0, 1, 0}, chain[:1],
			record.Infimum, nil},
		"only unequal weights separate them": {Logistic, []float64{1, 0, 0, 0, 1, 1}, []float64{1, 0}, chain,
			record.Unique, nil},
	} {
		t.Run(name, func(t *testing.T) {
			p := certified(t, fusedFromRows(t, c.model, mat.NewDense(len(c.labels), 3, c.rows), c.labels, 0.1, c.edges))
			if p.Record.Case != c.kind || c.x != nil && !floats.EqualApprox(p.Optimum(), c.x, 1e-7) {
				t.Errorf("%s: %v", p.Record.Case, p.Optimum())
			}
			noted := len(p.Record.Notes) > 0
			if noted != (c.kind != record.Unique) {
				t.Errorf("the notes are %q", p.Record.Notes)
			}
		})
	}
}

func TestWideFusedOptimaDoNotDependOnThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	s := Spec{
		Model: Logistic, Rows: 1500, Features: 3000, Density: 0.01, Pieces: 10, Fused: fixed(1e-3),
		Graph: GraphSpec{Chain: true},
	}
	alone := solved(t, s)
	runtime.GOMAXPROCS(5)
	together := solved(t, s)
	if !reflect.DeepEqual(alone.Record.Optimum, together.Record.Optimum) ||
		alone.Record.GapBound != together.Record.GapBound {
		t.Error("the optimum differs")
	}
}

func TestFusedSolveCanBeCancelledAtAnyMoment(t *testing.T) {
	for seed := range uint64(30) {
		p := randomFused(t, seed)
		for patience := 0; p.Record.Optimum == nil; patience += 1 + patience/4 {
			err := p.Solve(&countdown{Context: t.Context(), patience: patience})
			if err != nil && err != context.Canceled {
				t.Fatal(err)
			}
		}
		if fmt.Sprint(p.Record) != fmt.Sprint(certified(t, randomFused(t, seed)).Record) {
			t.Errorf("seed %d: cancelled attempts changed the answer", seed)
		}
	}
}

func TestGraphByCorrelation(t *testing.T) {
	// b falls with a, c is constant, d has the correlation 0.5 with a exactly, and e is a far from zero.
	table := "a,b,c,d,e,y\n1,3,7,1,1000000000001,0\n2,2,7,3,1000000000002,1\n3,1,7,2,1000000000003,0\n"
	sparse := "0 1:1 2:3 3:7 4:1 5:1000000000001\n1 1:2 2:2 3:7 4:3 5:1000000000002\n0 1:3 2:1 3:7 4:2 " +
		"5:1000000000003\n"
	for _, path := range []string{write(t, "t.csv", table), write(t, "t.libsvm", sparse)} {
		s := Spec{Model: Linear, Data: path, Intercept: true, Fused: perRow(0.3), Graph: GraphSpec{Correlation: 0.5}}
		p := load(t, s)
		want := [][2]int32{{0, 1}, {0, 4}, {1, 4}}
		if !slices.Equal(p.Graph.Edges, want) || p.Graph.Bound != 4 {
			t.Errorf("the graph is %v", *p.Graph)
		}
		near(t, "fused", p.Fused, 0.1, 1e-15)
	}

	s := Spec{Model: Linear, Rows: 60, Features: 30, Density: 0.1, Fused: fixed(1), Graph: GraphSpec{Correlation: 0.2}}
	p := load(t, s)
	var correlations mat.SymDense
	stat.CorrelationMatrix(&correlations, asDense(p), nil)
	var want [][2]int32
	for j := range p.Columns() {
		for k := j + 1; k < p.Columns(); k++ {
			if math.Abs(correlations.At(j, k)) > 0.2 {
				want = append(want, [2]int32{int32(j), int32(k)})
			}
		}
	}
	if !p.Data.Train.Sparse() || !slices.Equal(p.Graph.Edges, want) {
		t.Errorf("the edges are %v, want %v", p.Graph.Edges, want)
	}

	for words, s := range map[string]Spec{
		"has no edges":              {Model: Linear, Rows: 100, Features: 3},
		"limited to 5,000 features": {Model: Linear, Rows: 3, Features: 5001},
	} {
		s.Fused, s.Graph = fixed(1), GraphSpec{Correlation: 0.9}
		_, err := Load(t.Context(), s)
		if err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("got %v, want %q", err, words)
		}
	}
}

func TestKeyAndRestoreFollowTheGraphsContent(t *testing.T) {
	plain := Spec{Model: Linear, Rows: 9, Features: 3}
	with := func(fused float64, graph GraphSpec) *Problem {
		s := plain
		s.Fused, s.Graph = fixed(fused), graph
		return solved(t, s)
	}
	path := write(t, "edges.csv", "from,to\n1,2\n2,3\n")
	chain := with(0.1, GraphSpec{Chain: true})
	listed := with(0.1, GraphSpec{File: path})
	if chain.Record.Key != listed.Record.Key ||
		with(0, GraphSpec{Chain: true}).Record.Key != load(t, plain).Record.Key {
		t.Error("one function has two keys")
	}
	if with(0.2, GraphSpec{Chain: true}).Record.Key == chain.Record.Key {
		t.Error("the key leaves out fused")
	}
	for _, p := range []*Problem{chain, listed, with(0.1, GraphSpec{Correlation: 0.01})} {
		again, err := Restore(t.Context(), p.Record)
		if err != nil || !reflect.DeepEqual(again.Graph, p.Graph) || !Current(p.Record) {
			t.Errorf("restoring %s: %v", p.Record.Settings, err)
		}
	}
	if err := os.WriteFile(path, []byte("1,2\n1,3\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if with(0.1, GraphSpec{File: path}).Record.Key == listed.Record.Key {
		t.Error("the key leaves out the graph")
	}
	_, err := Restore(t.Context(), listed.Record)
	if err == nil || !strings.Contains(err.Error(), "the graph in "+path) {
		t.Errorf("a changed graph gave %v", err)
	}
}
