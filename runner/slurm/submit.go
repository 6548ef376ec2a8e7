package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/natefinch/atomic"
	"github.com/rogpeppe/go-internal/lockedfile"

	"tracker/runner/grid"
	"tracker/runner/support/mistake"
	"tracker/runner/support/shell"
)

// Ready says why the jobs could not be queued from here, or could not start.
func (s Submission) Ready() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return mistake.Errorf("there is no sbatch on PATH: submit from a Slurm login node, or see the scripts with --dry-run")
	}
	if strings.Contains(filepath.ToSlash(s.Program), "/go-build") {
		return mistake.Errorf(
			"'go run' keeps tracker in a temporary file that the jobs may not find; use 'go install ./cmd/tracker'")
	}
	return nil
}

// Submit queues the array and its merge job, and writes a line to out for each. What Slurm has to
// say goes to notes.
func (s Submission) Submit(ctx context.Context, out, notes io.Writer) error {
	if err := s.makeFolder(); err != nil {
		return err
	}
	array, err := s.queueArray(ctx, out, notes)
	if array.Number == "" {
		return err
	}
	merge, mergeErr := s.sbatch(ctx, s.Merge(array), notes)
	if merge.Number == "" {
		return fmt.Errorf(
			"job %s is queued, but not its merge: %w\nWhen it has ended, run: tracker merge --db %s %s/shard-*.db",
			array.Number, mergeErr, shell.Words(s.Database), shell.Words(s.Folder()))
	}
	fmt.Fprintf(out, "Job %s merges them into %s\n", merge.Number, s.Database)
	return errors.Join(err, mergeErr, s.listJob(merge))
}

// makeFolder lets only those who can read the database into the folder.
func (s Submission) makeFolder() error {
	database, err := os.Stat(s.Database)
	if err != nil {
		return err
	}
	mode := os.FileMode(0o700)
	for _, class := range []os.FileMode{0o070, 0o007} {
		if database.Mode()&class&0o444 != 0 {
			mode |= class
		}
	}
	return os.MkdirAll(s.Folder(), mode)
}

// jobsFile lists the jobs that may be using the folder. Tasks on two nodes must not write one shard at the same time.
func (s Submission) jobsFile() string { return filepath.Join(s.Folder(), "jobs") }

func (s Submission) listJob(job Queued) error {
	return lockedfile.Transform(s.jobsFile(), func(listed []byte) ([]byte, error) {
		return fmt.Appendln(listed, job), nil
	})
}

// queueArray queues the array behind every listed job. The list stays locked meanwhile, so that two
// submissions at once take turns.
func (s Submission) queueArray(ctx context.Context, out, notes io.Writer) (array Queued, err error) {
	err = lockedfile.Transform(s.jobsFile(), func(listed []byte) (list []byte, err error) {
		var earlier []Queued
		for _, text := range strings.Fields(string(listed)) {
			earlier = append(earlier, parseQueued(text))
		}
		if earlier, err = unfinished(ctx, earlier, notes); err != nil {
			return nil, err
		}
		if err := s.checkCanWait(earlier); err != nil {
			return nil, err
		}
		if err := s.copyGrid(); err != nil {
			return nil, err
		}
		array, err = s.sbatch(ctx, s.Array(earlier), notes)
		if array.Number == "" {
			return nil, err
		}
		fmt.Fprintf(out, "Job %s computes %d shards in %s\n", array.Number, s.Shards, s.Folder())
		if len(earlier) > 0 {
			fmt.Fprintf(notes, "It starts after job %s, of an earlier submission of this grid.\n",
				strings.Join(numbers(earlier), " and job "))
		}
		for _, job := range append(earlier, array) {
			list = fmt.Appendln(list, job)
		}
		return list, nil
	})
	return array, err
}

func (s Submission) copyGrid() error {
	for i, text := range s.MethodFiles {
		if err := atomic.WriteFile(grid.MethodCopy(s.gridCopy(), i), strings.NewReader(text)); err != nil {
			return err
		}
	}
	return atomic.WriteFile(s.gridCopy(), strings.NewReader(s.GridText))
}

// checkCanWait refuses options with which the array could start before the earlier jobs have ended.
func (s Submission) checkCanWait(earlier []Queued) error {
	if len(earlier) == 0 {
		return nil
	}
	user := s.options()
	job := earlier[0]
	clusters := cmp.Or(user.clusters, os.Getenv("SBATCH_CLUSTERS"), os.Getenv("SLURM_CLUSTERS"))
	sameCluster := clusters == "" ||
		job.Cluster != "" && (clusters == "all" || slices.Contains(strings.Split(clusters, ","), job.Cluster))
	var obstacle string
	switch {
	case strings.Contains(user.dependency, "?"):
		obstacle = "Slurm cannot add it to a dependency with ?"
	case !sameCluster:
		obstacle = fmt.Sprintf("it is on %s, not on %s", cmp.Or(job.Cluster, "the default cluster"), clusters)
	default:
		return nil
	}
	return mistake.Errorf("this submission must wait for job %s, of an earlier one of this grid, but %s: "+
		"submit once that has ended, or cancel it", job.Number, obstacle)
}

// With --parsable, sbatch prints "number" or "number;cluster". A site's wrapper may print more.
var jobLine = regexp.MustCompile(`(?m)^\d+(;\S*)?$`)

// sbatch returns the job if it was queued, even beside an error, as --wait may give both.
func (s Submission) sbatch(ctx context.Context, job Job, notes io.Writer) (Queued, error) {
	var complaints strings.Builder
	cmd := exec.CommandContext(ctx, "sbatch", job.Arguments...)
	cmd.Env = environmentWithout(job.unset...)
	cmd.Stdin = strings.NewReader(job.Script)
	cmd.Stderr = io.MultiWriter(notes, &complaints)
	printed, err := cmd.Output()
	queued := parseQueued(string(jobLine.Find(printed)))
	switch {
	case queued.Number != "" && err != nil:
		err = fmt.Errorf("job %s did not end well (%w); its log is in %s", queued.Number, err, s.Folder())
	case queued.Number != "":
	case strings.Contains(complaints.String(), "Invalid job array specification"):
		err = mistake.Errorf("the cluster takes no array of %d tasks: keep --shards within its MaxArraySize and any "+
			"max_array_tasks, which 'scontrol show config' prints", s.Shards)
	case err != nil:
		err = fmt.Errorf("sbatch refused the job: %w", err)
	default:
		err = fmt.Errorf("sbatch named no job; it printed %q", printed)
	}
	return queued, err
}
