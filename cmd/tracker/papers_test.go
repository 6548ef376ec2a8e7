package main

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tracker/examples"
	"tracker/runner/problem"
	"tracker/runner/support/testkit"
	"tracker/runner/theory"
)

func example(t *testing.T, name string) string {
	for _, e := range examples.All() {
		if e.Name == name {
			return e.Text
		}
	}
	t.Fatalf("there is no example %q", name)
	return ""
}

// summaries runs a grid and exports its runs with few of their iterates.
func summaries(t *testing.T, grid string) results {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", unconfirmed(grid))
	tracker(t, dir, "run", "grid.toml")
	return exported(t, dir, "--every", "1000000")
}

// unconfirmed spares a test that reads only the grid's runs the time of confirming them.
func unconfirmed(grid string) string {
	return "confirm = 0\n" + regexp.MustCompile(`(?m)^confirm = .*$`).ReplaceAllString(grid, "")
}

// median is over an odd number of seeds.
func (r results) median(query string, arguments ...any) float64 {
	r.t.Helper()
	return r.number(`WITH v(x) AS (`+query+
		`) SELECT x FROM v ORDER BY x LIMIT 1 OFFSET (SELECT count(*) / 2 FROM v)`, arguments...)
}

func TestQuadraticRegionsAreThePredictedOnes(t *testing.T) {
	var eigenvalues []float64
	for j := range 100 {
		eigenvalues = append(eigenvalues, 1+9*float64(j)/99)
	}
	var name, outcome string
	var eta, beta float64
	stableWithNegativeEta := 0
	summaries(t, example(t, "quadratic")).each(
		`SELECT method, eta, ifnull(beta, 0), outcome FROM runs WHERE eta != 0`, func() {
			family, _ := theory.FamilyOf(name)
			rate := family.Rate(eta, beta, eigenvalues)
			stable := outcome == "converged" || outcome == "stable"
			if math.Abs(rate-1) > 0.15 && stable != (rate < 1) {
				t.Errorf("%s at η = %v, β = %v is %s, but its predicted rate is %v", name, eta, beta, outcome, rate)
			}
			if stable && eta < 0 {
				stableWithNegativeEta++
			}
		}, &name, &eta, &beta, &outcome)
	if stableWithNegativeEta == 0 {
		t.Error("nothing is stable in the negative quadrants")
	}
}

func TestRegressionFigure(t *testing.T) {
	// Iterations to tolerance in an independent NumPy replica, for η from 0.01 to 1000; 0 is never.
	replica := map[string][6]float64{
		"1 sgd": {0, 4621, 467, 44, 0, 0}, "1 sgdm": {4587, 438, 180, 0, 0, 0},
		"1 sppa": {0, 5081, 939, 511, 473, 467}, "1 sppam": {4639, 486, 132, 149, 162, 163},
		"5 sgd": {0, 1602, 195, 0, 0, 0}, "5 sgdm": {1593, 248, 0, 0, 0, 0},
		"5 sppa": {0, 3240, 1846, 1702, 1691, 1691}, "5 sppam": {1765, 363, 227, 226, 224, 224},
	}
	r := summaries(t, example(t, "regression"))
	iterations := func(problem, name string, eta float64) float64 {
		return r.median(
			`SELECT ifnull(iterations_to_tolerance, 1e999) FROM runs WHERE problem = ? AND method = ? AND eta = ?`,
			problem, name, eta)
	}
	for row, counts := range replica {
		condition, name, _ := strings.Cut(row, " ")
		for i, want := range counts {
			got := iterations("linear[condition="+condition+"]", name, math.Pow10(i-2))
			if want == 0 && !math.IsInf(got, 1) || want > 0 && !(got > want/2 && got < want*2) {
				t.Errorf("condition %s at η = %g: %v iterations, want about %v", row, math.Pow10(i-2), got, want)
			}
		}
	}
	for _, condition := range []string{"1", "3", "5"} {
		converging := map[string]int{}
		for _, name := range []string{"sgd", "sgdm", "sppa", "sppam"} {
			for power := -3; power <= 3; power++ {
				if iterations("poisson[condition="+condition+"]", name, math.Pow10(power)) <= 10_000 {
					converging[name]++
				}
			}
		}
		if converging["sgd"] > 1 || converging["sgdm"] > 1 || converging["sppa"] < 2 ||
			converging["sppam"] <= converging["sppa"] {
			t.Errorf("Poisson at condition %s converges for so many η: %v", condition, converging)
		}
	}
}

