package engine

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/lanes"
	"tracker/runner/problem"
)

func kindsOfProblem(t *testing.T) map[string]*Problem {
	// Its l2 is weak enough for scaled steps at the default η.
	sparse := problem.Spec{Model: problem.Logistic, Rows: 60, Features: 300, Density: 0.01, L2: weight(5e-4)}
	sparseLasso := sparse
	sparseLasso.L2, sparseLasso.L1 = weight(0.001), weight(0.002)
	sparseClasses := problem.Spec{
		Model: problem.Softmax, Classes: 3, Rows: 40, Features: 200, Density: 0.01, L2: weight(0.01), Intercept: true,
	}
	classes := problem.Spec{Model: problem.Softmax, Classes: 3, Rows: 40, Features: 4}
	sparseLinear := problem.Spec{Model: problem.Linear, Rows: 40, Features: 200, Density: 0.01, L1: weight(1e-3)}
	logisticLasso := problem.Spec{Model: problem.Logistic, Rows: 40, Features: 6, L1: weight(1e-3)}
	dense := problem.Spec{Model: problem.Linear, Rows: 80, Features: 130, Noise: 0.1, L2: weight(0.01)}
	return map[string]*Problem{
		"sparse classes": layered(t, sparseClasses, ""),
		"network":        layered(t, classes, problem.Tanh, 5, 3),
		"sparse network": layered(t, sparseLinear, problem.ReLU, 2),
		"fused":          chained(layered(t, logisticLasso, "")),
		"quadratic":      solved(t, problem.Spec{Model: problem.Quadratic, Features: 9, Condition: 10, Noise: 0.01}),
		"dense":          solved(t, dense),
		"dense lasso":    solved(t, problem.Spec{Model: problem.Poisson, Rows: 60, Features: 7, L1: weight(0.005)}),
		"sparse":         solved(t, sparse),
		"sparse lasso":   solved(t, sparseLasso),
	}
}

// chained adds a fused penalty on each column and the next.
func chained(p *Problem) *Problem {
	p.Fused = 0.01
	p.Graph = &problem.Graph{Bound: 4}
	for j := range int32(p.Columns() - 1) {
		p.Graph.Edges = append(p.Graph.Edges, [2]int32{j, j + 1})
	}
	return Prepare(p.Problem, p.k)
}

// conformanceCases yields every method on each kind of problem, by name.
func conformanceCases(t *testing.T, yield func(name string, p *Problem, spec *Spec)) {
	problems := kindsOfProblem(t)
	for _, m := range testedMethods() {
		for kind, p := range problems {
			specs := map[string]*Spec{"batch 1": specOf(p, m, 1, nil)}
			if specs["batch 1"].samples() {
				specs["batch 4"] = specOf(p, m, 4, nil)
				specs["schedule"] = scheduled(specs["batch 1"], 2000)
			}
			for variant, spec := range specs {
				yield(fmt.Sprintf("%s/%s/%s", m.Name, kind, variant), p, spec)
			}
		}
	}
}

// everyKind runs test on each case that the method can take. It fails if they were all skipped.
func everyKind(t *testing.T, test func(t *testing.T, p *Problem, spec *Spec)) {
	tried, skipped := 0, 0
	conformanceCases(t, func(name string, p *Problem, spec *Spec) {
		t.Run(name, func(t *testing.T) {
			tried++
			defer func() {
				if t.Skipped() {
					skipped++
				}
			}()
			reason := declined(spec, usualLane(spec))
			if reason != "" {
				t.Skip(reason)
			}
			test(t, p, spec)
		})
	})
	if tried > 100 && skipped == tried { // fewer are tried if -run picks some
		t.Error("no case applied")
	}
}

