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

// planConfirmation says how much confirmation a grid gets, and returns that with the most that it stores.
func planConfirmation(out io.Writer, plan *runner.Plan, g *grid.Grid) (record.Effort, runner.Size) {
	const smallOnAnyDisk = 200e6
	whole, _ := plan.Sizes()
	room := min(max(diskBytes(whole)/2, smallOnAnyDisk), g.MaxSize-diskBytes(whole))
	effort, size := plan.Effort(func(s runner.Size) bool { return diskBytes(s) <= room })
	switch {
	case size.Runs > 0:
		fmt.Fprintf(out, "To confirm: each method's choice is scored on %s, in up to %s and %s.\n",
			counted(effort.Scoring, "fresh seed"), counted(size.Runs, "more run"), humanize.Bytes(uint64(diskBytes(size))))
	case g.Confirm == grid.DefaultConfirm && effort.Scoring == 0:
		fmt.Fprintf(out, "The answer will not be confirmed, since that would add too much to the grid's time or size. "+
			"Put confirm = %d at the top of the file to do it all the same.\n", runner.LeastScoringSeeds)
	}
	return effort, size
}

// confirm takes each method's leading settings to fresh seeds, a stage at a time, and leaves the results in the ranking.
func (f *runFlags) confirm(cmd *cobra.Command, database *db.DB, recorder *db.Recorder, plan *runner.Plan, ranking *report.Ranking) error {
	ctx, start, computed := cmd.Context(), time.Now(), 0
	var last []record.Run
	for stage := 0; ; stage++ {
		fresh := plan.Confirmation(ranking.Trials(f.effort))
		runs := slices.Collect(fresh.Runs())
		if stage > 0 && slices.EqualFunc(runs, last, func(a, b record.Run) bool { return a.Key == b.Key && a.Stage == b.Stage }) {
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
		cmd.PrintErrf("Confirmed with %s in %s.\n", counted(computed, "more run"), time.Since(start).Round(10*time.Millisecond))
	}
	return nil
}
