package engine

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"tracker/runner/problem"
	"tracker/runner/support/testkit"
)

// lazyMatchesEager fails unless the runs take lazy steps, and those give the iterates of the general stepper.
func lazyMatchesEager(t *testing.T, p *Problem, spec *Spec, runs []Lane, tolerance float64, iterations ...int64) {
	t.Helper()
	general := changed(spec, func(o *Options) { o.General = true })
	byForm := map[Form][]Lane{}
	for _, run := range runs {
		byForm[spec.Form(run)] = append(byForm[spec.Form(run)], run)
	}
	for form, alike := range byForm {
		if !form.lazy() {
			t.Fatalf("%+v do not take lazy steps", alike)
		}
		lazy, dense := NewPack(p, spec, alike), NewPack(p, general, alike)
		for _, iteration := range iterations {
			advance(t, lazy, iteration)
			advance(t, dense, iteration)
			for lane, run := range alike {
				d := difference(weights(lazy, lane), weights(dense, lane))
				if !(d <= tolerance) {
					t.Errorf("%+v: after %d steps, lazy and dense differ by %g", run, iteration, d)
				}
			}
		}
	}
}

func TestLazyStepsGiveTheDenseIterates(t *testing.T) {
	const l2 = 0.01
	p := wide(t, problem.Logistic, l2, 0)
	doubleRoot := func(beta float64) Lane { return Lane{math.Pow(1-math.Sqrt(beta), 2) / l2, beta} }
	runs := []Lane{
		{0.1, 0}, {0.1, 0.1}, {0.05, 0.9}, {1e-4, 0.999}, doubleRoot(0.95), doubleRoot(0.99), {1e-9, 0.5}, {0.4, 0.3},
	}
	for _, name := range []string{"sgd", "sgdm", "snag", "sppa", "sppam", "svrg", "svrg++", "saga",
		"katyusha", "katyusha-ns", "katyusha-naive", "katyusha-magnet",
		"katyusha-x", "sarah", "torch-momentum"} {
		for _, batch := range []int{1, 6} {
			t.Run(fmt.Sprint(name, " batch ", batch), func(t *testing.T) {
				lazyMatchesEager(t, p, specFor(p, name, batch, nil), runs, 1e-10, 1, 257, 3000)
			})
		}
	}
	joint := changed(specFor(p, "sppam", 6, nil), func(o *Options) { o.Joint = true })
	lazyMatchesEager(t, p, joint, runs, 1e-10, 300)
	wider := solved(t, problem.Spec{Model: problem.Logistic, Rows: 600, Features: 2400, Density: 0.002, L2: weight(l2)})
	for _, name := range []string{"sgd", "svrg", "saga", "katyusha", "fista"} {
		t.Run(name+" with a schedule", func(t *testing.T) {
			lazyMatchesEager(t, wider, scheduled(specFor(wider, name, 1, nil), 3000), runs[:3], 1e-10, 1, 257, 3000)
		})
	}
	for _, name := range []string{"sgd", "sgdm", "sppam"} {
		t.Run(name+" with decay", func(t *testing.T) {
			lazyMatchesEager(t, p, specFor(p, name, 1, map[string]float64{"eta_decay": 0.5}), runs, 1e-10, 1, 257, 3000)
		})
	}
}

func TestLazyStepsOnLongRuns(t *testing.T) {
	p := wide(t, problem.Linear, 1e-4, 0)
	for name, parameters := range map[string]map[string]float64{"sgdm": nil, "saga": nil, "katyusha": {"epoch": 230}} {
		lazyMatchesEager(t, p, specFor(p, name, 1, parameters), []Lane{{0.01, 0}, {0.003, 0.9}},
			1e-10, 65_535, 65_537, 70_000)
	}
}

func TestLazyStepsWithL1(t *testing.T) {
	runs := []Lane{{Eta: 0.003}, {Eta: 0.05}, {Eta: 0.2}}
	for _, l2 := range []float64{0, 0.02} {
		p := wide(t, problem.Linear, l2, 5e-4)
		for _, name := range []string{"sgd", "sppa", "svrg", "saga"} {
			for _, batch := range []int{1, 6} {
				t.Run(fmt.Sprint(name, " batch ", batch, " l2 ", l2), func(t *testing.T) {
					lazyMatchesEager(t, p, specFor(p, name, batch, nil), runs, 1e-10, 1, 257, 700, 3000)
				})
			}
		}
		lazyMatchesEager(t, p, specFor(p, "sgd", 1, map[string]float64{"eta_decay": 0.3}), runs, 1e-10, 1, 257, 3000)
	}
}