// The conformance tests say nothing of a stepper or updater that none of their cases takes.
func TestConformanceCasesTakeEveryPath(t *testing.T) {
	var steppings [onQuadratic + 1]int
	var updatings [scaledUpdates + 1]int
	conformanceCases(t, func(_ string, _ *Problem, spec *Spec) {
		lane := usualLane(spec)
		if declined(spec, lane) == "" {
			steppings[spec.Form(lane).stepping]++
			updatings[spec.Form(lane).updating]++
		}
	})
	if slices.Contains(steppings[:], 0) || slices.Contains(updatings[:], 0) {
		t.Errorf("the cases of each stepper number %v, and those of each updater %v", steppings, updatings)
	}
}

func stepsFor(spec *Spec) int64 {
	if spec.Method.FullBatch {
		return 12
	}
	return 300
}

func TestConformanceReducesTheGap(t *testing.T) {
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		if spec.Method.Name == "katyusha-naive" {
			t.Skip("it can diverge at the paper's settings, which is the paper's point")
		}
		if p.Model.Rowless && (spec.Method.Name == "sps" || spec.Method.Name == "momo") {
			t.Skip("their default lower bound of 0 is a quadratic's loss at the start")
		}
		budgeted := *spec
		budgeted.Steps = spec.StepsWithin(t.Context(), 30)
		pack := NewPack(p, &budgeted, []Lane{usualLane(spec)})
		gap := make([]float64, pack.Width())
		// A constant step leaves plain stochastic methods in a noise ball, so look at the whole curve.
		least := math.Inf(1)
		for i := int64(1); i <= 30; i++ {
			iterate := advance(t, pack, budgeted.Steps*i/30).Iterate()
			iterate.Gap(gap)
			least = min(least, gap[0])
		}
		// A problem that was not solved has its gaps measured from the start.
		start := p.InitialGap(spec.Seed)
		if !(least < start) || !(gap[0] < 10*cmp.Or(start, 1)) {
			t.Errorf("the gap began at %g, was %g at least and ended at %g", start, least, gap[0])
		}
	})
}

// A run's bits depend on neither the kernel, its neighbours, its lane, when it is measured, nor
// whether it was saved and resumed.
func TestConformanceBitsAreItsOwn(t *testing.T) {
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		lane := usualLane(spec)
		steps := stepsFor(spec)
		want := weights(advance(t, NewPack(p, spec, []Lane{lane}), steps), 0)
		random := rand.New(rand.NewPCG(1, 2))
		for _, kernel := range lanes.Available() {
			crowd := make([]Lane, 5+random.IntN(14))
			for i := range crowd {
				crowd[i] = Lane{lane.Eta * math.Pow(10, 2*random.Float64()-1.5), random.Float64()}
				if spec.Form(crowd[i]) != spec.Form(lane) {
					crowd[i] = lane
				}
			}
			place := random.IntN(len(crowd))
			crowd[place] = lane
			pack := NewPack(Prepare(p.Problem, kernels(t, kernel)), spec, crowd)
			for at := int64(0); at < steps/2; at += 1 + random.Int64N(steps/6) {
				weights(advance(t, pack, at), 0)
			}
			got := weights(advance(t, pack.Narrowed([]int{0, place}), steps), 1)
			if !floats.Same(got, want) {
				t.Errorf("%s: the weights differ by %g", kernel, difference(got, want))
			}
		}
	})
}

// agree fails unless two packs reach the same iterate, with the same last loss and work.
func agree(t *testing.T, got, want *Pack, tolerance float64) {
	t.Helper()
	steps := stepsFor(got.spec)
	d := difference(weights(advance(t, got, steps), 0), weights(advance(t, want, steps), 0))
	loss := got.trace.LastLosses()[0]
	wantedLoss := want.trace.LastLosses()[0]
	if overflowed(loss) && overflowed(wantedLoss) {
		t.Skip("both diverge")
	}
	if !(d < tolerance) || !(math.Abs(loss-wantedLoss) < 100*tolerance*max(1, wantedLoss)) || got.Work != want.Work {
		t.Errorf("the weights differ by %g; the losses are %g and %g, and the work %d and %d",
			d, loss, wantedLoss, got.Work, want.Work)
	}
}

