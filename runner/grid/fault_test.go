package grid

import (
	"runtime"
	"strings"
	"testing"

	"github.com/dustin/go-humanize/english"
	"github.com/google/go-cmp/cmp"

	"tracker/runner/problem"
	"tracker/runner/support/mistake"
)

func refusal(t *testing.T, text string) string {
	t.Helper()
	_, err := Parse("grid.toml", []byte(text))
	if !mistake.Is(err) {
		t.Errorf("got %v, want a mistake, from\n%.500s", err, text)
		return ""
	}
	return err.Error()
}

func top(lines string) string        { return lines + "\n" + aProblem + aSweep }
func inSweepOf(lines string) string  { return aProblem + aSweep + lines + "\n" }
func problemOf(lines string) string  { return "[[problem]]\n" + lines + "\n" + aSweep }
func synthetic(lines string) string  { return aProblem + lines + "\n" + aSweep }
func methodsAre(value string) string { return aProblem + "[[sweep]]\nmethods = " + value + "\n" }

// Each file has one fault, and its message must start as given.
var faulty = [][2]string{
	{aProblem, " there is no [[sweep]]"},
	{problemOf("fused = 1\nmodel = 'linear'\ndata = 'a'"), "2: fused: the penalty needs a graph"},
	{problemOf("graph = 'chain'\nmodel = 'linear'\ndata = 'a'"), "2: graph: a graph does nothing without the penalty"},
	{problemOf("fused = 1\nmodel = 'quadratic'\nfeatures = 2"),
		`2: fused: only model = ` + quotedChoice(problem.ModelNames((*problem.Model).Fusable)) + ` takes`},
	{problemOf("graph = 'chain'\nmodel = 'softmax'\ndata = 'a'"), "2: graph: only model = "},
	{problemOf("graph = 0.25\nfused = 1\nmodel = 'linear'\ndata = 'a'"), `2: graph: expected "chain", { correlation = 0.25 } or`},
	{problemOf("graph.correlation = 1\nfused = 1\nmodel = 'linear'\ndata = 'a'"), "2: graph.correlation: expected a number above 0"},
	{problemOf("graph.corr = 0.5\nfused = 1\nmodel = 'linear'\ndata = 'a'"), "2: graph.corr: unknown key; did you mean correlation?"},
	{top("iteration = 5"), "1: iteration: unknown key; did you mean iterations?"},
	{top("Seeds = 5"), "1: Seeds: unknown key; did you mean seeds?"},
	{top("colour = 5"), "1: colour: unknown key; the nearest is"},
	{top("eta = 1"), "1: eta: this key belongs under a [[sweep]] heading"},
	{top("iterations = 5\npasses = 1"), "2: passes: a run has one budget, and line 1 gives iterations"},
	{top("iterations = 2.5"), "1: iterations: expected a whole number from 1 to"},
	{top("iterations = [1, 2]"), "1: iterations: expected a whole number"},
	{top("iterations = 10,000"), "1: cannot read `iterations = 10,000`: write numbers as"},
	{top("iterations: 5"), "1: cannot read `iterations: 5`: write key = value"},
	{top("seeds = 0"), "1: seeds: expected how many seeds to run"},
	{top("seeds = [1, -1]"), "1: seeds: expected a whole number from 0"},
	{top("seeds = 1\nseeds = 2"), "2: seeds: given twice; it is also on line 1"},
	{top("tolerance = nan"), "1: tolerance: expected a number that is 0 or more, not nan"},
	{top("max_size = '1,5GB'"), "1: max_size: expected a size"},
	{top("max_size = 5GB"), "1: cannot read `max_size = 5GB`: put text in quotes"},
	{top("stop_at_tolerance = True"), "1: cannot read `stop_at_tolerance = True`: write true or false"},
	{top("name = 'caf\xe9'"), "1: name: \"caf\uFFFD\" is not UTF-8"},
	{top("metrics = 'non_zeros'"), "1: metrics: expected batch_loss,"},
	{aProblem + "[[sweeps]]\nmethods = 'sgd'", "5: sweeps: unknown key; did you mean sweep?"},
	{aProblem + "[[sweep]\nmethods = 'sgd'", "5: cannot read `[[sweep]`"},
	{aProblem + "[[sweep]]\nmethod = 'sgd'", "6: method: unknown key; did you mean methods?"},
	{aProblem + "[[sweep]]", "5: sweep: it needs methods"},
	{methodsAre("'sdg'"), "6: methods: expected "},
	{methodsAre("[]"), "6: methods: the list is empty"},
	{methodsAre("sgd"), "6: cannot read `methods = sgd`: put text in quotes"},
	{methodsAre("“sgd”"), "6: cannot read `methods = “sgd”`: use straight quotes"},
	{methodsAre("[\n'sgd',\n7,\n]"), "8: methods: expected "},
	{inSweepOf("lr = 1"), "7: lr: unknown key; did you mean eta?"},
	{inSweepOf("epochs = 1"), "7: epochs: unknown key; did you mean passes?"},
	{inSweepOf("problem = 'linear'"), "7: problem: unknown key; did you mean problems?"},
	{inSweepOf("tolerance = 1"), "7: tolerance: this key belongs at the top of the file"},
	{inSweepOf("problems = 'linaer'"), `7: problems: no problem is called "linaer"; the nearest is "linear"`},
	{inSweepOf("eta = .5"), "7: cannot read `eta = .5`: a number needs a digit"},
	{inSweepOf("eta = 1, 2, 3"), "7: cannot read `eta = 1, 2, 3`: put a list in brackets"},
	{inSweepOf("eta = [1, 2"), "7: cannot read `eta = [1, 2`"},
	{inSweepOf("eta = inf"), "7: eta: expected a finite number, not inf"},
	{inSweepOf("eta = { log = [0, 1], count = 3 }"), "7: eta.log: a log range cannot reach or cross zero"},
	{inSweepOf("eta = { log = [-3, 1], count = 3 }"), "7: eta.log: a log range cannot reach or cross zero"},
	{inSweepOf("eta = { log = [1, 2], step = 3 }"), "7: eta: a range is"},
	{inSweepOf("eta = { log = [1, 2], cout = 3 }"), "7: eta.cout: unknown key; did you mean count?"},
	{inSweepOf("eta = { log = [1, 2, 3], count = 3 }"), "7: eta.log: expected the range's two ends"},
	{inSweepOf("eta = { log = [1, 2], count = 1 }"), "7: eta.count: a range holds both its ends"},
	{inSweepOf("eta = { linear = [0, 1], step = 0 }"), "7: eta.step: expected a number other than 0"},
	{inSweepOf("eta = { linear = [0, 1], step = 0.3 }"), "7: eta.step: a range holds both its ends, and steps of 0.3 from 0 miss 1; end it at 1.2"},
	{inSweepOf("eta = { linear = [1, 1.0000000000001], count = 9 }"), "7: eta: the range's values differ by less"},
	{inSweepOf("batch = 0"), "7: batch: expected a whole number from 1"},
	{synthetic("l2 = '1/m'"), "5: l2: expected a number that is 0 or more, or one over the number of rows"},
	{synthetic("l2 = 1/n"), "5: cannot read `l2 = 1/n`: put text in quotes"},
	{synthetic("holdout = 20"), "5: holdout: expected a share"},
	{synthetic("positive = 1"), `5: positive: only model = "logistic"`},
	{synthetic("classes = 3"), `5: classes: only model = "softmax"`},
	{problemOf("model = 'softmax'\ndata = 'a'\nclasses = 3"), "4: classes: the data file's labels settle the classes"},
	{problemOf("model = 'softmax'\ndata = 'a'\npositive = 3"), `4: positive: only model = "logistic"`},
	{problemOf("model = 'softmax'\nrows = 9\nfeatures = 2\nclasses = 1"), "5: classes: expected a whole number"},
	{synthetic("target = 'y'"), "5: target: this key needs a data file"},
	{synthetic("condition = 2\ndensity = 0.5"), "6: density: data with a given condition is dense"},
	{synthetic("name = 'a'\n" + aProblem + "name = 'a'"), `10: name: the problem on line 5 is also called "a"`},
	{problemOf("data = 'a'"), "1: problem: it needs a model"},
	{problemOf("model = 'linear'\nrows = 3"), "1: problem: it needs a data file, or both rows and features"},
	{problemOf("model = 'linear'\ndata = 'a'\nrows = 3"), "4: rows: this key describes synthetic data"},
	{problemOf("model = 'linear'\ndata = 'a'\ntest = 'b'\nholdout = 0.1"), "5: holdout: the problem has a test file already"},
	{problemOf("model = 'linear'\n" + `data = "C:\new"`), `3: data: "C:\new" holds a control character`},
	{problemOf("model = 'linear'\n" + `data = "C:\data"`), "3: cannot read `data = \"C:\\data\"`: write a path with /"},
	{problemOf("model = 'poisson'\nrows = 3\nfeatures = 3\nnoise = 1"), "5: noise: poisson labels are random draws"},
	{problemOf("model = 'quadratic'\nfeatures = 3\nrows = 3"), "4: rows: a quadratic has no rows"},
	{problemOf("model = 'quadratic'\nfeatures = 3\nl2 = '1/n'"), "4: l2: a quadratic has no rows"},
	{problemOf("model = 'quadratic'\nfeatures = 3\neigenvalues = [1]"), "3: features: eigenvalues settles this"},
	{problemOf("model = 'quadratic'\neigenvalues = []"), "3: eigenvalues: expected at least one number above 0"},
}

