package grid

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"tracker/runner/problem"
)

const (
	aProblem = "[[problem]]\nmodel = 'linear'\nrows = 10\nfeatures = 2\n"
	aMethod  = "[[method]]\nname = 'own'\nparameters = { restart = 7 }\nstep = 'x = x - eta * gradient(x)'\n"
	aSweep   = "[[sweep]]\nmethods = 'sgd'\n"
)

func parse(t rapid.TB, text string) *Grid {
	t.Helper()
	g, err := Parse("grid.toml", []byte(text))
	if err != nil {
		t.Fatalf("%v\nin\n%s", err, text)
	}
	return g
}

// outline writes a line for each family.
func outline(g *Grid) []string {
	var lines []string
	for f := range g.Families {
		settings := strings.NewReplacer(`"`, "", `,"tolerance":0.000001`, "").Replace(
			strings.Replace(f.Settings.JSON(), `"log_every":1,`, "", 1))
		var seeds []int64
		for i := range f.Seeds.Count() {
			seeds = append(seeds, f.Seeds.At(i))
		}
		lines = append(lines,
			fmt.Sprint(g.Problems[f.Problem].Name, " ", f.Method.Name, " ", settings, " ", f.Etas, f.Betas, seeds))
	}
	return lines
}

func TestFamilies(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"defaults": {aProblem + aSweep, []string{
			"linear sgd {batch:1,eta_decay:0,passes:30,sampling:uniform} [NaN] [NaN] [1]",
		}},
		"a method ignores the axes that it lacks": {
			"seeds = 2\niterations = 5\n" + aProblem + `[[sweep]]
			methods = ["ppam", "sppa", "saga", "own"]
			eta = [1, 2, 1.0]
			beta = -0.5
			batch = [1, 4]
			implicit = ["averaged", "joint"]
			restart = 3
` + aMethod, []string{
				"linear ppam {iterations:5} [1 2] [-0.5] [-1]",
				"linear sppa {batch:1,eta_decay:0,iterations:5,sampling:uniform} [1 2] [NaN] [1 2]",
				"linear sppa {batch:4,eta_decay:0,implicit:averaged,iterations:5,sampling:uniform} [1 2] [NaN] [1 2]",
				"linear sppa {batch:4,eta_decay:0,implicit:joint,iterations:5,sampling:uniform} [1 2] [NaN] [1 2]",
				"linear saga {batch:1,iterations:5,sampling:uniform} [1 2] [NaN] [1 2]",
				"linear saga {batch:4,iterations:5,sampling:uniform} [1 2] [NaN] [1 2]",
				"linear own {batch:1,iterations:5,restart:3,sampling:uniform} [1 2] [NaN] [1 2]",
				"linear own {batch:4,iterations:5,restart:3,sampling:uniform} [1 2] [NaN] [1 2]",
			}},
		"a sweep overrides the top level for itself alone": {
			"seeds = 2\niterations = 5\nsampling = 'shuffle'\n" + aProblem + `[[sweep]]
			methods = "saga"
			passes = 1.5
			seeds = [0, 9]
			sampling = ["cyclic", "uniform"]
			eta = 1
			eta_unit = "1/L"
			[[sweep]]
			methods = "own"
			problems = "all"
			eta_unit = "1/L"
` + aMethod, []string{
				"linear saga {batch:1,eta_unit:1/L,passes:1.5,sampling:cyclic} [1] [NaN] [-1]",
				"linear saga {batch:1,eta_unit:1/L,passes:1.5,sampling:uniform} [1] [NaN] [0 9]",
				"linear own {batch:1,iterations:5,restart:7,sampling:shuffle} [NaN] [NaN] [1 2]",
			}},
		"a quadratic is random only with noise": {`seeds = 2
			sampling = "cyclic"
			[[problem]]
			model = "quadratic"
			eigenvalues = [1, 1, 3]
			noise = [0, 0.1]
			[[sweep]]
			methods = ["gd", "sppa"]
			batch = [2, 3]`, []string{
			"quadratic[noise=0] gd {passes:30} [NaN] [NaN] [-1]",
			"quadratic[noise=0] sppa {eta_decay:0,passes:30} [NaN] [NaN] [-1]",
			"quadratic[noise=0.1] gd {passes:30} [NaN] [NaN] [-1]",
			"quadratic[noise=0.1] sppa {eta_decay:0,passes:30} [NaN] [NaN] [1 2]",
		}},
		"problems by typed or expanded name": {aProblem + "name = 'a'\nl2 = [0, 1]\n" + aProblem + `
			[[sweep]]
			methods = "gd"
			problems = "a"
			[[sweep]]
			methods = "ppa"
			problems = ["Linear", "a[l2=1]"]`, []string{
			"a[l2=0] gd {passes:30} [NaN] [NaN] [-1]",
			"a[l2=1] gd {passes:30} [NaN] [NaN] [-1]",
			"linear ppa {passes:30} [NaN] [NaN] [-1]",
			"a[l2=1] ppa {passes:30} [NaN] [NaN] [-1]",
		}},
	} {
		if diff := cmp.Diff(c.want, outline(parse(t, c.text))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestProblemNames(t *testing.T) {
	const file = "[[problem]]\nmodel = 'logistic'\ndata = "
	for text, want := range map[string]string{
		aProblem + "condition = [1, 5]\nl1 = 0.1\n":          "linear[condition=1] linear[condition=5]",
		aProblem + "l2 = ['0.1/n', 1e-5]\nnoise = [0, 1]\n":  "linear[noise=0,l2=0.1/n] linear[noise=0,l2=1e-5] linear[noise=1,l2=0.1/n] linear[noise=1,l2=1e-5]",
		aProblem + "l2 = { log = [0.1, 1], count = 3 }\n":    "linear[l2=0.1] linear[l2=0.3162] linear[l2=1]",
		aProblem + "l2 = [0.100001, 0.100002]\n":             "linear[l2=0.100001] linear[l2=0.100002]",
		aProblem + aProblem:                                  "linear",
		aProblem + aProblem + "scale = 'rows'\n":             "linear linear[scale=rows]",
		file + "'d/a9a'\n" + file + "'d/w8a'\n":              "logistic[data=a9a] logistic[data=w8a]",
		file + "'a'\ndata_seed = [1, 2]\n":                   "logistic",
		file + "'a'\ndata_seed = [1, 2]\nholdout = 0.25\n\n": "logistic[data_seed=1] logistic[data_seed=2]",
	} {
		var names []string
		for _, p := range parse(t, text+aSweep).Problems {
			names = append(names, p.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("got %s, want %s, from\n%s", got, want, text)
		}
	}
}

func TestOrdinarySpellings(t *testing.T) {
	const clean = `iterations = 10000
max_size = "1.5GB"
metrics = ["gradient_norm", "nonzeros"]

[[problem]]
model = "logistic"
data = "train.csv"
target = "3"
positive = ["1"]
l2 = "0.1/n"

[[sweep]]
methods = ["sgdm"]
eta = [1.0]
beta = { linear = [0.0, 0.5], count = 3 }
`
	want := parse(t, clean)
	if want.MaxSize != 1.5e9 || want.Name != "grid" || !want.Problems[0].L2.PerRow ||
		!filepath.IsAbs(want.Problems[0].Data) {
		t.Errorf("misread: %+v", want)
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	texts := []string{"\uFEFF" + clean, utf16, clean + "# caf\xe9"}
	const beta = "beta = { linear = [0.0, 0.5], count = 3 }"
	for _, change := range [][]string{
		{"\n", "\r\n"}, {" = ", "\t=\t"}, {`"`, "'"},
		{"10000", "1e4"}, {"10000", "10_000"}, {"10000", `"10000"`},
		{`"1.5GB"`, `"1500 mb"`}, {`"1.5GB"`, "1.5e9"},
		{`"gradient_norm", "nonzeros"`, `"Nonzeros", "gap", "gradient_norm", "nonzeros",`},
		{"[[", "[", "]]", "]"}, {"logistic", " Logistic"}, {"train", "./train"},
		{`"3"`, "3"}, {`["1"]`, "1"}, {"0.1/n", "1e-1 / N"}, {"l2 =", "scale = 'none'\nintercept = false\nl2 ="},
		{`["sgdm"]`, `"SGDM"`}, {"[1.0]", "1"},
		{beta, "beta = [-0.0, 0.25, 0.5]"},
		{beta, "beta = [0, { linear = [0.25, 0.5], step = 0.25 }]"},
		{beta, "beta.linear = [0, 0.5]\nbeta.count = 3"},
		{beta, "[sweep.beta]\nlinear = [0, 0.5]\ncount = 3"},
	} {
		texts = append(texts, strings.NewReplacer(change...).Replace(clean))
	}
	for _, text := range texts {
		got := parse(t, text)
		diff := cmp.Diff(want.Problems, got.Problems, sameModel) + cmp.Diff(outline(want), outline(got))
		if diff != "" || got.MaxSize != want.MaxSize {
			t.Errorf("%s\nreads differently:\n%s", text, diff)
		}
	}
}

func etas(t rapid.TB, value string) []float64 {
	t.Helper()
	return slices.Collect(parse(t, aProblem+aSweep+"eta = "+value).Families)[0].Etas
}

func TestRanges(t *testing.T) {
	for text, want := range map[string][]float64{
		"{ linear = [0, 0.5], step = 0.1 }":          {0, 0.1, 0.2, 0.3, 0.4, 0.5},
		"{ linear = [0.3, -0.3], step = -0.2 }":      {0.3, 0.1, -0.1, -0.3},
		"{ linear = [-0.1, 0.2], count = 4 }":        {-0.1, 0, 0.1, 0.2},
		"{ linear = [0, 1], count = 4 }":             {0, 0.333333333333, 0.666666666667, 1},
		"{ linear = [0, 1], step = 0.333333333333 }": {0, 0.333333333333, 0.666666666667, 1},
		"{ linear = [2, 2], count = 1 }":             {2},
		"{ log = [1e-3, 1e2], count = 6 }":           {0.001, 0.01, 0.1, 1, 10, 100},
		"{ log = [3e-3, 0.3], count = 3 }":           {0.003, 0.03, 0.3},
		"{ log = [-8, -0.5], count = 5 }":            {-8, -4, -2, -1, -0.5},
		"{ log = [1e-300, 1e300], count = 3 }":       {1e-300, 1, 1e300},
	} {
		if got := etas(t, text); !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", text, got, want)
		}
	}
	var batches []int
	for f := range parse(t, aProblem+aSweep+"batch = { log = [1, 4], count = 6 }").Families {
		batches = append(batches, f.Settings.Batch)
	}
	if !slices.Equal(batches, []int{1, 2, 3, 4}) {
		t.Errorf("a range of whole numbers gives %v", batches)
	}
}

// A finer range must hold the coarser one's very numbers, or its runs would be computed again.
func TestRefinedRangeKeepsItsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		spacing := rapid.SampledFrom([]string{"linear", "log"}).Draw(t, "spacing")
		a := float64(rapid.IntRange(1, 999).Draw(t, "a")) / 1e5
		b := float64(rapid.IntRange(1, 999).Draw(t, "b")) / 10
		gaps := rapid.IntRange(1, 40).Draw(t, "gaps")
		finer := rapid.IntRange(2, 5).Draw(t, "finer")
		span := func(count int) []float64 {
			return etas(t, fmt.Sprintf("{ %s = [%v, %v], count = %d }", spacing, a, b, count))
		}
		fine := span(gaps*finer + 1)
		for i, x := range span(gaps + 1) {
			share := float64(i) / float64(gaps)
			want := a + (b-a)*share
			if spacing == "log" {
				want = a * math.Pow(b/a, share)
			}
			if x != fine[i*finer] || math.Abs(x/want-1) > 6e-12 {
				t.Fatalf("value %d is %v, or %v in the finer range; want %v", i, x, fine[i*finer], want)
			}
		}
	})
}

