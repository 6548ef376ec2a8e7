package main

import (
	"fmt"
	"io"
	"math"

	"github.com/dustin/go-humanize"

	"tracker/db"
	"tracker/runner"
	"tracker/runner/grid"
	"tracker/runner/lanes"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// mostProblemsShown keeps the plan of a sweep over many problems to a screen.
const mostProblemsShown = 12

// printPlan returns the size of what is left to compute.
func printPlan(out io.Writer, plan *runner.Plan, f *runFlags, kernels *lanes.Kernels) runner.Size {
	said := map[string]bool{}
	for i, p := range plan.ProblemRecords() {
		doubtful := !p.Certified && p.Case != record.Unknown
		if i >= mostProblemsShown && !doubtful {
			continue
		}
		shape := counted(p.Features, "feature")
		if p.Rows > 0 {
			shape = counted(p.Rows, "row") + " × " + shape
		}
		if classes := plan.Problems[i].Classes; classes > 0 {
			shape += fmt.Sprintf(", %d classes", classes)
		}
		if p.Fused > 0 {
			shape += ", fused on " + counted(p.Edges, "edge")
		}
		constants := fmt.Sprintf("F* = %.16g, L = %.4g, μ = %.4g", p.OptimalObjective, p.Smoothness, p.StrongConvexity)
		if network := plan.Problems[i].Network; network != nil {
			constants = fmt.Sprintf("a %s network of %s, no known optimum",
				network.Activation, counted(network.Dimension(), "weight"))
			if !math.IsNaN(p.Smoothness) {
				constants += fmt.Sprintf(", L ≈ %.3g at the start", p.Smoothness)
			}
		}
		fmt.Fprintf(out, "%s: %s, %s, %s\n", p.Name, p.Model, shape, constants)
		for _, note := range p.AllNotes() {
			if !said[p.DataHash+note] || doubtful {
				fmt.Fprintln(out, "  "+note)
			}
			said[p.DataHash+note] = true
		}
	}
	if len(plan.Problems) > mostProblemsShown {
		fmt.Fprintf(out, "… %d problems in all\n", len(plan.Problems))
	}
	for _, reason := range plan.LeftOut {
		fmt.Fprintln(out, "Left out:", reason)
	}

	whole, missing := plan.Sizes()
	fmt.Fprintf(out, "%s, %s, %s of them logged.\n",
		counted(whole.Runs, "run"), counted(whole.Iterates, "iterate"), humanize.Commaf(whole.Logged))
	if missing.Runs == 0 {
		fmt.Fprintf(out, "Nothing to compute: %s has it all.\n", *f.database)
		return missing
	}
	fmt.Fprintf(out, "To compute: %s, up to %s in %s, with the %s kernel on %s.\n",
		counted(missing.Runs, "run"), humanize.Bytes(uint64(diskBytes(missing))),
		*f.database, kernels.Name, counted(f.jobs, "thread"))
	return missing
}

func diskBytes(s runner.Size) int64 {
	const beyondAnyDisk = 1e17
	return db.Size(int64(s.Runs), int64(s.Series), int64(math.Min(s.Values, beyondAnyDisk)))
}

// checkSize refuses a plan that would write more than max_size, or than the disk has free.
// reserved is for the confirmation runs that the grid asks for.
func checkSize(plan *runner.Plan, missing runner.Size, reserved int64, g *grid.Grid, path, database string) error {
	if missing.Runs == 0 {
		return nil
	}
	free, err := db.FreeSpace(database)
	if err != nil {
		return err
	}
	need := diskBytes(missing) + reserved
	room := min(g.MaxSize, free)
	if need <= room {
		return nil
	}
	limit, otherwise := "max_size is", "raise max_size"
	if free < g.MaxSize {
		limit, otherwise = "the disk has only", "free some space"
	}
	problem := fmt.Sprintf("%s would write %s, but %s %s",
		path, humanize.Bytes(uint64(need)), limit, humanize.Bytes(uint64(room)))
	logEvery, evaluateToo := plan.Thinning(func(s runner.Size) bool {
		return float64(diskBytes(s))*float64(need)/float64(need-reserved) <= float64(room)
	})
	if logEvery == 0 {
		return mistake.Errorf("%s. Make fewer runs, or %s.", problem, otherwise)
	}
	lines := fmt.Sprintf("\n  log_every = %d", logEvery)
	if evaluateToo {
		lines += fmt.Sprintf("\n  evaluate_every = %d", logEvery)
	}
	return mistake.Errorf("%s. Either %s, or put this at the top of the file:%s", problem, otherwise, lines)
}
