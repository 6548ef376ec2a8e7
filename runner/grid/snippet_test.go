package grid

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/pelletier/go-toml/v2"
	"pgregory.net/rapid"

	"tracker/runner/method"
	"tracker/runner/problem"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

const everyKey = `name = "study"
passes = 2.5
seeds = [0, 3]
tolerance = 1e-12
stop_at_tolerance = true
log_every = 10
evaluate_every = 100
metrics = ["nonzeros"]

[[problem]]
name = "it's \"mine\"\n[[sweep]]"
model = "logistic"
data = 'a b\c.csv'
holdout = 0.2
data_seed = 4
target = 2
decimal = ","
ignore = ["id", "<b>"]
positive = ["yes", 1]
scale = "columns"
intercept = true
l2 = ["0.1/n", 1e-7]

[[problem]]
model = "quadratic"
eigenvalues = [1, 1e20]
noise = [0, 0.1]

[[problem]]
model = "poisson"
rows = 10
features = 5
density = 0.5
l1 = 0.1
pieces = 2
fused = [0, "1/n"]
graph = { correlation = 0.25 }

[[sweep]]
methods = "all"
eta = { log = [1e-3, 1], count = 3 }
eta_unit = "1/L"
beta = [0, -0.5]
batch = [1, 4]
implicit = "joint"
sampling = ["cyclic", "shuffle"]
tau2 = 0

[[sweep]]
methods = ["katyusha", "gdm"]
iterations = 7
`

// checkSnippet wants the snippet of a family's last run to be TOML that gives that run and no other.
func checkSnippet(t rapid.TB, spec problem.Spec, f Family) {
	t.Helper()
	f.Etas = f.Etas[len(f.Etas)-1:]
	f.Betas = f.Betas[len(f.Betas)-1:]
	f.Seeds = Seeds{list: []int64{f.Seeds.At(f.Seeds.Count() - 1)}}
	settings, err := json.Marshal(spec)
	if err != nil {
		t.Fatal(err)
	}
	text := Snippet(
		record.Problem{Name: spec.Name, Settings: string(settings)},
		record.Run{
			Method: f.Method.Name, Rule: RuleOf(f.Method), TypedEta: f.Etas[0], TypedBeta: f.Betas[0], Seed: f.Seeds.At(0), Settings: f.Settings.JSON(),
		})
	if err := toml.Unmarshal([]byte(text), new(map[string]any)); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	g := parse(t, text)
	sameRule := cmp.Comparer(func(a, b *method.Method) bool { return *RuleOf(a) == *RuleOf(b) })
	sameSeeds := cmp.Comparer(func(a, b Seeds) bool { return a.Count() == b.Count() && a.At(0) == b.At(0) })
	if diff := cmp.Diff([]any{[]problem.Spec{spec}, []Family{f}}, []any{g.Problems, slices.Collect(g.Families)}, sameModel,
		cmpopts.EquateNaNs(), sameRule, sameSeeds,
		cmpopts.IgnoreFields(problem.Spec{}, "Where"), cmpopts.IgnoreFields(Family{}, "Where", "Problem")); diff != "" {
		t.Fatalf("%s\ngives another run:\n%s", text, diff)
	}
}

func TestSnippetRepeatsEachRun(t *testing.T) {
	g := parse(t, everyKey)
	for f := range g.Families {
		checkSnippet(t, g.Problems[f.Problem], f)
	}
}

func TestSnippetKeepsTextAndNumbers(t *testing.T) {
	g := parse(t, everyKey)
	rapid.Check(t, func(t *rapid.T) {
		spec, f := g.Problems[0], slices.Collect(g.Families)[0]
		text := "x" + rapid.String().Draw(t, "text")
		spec.Name = text
		spec.Target = text
		spec.Ignore = []string{text}
		f.Etas = []float64{rapid.Float64().Draw(t, "eta")}
		checkSnippet(t, spec, f)
	})
}

func FuzzParse(f *testing.F) {
	f.Add(everyKey)
	f.Add("problem = [{ model = 'linear', rows = 1, " +
		"features = 1 }]\n[sweep]\nmethods = 'gd'\n[sweep.eta]\nlinear = [0, 1]\nstep = 0.5")
	f.Add(typedRule + aProblem + sweepOfOwn + "radius = [1, 2]\nschedule = 'steps'\nwarmup = 0.5")
	f.Add("method = { name = 'own', step = ['x -= gradient(x)'], parameters.r = 1 }\n" + aProblem + sweepOfOwn)
	f.Add(aProblem + sweepOfOwn +
		"[method]\nname = 'own'\nstep = '''\nx -= r * gradient(x)'''\n[method.parameters]\nr = 1")
	for _, c := range faulty {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		g, err := Parse("grid.toml", []byte(text))
		if err != nil {
			if !mistake.Is(err) || !strings.HasPrefix(err.Error(), "grid.toml") {
				t.Fatalf("the error does not name the file as a mistake: %v", err)
			}
			return
		}
		runs, last := 0, Family{}
		for last = range g.Families {
			runs += last.Runs()
		}
		if runs < 1 || runs > MaxRuns || runs != g.Runs {
			t.Fatalf("%d runs", runs)
		}
		checkSnippet(t, g.Problems[last.Problem], last)
	})
}

func ExampleSnippet() {
	fmt.Print(Snippet(
		record.Problem{
			Name: "linear[condition=5]", Settings: `{"model":"linear","l2":"1/n","rows":100,"features":10,"condition":5}`,
		},
		record.Run{
			Method: "sgdm", TypedEta: 0.1, TypedBeta: 0.9, Seed: 2, Settings: `{"batch":10,"iterations":2000,"tolerance":0.000001}`,
		}))
	// Output:
	// iterations = 2000
	// seeds = [2]
	// tolerance = 1e-6
	//
	// [[problem]]
	// name = "linear[condition=5]"
	// model = "linear"
	// rows = 100
	// features = 10
	// condition = 5
	// l2 = "1/n"
	//
	// [[sweep]]
	// methods = "sgdm"
	// eta = 0.1
	// beta = 0.9
	// batch = 10
}

var sameModel = cmp.Comparer(func(a, b *problem.Model) bool { return a == b })