func TestLazyStepsDivergeAsDenseOnesDo(t *testing.T) {
	p := wide(t, problem.Linear, 0.5, 0)
	for _, name := range []string{"sgd", "sgdm", "svrg"} {
		spec := specFor(p, name, 1, nil)
		runs := []Lane{{4.6, 0.1}, {-0.3, 0.5}}
		lazyMatchesEager(t, p, spec, runs, 1e-10, 100, 600)
		x := weights(advance(t, NewPack(p, spec, runs), 600), 0)
		if !(slices.Max(x) > 1e12) {
			t.Errorf("%s did not diverge", name)
		}
	}
}

func TestScaledStepsThatOutgrowTheirScale(t *testing.T) {
	p := wide(t, problem.Logistic, 0.5, 0)
	lazyMatchesEager(t, p, specFor(p, "sgd", 1, map[string]float64{"eta_decay": -1}),
		[]Lane{{Eta: 0.001}, {Eta: 0.0005}}, 1e-10, 1500, 2100)

	spec := specOf(p, rule(`name = "growing"
		epoch_length = "2 * n"
		epoch_start = "w = x"
		step = "x = x - (eta + 0.5 * epoch_number) * reduced_gradient(x, w)"`), 1, nil)
	lazyMatchesEager(t, p, spec, []Lane{{Eta: 0.001}}, 1e-10, 2399)
}

func TestResumingVaryingLazySteps(t *testing.T) {
	p := wide(t, problem.Logistic, 0.01, 0)
	runs := []Lane{{0.3, 0.9}, {0.1, 0.5}}
	decaying := specFor(p, "sgdm", 1, map[string]float64{"eta_decay": 0.5})
	for _, spec := range []*Spec{decaying, specFor(p, "fista", 1, nil)} {
		resumed := advance(t, NewPack(p, spec, runs), 1777).Narrowed([]int{1})
		unbroken := NewPack(p, spec, runs)
		if resumed.form.updating != catchUpUpdates ||
			!slices.Equal(weights(advance(t, resumed, 2500), 0), weights(advance(t, unbroken, 2500), 1)) {
			t.Errorf("%s: a resumed run differs from an unbroken one", spec.Method.Name)
		}
	}
}

// On a large state the kernels look ahead, and a wide pack keeps its rows' products with g.
func TestALargeStateChangesNoBits(t *testing.T) {
	p := solved(t, problem.Spec{Model: problem.Logistic, Rows: 200, Features: 20_000, Density: 0.002, L2: weight(1e-3)})
	for _, name := range []string{"sgd", "svrg", "saga", "katyusha"} {
		for _, batch := range []int{1, 3} {
			spec := specFor(p, name, batch, nil)
			runs := spread(p, spec, 16)
			crowd := advance(t, NewPack(p, spec, runs), 500)
			state := crowd.tiles[0].state
			if !state.Large() || state.Planar != (name == "svrg") {
				t.Fatalf("%s: the state is not of the kind to be tested", name)
			}
			want := weights(advance(t, NewPack(p, spec, runs[2:3]), 900), 0)
			for _, pack := range []*Pack{crowd.Narrowed([]int{1, 3, 2}), crowd.Narrowed([]int{0, 1, 2, 3, 4, 5, 6, 7}), crowd} {
				if !slices.Equal(weights(advance(t, pack, 900), 2), want) {
					t.Errorf("%s, batch %d: a run in %d lanes differs from the same alone", name, batch, pack.Width())
				}
			}
		}
	}
}

func TestLazyStepsOnNews20(t *testing.T) {
	p := solved(t, problem.Spec{
		Model: problem.Logistic, Data: testkit.PublicData(t, "news20.bz2"), Scale: "rows", L2: weight(1e-5),
		Positive: []string{"1", "2", "3", "4", "5", "6", "7", "8", "9", "10"},
	})
	for name, parameters := range map[string]map[string]float64{"sgdm": nil, "katyusha": {"epoch": 0.1}} {
		lazyMatchesEager(t, p, specFor(p, name, 1, parameters), []Lane{{0.5, 0}, {0.5, 0.1}, {0.5, 0.9}}, 1e-11, 2500)
	}
}

func TestLazyStepsOnNews20Classes(t *testing.T) {
	p := layered(t, problem.Spec{
		Model: problem.Softmax, Data: testkit.PublicData(t, "news20.bz2"), Scale: "rows", L2: weight(1e-5),
	}, "")
	spec := specFor(p, "sgdm", 1, nil)
	if p.Classes != 20 || !spec.Form(Lane{0.5, 0.9}).lazy() {
		t.Fatalf("%d classes have the form %+v", p.Classes, spec.Form(Lane{0.5, 0.9}))
	}
	lazyMatchesEager(t, p, spec, []Lane{{0.5, 0.9}}, 1e-11, 100)
}
