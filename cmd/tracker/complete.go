package main

import (
	"slices"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/runner"
	"tracker/runner/grid"
	"tracker/runner/record"
)

// isComplete decides --if-complete, and says why not. A merge job must neither do its shards' work nor
// undo an edit of the grid that was run while they waited.
func (f *runFlags) isComplete(cmd *cobra.Command, g *grid.Grid, plan *runner.Plan) (bool, error) {
	if _, missing := plan.Sizes(); missing.Runs > 0 {
		cmd.PrintErrf("There is no answer yet, since runs are missing from %s.\n", *f.database)
		return false, nil
	}
	database, err := db.Open(cmd.Context(), *f.database)
	if err != nil {
		return false, err
	}
	defer database.Close()
	experiments, err := database.BareExperiments(cmd.Context())
	if err != nil {
		return false, err
	}
	current := slices.ContainsFunc(experiments, func(e record.Experiment) bool { return e.Grid == g.Text })
	if !current {
		cmd.PrintErrf("%s now follows another version of the grid, and was left as it is.\n", *f.database)
	}
	return current, nil
}