func TestSPPAMStaysUnderItsBound(t *testing.T) {
	r := ran(t, example(t, "sppam-bounds"))
	start := r.number(`SELECT squared_distance FROM iterates WHERE iteration = 0 LIMIT 1`)
	var eta, beta, iteration, mean float64
	checked := 0
	r.each(`SELECT eta, beta, iteration, avg(squared_distance) FROM iterates JOIN runs ON id = run_id WHERE method = 'sppam' GROUP BY 1, 2, 3`, func() {
		if analysis := (theory.SPPAM{Eta: eta, Beta: beta, Mu: 1, Noise: 0.01}); analysis.Bounded() {
			checked++
			if bound := analysis.Bound(iteration, start); !(mean <= bound) {
				t.Errorf("η = %v, β = %v, iteration %v: the mean %v is over the bound %v", eta, beta, iteration, mean, bound)
			}
		}
	}, &eta, &beta, &iteration, &mean)
	if checked < 1000 {
		t.Errorf("the bound applied at only %d points", checked)
	}
}

func TestDecayingStepsExplodeOnlyForSGD(t *testing.T) {
	r := summaries(t, example(t, "decay"))
	if r.number(`SELECT min(outcome = 'diverged') FROM runs WHERE method = 'sgd' AND eta >= 1000`) != 1 ||
		r.number(`SELECT min(outcome IN ('converged', 'stable')) FROM runs WHERE method = 'sppa'`) != 1 {
		t.Error("want sgd to diverge at large η, and sppa never")
	}
}

// At a fifth of a decade to either side of each predicted crossing, the median relative gap must be
// on that side of 1e3. Where no crossing is predicted, it must stay under 1e3 throughout.
func TestMeanSquareBoundaryIsTheMeasuredOne(t *testing.T) {
	const lowEta, highEta = 1e-4, 1e3
	betas := []float64{0, 0.5, 0.9, 0.97}
	for _, l2 := range []float64{0, 0.01} {
		p, err := problem.Load(t.Context(), problem.Spec{
			Model: problem.Linear, Rows: 100, Features: 100, Condition: 5, Noise: 1e-3,
		})
		if err != nil {
			t.Fatal(err)
		}
		grid := fmt.Sprintf("iterations = 10_000\nlog_every = 500\nseeds = 5\n[[problem]]\nmodel = \"linear\"\nrows = "+
			"100\nfeatures = 100\ncondition = 5\nnoise = 1e-3\nl2 = %v\n", l2)
		type probe struct {
			name      string
			batch     int
			eta, beta float64
			stable    bool
		}
		var probes []probe
		for _, name := range []string{"sgdm", "snag", "sppam"} {
			for _, batch := range []int{1, 10} {
				family, _ := theory.FamilyOf(name)
				sampled := theory.Sampled{Family: family, Data: p.Data.Train.Values, Features: 100, L2: l2, Batch: batch}
				stable, err := sampled.StableSteps(t.Context(), betas, lowEta, highEta)
				if err != nil {
					t.Fatal(err)
				}
				for i, beta := range betas {
					var etas []float64
					for _, interval := range stable[i] {
						for _, end := range []float64{interval.Low, interval.High} {
							if end == highEta {
								etas = append(etas, end)
							} else if end != lowEta {
								etas = append(etas, end*math.Pow(10, -0.2), end*math.Pow(10, 0.2))
							}
						}
					}
					for _, eta := range etas {
						probes = append(probes, probe{
							name, batch, eta, beta, slices.ContainsFunc(stable[i], func(in theory.Interval) bool { return in.Low < eta && eta <= in.High }),
						})
					}
					grid += fmt.Sprintf("[[sweep]]\nmethods = [%q]\nbatch = %d\nbeta = %v\neta = %s\n",
						name, batch, beta, strings.ReplaceAll(fmt.Sprint(etas), " ", ", "))
				}
			}
		}
		r := summaries(t, grid)
		for _, at := range probes {
			gap := r.median(
				`SELECT iif(outcome = 'diverged', 1e999, relative_gap) FROM runs JOIN iterates ON id = run_id AND iteration = iterations
				WHERE method = ? AND batch = ? AND eta = ? AND beta = ?`, at.name, at.batch, at.eta, at.beta)
			if (gap <= 1e3) != at.stable {
				t.Errorf("l2 = %v, %+v: the median relative gap is %.3g", l2, at, gap)
			}
		}
	}
}

