package slurm

import (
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

	"tracker/runner/mistake"
	"tracker/runner/shell"
)

// Ready says why the jobs could not be queued from here, or could not start.
func (s Submission) Ready() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return mistake.Errorf("there is no sbatch on PATH: submit from a Slurm login node, or see the scripts with --dry-run")
	}
	if strings.Contains(filepath.ToSlash(s.Program), "/go-build") {
		return mistake.Errorf("'go run' keeps tracker in a temporary file that the jobs may not find; use 'go install ./cmd/tracker'")
	}
	return nil
}

// Submit queues the array and its merge job, and writes a line to out for each. What Slurm has to
// say goes to notes.
func (s Submission) Submit(ctx context.Context, out, notes io.Writer) error {
	if err := os.MkdirAll(s.Folder(), 0o777); err != nil {
		return err
	}
	if err := atomic.WriteFile(s.gridCopy(), strings.NewReader(s.GridText)); err != nil {
		return err
	}
	earlier, err := s.unfinished(ctx, notes)
	if err != nil {
		return err
	}
	array, err := s.sbatch(ctx, s.Array(earlier), notes)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Job %s computes %d shards in %s\n", array, s.Shards, s.Folder())
	if earlier != "" {
		fmt.Fprintf(notes, "It starts after job %s, of an earlier submission of this grid, has ended.\n", earlier)
	}
	merge, err := s.sbatch(ctx, s.Merge(array), notes)
	if merge != "" {
		fmt.Fprintf(out, "Job %s merges them into %s\n", merge, s.Database)
	}
	if err != nil && merge == "" {
		return fmt.Errorf("job %s is queued, but not its merge: %w\nWhen it has ended, run: tracker merge --db %s %s/shard-*.db",
			array, err, shell.Words(s.Database), shell.Words(s.Folder()))
	}
	return err
}

// lastJobFile holds the number of the last job queued for this folder.
func (s Submission) lastJobFile() string { return filepath.Join(s.Folder(), "last-job") }

// unfinished returns the last job of an earlier submission if it is still queued. Tasks on two nodes
// must not write one shard at the same time.
func (s Submission) unfinished(ctx context.Context, notes io.Writer) (string, error) {
	last, err := os.ReadFile(s.lastJobFile())
	if errors.Is(err, os.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	// Asking for the one job would fail once Slurm has forgotten it.
	squeue := exec.CommandContext(ctx, "squeue", "--me", "--noheader", "--format=%F")
	squeue.Stderr = notes
	queued, err := squeue.Output()
	if err != nil {
		return "", fmt.Errorf("asking squeue whether job %s has ended: %w", last, err)
	}
	if slices.Contains(strings.Fields(string(queued)), string(last)) {
		return string(last), nil
	}
	return "", nil
}

// With --parsable, sbatch prints "number" or "number;cluster". A site's wrapper may print more.
var jobNumber = regexp.MustCompile(`(?m)^(\d+)(?:;.*)?$`)

// sbatch returns the job's number if it was queued, even beside an error, as --wait may give both.
func (s Submission) sbatch(ctx context.Context, job Job, notes io.Writer) (string, error) {
	cmd := exec.CommandContext(ctx, "sbatch", job.Arguments...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(job.Script), notes
	printed, err := cmd.Output()
	found := jobNumber.FindSubmatch(printed)
	switch {
	case found == nil && err != nil:
		return "", fmt.Errorf("sbatch refused the job: %w", err)
	case found == nil:
		return "", fmt.Errorf("sbatch queued no job; it printed %q", printed)
	case err != nil:
		err = fmt.Errorf("job %s did not end well (%w); its log is in %s", found[1], err, s.Folder())
	}
	return string(found[1]), errors.Join(err, os.WriteFile(s.lastJobFile(), found[1], 0o666))
}
