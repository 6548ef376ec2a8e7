package engine

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// The conformance tests would pass if no fast path were ever taken. These say where each one must be.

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
		{"fused", "sadmm", 1, byStages, eagerUpdates, false},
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
	}
	dense := problems["dense"]
	polyak := NewPack(dense, specFor(dense, "polyak-momentum", 1, nil), []Lane{{0.01, 0.5}})
	staged, onRow := polyak.tiles[0].stepper.(*stagedRowSteps)
	if !onRow || staged.chained == nil {
		t.Error("the stages of a Polyak step are not chained")
	}
	spec := scheduled(specFor(dense, "sgdm", 1, nil), 100)
	if spec.Form(Lane{}).stepping != byChainedRow {
		t.Error("a schedule stops steps from being chained")
	}
}

// stepsInBulk takes 100 steps, and counts those that were taken many to a call.
func stepsInBulk(t *testing.T, pack *Pack, log Logging) (count int) {
	t.Helper()
	takeMany := pack.tiles[0].takeMany
	if takeMany == nil {
		return 0
	}
	pack.tiles[0].takeMany = func(i, most int) int {
		taken := takeMany(i, most)
		count += taken
		return taken
	}
	if _, err := pack.Advance(t.Context(), 100, log); err != nil {
		t.Fatal(err)
	}
	return count
}

var logEveryStep = Logging{Every: 1, Before: 100, Distances: true, DivergenceLimit: 1e300}

func TestDenseRowsAreSteppedInALoop(t *testing.T) {
	p := kindsOfProblem(t)["dense"]
	if p.k.Name == "go" {
		t.Skip("this processor has no emitted kernels")
	}
	for _, name := range []string{"sgdm", "sppam", "katyusha", "signum", "polyak-momentum"} {
		for _, spec := range []*Spec{specFor(p, name, 1, nil), scheduled(specFor(p, name, 1, nil), 100)} {
			for _, log := range []Logging{{}, logEveryStep} {
				count := stepsInBulk(t, NewPack(p, spec, []Lane{{0.01, 0.5}}), log)
				if count != 98 { // all but the first and the last
					t.Errorf("%s, logging %+v: the loop took %d of 100 steps", name, log, count)
				}
			}
		}
	}
}

func TestScaledStepsAreTakenManyToACall(t *testing.T) {
	p := kindsOfProblem(t)["sparse"]
	for _, name := range []string{"sgd", "svrg", "saga", "katyusha-x"} {
		for _, log := range []Logging{{}, logEveryStep} {
			// The step that fills the buffer of logged iterates is taken alone, and that buffer holds at least four.
			count := stepsInBulk(t, NewPack(p, specFor(p, name, 1, nil), []Lane{{0.01, 0.5}}), log)
			if count < 70 {
				t.Errorf("%s, logging %+v: %d of 100 steps were taken in bulk", name, log, count)
			}
		}
	}
}

func TestAChainedStepMeasuresItsOwnDistance(t *testing.T) {
	p := kindsOfProblem(t)["dense"]
	for _, name := range []string{"sgdm", "polyak-momentum"} {
		pack := advance(t, NewPack(p, specFor(p, name, 1, nil), []Lane{{0.01, 0.5}}), 1)
		hasDistance, err := pack.tiles[0].stepper.step(t.Context(), stepRequest{wantDistance: true})
		if !hasDistance || err != nil {
			t.Errorf("%s leaves the distance to a second walk (%v)", name, err)
		}
	}
}

// Tiles share the pack's scratch memory, but none may rely on what an earlier one left there.
func TestTilesCanStepInAnyOrder(t *testing.T) {
	p := solved(t, problem.Spec{Model: problem.Logistic, Rows: 30, Features: 300, L2: weight(0.01)})
	for _, name := range []string{"sgdm", "saga", "katyusha", "fista", "polyak-momentum"} {
		spec := scheduled(specFor(p, name, 1, nil), 300)
		runs := spread(p, spec, lanes.MaxWidth)
		forwards, backwards := NewPack(p, spec, runs), NewPack(p, spec, runs)
		if len(forwards.tiles) == 1 {
			t.Fatalf("%s: a state that outgrows the first-level cache is not cut into tiles", name)
		}
		slices.Reverse(backwards.tiles)
		advance(t, forwards, 300)
		advance(t, backwards, 300)
		for lane, run := range runs {
			want := weights(advance(t, NewPack(p, spec, []Lane{run}), 300), 0)
			if !floats.Same(weights(forwards, lane), want) || !floats.Same(weights(backwards, lane), want) {
				t.Errorf("%s: lane %d differs from the same run alone", name, lane)
			}
		}
	}
}

func TestKernelsCanLookIntoTheNextSparseRow(t *testing.T) {
	p := layered(t, problem.Spec{Model: problem.Logistic, Rows: 200, Features: 20_000, Density: 0.002}, "")
	spec := specFor(p, "sgdm", 1, nil)
	pack := advance(t, NewPack(p, spec, spread(p, spec, 16)), 1)
	columns := pack.tiles[0].sparseRow(0).Indices
	next, _ := p.train.Row(int(pack.rows[1]))
	beyond := columns[len(columns):cap(columns)]
	if len(beyond) < lanes.LookAhead || !slices.Equal(beyond[:lanes.LookAhead], next[:lanes.LookAhead]) {
		t.Error("a row's columns are not followed by those of the next row drawn")
	}
}

func TestANarrowPackMeasuresItsStepsTogether(t *testing.T) {
	p := kindsOfProblem(t)["sparse"]
	pack := NewPack(p, specFor(p, "sgdm", 1, nil), []Lane{{0.01, 0.5}})
	if !pack.defersLosses() {
		t.Error("it works out each loss alone")
	}
	if pack.trace.pending.capacity < 4 {
		t.Errorf("it measures %d distances at once", pack.trace.pending.capacity)
	}
}

func TestALassosGapIsTakenFromATriangularRoot(t *testing.T) {
	p := solved(t, problem.Spec{Model: problem.Linear, Rows: 40, Features: 7, Noise: 0.1, L1: weight(0.01)})
	if !p.gap().triangular {
		t.Error("it is taken from all the rows")
	}
	x := []float64{1, -2, 3, 0, 5, -6, 7}
	objective := func(x []float64) float64 { return plainLoss(p, &p.Data.Train, x) + p.L1*floats.Norm(x, 1) }
	got, want := gapAt(p, x), objective(x)-objective(p.Optimum())
	if !(math.Abs(got-want) < 1e-12*want) {
		t.Errorf("the gap is %v, want %v", got, want)
	}
}

func TestPacksShareTheirFirstSnapshot(t *testing.T) {
	p := kindsOfProblem(t)["sparse"]
	shared, uses := p.snapshotAtZero, 0
	p.snapshotAtZero = func() snapshot {
		uses++
		return shared()
	}
	advance(t, NewPack(p, specFor(p, "svrg", 1, nil), []Lane{{Eta: 0.01}}), 300)
	if uses != 1 {
		t.Errorf("the snapshot at zero was used %d times", uses)
	}
}
