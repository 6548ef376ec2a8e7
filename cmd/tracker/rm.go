package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/runner/support/mistake"
)

func init() { commands = append(commands, rmCommand) }

func rmCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rm [EXPERIMENT]",
		Short: "Delete an experiment and free its space",
		Long: `Delete an experiment with its runs and artifacts, except those that another experiment holds too.
An edited grid leaves its earlier runs in the database, in case they are wanted again;
--unused deletes those.`,
		Example: "  tracker rm first-try\n  tracker rm --unused",
		Args:    cobra.MaximumNArgs(1),
	}
	path := databaseFlag(cmd)
	unused := cmd.Flags().Bool("unused", false, "delete the runs that no experiment holds")
	cmd.ValidArgsFunction = completeExperiments(path)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 && !*unused {
			return mistake.Errorf("name the experiment to delete, or give --unused; 'tracker list' shows them")
		}
		database, err := db.Edit(cmd.Context(), *path)
		if err != nil {
			return err
		}
		defer database.Close()
		for _, name := range args {
			e, err := database.Experiment(cmd.Context(), name)
			if err != nil {
				return err
			}
			removal, err := database.Remove(cmd.Context(), name)
			if err != nil {
				return err
			}
			runs := counted(removal.Runs, "run") + unfinishedNote(e)
			fmt.Printf("Deleted %s and %s, which freed %s.\n", name, runs, humanize.Bytes(uint64(removal.Freed)))
			if removal.Shared > 0 {
				fmt.Printf("Kept %s that other experiments hold.\n", counted(removal.Shared, "run"))
			}
		}
		if *unused {
			removal, err := database.RemoveUnused(cmd.Context())
			if err != nil {
				return err
			}
			fmt.Printf("Deleted %s, which freed %s.\n",
				counted(removal.Runs, "unused run"), humanize.Bytes(uint64(removal.Freed)))
		}
		return nil
	}
	return cmd
}
