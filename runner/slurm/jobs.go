// Package slurm runs a grid as a Slurm job array, followed by a job that merges the shards.
package slurm

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/mistake"
	"tracker/runner/shell"
)

// Submission is a grid to be run on a cluster. Its paths are absolute, and the same on every node.
type Submission struct {
	Program  string // tracker itself
	GridPath string
	GridText string
	Database string

	Shards  int
	AtOnce  int      // the most shards to run at one time; 0 for no limit
	Options []string // the user's, for sbatch
}

// Job is one call of sbatch.
type Job struct {
	Arguments []string
	Script    string // for its standard input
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
	for _, option := range s.Options {
		switch name, _, _ := strings.Cut(option, "="); {
		case name == "--array" || strings.HasPrefix(name, "-a"):
			return mistake.Errorf("leave out %s: --shards sets the array's size, and --at-once how many of its tasks run together", option)
		case name == "--wrap":
			return mistake.Errorf("leave out --wrap: tracker writes the jobs' scripts")
		}
	}
	return nil
}

// Folder holds the grid's copy, the shards and the logs. Each version of a grid has its own, so
// that a merge never meets the shards of another.
func (s Submission) Folder() string {
	digest := sha256.Sum256([]byte(s.GridPath + "\x00" + s.GridText))
	return filepath.Join(s.Database+".shards", fmt.Sprintf("%x", digest[:6]))
}

// gridCopy is what the tasks read, so that editing the grid does not change jobs that are still waiting.
func (s Submission) gridCopy() string { return filepath.Join(s.Folder(), "grid.toml") }

// Array is the job that computes the shards, once the job after has ended, if one is named.
func (s Submission) Array(after string) Job {
	tasks := "0-" + strconv.Itoa(s.Shards-1)
	if s.AtOnce > 0 {
		tasks += "%" + strconv.Itoa(s.AtOnce)
	}
	arguments := []string{s.output("shard-%a.log")}
	if after != "" {
		arguments = append(arguments, "--dependency=afterany:"+after)
	}
	// Waiting for the merge is waiting for both, and the merge must be queued before the wait begins.
	arguments = append(arguments, slices.DeleteFunc(slices.Clone(s.Options), func(o string) bool { return o == "--wait" || o == "-W" })...)

	run := shell.Words(s.Program, "run", s.gridCopy(), "--as", s.GridPath) + " \\\n\t" + shell.Words("--skip-done-in", s.Database)
	return Job{
		Arguments: append(arguments, "--parsable", "--array="+tasks),
		Script: script("tracker", s.Folder(), fmt.Sprintf(`%s \
	--shard "$SLURM_ARRAY_TASK_ID/%d" --db "shard-$SLURM_ARRAY_TASK_ID-of-%[2]d.db" \
	--jobs "${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}"`, run, s.Shards)),
	}
}

// Merge is the job that gathers what the array computed, however its tasks ended.
func (s Submission) Merge(array string) Job {
	return Job{
		Arguments: slices.Concat([]string{s.output("merge.log")}, s.Options, []string{"--parsable", "--dependency=afterany:" + array}),
		Script:    script("tracker-merge", s.Folder(), shell.Words(s.Program, "merge", "--db", s.Database)+" shard-*.db"),
	}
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
func script(name, folder, command string) string {
	return fmt.Sprintf(`#!/bin/sh
#SBATCH --job-name=%s
#SBATCH --nodes=1
#SBATCH --open-mode=append
set -eu
cd %s
exec %s
`, name, shell.Words(folder), command)
}
