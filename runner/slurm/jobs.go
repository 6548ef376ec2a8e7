// Package slurm runs a grid as a Slurm job array, followed by a job that merges the shards.
package slurm

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/support/mistake"
	"tracker/runner/support/shell"
)

// Submission is a grid to be run on a cluster. Its paths are absolute, and the same on every node.
type Submission struct {
	Program     string // tracker itself
	GridPath    string
	GridText    string
	MethodFiles []string // the text of each that the grid names
	Database    string

	Shards  int
	AtOnce  int      // the most shards to run at one time; 0 for no limit
	Options []string // the user's, for sbatch
}

// Job is one call of sbatch.
type Job struct {
	Arguments []string
	Script    string   // for its standard input
	unset     []string // variables that sbatch must not heed, each with its =
}

// String shows the job as a script, with the command that submits it in a comment.
func (j Job) String() string {
	interpreter, rest, _ := strings.Cut(j.Script, "\n")
	command := strings.ReplaceAll("sbatch "+shell.Words(j.Arguments...), "\n", "\n# ")
	return interpreter + "\n# " + command + "\n" + rest
}

// Check refuses what would not give one task for each shard.
func (s Submission) Check() error {
	if s.Shards < 1 {
		return mistake.Errorf("--shards must be 1 or more, not %d", s.Shards)
	}
	if s.AtOnce < 0 {
		return mistake.Errorf("--at-once must be 1 or more, not %d", s.AtOnce)
	}
	_, err := parseOptions(s.Options)
	return err
}

// options are those of a submission that has passed Check.
func (s Submission) options() options {
	parsed, _ := parseOptions(s.Options)
	return parsed
}

// Folder holds the grid's copy, the shards and the logs. Each version of a grid and of its methods
// has its own, so that a merge never meets the shards of another.
func (s Submission) Folder() string {
	digest := sha256.Sum256([]byte(strings.Join(append([]string{s.GridPath, s.GridText}, s.MethodFiles...), "\x00")))
	return filepath.Join(s.Database+".shards", fmt.Sprintf("%x", digest[:6]))
}

// gridCopy is what the tasks read, so that editing the grid does not change jobs that are still waiting.
func (s Submission) gridCopy() string { return filepath.Join(s.Folder(), "grid.toml") }

// Array is the job that computes the shards, once the earlier jobs have ended.
func (s Submission) Array(earlier []Queued) Job {
	tasks := "0-" + strconv.Itoa(s.Shards-1)
	if s.AtOnce > 0 {
		tasks += "%" + strconv.Itoa(s.AtOnce)
	}
	user := s.options()
	arguments := slices.Concat([]string{s.output("shard-%a.log")}, user.passed, after(earlier, user.dependency))
	run := s.run() + " \\\n\t" + shell.Words("--skip-done-in", s.Database)
	return Job{
		Arguments: append(arguments, "--parsable", "--array="+tasks),
		Script: script("tracker", s.Folder(), fmt.Sprintf(`exec %s \
	--shard "$SLURM_ARRAY_TASK_ID/%d" --db "shard-$SLURM_ARRAY_TASK_ID-of-%[2]d.db" \
	%s`, run, s.Shards, allCPUs)),
		// Waiting for the merge is waiting for both, and the merge must be queued before the wait begins.
		unset: []string{"SBATCH_WAIT="},
	}
}

// Merge is the job that gathers what the array computed, however its tasks ended, and gives the answer.
func (s Submission) Merge(array Queued) Job {
	user := s.options()
	arguments := slices.Concat([]string{s.output("merge.log")}, user.passed,
		[]string{"--parsable"}, after([]Queued{array}, ""))
	if user.wait {
		arguments = append(arguments, "--wait")
	}
	return Job{
		Arguments: arguments,
		Script: script("tracker-merge", s.Folder(), fmt.Sprintf(`%s shard-*.db
exec %s \
	%s --if-complete \
	%s`, shell.Words(s.Program, "merge", "--db", s.Database), s.run(), shell.Words("--db", s.Database), allCPUs)),
		unset: []string{"SBATCH_ARRAY_INX="},
	}
}

const allCPUs = `--jobs "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"`

func (s Submission) run() string {
	return shell.Words(s.Program, "run", s.gridCopy(), "--as", s.GridPath)
}

// after gives the options that put a job on the cluster of the given ones, to wait for them and for any other
// condition.
func after(jobs []Queued, condition string) (arguments []string) {
	var conditions []string
	if condition != "" {
		conditions = append(conditions, condition)
	}
	if len(jobs) > 0 {
		conditions = append(conditions, "afterany:"+strings.Join(numbers(jobs), ":"))
		if jobs[0].Cluster != "" {
			arguments = append(arguments, "--clusters="+jobs[0].Cluster)
		}
	}
	if len(conditions) > 0 {
		arguments = append(arguments, "--dependency="+strings.Join(conditions, ","))
	}
	return arguments
}

// output names a log in the folder. Slurm reads the whole path as a pattern, in which one backslash
// turns every % off; the tasks then share a log.
func (s Submission) output(pattern string) string {
	folder := s.Folder()
	if strings.Contains(folder, `\`) {
		return "--output=" + strings.ReplaceAll(folder, `\`, `\\`) + "/" + strings.ReplaceAll(pattern, "%a", "all")
	}
	return "--output=" + strings.ReplaceAll(folder, "%", "%%") + "/" + pattern
}

// script keeps users' text out of the #SBATCH lines, which sbatch reads only up to the first command.
// With exec, Slurm's SIGTERM reaches tracker, which then saves its runs.
func script(name, folder, commands string) string {
	return fmt.Sprintf(`#!/bin/sh
#SBATCH --job-name=%s
#SBATCH --nodes=1
#SBATCH --open-mode=append
set -eu
cd %s
%s
`, name, shell.Words(folder), commands)
}
