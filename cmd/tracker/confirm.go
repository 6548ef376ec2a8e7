package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/runner"
	"tracker/runner/grid"
	"tracker/runner/record"
	"tracker/web/report"
)

// confirmationRoom is the most that confirmation may store by default.
func confirmationRoom(plan *runner.Plan, g *grid.Grid) int64 {
	const smallOnAnyDisk = 200e6
	whole, _ := plan.Sizes()
	return max(0, min(max(diskBytes(whole)/2, smallOnAnyDisk), g.MaxSize-diskBytes(whole)))
}

// planConfirmation says what follows the grid, and returns the bytes that the scoring seeds it asks for need.
func planConfirmation(out io.Writer, plan *runner.Plan, g *grid.Grid) int64 {
	confirms, asked := plan.Confirms()
	switch {
	case confirms && g.Confirm == grid.DefaultConfirm:
		fmt.Fprintf(out, "Then the best settings are confirmed on fresh seeds, in at most %s more.\n",
			humanize.Bytes(uint64(confirmationRoom(plan, g))))
	case confirms:
		fmt.Fprintf(out, "Then the best settings are scored on %s, in about %s more.\n",
			counted(g.Confirm, "fresh seed"), humanize.Bytes(uint64(diskBytes(asked))))
	}
	return diskBytes(asked)
}

// confirm takes each method's leading settings to fresh seeds, a stage at a time, and leaves the results in the
// ranking.
func (f *runFlags) confirm(
	cmd *cobra.Command, database *db.DB, recorder *db.Recorder, plan *runner.Plan, ranking *report.Ranking,
) error {
	ctx := cmd.Context()
	start := time.Now()
	computed := 0
	effort := plan.Effort(ranking.Foresee, func(s runner.Size) float64 {
		return float64(diskBytes(s)) / float64(f.confirmationRoom)
	})
	if effort.Scoring == 0 && effort.Share != nil {
		cmd.PrintErrln("Confirming would add too much to this grid's time or size. To do it all the same, " +
			"put confirm = 10 at the top of the file.")
	}
	var last []record.Run
	for stage := 0; ; stage++ {
		fresh := plan.Confirmation(ranking.Trials(effort))
		runs := slices.Collect(fresh.Runs())
		if stage > 0 && slices.EqualFunc(runs, last, func(a, b record.Run) bool {
			return a.Key == b.Key && a.Stage == b.Stage
		}) {
			break
		}
		last = runs
		if err := recorder.Confirm(ctx, runs); err != nil {
			return err
		}
		if err := fresh.Skip(func(keys []record.Key) ([]bool, error) { return database.Finished(ctx, keys) }); err != nil {
			return err
		}
		count, err := f.execute(ctx, "Confirming", recorder, fresh)
		if err := cmp.Or(err, ranking.Refresh(ctx)); err != nil {
			return err
		}
		computed += count
	}
	if computed > 0 {
		cmd.PrintErrf("Confirmed with %s in %s.\n",
			counted(computed, "more run"), time.Since(start).Round(10*time.Millisecond))
	}
	return nil
}
