//go:build unix

package slurm

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tracker/runner/support/testkit"
)

func TestPathsStayText(t *testing.T) {
	shell := testkit.Program(t, "sh")
	dir := filepath.Join(t.TempDir(), "it's $HOME `id` \"*\" \\ %j;\n#SBATCH --hold")
	s := Submission{
		Program:  filepath.Join(dir, "tracker"),
		GridPath: filepath.Join(dir, "my grid.toml"),
		Database: filepath.Join(dir, "a&b.db"),
		Shards:   4,
	}
	if err := os.MkdirAll(s.Folder(), 0o755); err != nil {
		t.Fatal(err)
	}
	for path, text := range map[string]string{
		s.Program: "#!/bin/sh\nprintf '%s\\0' \"$@\"\n",
		filepath.Join(s.Folder(), "shard-0-of-4.db"):     "",
		filepath.Join(s.Folder(), "shard-0-of-4.db-wal"): "",
	} {
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		job  Job
		want []string
	}{
		{s.Array(nil), []string{"run", s.gridCopy(), "--as", s.GridPath, "--skip-done-in", s.Database,
			"--shard", "2/4", "--db", "shard-2-of-4.db", "--jobs", "3", ""}},
		{s.Merge(Queued{Number: "7"}), []string{"merge", "--db", s.Database, "shard-0-of-4.db",
			"run", s.gridCopy(), "--as", s.GridPath, "--db", s.Database, "--if-complete", "--jobs", "3", ""}},
	} {
		for _, script := range []string{c.job.Script, c.job.String()} {
			cmd := exec.Command(shell, "-c", script)
			cmd.Env = []string{"SLURM_ARRAY_TASK_ID=2", "SLURM_CPUS_PER_TASK=3"}
			printed, err := cmd.CombinedOutput()
			if diff := cmp.Diff(c.want, strings.Split(string(printed), "\x00")); diff != "" || err != nil {
				t.Errorf("%s\ngave %v\n%s", script, err, diff)
			}
		}
	}
}

// Of two like options sbatch takes the last, so the order decides which the user can override.
func TestOptions(t *testing.T) {
	s := Submission{
		Shards: 8, AtOnce: 2, Options: []string{"-HWp", "short", "--dep", "afterok:3", "-Ma,b", "-J", "--wait"},
	}
	passed := []string{"-H", "-p", "short", "-Ma,b", "-J", "--wait"}
	if got, want := s.Array([]Queued{{"4", "b"}, {"5", "b"}}).Arguments, slices.Concat(
		[]string{s.output("shard-%a.log")}, passed,
		[]string{"--clusters=b", "--dependency=afterok:3,afterany:4:5", "--parsable", "--array=0-7%2"},
	); !slices.Equal(got, want) {
		t.Errorf("the array has %q, want %q", got, want)
	}
	if got, want := s.Merge(Queued{"6", "b"}).Arguments, slices.Concat([]string{s.output("merge.log")}, passed,
		[]string{"--parsable", "--clusters=b", "--dependency=afterany:6", "--wait"},
	); !slices.Equal(got, want) {
		t.Errorf("the merge has %q, want %q", got, want)
	}
}

func TestUnusableOptionsAreRefusedHoweverSpelt(t *testing.T) {
	for typed, want := range map[string]string{
		"--quiet": "--quiet", "--qui": "--quiet", "-Q": "--quiet", "-vQ": "--quiet", "--hold -Q": "--quiet", "-k -Q": "--quiet",
		"--array 1-2": "--array", "--arr=1": "--array", "-a1": "--array", "-Ha 1": "--array", "--wr=ls": "--wrap",
		"--test": "--test-only", "-h": "--help", "--usa": "--usage", "-V": "--version",
		"job.sh": "no option", "--exclusive user": "no option", "-t 5 : -t 6": "no option", "-- -H": "no option", "-": "no option",
		"--time": "needs a value", "-Hp": "needs a value",

		"-Jquiet -pa -koff": "", "--comment -Q -A a": "", "--wait-all-nodes 1 --qos q --time 5 --mem 1G": "", "--nice --exclusive=user": "",
	} {
		err := Submission{Shards: 1, Options: strings.Fields(typed)}.Check()
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", typed, err, want)
		}
	}
}
