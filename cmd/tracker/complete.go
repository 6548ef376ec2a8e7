package main

import (
	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/runner"
	"tracker/runner/grid"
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
	current, err := database.Follows(cmd.Context(), g.Text, plan.Runs())
	if err != nil {
		return false, err
	}
	if !current {
		cmd.PrintErrf("%s now follows another version of the grid, and was left as it is.\n", *f.database)
	}
	return current, nil
}
