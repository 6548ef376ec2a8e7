package main

import (
	"runtime"
	"strings"
	"testing"
)

const twelveRows = "[[problem]]\nmodel = 'linear'\nrows = 12\nfeatures = 3\n"

// wantRefusal wants the call to end with status 2 and a message that holds want.
func wantRefusal(t *testing.T, dir, want string, args ...string) {
	t.Helper()
	if r := finish(t, command(dir, args...)); r.status != 2 || !strings.Contains(r.stderr, want) {
		t.Errorf("tracker %q gave status %d, want 2 and %q in:\n%s", args, r.status, want, r.stderr)
	}
}

func TestWeightsNeverReplaceTheDatabase(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", twelveRows+"[[sweep]]\nmethods = 'gd'\n")
	tracker(t, dir, "run", "grid.toml")
	wantRefusal(t, dir, "is the working database", "replay", "1", "--weights", "./tracker.db", "--force")
	wantRefusal(t, dir, "cannot write the weights", "replay", "1", "--weights", "missing/w.csv")
}

func TestWrongCallsSayWhatIsWanted(t *testing.T) {
	dir := t.TempDir()
	wantRefusal(t, dir, "Usage: tracker run GRID", "run")
	wantRefusal(t, dir, "Usage: tracker figure {KIND FILE | FILE.toml}", "figure", "a.pdf")
	wantRefusal(t, dir, "--db needs a file's name", "list", "--db", "")
	wantRefusal(t, dir, `"tcsh"`, "completion", "tcsh")
	if script := tracker(t, dir, "completion", "bash").stdout; !strings.Contains(script, "__start_tracker") {
		t.Errorf("the completion script is:\n%s", script)
	}
}

func TestThePlanSaysWhatItLeavesOut(t *testing.T) {
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", "passes = 0.5\n"+twelveRows+"name = 'a'\n"+twelveRows+"name = 'b'\n"+
		"[[sweep]]\nmethods = ['gd', 'sgdm']\nbeta = [0.5, 1, 2]\n")
	plan := tracker(t, dir, "run", "grid.toml", "--dry-run").stdout
	for _, want := range []string{
		"1 run of gd on a: not one step fits in passes = 0.5",
		"2 runs of sgdm on a: its default η is not positive",
		"the name b: it is the same problem as a",
		"\n1 run, 7 iterates",
	} {
		if !strings.Contains(plan, want) {
			t.Errorf("%q is not in:\n%s", want, plan)
		}
	}
	writeFile(t, dir, "grid.toml", "passes = 0.5\n"+twelveRows+"[[sweep]]\nmethods = 'svrg'\n")
	wantRefusal(t, dir, "no run is left to make: 1 run of svrg on linear: not one step fits", "run", "grid.toml")
}

func TestSuggestedCommandsCanBePasted(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the quotes are those of a POSIX shell")
	}
	dir := t.TempDir()
	if said := tracker(t, dir, "init", "-o", "my grid.toml").stdout; !strings.Contains(said,
		"run 'my grid.toml' --serve") {
		t.Errorf("init said: %s", said)
	}
	writeFile(t, dir, "grid.toml", twelveRows+"[[sweep]]\nmethods = 'gd'\n")
	if said := tracker(t, dir, "run", "grid.toml", "--db", "$a.db").stderr; !strings.Contains(said, "--db '$a.db'") {
		t.Errorf("run said: %s", said)
	}
}

func TestTheAdviceFitsTheSlip(t *testing.T) {
	const ownStep = "[[method]]\nname = 'own'\nstep = 'x = x - gradient(x) / L'\n"
	for sweep, c := range map[string]struct{ want, unwanted string }{
		"methods = 'sgd'\neta = { log = [-4, -1], count = 4 }\n": {"Every η is negative", "smaller values"},
		"methods = 'own'\neta = [0.1, 1, 10]\n" + ownStep:        {"own never uses eta", "wider range"},
	} {
		dir := t.TempDir()
		writeFile(t, dir, "grid.toml", "confirm = 0\n"+twelveRows+"[[sweep]]\n"+sweep)
		r := tracker(t, dir, "run", "grid.toml")
		if said := strings.Join(strings.Fields(r.stdout+r.stderr), " "); !strings.Contains(said, c.want) ||
			strings.Contains(said, c.unwanted) {
			t.Errorf("%s\nwant %q and not %q in:\n%s", sweep, c.want, c.unwanted, said)
		}
	}
}
