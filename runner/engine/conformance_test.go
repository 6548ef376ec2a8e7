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
	sparse := problem.Spec{Model: problem.Logistic, Rows: 60, Features: 300, Density: 0.01, L2: weight(0.01)}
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

// everyKind calls test with every method on each kind of problem. It fails if they were all skipped.
func everyKind(t *testing.T, test func(t *testing.T, p *Problem, spec *Spec)) {
	tried, finished := 0, 0
	problems := kindsOfProblem(t)
	for _, m := range testedMethods() {
		for kind, p := range problems {
			specs := map[string]*Spec{"batch 1": specOf(p, m, 1, nil)}
			if specs["batch 1"].samples() {
				specs["batch 4"] = specOf(p, m, 4, nil)
				specs["schedule"] = scheduled(specs["batch 1"], 2000)
			}
			for variant, spec := range specs {
				t.Run(fmt.Sprintf("%s/%s/%s", m.Name, kind, variant), func(t *testing.T) {
					tried++
					reason := declined(spec, usualLane(spec))
					if reason != "" {
						t.Skip(reason)
					}
					test(t, p, spec)
					finished++
				})
			}
		}
	}
	if tried > 100 && finished == 0 {
		t.Error("no case applied")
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

// The conformance tests would pass on the general stepper alone, so this says which rules must take each faster one.
func TestEachFastPathIsTaken(t *testing.T) {
	problems := kindsOfProblem(t)
	for _, c := range []struct {
		problem, method string
		batch           int
		stepping        stepping
		updating        updating
		rotated         bool
	}{
		{"dense", "sgdm", 1, byChainedRow, eagerUpdates, true},
		{"dense", "torch-momentum", 1, byChainedRow, eagerUpdates, true},
		{"dense", "katyusha", 1, byChainedRow, eagerUpdates, true},
		{"dense", "sarah", 1, byChainedRow, eagerUpdates, true},
		{"dense", "signum", 1, byChainedRow, eagerUpdates, false},
		{"dense", "adam", 1, byChainedRow, eagerUpdates, false},
		{"dense", "fista", 1, byRow, eagerUpdates, true},
		{"dense", "sppam", 4, byBatch, eagerUpdates, true},
		{"dense", "ppa", 1, bySolver, eagerUpdates, true},
		{"dense", "polyak-momentum", 1, byStagesOnRow, eagerUpdates, false},
		{"dense", "polyak-momentum", 4, byStages, eagerUpdates, false},
		{"dense", "anchored", 1, byStages, eagerUpdates, false},
		{"quadratic", "sgdm", 1, onQuadratic, eagerUpdates, false},
		{"quadratic", "sarah", 1, byStages, eagerUpdates, false},
		{"sparse", "sgd", 1, byScaling, scaledUpdates, false},
		{"sparse", "saga", 4, byScaling, scaledUpdates, false},
		{"sparse", "katyusha-x", 1, byScaling, scaledUpdates, false},
		{"sparse", "sgdm", 1, byRow, catchUpUpdates, false},
		{"sparse", "torch-momentum", 1, byRow, catchUpUpdates, false},
		{"sparse", "sarah", 1, byRow, catchUpUpdates, false},
		{"sparse", "katyusha", 4, byBatch, catchUpUpdates, false},
		{"sparse", "adam", 1, byRow, activeSetUpdates, false},
		{"sparse classes", "sgdm", 1, byBatch, catchUpUpdates, false},
		{"sparse classes", "saga", 4, byBatch, catchUpUpdates, false},
		{"network", "katyusha", 4, byBatch, eagerUpdates, false},
		{"network", "adamw", 4, byLayer, eagerUpdates, false},
		{"sparse network", "sgd", 1, byBatch, catchUpUpdates, false},
		{"sparse lasso", "svrg", 1, byRow, catchUpUpdates, false},
		{"sparse lasso", "sppa", 1, bySolver, catchUpUpdates, false},
		{"sparse lasso", "sgdm", 1, byRow, activeSetUpdates, false},
	} {
		p := problems[c.problem]
		pack := NewPack(p, specFor(p, c.method, c.batch, nil), []Lane{{0.01, 0.5}})
		f := pack.form
		if f.stepping != c.stepping || f.updating != c.updating || (pack.eigenbasis != nil) != c.rotated {
			t.Errorf("%+v has the form %+v, and rotated is %t", c, f, pack.eigenbasis != nil)
		}
		if c.stepping == byScaling && c.batch == 1 && pack.tiles[0].takeMany == nil {
			t.Errorf("%+v takes its steps one call at a time", c)
		}
	}
	dense := problems["dense"]
	polyak := NewPack(dense, specFor(dense, "polyak-momentum", 1, nil), []Lane{{0.01, 0.5}})
	if polyak.tiles[0].stepper.(*stagedRowSteps).chained == nil {
		t.Error("the stages of a Polyak step are not chained")
	}
	spec := scheduled(specFor(dense, "sgdm", 1, nil), 100)
	if spec.Form(Lane{}).stepping != byChainedRow {
		t.Error("a schedule stops steps from being chained")
	}
}

// The bits of a loop's steps are held to those of single steps by TestConformanceTraceIsWhatStoppingShows.
func TestDenseRowsAreSteppedInALoop(t *testing.T) {
	p := kindsOfProblem(t)["dense"]
	if p.k.Name == "go" {
		t.Skip("this processor has no emitted kernels")
	}
	for _, name := range []string{"sgdm", "sppam", "katyusha", "signum", "polyak-momentum"} {
		for _, spec := range []*Spec{specFor(p, name, 1, nil), scheduled(specFor(p, name, 1, nil), 100)} {
			for _, log := range []Logging{{}, {Every: 1, Before: 100, Distances: true, DivergenceLimit: 1e300}} {
				pack := NewPack(p, spec, []Lane{{0.01, 0.5}})
				looped := 0
				loop := pack.tiles[0].takeMany
				pack.tiles[0].takeMany = func(i, most int) int {
					taken := loop(i, most)
					looped += taken
					return taken
				}
				if _, err := pack.Advance(t.Context(), 100, log); err != nil || looped != 98 {
					t.Errorf("%s, logging %+v: the loop took %d of 100 steps (%v)", name, log, looped, err)
				}
			}
		}
	}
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
