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

	"tracker/runner/testkit"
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
		{s.Array(""), []string{"run", s.gridCopy(), "--as", s.GridPath, "--skip-done-in", s.Database,
			"--shard", "2/4", "--db", "shard-2-of-4.db", "--jobs", "3", ""}},
		{s.Merge("7"), []string{"merge", "--db", s.Database, "shard-0-of-4.db", ""}},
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
	s := Submission{Shards: 8, AtOnce: 2, Options: []string{"-p", "short", "--wait", "--dependency=afterok:3"}}
	if got, want := s.Array("5").Arguments, []string{
		s.output("shard-%a.log"), "--dependency=afterany:5", "-p", "short", "--dependency=afterok:3", "--parsable", "--array=0-7%2",
	}; !slices.Equal(got, want) {
		t.Errorf("the array has %q, want %q", got, want)
	}
	if got, want := s.Merge("6").Arguments, []string{
		s.output("merge.log"), "-p", "short", "--wait", "--dependency=afterok:3", "--parsable", "--dependency=afterany:6",
	}; !slices.Equal(got, want) {
		t.Errorf("the merge has %q, want %q", got, want)
	}
}
