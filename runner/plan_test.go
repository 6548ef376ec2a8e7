package runner

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"tracker/runner/grid"
	"tracker/runner/lanes"
	"tracker/runner/record"
)

func planOf(t *testing.T, text string) *Plan {
	t.Helper()
	g, err := grid.Parse("grid.toml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	kernels, _ := lanes.Choose("")
	unsolved := func(context.Context, record.Key) (record.Problem, bool, error) {
		return record.Problem{}, false, nil
	}
	plan, err := NewPlan(t.Context(), g, kernels, unsolved)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func keysIn(p *Plan, chosen runSet) (keys []record.Key) {
	for _, r := range p.runs(chosen) {
		keys = append(keys, r.key)
	}
	return keys
}

const oneProblem = "[[problem]]\nmodel = 'linear'\nrows = 20\nfeatures = 3\nl1 = 0.1\n"

// randomSweep draws from few values, so that sweeps overlap. A negative η makes no sense with l1.
func randomSweep(random *rand.Rand) string {
	return fmt.Sprintf(`[[sweep]]
		methods = ["sgdm", %q]
		eta = [-1, { linear = [0.1, %.1f], step = 0.1 }]
		beta = { linear = [0, %.1f], step = 0.1 }
		batch = [1, %d]
		seeds = [%d, 3]
		passes = %d
		`, []string{"gd", "svrg", "sppam"}[random.IntN(3)], 0.1*float64(2+random.IntN(9)), 0.1*float64(1+random.IntN(9)),
		1+random.IntN(3), 1+random.IntN(3), []int{5, 5, 500}[random.IntN(3)])
}

func TestARepeatedRunKeepsItsFirstIndex(t *testing.T) {
	defer func(most int) { mostKeysHeld = most }(mostKeysHeld)
	mostKeysHeld = 200
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		var want []record.Key
		text := oneProblem
		seen := map[record.Key]bool{}
		for range 1 + random.IntN(3) {
			sweep := randomSweep(random)
			text += sweep
			for r := range planOf(t, oneProblem+sweep).Runs() {
				if !seen[r.Key] {
					seen[r.Key] = true
					want = append(want, r.Key)
				}
			}
		}
		for _, text := range []string{text, oneProblem + "name = 'twin'\n" + text} {
			plan := planOf(t, text)
			got := keysIn(plan, plan.all)
			if whole, _ := plan.Sizes(); int(whole.Runs) != len(want) || len(got) != len(want) || len(plan.LeftOut) == 0 {
				t.Fatalf("%v runs counted and %d listed, want %d, in\n%s", whole.Runs, len(got), len(want), text)
			}
			if plan.grid.Problems[0].Name != "twin" && !slices.Equal(got, want) {
				t.Fatalf("the runs are out of order in\n%s", text)
			}
		}
	}
}

// Shards begun by one release are finished by another, so the split must stay this one.
func TestEachPackInTurnGoesToTheLightestShard(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 10 {
		plan := planOf(t, oneProblem+randomSweep(random)+randomSweep(random))
		count := 1 + random.IntN(9)
		packs := slices.Collect(plan.cut(plan.all, plan.cost(plan.all), count, 8, func(*group) int { return lanes.MaxWidth }))
		slices.SortStableFunc(packs, func(a, b *group) int { return cmp.Compare(b.packCost(), a.packCost()) })
		loads, want := make([]float64, count), make([]runSet, count)
		for i := range want {
			want[i] = newRunSet(plan.grid.Runs)
		}
		for _, pack := range packs {
			lightest := slices.Index(loads, slices.Min(loads))
			loads[lightest] += pack.packCost()
			for _, r := range pack.runs {
				want[lightest].add(r.index)
			}
		}
		for i := range count {
			plan.KeepShard(i, count)
			if !slices.Equal(plan.missing, want[i]) {
				t.Fatalf("shard %d of %d differs in\n%s", i, count, plan.grid.Text)
			}
		}
	}
}

func TestJobsHoldEachMissingRunOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 10 {
		plan := planOf(t, oneProblem+randomSweep(random)+randomSweep(random))
		stored := func(key record.Key) bool { return key[0] < 100 }
		want := slices.DeleteFunc(keysIn(plan, plan.all), stored)
		err := plan.Skip(func(keys []record.Key) (done []bool, _ error) {
			for _, key := range keys {
				done = append(done, stored(key))
			}
			return done, nil
		})
		var got []record.Key
		for job := range plan.jobs(1+random.IntN(4), plan.cost(plan.missing)) {
			for _, pack := range job {
				for _, r := range pack.runs {
					got = append(got, r.key)
				}
			}
		}
		for _, keys := range [][]record.Key{got, want} {
			slices.SortFunc(keys, func(a, b record.Key) int { return slices.Compare(a[:], b[:]) })
		}
		if err != nil || !slices.Equal(got, want) {
			t.Fatalf("the jobs hold %d runs, want %d (%v), in\n%s", len(got), len(want), err, plan.grid.Text)
		}
	}
}

// Only NewPlan can be interrupted, so no later walk over the plan may repeat a long count.
func TestManyEpochsAreCountedOnce(t *testing.T) {
	p := planOf(t, "passes = 1e4\nseeds = 2\n"+oneProblem+"[[sweep]]\nmethods = ['sgd', 'svrg++']\neta = [0.1, 0.2]\n")
	var want []int64
	for g := range p.groups(p.all) {
		want = append(want, g.spec.StepsWithin(t.Context(), 1e4))
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	var got []int64
	for g := range p.groups(p.all) {
		if g.Method.EpochLength != "" {
			g = p.newGroup(ended, g.family, g.spec.Seed, g.first)
		}
		got = append(got, g.schedule.steps)
	}
	if len(got) != 4 || !slices.Equal(got, want) {
		t.Errorf("the steps are %v, want %v", got, want)
	}
}

func TestFewSettingsWithManySeedsShareTheirPacks(t *testing.T) {
	plan := planOf(t, "seeds = 64\n"+oneProblem+"[[sweep]]\nmethods = ['sgdm']\neta = 0.1")
	var keys []record.Key
	packs := 0
	for job := range plan.jobs(1, plan.cost(plan.all)) {
		for _, pack := range job {
			packs++
			for _, r := range pack.runs {
				keys = append(keys, r.key)
			}
		}
	}
	if packs != 2 || !slices.Equal(keys, keysIn(plan, plan.all)) {
		t.Errorf("%d packs have %d runs, want 2 with the plan's 64", packs, len(keys))
	}
}
