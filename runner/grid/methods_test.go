package grid

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tracker/runner/method"
)

// readFiles reads grid.toml in a folder that has the given files, by name and text.
func readFiles(t *testing.T, files ...string) (*Grid, error) {
	t.Chdir(t.TempDir())
	for file := range slices.Chunk(files, 2) {
		if err := os.WriteFile(file[0], []byte(file[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Read("grid.toml")
}

func swept(g *Grid) (methods []*method.Method) {
	for f := range g.Families {
		methods = append(methods, f.Method)
	}
	return distinct(methods)
}

const (
	sweepOfOwn = "[[sweep]]\nmethods = 'own'\n"
	namesAFile = aProblem + sweepOfOwn + "[[method]]\nfile = 'mine.toml'\n"
	typedRule  = `# Above.
[[method]]  # beside
name = "own"

# The radius.
parameters = { radius = 1.0 }  # an axis
default_eta = "0.001"
requires = ["radius > 0"]
log = ["h"]
step = """
h = eta * radius  # within
x = x - h * gradient(x)
"""
# Below.
`
)

func TestEverySpellingOfAMethodIsOneRule(t *testing.T) {
	want, err := method.Parse(typedRule)
	if err != nil {
		t.Fatal(err)
	}
	const keys = "name = 'own'\ndefault_eta = 1e-3\nrequires = 'radius > 0'\nlog = 'h'\n" +
		"step = [\n  'h = eta * radius',  # within\n  'x = x - h * gradient(x)',\n]\n"
	inline := "method = [{ name = 'own', parameters.radius = 1, default_eta = 0.001, log = ['h'], " +
		`step = "h = eta * radius\nx = x - h * gradient(x) # within" }]` + "\n"
	for name, files := range map[string][]string{
		"as usual":        {"grid.toml", aProblem + "# Not its own.\n\n" + typedRule + "\n# Nor this.\n" + sweepOfOwn},
		"CRLF and BOM":    {"grid.toml", "\uFEFF" + strings.ReplaceAll(typedRule+"\n"+aProblem+sweepOfOwn, "\n", "\r\n")},
		"loose":           {"grid.toml", aProblem + sweepOfOwn + "[method]\n" + keys + "parameters.radius = 1"},
		"inline":          {"grid.toml", inline + aProblem + sweepOfOwn},
		"subtable":        {"grid.toml", "[[method]]\n" + keys + aProblem + "[method.parameters]\nradius = 1\n" + sweepOfOwn},
		"file":            {"grid.toml", namesAFile, "mine.toml", "\uFEFF" + strings.ReplaceAll(typedRule, "\n", "\r\n")},
		"file of several": {"grid.toml", namesAFile, "mine.toml", method.Lookup("sgd").Text + "\n" + typedRule},
		"no heading":      {"grid.toml", namesAFile, "mine.toml", keys + "[parameters]\nradius = 1"},
	} {
		t.Run(name, func(t *testing.T) {
			g, err := readFiles(t, files...)
			if err != nil {
				t.Fatal(err)
			}
			got := swept(g)[0]
			stored, err := ParseMethod(got.Text)
			if err != nil {
				t.Fatalf("%v\nin\n%s", err, got.Text)
			}
			for _, m := range []*method.Method{got, stored, swept(parse(t, aProblem+got.Text+"\n"+sweepOfOwn))[0]} {
				if m.Revision() != want.Revision() || m.Parameters["radius"] != 1 ||
					m.Text != got.Text || !strings.Contains(m.Text, "# within") {
					t.Errorf("the rule changed on its way through\n%s\nto\n%s", got.Text, m.Text)
				}
			}
			if strings.Contains(got.Text, "# beside") && got.Text != typedRule {
				t.Errorf("the text is not as typed:\n%s", got.Text)
			}
		})
	}
}

func TestBuiltinTextsCanBePasted(t *testing.T) {
	for _, m := range method.All() {
		pasted, err := ParseMethod(m.Text)
		if err != nil || pasted.Text != m.Text || pasted.Revision() != m.Revision() {
			t.Errorf("%s: %v, %+v", m.Name, err, pasted)
		}
	}
}

func TestOwnMethodsJoinOrStandIn(t *testing.T) {
	g := parse(t,
		aMethod+strings.Replace(aMethod, "own", "sgd", 1)+aProblem+"[[sweep]]\nmethods = 'all'\nrestart = [1, 2]")
	all, builtin := swept(g), len(method.All())
	sgd := slices.Index(method.All(), method.Lookup("sgd"))
	if len(all) != builtin+1 || all[builtin].Name != "own" || all[sgd].Parameters["restart"] != 7 || g.Runs != builtin+3 {
		t.Errorf("%d runs of %v", g.Runs, outline(g))
	}
	if other := swept(parse(t, aProblem+aSweep))[0]; other != method.Lookup("sgd") {
		t.Errorf("another grid's sgd is\n%s", other.Text)
	}
}

func TestWhatHasNoEffectIsNoted(t *testing.T) {
	got := parse(t, aMethod+aProblem+aSweep+"restart = 2\neta_decay = 1").Unused
	want := []string{
		"the method own (grid.toml:1): no [[sweep]] has it among its methods",
		"restart (grid.toml:11): no method of its sweep has that parameter",
	}
	if !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func TestSchedulesAreAxes(t *testing.T) {
	g := parse(t, aProblem+"[[sweep]]\nmethods = 'gd'\nschedule = ['constant', 'Cosine']\nwarmup = [0, 0.1]")
	want := []string{
		"linear gd {passes:30} [NaN] [NaN] [-1]",
		"linear gd {passes:30,warmup:0.1} [NaN] [NaN] [-1]",
		"linear gd {passes:30,schedule:cosine} [NaN] [NaN] [-1]",
		"linear gd {passes:30,schedule:cosine,warmup:0.1} [NaN] [NaN] [-1]",
	}
	got := strings.ReplaceAll(fmt.Sprint(outline(g)), ",tolerance:0.000001", "")
	if got != fmt.Sprint(want) || g.Runs != 4 {
		t.Errorf("%d runs: %s", g.Runs, got)
	}
}

// Each case has its one fault on the line with the mark, whether it stands in the grid or in a file of its own.
func TestMistakesInMethodsAreOnTheirLines(t *testing.T) {
	const name, step, mark = "name = 'own'\n", "step = 'x = x - eta * gradient(x)'\n", "#!"
	for text, want := range map[string]string{
		name + "step = \"\"\"\ng = gradient(x)\n\n# so\nx = x - eat * g #!\n\"\"\"":                     "step: eat is read but never set",
		name + "step = '''g = gradient(x) # \\n\nx = x - etta * g #!\n'''":                              "did you mean eta?",
		name + "step = \"\"\"\\\n  g = \\\n\n gradient(x)\\nh = 1 # \\\\n\nx = x ^ g #!\nh = 2\n\"\"\"": "write a power",
		name + "step = \"g = gradient(x)\\nx = norm(g)\" #!\ntitle = 'a'":                               "x must be a vector",
		name + "step = [\n'g = gradient(x)',\n\n'''\nh = 1\nx = dot(h, g) * x #!\n''',\n]":              "needs a vector",
		name + step + "requires = [\n'eta > 0',\n'radius > 0', #!\n]":                                   "requires: it cannot read radius",
		name + step + "log = [\n'x', #!\n]":                                                             "log: x is a vector",
		name + step + "start = 'gap = 1'\nlog = 'gap' #!":                                               "gap is already a metric",
		name + step + "start = 'Rate = 1'\nlog = 'Rate' #!":                                             "rate is kept for a column",
		name + step + "default_eta = '1 / muu' #!":                                                      "did you mean mu?",
		name + step + "default_eta = inf #!":                                                            "expected a finite number",
		name + step + "[method.parameters]\nz = 1\nmu = 1 #!\na = 1":                                    "mu is given to every rule",
		name + step + "parameters = { warmup = 1 } #!":                                                  "warmup is already a key of a grid",
		name + step + "parameters = { r = [1, 2] } #!":                                                  "a [[sweep]] takes a list",
		name + step + "parameters = ['r'] #!":                                                           "as in { radius = 1.0 }",
		name + step + "params = { r = 1 } #!":                                                           "did you mean parameters?",
		name + "steps = 'x = gradient(x)' #!":                                                           "did you mean step?",
		name + "step = \"\"\" #!\nx = x - gradient(x)":                                                  "never closed",
		name + "step = \"\"\"\ng = gradient(x) # \\lambda #!\nx = x - g\n\"\"\"":                        "starts an escape",
		name + "step = \"\"\"\ng = gradient(x) # \\nabla f #!\nx = x - g\n\"\"\"":                       "starts an escape",
		name + "x = x - eta * gradient(x) #!":                                                           "put the lines of a rule between",
		name + step + "default_eta = 1 / L #!":                                                          "put text in quotes",
		name + step + "parameters = { τ = 1 } #!":                                                       "put a key with a Greek letter in quotes",
		name + "step = 3 #!":  "expected lines such as",
		name + "step = '' #!": "it never sets x",
		name + step + "[[method]]\n" + step + "name = 'OWN' #!":  "a method called own is already defined, at ",
		name + step + "[[method]]\n" + step + "name = 'All' #!":  "stands for every method",
		name + step + "[[method]]\n" + step + "name = 'a,b' #!":  "cannot name a method",
		name + step + "[[method]]\n" + step + "name = 'Adam' #!": "only in letter case",
		name + step + "[[method]] #!\n" + step:                   "it needs a name",
		name + step + "[[method]] #!\nname = 'b'":                "it needs a step",
	} {
		text = "[[method]]\n" + text + "\n"
		line := strings.Count(text[:strings.Index(text, mark)], "\n") + 1
		for file, files := range map[string][]string{
			"grid.toml": {"grid.toml", text + aProblem + sweepOfOwn},
			"mine.toml": {"grid.toml", namesAFile, "mine.toml", strings.ReplaceAll(text, "\n", "\r\n")},
		} {
			_, err := readFiles(t, files...)
			got := fmt.Sprint(err)
			if !strings.HasPrefix(got, fmt.Sprintf("%s:%d: ", file, line)) ||
				!strings.Contains(got, want) || strings.Contains(got, "\n") {
				t.Errorf("%s\ngives %s\nand not %q on line %d of %s", text, got, want, line, file)
			}
		}
	}
}

func TestFaultsOfAMethodsFile(t *testing.T) {
	for want, files := range map[string][]string{
		"grid.toml:8: file: there is no file":               {"grid.toml", namesAFile},
		"grid.toml:8: file: \"mine.toml\" defines no":       {"grid.toml", namesAFile, "mine.toml", "# soon"},
		"grid.toml:9: name: a [[method]] that names a file": {"grid.toml", namesAFile + "name = 'b'", "mine.toml", aMethod},
		"mine.toml:1: file: a method's file cannot name":    {"grid.toml", namesAFile, "mine.toml", "file = 'mine.toml'"},
		"mine.toml:5: sweep: a file of methods has only":    {"grid.toml", namesAFile, "mine.toml", aMethod + aSweep},
		"grid.toml has 3 errors\ngrid.toml:1: seeds: expected how many seeds to run, a whole number from 1 to 2,000,000, " +
			"or a list of seeds such as [0, 7], not 0\nmine.toml:5: log: the rule never sets h; there are x\ngrid.toml:12: radius: unknown key": {
			"grid.toml", "seeds = 0\n" + namesAFile + sweepOfOwn + "radius = 1", "mine.toml", aMethod + "log = 'h'",
		},
	} {
		if _, err := readFiles(t, files...); !strings.HasPrefix(fmt.Sprint(err), want) {
			t.Errorf("got %v\nnot %s", err, want)
		}
	}
}

func TestACopyOfAGridReadsTheCopiesOfItsMethodFiles(t *testing.T) {
	g, err := readFiles(t, "grid.toml", namesAFile, "mine.toml", aMethod)
	if err != nil {
		t.Fatal(err)
	}
	copied := filepath.Join(t.TempDir(), "copy.toml")
	for path, text := range map[string]string{
		copied: g.Text, MethodCopy(copied, 0): g.MethodFiles[0], "mine.toml": "half an edit",
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if again, err := ReadAs(copied, "grid.toml"); err != nil || swept(again)[0].Text != aMethod {
		t.Error(err)
	}
}

func TestSynonymsDoNotHideParameters(t *testing.T) {
	own := strings.ReplaceAll(aMethod, "restart", "momentum") + aProblem + sweepOfOwn
	if got := outline(parse(t, own+"momentum = 3"))[0]; !strings.Contains(got, "momentum:3") {
		t.Error(got)
	}
	_, err := Parse("grid.toml", []byte("momentum = 3\n"+own))
	if want := "grid.toml:1: momentum: this key belongs under a [[sweep]] heading"; fmt.Sprint(err) != want {
		t.Error(err)
	}
}
