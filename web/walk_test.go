package web_test

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"tracker/db"
	"tracker/db/dbtest"
	"tracker/runner/outside"
	"tracker/runner/support/testkit"
	"tracker/web"
	"tracker/web/browsertest"
)

//go:embed testdata/walk.js
var walkScript string

// crowded has two problems, two batch sizes, and more methods than the overview opens on.
var crowded = fixture{
	others: []string{"hard"}, methods: []string{"sgd", "sgdm", "sppam", "m1", "m2", "m3", "m4", "m5", "m6"},
	etas: []float64{0.1, 1, 10}, betas: []float64{0, 0.9}, batches: []int{1, 2}, seeds: 2, iterations: 60,
}

// TestARandomWalk takes TRACKER_WALK_STEPS steps from the seed TRACKER_WALK_SEED.
func TestARandomWalk(t *testing.T) {
	setting := func(name, usual string) int {
		number, err := strconv.Atoi(cmp.Or(os.Getenv(name), usual))
		must(t, err)
		return number
	}
	steps := setting("TRACKER_WALK_STEPS", "300")
	seed := setting("TRACKER_WALK_SEED", "1")
	testkit.Program(t, "chromium") // skips before the databases are made
	path := databasePath(t)
	storeSweep(t, path)
	fixture{name: "older", methods: []string{"sgd"}}.store(t, path)
	crowded.store(t, path)
	origin := serve(t, path)
	restore := web.LimitSaving(100, math.MaxInt32)
	file := saved(t, path, "")
	restore()
	t.Parallel()
	for i, part := range []struct {
		name, start string
		steps       int
	}{
		{"served", origin + "/overview", steps / 2},
		{"saved", file, steps / 4},
		{"from outside", origin + "/overview?experiment=sweep", steps / 4},
	} {
		t.Run(part.name, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), uint64(i)))
			w := walker{t: t, page: browsertest.New(t), origin: origin, random: random}
			w.walk(part.start, part.steps)
		})
	}
}

// storeSweep adds runs from outside, of which some have not finished.
func storeSweep(t *testing.T, path string) {
	var runs []outside.Run
	for i := range 24 {
		status := []outside.Status{outside.Failed, outside.Running, outside.Finished}[min(i%7, 2)]
		gain := float64(i%5) / 5
		params := fmt.Sprintf("optimizer=%s lr=%d momentum=0.%d seed=%d", []string{"sgd", "adam"}[i%2], 1+i/8, i/4%2*9, i/2%2)
		runs = append(runs, dbtest.Logged(fmt.Sprint(i), status, params, map[string][]float64{
			"loss": {2, 1.5, 2 - gain}, "val_acc": {0.1, 0.9 * gain, 0.1 + gain}, "seconds": {0, 1, 2 + gain}, "width": {3, 1, gain},
		}))
	}
	database := dbtest.Must(db.Create(t.Context(), path))
	defer database.Close()
	dbtest.Must(database.StoreOutsideRuns(t.Context(), runs))
}

type walker struct {
	t       *testing.T
	page    *browsertest.Page
	origin  string
	random  *rand.Rand
	history []string // the addresses that Back leads to
}

func (w *walker) walk(start string, steps int) {
	w.page.Open(start)
	for step := range steps {
		from := w.page.Address()
		w.loadScript()
		action := w.act()
		if w.page.Address() != from && action != "Back" {
			w.history = append(w.history, from)
		}
		w.t.Logf("%d: %s on %s", step, action, from)

		w.loadScript()
		_, served := get(w.t, w.origin+browsertest.Eval[string](w.page, "walk.visibleAddress()"))
		html, _ := json.Marshal(served)
		const stepsPerFigure = 10
		if found := browsertest.Eval[[]string](w.page,
			fmt.Sprintf("walk.disagreements(%s, %t)", html, step%stepsPerFigure == 0)); len(found) > 0 {
			w.t.Fatalf("that led to %s:\n%s", w.page.Address(), strings.Join(found, "\n"))
		}
	}
}

func (w *walker) loadScript() {
	if !browsertest.Eval[bool](w.page, `"walk" in globalThis`) {
		browsertest.Eval[bool](w.page, walkScript)
	}
}

func oneOf[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

// act does one thing that the page allows, and says what.
func (w *walker) act() string {
	const chosen = "[data-chosen]"
	kind := oneOf(w.random, "tab", "tab", "tab", "menu", "menu", "menu", "menu", "menu", "button", "button", "button",
		"link", "chart", "chart", "chart", "box", "box", "Back", "Back", "reload")
	switch {
	case kind == "reload":
		w.page.Reload()
		return kind
	case kind == "Back" && len(w.history) > 0:
		w.page.Back()
		w.history = w.history[:len(w.history)-1]
		return kind
	case kind == "Back":
		return w.act()
	}
	target := browsertest.Eval[[]string](w.page,
		fmt.Sprintf("walk.choose(%q, %g, %g)", kind, w.random.Float64(), w.random.Float64()))
	if len(target) == 0 {
		return w.act()
	}
	switch kind {
	case "menu":
		w.page.Choose(target[0], target[1])
	case "box":
		browsertest.Eval[bool](w.page, `document.querySelector("[data-chosen]").select(), true`)
		target[1] = oneOf(w.random, "sgd sgdm", "η ≥ 1", "converged batch=2", "lr<1", "tpyo", kb.Backspace)
		w.page.Press(target[1] + oneOf(w.random, kb.Enter, kb.Tab))
	case "chart":
		target[1] = w.work(chosen)
	default:
		w.page.Click(chosen)
	}
	return fmt.Sprintf("%s %q", kind, target)
}

// work clicks a chart, drags across it or types into it.
func (w *walker) work(chart string) string {
	a, b := 0.05+0.9*w.random.Float64(), 0.05+0.9*w.random.Float64()
	switch w.random.IntN(3) {
	case 0:
		w.page.ClickAt(chart, a, b)
		return "click"
	case 1:
		w.page.Drag(chart, a, b)
		return "drag"
	}
	browsertest.Eval[bool](w.page, fmt.Sprintf(`document.querySelector(%q).parentElement.focus(), true`, chart))
	keys := oneOf(w.random, kb.ArrowLeft, kb.ArrowRight, kb.ArrowUp, kb.ArrowDown) +
		oneOf(w.random, kb.Enter, " ", "+", "-", kb.Escape)
	w.page.Press(keys)
	return keys
}
