package engine

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"tracker/runner/problem"
	"tracker/runner/record"
)

var update = flag.Bool("update", false, "pin the checksums of a new numerics version")

// pinnedMethods between them have every form of rule. A new built-in need not be among them.
var pinnedMethods = strings.Fields(`gd gdm nag ppa ppam sgd sgdm snag sppa sppam adam svrg svrg++ saga sarah
	katyusha katyusha-ns katyusha-naive katyusha-magnet katyusha-x asvrg-admm
	sharpness-aware polyak-momentum normalised-proximal clipped-saga anchored fista`)

// pinnedProblems between them take every way of stepping and measuring.
var pinnedProblems = map[string]problem.Spec{
	"quadratic":       {Model: problem.Quadratic, Features: 9, Condition: 10, Noise: 0.01},
	"quadratic-lasso": {Model: problem.Quadratic, Features: 9, Condition: 10, L1: weight(0.1)},
	"eigenbasis": {
		Model: problem.Linear, Rows: 50, Features: 7, Noise: 0.1, Intercept: true, Holdout: 0.2, L2: weight(0.01),
	},
	"wide":           {Model: problem.Linear, Rows: 12, Features: 510, Noise: 0.1},
	"lasso":          {Model: problem.Linear, Rows: 40, Features: 7, Noise: 0.1, L1: weight(0.01)},
	"logistic":       {Model: problem.Logistic, Rows: 40, Features: 11, Intercept: true, L2: weight(0.01)},
	"poisson-lasso":  {Model: problem.Poisson, Rows: 50, Features: 7, Intercept: true, Holdout: 0.2, L1: weight(0.005)},
	"huber":          {Model: problem.ModelNamed("huber"), Rows: 40, Features: 7, Noise: 2, Intercept: true},
	"sparse-linear":  {Model: problem.Linear, Rows: 40, Features: 2000, Density: 0.005, Noise: 0.1},
	"sparse-poisson": {Model: problem.Poisson, Rows: 60, Features: 300, Density: 0.01, Intercept: true, L2: weight(0.1)},
	"sparse-logistic": {
		Model: problem.Logistic, Rows: 60, Features: 300, Density: 0.01, Intercept: true, L2: weight(0.001),
	},
	"sparse-lasso": {
		Model: problem.Logistic, Rows: 60, Features: 300, Density: 0.01, L2: weight(0.001), L1: weight(0.002),
	},
}

// Stored runs are reused and resumed by key, so no bit may change unless record.Numerics does.
func TestBitsArePinned(t *testing.T) {
	path := fmt.Sprintf("testdata/numerics-%d.txt", record.Numerics)
	var lines []string
	problems := map[string]*Problem{}
	kinds := kindsOfProblem(t)
	for name, s := range pinnedProblems {
		problems[name] = withGivenSolution(t, s)
	}
	for _, name := range []string{"sparse classes", "network", "sparse network", "fused"} {
		problems[strings.ReplaceAll(name, " ", "-")] = kinds[name]
	}
	for _, name := range slices.Sorted(maps.Keys(problems)) {
		p := problems[name]
		for _, m := range pinnedMethods {
			hash := sha256.New()
			for _, spec := range pinnedSpecs(p, m) {
				writeBits(t, hash, p, spec, Lane{Eta: 0.05, Beta: 0.6})
				writeBits(t, hash, p, spec, Lane{Eta: 0.7, Beta: 0.3})
				if spec.Method.Implicit {
					writeBits(t, hash, p, spec, Lane{Eta: 30, Beta: 0.2})
					writeBits(t, hash, p, spec, Lane{Eta: 1e19, Beta: 0.2})
					writeBits(t, hash, p, spec, Lane{Eta: -0.01, Beta: 0.2})
				}
			}
			nothing := sha256.Sum256(nil)
			if !slices.Equal(hash.Sum(nil), nothing[:]) {
				lines = append(lines, fmt.Sprintf("%s %s %.6x\n", name, m, hash.Sum(nil)))
			}
		}
	}
	if *update {
		if err := os.WriteFile(path, []byte(strings.Join(lines, "")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	text, _ := os.ReadFile(path)
	pinned := slices.Collect(strings.Lines(string(text)))
	changed := slices.DeleteFunc(lines, func(line string) bool { return slices.Contains(pinned, line) })
	if len(changed) > 0 {
		t.Errorf("these are not the bits in %s:\n%sIf version %d has been released, raise record.Numerics. "+
			"Then: go test ./runner/engine -run Pinned -update", path, strings.Join(changed, ""), record.Numerics)
	}
}

// withGivenSolution leaves the solver out: any point will do to measure from.
func withGivenSolution(t *testing.T, s problem.Spec) *Problem {
	p, err := problem.Load(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	p.Record.Solution = record.Solution{
		Certified: true, InitialGap: 1, Smoothness: 2, RowSmoothness: 4, StrongConvexity: p.L2,
	}
	for j := range p.Dimension() {
		p.Record.Optimum = append(p.Record.Optimum, record.Weight{Value: float64(j%5-2) / 8})
	}
	return Prepare(p, kernels(t, ""))
}

func pinnedSpecs(p *Problem, name string) []*Spec {
	single := specFor(p, name, 1, nil)
	if single.Method.FullBatch {
		return []*Spec{single}
	}
	varying := changed(scheduled(single, 300), func(o *Options) { o.Sampling, o.OwnBasis = "cyclic", true })
	batched := changed(single, func(o *Options) { o.Batch, o.Sampling = 4, "shuffle" })
	specs := []*Spec{single, varying, batched, specFor(p, name, 130, nil)}
	if single.Method.Implicit {
		for _, batch := range []int{3, 70, 130} {
			specs = append(specs, changed(single, func(o *Options) { o.Batch, o.Joint = batch, true }))
		}
	}
	return specs
}

// writeBits writes all that a short run logs, measures and saves.
func writeBits(t *testing.T, to io.Writer, p *Problem, spec *Spec, lane Lane) {
	if declined(spec, lane) != "" {
		return
	}
	steps := int64(300)
	if spec.joint() || spec.counted() {
		steps = 6
	}
	pack := NewPack(p, spec, []Lane{lane})
	out := func() []float64 { return make([]float64, pack.Width()) }
	for pack.Iteration < steps {
		log := Logging{Every: 2, Before: steps, Distances: true, DivergenceLimit: 1e300}
		trace, err := pack.Advance(t.Context(), min(steps, pack.Iteration+100), log)
		if err != nil {
			t.Fatal(err)
		}
		count := len(trace.Ticks)
		fmt.Fprint(to, trace.Ticks, trace.Losses[:count], trace.Distances[:count], trace.LastLosses())
		iterate := pack.Iterate()
		gap := out()
		norm := out()
		loss := out()
		errors := out()
		iterate.Gap(gap)
		iterate.GradientNorm(norm)
		if p.Data != nil && p.Data.Test != nil {
			iterate.Test(loss, errors)
		}
		fmt.Fprint(to, gap, norm, loss, errors, iterate.Weights(0))
	}
	fmt.Fprint(to, pack.Save(0))
}
