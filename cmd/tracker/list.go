package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/db/export"
)

func init() { commands = append(commands, listCommand) }

func listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the experiments with their size",
		Long:    "List the experiments, the latest first. A run that several share counts in the size of each.",
		Example: "  tracker list\n  tracker list --db results/tracker.db",
		Args:    cobra.NoArgs,
	}
	path := databaseFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		database, err := db.Open(cmd.Context(), *path)
		if err != nil {
			return err
		}
		defer database.Close()
		experiments, err := database.Experiments(cmd.Context())
		if err != nil {
			return err
		}
		if err := printExperiments(experiments); err != nil {
			return err
		}
		unused, bytes, err := database.Unused(cmd.Context())
		if unused > 0 {
			fmt.Fprintf(os.Stderr, "No experiment holds %s (%s), which 'tracker rm --unused' deletes.\n",
				counted(unused, "more run"), humanize.Bytes(uint64(bytes)))
		}
		return err
	}
	return cmd
}

func printExperiments(experiments []db.Experiment) error {
	if len(experiments) == 0 {
		fmt.Fprintln(os.Stderr, "There is no experiment yet: make one with 'tracker run grid.toml'.")
		return nil
	}
	table := export.NewTablePrinter(os.Stdout)
	err := table.Header([]string{"experiment", "runs", "finished", "size", "state", "last run"})
	for _, e := range experiments {
		err = cmp.Or(err, table.Row([]any{
			e.Name, int64(e.Runs), int64(e.Finished), humanize.Bytes(uint64(e.Bytes)),
			e.State() + unfinishedNote(e), e.Updated.Format("2006-01-02 15:04"),
		}))
	}
	return cmp.Or(err, table.Close())
}

// unfinishedNote is such as " (1 running, 2 failed)", or "".
func unfinishedNote(e db.Experiment) string {
	if e.Unfinished.Total() == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s)", e.Unfinished)
}

// completeExperiments offers the shell the names of the experiments in the database at *path.
func completeExperiments(path *string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) (names []string, _ cobra.ShellCompDirective) {
		if database, err := db.Open(cmd.Context(), *path); err == nil {
			defer database.Close()
			experiments, _ := database.ExperimentNames(cmd.Context())
			for _, e := range experiments {
				names = append(names, e.Name)
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}
