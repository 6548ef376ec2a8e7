package runner

import (
	"context"
	"fmt"
	"maps"
	"runtime"
	"testing"
	"time"

	"tracker/runner/record"
)

// seriesStore keeps each series of each run as text.
type seriesStore map[string]string

func (seriesStore) Claim(_ context.Context, keys []record.Key) ([]record.Claim, error) {
	return make([]record.Claim, len(keys)), nil
}

func (s seriesStore) Write(updates []record.Update) error {
	for _, update := range updates {
		for _, chunk := range update.Chunks {
			for i, tick := range chunk.Ticks {
				s[fmt.Sprint(update.Run, chunk.Metric)] += fmt.Sprintln(tick, chunk.Values[i])
			}
		}
	}
	return nil
}

// A pack narrows when its runs diverge, and a narrow pack holds its iterates to evaluate them together.
func TestNarrowingAndHoldingChangeNoSeries(t *testing.T) {
	const steps, runs, survivors = 100, 16, 2
	plan := planOf(t, oneProblem+`[[sweep]]
		methods = ["sgd"]
		eta = [{ linear = [1000, 14000], step = 1000 }, 0.01, 0.02]
		iterations = 100`)
	compute := func(pauseEvery int64) (stored seriesStore, width, mostHeld int) {
		stored = seriesStore{}
		e := &execution{Options: Options{Jobs: 1, SaveEvery: time.Hour}, plan: plan, store: stored}
		for job := range plan.jobs(1, plan.cost(plan.all)) {
			a := (&worker{execution: e}).newActivePack(job[0], job[0].runs)
			err := a.measure(nil)
			for err == nil && len(a.live) > 0 {
				err = a.advance(t.Context(), a.pack.Iteration+pauseEvery)
				mostHeld = max(mostHeld, len(a.held))
				if err == nil && pauseEvery < steps && len(a.live) > 0 {
					err = a.pause(t.Context())
				}
			}
			if err != nil {
				t.Fatal(err)
			}
			width = a.pack.Width()
		}
		return stored, width, mostHeld
	}

	want, width, held := compute(steps)
	if len(want) != 3*runs || width != runs || held != 0 {
		t.Fatalf("without a pause, %d lanes stored %d series and held %d iterates", width, len(want), held)
	}
	got, width, held := compute(7)
	if width != plan.kernels.Width(survivors) {
		t.Errorf("%d runs are left in %d lanes", survivors, width)
	}
	if held < 2 {
		t.Errorf("at most %d iterates were held", held)
	}
	if !maps.Equal(got, want) {
		t.Error("the series differ")
	}
}

func TestWorkersShareTheThreadsThatHaveNoJob(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	e := &execution{Options: Options{Jobs: 6}}
	for working, want := range map[int64]int{1: 5, 2: 2, 4: 0, 6: 0} {
		e.working.Store(working)
		if e.idleThreads() != want {
			t.Errorf("each of %d workers gets %d more threads, want %d", working, e.idleThreads(), want)
		}
	}
}