func TestConformanceSteppersMatchTheGeneralOne(t *testing.T) {
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		runs := []Lane{usualLane(spec)}
		if spec.Form(runs[0]).stepping == byStages {
			t.Skip("it takes the general stepper")
		}
		general := NewPack(p, changed(spec, func(o *Options) { o.General = true }), runs)
		if general.form.stepping != byStages {
			t.Fatalf("the general stepper has the form %+v", general.form)
		}
		agree(t, NewPack(p, spec, runs), general, 1e-10)
	})
}

func TestConformanceStorageDoesNotMatter(t *testing.T) {
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		if p.Data == nil || !p.Data.Train.Sparse() {
			t.Skip("the data is not sparse")
		}
		runs := []Lane{usualLane(spec)}
		dense := densely(p)
		agree(t, NewPack(p, spec, runs), NewPack(dense, on(dense, spec), runs), 1e-10)
	})
}

func TestConformanceBasisDoesNotMatter(t *testing.T) {
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		if p.Model != problem.Linear || p.Network != nil || !spec.Plan.Linear() {
			t.Skip("only a linear rule on least squares has another basis")
		}
		runs := []Lane{usualLane(spec)}
		rotated := NewPack(p, spec, runs)
		own := NewPack(p, changed(spec, func(o *Options) { o.OwnBasis = true }), runs)
		if rotated.eigenbasis == nil || own.eigenbasis != nil {
			t.Fatal("the two packs are not in different bases")
		}
		agree(t, rotated, own, 1e-12)
		got := rotated.Iterate()
		want := own.Iterate()
		gaps := [2][]float64{make([]float64, own.Width()), make([]float64, own.Width())}
		got.Gap(gaps[0])
		want.Gap(gaps[1])
		d := difference(gaps[0], gaps[1])
		if !(d < 1e-9) {
			t.Errorf("in the eigenbasis the gap differs by %g", d)
		}
	})
}

// A run that shares its pack with other seeds has the bits, and leaves the trace, that it does alone.
func TestConformanceSeedsMix(t *testing.T) {
	everyKind(t, func(t *testing.T, p *Problem, spec *Spec) {
		if !spec.MixesSeeds() {
			t.Skip("its packs have one seed")
		}
		if spec.Shared.Batch > 1 {
			spec = changed(spec, func(o *Options) { o.Sampling = "shuffle" })
		}
		const steps, narrowAt = 60, 50
		lane := usualLane(spec)
		log := Logging{Every: 7, Before: steps, Distances: true, DivergenceLimit: 1e300}
		logged := func(pack *Pack, lane int) (values []float64) {
			trace, _ := pack.Advance(t.Context(), narrowAt, log)
			for at := range trace.Ticks {
				values = append(values, trace.Losses[at*pack.Width()+lane], trace.Distances[at*pack.Width()+lane])
			}
			return values
		}
		alone := NewPack(p, spec, []Lane{lane})
		want := append(logged(alone, 0), weights(advance(t, alone, steps), 0)...)
		random := rand.New(rand.NewPCG(uint64(len(t.Name())), 2))
		for _, kernel := range lanes.Available() {
			seeds := make([]int64, 2+random.IntN(18))
			for i := range seeds {
				seeds[i] = spec.Seed + 1 + random.Int64N(5)
			}
			place := 1 + random.IntN(len(seeds)-1)
			seeds[place] = spec.Seed
			pack := new(Memory).NewSeededPack(Prepare(p.Problem, kernels(t, kernel)), spec,
				slices.Repeat([]Lane{lane}, len(seeds)), seeds)
			got := append(logged(pack, place), weights(advance(t, pack.Narrowed([]int{0, place}), steps), 1)...)
			if pack.seeds == nil || !floats.Same(got, want) {
				t.Errorf("%s, among %d: the run differs by %g", kernel, len(seeds), difference(got, want))
			}
		}
	})
}
