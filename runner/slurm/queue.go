package slurm

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Queued is a job in a cluster's queue.
type Queued struct {
	Number  string
	Cluster string // empty unless sbatch named one
}

// String spells the job as sbatch --parsable does.
func (q Queued) String() string { return strings.TrimSuffix(q.Number+";"+q.Cluster, ";") }

func parseQueued(text string) Queued {
	number, cluster, _ := strings.Cut(text, ";")
	return Queued{number, cluster}
}

func numbers(jobs []Queued) (all []string) {
	for _, job := range jobs {
		all = append(all, job.Number)
	}
	return all
}

// endStates are those of squeue(1) in which a job has ended. In any other it may yet write.
var endStates = []string{
	"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT",
}

// unfinished returns those of the jobs, which are all on one cluster, that have not ended.
func unfinished(ctx context.Context, jobs []Queued, notes io.Writer) ([]Queued, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	// Asking for a job by number would fail once Slurm has forgotten it.
	squeue := exec.CommandContext(ctx, "squeue", "--all", "--states=all", "--noheader", "--format=%F %T")
	if cluster := jobs[0].Cluster; cluster != "" {
		squeue.Args = append(squeue.Args, "--clusters="+cluster)
	}
	squeue.Env = environmentWithout("SQUEUE_", "SLURM_CLUSTERS=")
	squeue.Stderr = notes
	printed, err := squeue.Output()
	if err != nil {
		return nil, fmt.Errorf("asking squeue whether job %s has ended: %w", strings.Join(numbers(jobs), " and "), err)
	}
	live := map[string]bool{}
	for line := range strings.Lines(string(printed)) {
		number, state, _ := strings.Cut(strings.TrimSpace(line), " ")
		live[number] = live[number] || !slices.Contains(endStates, state)
	}
	return slices.DeleteFunc(jobs, func(job Queued) bool { return !live[job.Number] }), nil
}

// environmentWithout leaves out the variables whose NAME=value has one of the prefixes.
func environmentWithout(prefixes ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
}