func TestSettingsJSONKeepsItsForm(t *testing.T) {
	s := Settings{
		Iterations: 100, StopAtTolerance: true, LogEvery: 2, EvaluateEvery: 4, Metrics: []string{"nonzeros"}, EtaUnit: "1/L",
		Sampling: "shuffle", Batch: 8, Implicit: "joint", Parameters: map[string]float64{"tau2": 0, "epoch": 1.5},
	}
	const want = `{"batch":8,"epoch":1.5,"eta_unit":"1/L","evaluate_every":4,"implicit":"joint","iterations":100,` +
		`"log_every":2,"metrics":["nonzeros"],"sampling":"shuffle","stop_at_tolerance":true,"tau2":0,"tolerance":0}`
	if got := s.JSON(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestReadFindsDataBesideTheGrid(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "My study.toml")
	data := filepath.Join(dir, "a.csv")
	if err := os.WriteFile(path, []byte("[[problem]]\nmodel = 'linear'\ndata = 'a.csv'\n"+aSweep), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(path); err == nil || !strings.Contains(err.Error(), ":3: data: there is no file "+data) {
		t.Errorf("without the data: %v", err)
	}
	if err := os.WriteFile(data, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if g, err := Read(path); err != nil || g.Name != "My study" || g.Problems[0].Data != data {
		t.Errorf("got %+v, %v", g, err)
	}
}

// A key that label forgot would make two problems look like one, and drop the second.
func TestEveryKeyTellsProblemsApart(t *testing.T) {
	fields := reflect.TypeFor[problem.Spec]()
	for i := range fields.NumField() {
		key, _, _ := strings.Cut(fields.Field(i).Tag.Get("json"), ",")
		if key == "-" {
			continue
		}
		none := problem.ModelNamed("")
		specs := []problem.Spec{{Where: "grid.toml:1", Model: none}, {Where: "grid.toml:2", Model: none}}
		if key == "activation" { // only a network has one
			specs[0].Hidden, specs[1].Hidden = []int{1}, []int{1}
		}
		for _, value := range []string{`"x"`, `["x"]`, "true", "1", "[1]"} {
			if json.Unmarshal(fmt.Appendf(nil, "{%q:%s}", key, value), &specs[1]) == nil {
				break
			}
		}
		if kept, _ := nameApart(specs); len(kept) != 2 || !strings.Contains(kept[1].Name, key+"=") {
			t.Errorf("problems that differ in %s give %+v", key, kept)
		}
	}
}

// Runs is the number of runs in the family.
func (f *Family) Runs() int { return len(f.Etas) * len(f.Betas) * f.Seeds.Count() }

func TestLayersAreAnAxis(t *testing.T) {
	for keys, want := range map[string]string{
		"hidden = [64, 32]":                 "linear",
		"hidden = [[], [8], [64, 32], [8]]": "linear[hidden=none] linear[hidden=8] linear[hidden=64x32]",
		"hidden = [[], [8]]\nactivation = [\"tanh\", \"ReLU\"]": "linear[hidden=none] " +
			"linear[hidden=8,activation=tanh] linear[hidden=8,activation=relu]",
	} {
		g, err := Parse("grid.toml",
			[]byte("[[sweep]]\nmethods = \"sgd\"\n[[problem]]\nmodel = \"linear\"\nrows = 9\nfeatures = 2\n"+keys))
		if err != nil {
			t.Fatal(err)
		}
		var names []string
		for _, s := range g.Problems {
			names = append(names, s.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s gives the problems %s; want %s", keys, got, want)
		}
	}
}