func TestKatyushaGainsAsThePenaltyFalls(t *testing.T) {
	r := summaries(t, example(t, "katyusha"))
	best := func(problem, name string) float64 {
		return r.number(`SELECT min(final_gap) FROM runs WHERE problem = ? AND method = ?`, problem, name)
	}
	for problem, name := range map[string]string{"ridge[l2=0.01/n]": "katyusha", "lasso[l1=0.01/n]": "katyusha-ns"} {
		if !(5*best(problem, name) < min(best(problem, "svrg"), best(problem, "saga"), best(problem, "sgd"))) {
			t.Errorf("%s: %s has the gap %g, and svrg %g", problem, name, best(problem, name), best(problem, "svrg"))
		}
	}
}

func TestKatyushaOnRCV1(t *testing.T) {
	r := summaries(t, fmt.Sprintf(`passes = 300
log_every = 50_000
[[problem]]
model = "linear"
data = %q
l2 = 1e-6
[[sweep]]
methods = ["svrg", "katyusha", "katyusha-naive"]
eta = { log = [0.01, 2], count = 8 }
beta = [0.5, 0.8, 0.9, 0.95]`, testkit.PublicData(t, "rcv1_small.libsvm")))
	best := func(name string) float64 { return r.number(`SELECT min(final_gap) FROM runs WHERE method = ?`, name) }
	t.Logf("best gaps: katyusha %.2g, svrg %.2g, katyusha-naive %.2g",
		best("katyusha"), best("svrg"), best("katyusha-naive"))
	if !(1000*best("katyusha") <= min(best("svrg"), best("katyusha-naive"))) {
		t.Error("katyusha is not 1,000 times ahead")
	}
}

func TestKatyushaTrainsTheNetwork(t *testing.T) {
	t.Parallel()
	r := summaries(t, strings.NewReplacer("seeds = 2", "seeds = 1", "hidden = [24]", "hidden = [[], [24]]",
		"count = 10", "count = 4").Replace(example(t, "network")))
	best := func(method string) float64 {
		return r.number(`SELECT min(final_objective) FROM runs WHERE method = ? AND problem = 'network[hidden=24]'`, method)
	}
	linear := r.number(`SELECT optimal_objective FROM problems WHERE certified`)
	if katyusha, sgdm := best("katyusha"), best("sgdm"); !(katyusha < 0.9*sgdm && sgdm < linear/2) {
		t.Errorf("katyusha reaches %v, sgdm %v, and the best linear model %v", katyusha, sgdm, linear)
	}
}

func TestSharpnessStaysAtTheEdgeOfStability(t *testing.T) {
	t.Parallel()
	var name string
	var eta, beta, sharpness float64
	runs := 0
	r := ran(t, regexp.MustCompile(`(?m)^eta = .*$`).ReplaceAllString(example(t, "edge-of-stability"), "eta = 0.4"))
	r.each(`SELECT method, eta, ifnull(beta, 0), avg(sharpness) FROM runs JOIN iterates ON id = run_id
		WHERE iteration >= 2000 GROUP BY id`, func() {
		family, _ := theory.FamilyOf(name)
		if limit, _ := family.SharpnessLimit(eta, beta); !(math.Abs(sharpness/limit-1) < 0.02) {
			t.Errorf("%s at β = %v has a sharpness of %v, and a limit of %v", name, beta, sharpness, limit)
		}
		runs++
	}, &name, &eta, &beta, &sharpness)
	if runs != 5 {
		t.Errorf("%d runs of 5 were checked", runs)
	}
}