func TestOneFaultGivesOneMessage(t *testing.T) {
	for _, c := range faulty {
		if got := refusal(t, c[0]); !strings.HasPrefix(got, "grid.toml:"+c[1]) {
			t.Errorf("got  %s\nwant grid.toml:%s", got, c[1])
		}
	}
}

func TestAllFaultsAtOnce(t *testing.T) {
	got := refusal(t, `tolerence = 1e-6
[[problem]]
model = "logistc"
data = a9a
l2 = -1
[[sweep]]
methods = "all"
eta = .1
beta = []
`)
	models := english.WordSeries(modelNames, "or")
	want := "grid.toml has 6 errors\n" +
		"grid.toml:1: tolerence: unknown key; did you mean tolerance?\n" +
		`grid.toml:3: model: expected ` + models + `, not "logistc"; did you mean "logistic"?` + "\n" +
		"grid.toml:4: cannot read `data = a9a`: put text in quotes, as in \"sgd\" or \"1/n\"\n" +
		`grid.toml:5: l2: expected a number that is 0 or more, or one over the number of rows, such as "0.1/n", not -1` +
		"\n" +
		"grid.toml:8: cannot read `eta = .1`: a number needs a digit on each side of its point, as in 0.5 or 1.0\n" +
		"grid.toml:9: beta: the list is empty; give at least one value"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestLimitsRefuseBeforeAllocating(t *testing.T) {
	const wide = " = { log = [1, 1e6], count = 10_000 }\n"
	for _, c := range [][2]string{
		{inSweepOf("eta = { log = [1, 2], count = 1e12 }"), "from 1 to 10,000"},
		{inSweepOf("eta = { linear = [0, 1], step = 1e-300 }"), "at most 10,000 values"},
		{top("seeds = 1e9"), "from 1 to 2,000,000"},
		{inSweepOf("seeds = 2e6\neta = [1, 2]"), "at most 2,000,000 runs, and this sweep brings it to 4,000,000"},
		{methodsAre("'all'") + "eta" + wide + "beta" + wide + "batch" + wide + "tau2" + wide + "epoch" + wide, "at most 2,000,000 runs"},
		{synthetic("l1" + wide + "l2" + wide), "at most 10,000 problems"},
		{aProblem + strings.Repeat(aSweep+"eta"+wide, 1000), "at most 200,000 values in all"},
		{strings.Repeat("1 1:0.5\n", 200_000), "at most 1.0 MiB"},
		{strings.Repeat("a,b\n", 200_000), "cannot read `a,b`"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := refusal(t, c[0])
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; !strings.Contains(got, c[1]) || taken > 100<<20 {
			t.Errorf("got %q after allocating %d bytes, want %q", got, taken, c[1])
		}
	}
	if g := parse(t, inSweepOf("seeds = 1e6\neta = [1, 2]")); g.Runs != MaxRuns {
		t.Errorf("a grid at the limit has %d runs", g.Runs)
	}
}
