package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/db/export"
	"tracker/runner/support/mistake"
)

func init() { commands = append(commands, exportCommand) }

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export FILE",
		Short: "Write the results as plain tables, or a problem's data for NumPy",
		Long: `Write the finished runs as plain tables, with a row for each logged iterate. The file's name
gives the format: .sqlite or .db holds all the tables; .parquet and .csv hold one, iterates
unless --table says otherwise. A .npz file holds a problem's data as the methods see it.

The tables are ` + db.TableNames() + `.`,
		Example: `  tracker export results.sqlite
  tracker export runs.csv --table runs
  tracker export sppam.parquet --where "method = 'sppam'" --every 10
  tracker export data.npz --problem ridge`,
		Args: cobra.ExactArgs(1),
	}
	var o export.Options
	path := databaseFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.Table, "table", "", "write only this `table`")
	flags.StringVar(&o.Experiment, "experiment", "", "only the runs of the experiment of this `name`")
	flags.StringVar(&o.Where, "where", "", "only the runs that meet this `SQL` condition on the table runs")
	flags.Int64Var(&o.Every, "every", 1, "only the iterations that are multiples of `N`, and each run's last")
	flags.BoolVar(&o.Force, "force", false, "replace the file if it exists")
	problem := flags.String("problem", "", "for .npz: the problem's `name` or id, where there are several")
	_ = cmd.RegisterFlagCompletionFunc("table",
		cobra.FixedCompletions(strings.Split(db.TableNames(), ", "), cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("experiment", completeExperiments(path))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file := args[0]
		isData := strings.EqualFold(filepath.Ext(file), ".npz")
		switch {
		case o.Every < 1:
			return mistake.Errorf("--every must be at least 1, not %d", o.Every)
		case isData && (o.Table != "" || o.Where != "" || o.Every > 1):
			return mistake.Errorf("a .npz file holds a problem's data, so --table, --where and --every do not apply")
		case !isData && *problem != "":
			return mistake.Errorf(`--problem is for .npz files; to choose runs, use --where "problem = 'NAME'"`)
		}
		database, err := db.Open(cmd.Context(), *path)
		if err != nil {
			return err
		}
		defer database.Close()
		if isData {
			name, err := export.Data(cmd.Context(), database, file, o.Experiment, *problem, o.Force)
			if err == nil {
				fmt.Printf("Wrote the problem %s to %s.\n", name, file)
			}
			return err
		}
		bar := newProgress("Exporting")
		o.Progress = bar.show
		result, err := export.Tables(cmd.Context(), database, file, o)
		bar.clear()
		if err == nil {
			printExport(file, result)
		} else if cmd.Context().Err() != nil {
			cmd.PrintErrf("Stopped. Nothing was written to %s.\n", file)
		}
		return err
	}
	return cmd
}

func printExport(file string, result export.Result) {
	what := counted(result.Runs, "run") + " and " + counted(result.Rows[db.IteratesTable.Name], "iterate")
	if len(result.Rows) == 1 {
		for table, rows := range result.Rows {
			what = counted(rows, "row") + " of " + table
		}
	}
	fmt.Printf("Wrote %s to %s.\n", what, file)
	if result.Runs == 0 {
		fmt.Fprintln(os.Stderr, "No finished run was chosen; see 'tracker list'.")
	}
}
