package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/runner/outside"
	"tracker/runner/outside/imports"
	"tracker/runner/support/mistake"
)

func init() { commands = append(commands, importCommand) }

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import SOURCE...",
		Short: "Import sweeps from a table, an mlruns folder or an mlflow.db",
		Long: `Import sweeps that already exist. A table has a row for each run and step: the columns that are
constant within runs are parameters, and the others series. The sources stay as they are,
and importing one again brings its runs up to date.`,
		Example: `  tracker import sweep.csv --run run --step epoch --method optimizer
  tracker import mlruns
  tracker import mlflow.db`,
		Args: cobra.MinimumNArgs(1),
	}
	path := databaseFlag(cmd)
	flags := cmd.Flags()
	o := imports.Options{Roles: outside.Roles{}}
	flags.StringArrayVar(&o.Run, "run", nil, "the `column` that names a row's run; repeat it if that takes several")
	flags.StringVar(&o.Step, "step", "", "the `column` of steps; without it, each run's rows are numbered")
	for _, role := range outside.AllRoles {
		flags.String(string(role), "", "read this column or `parameter` as the "+string(role))
	}
	flags.StringArrayVar(&o.Params, "param", nil, "a `column` that is a parameter; may be repeated")
	flags.StringArrayVar(&o.Series, "series", nil, "a `column` that is a series, even if it is constant; may be repeated")
	flags.StringVar(&o.Sheet, "sheet", "", "a workbook's `sheet`, where it has several")
	flags.StringVar(&o.Decimal, "decimal", "", "a table's decimal `mark`, . or ,")
	flags.StringVar(&o.Experiment, "experiment", "",
		"put the runs in the experiment of this `name`, not in the table's or their own")
	replace := flags.Bool("replace", false, "let a table's runs replace other stored runs of the same names")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, role := range outside.AllRoles {
			if name := cmd.Flag(string(role)).Value.String(); name != "" {
				o.Roles[role] = name
			}
		}
		done := explainWait("Reading " + strings.Join(args, ", ") + "…")
		sources, err := readSources(cmd.Context(), args, o)
		done()
		if err != nil {
			return err
		}
		return storeSources(cmd, *path, sources, *replace)
	}
	return cmd
}

func readSources(ctx context.Context, paths []string, o imports.Options) ([]*imports.Source, error) {
	sources, err := imports.Read(ctx, paths, o)
	if err != nil {
		return nil, err
	}
	var params [][]outside.Label
	for _, s := range sources {
		for _, run := range s.Runs {
			params = append(params, run.Params)
		}
	}
	if len(params) == 0 {
		return nil, mistake.Errorf("there are no runs in %s", english.WordSeries(paths, "or"))
	}
	for role, name := range o.Roles {
		// A table's flags have been checked against its columns, in any letter case.
		if o.Run == nil {
			if err := checkRole(params, role, name); err != nil {
				return nil, err
			}
		}
	}
	return sources, imports.Check(ctx, nil, sources)
}

func storeSources(cmd *cobra.Command, path string, sources []*imports.Source, replace bool) error {
	ctx := cmd.Context()
	database, err := db.Create(ctx, path)
	if err != nil {
		return err
	}
	defer database.Close()
	if !replace {
		if err := imports.Check(ctx, database, sources); err != nil {
			return err
		}
	}
	var experiments []string
	for _, s := range sources {
		for _, note := range s.Notes {
			cmd.PrintErrln(note)
		}
		stored, err := s.Store(ctx, database)
		if err != nil {
			return err
		}
		fmt.Printf("%s: %s.\n", s.Path, describeImport(stored))
		experiments = append(experiments, s.Experiments()...)
	}
	slices.Sort(experiments)
	flag := ""
	if cmd.Flags().Changed("db") {
		flag = " --db " + asTyped(path)
	}
	cmd.PrintErrln("Rank them with:")
	for _, name := range slices.Compact(experiments) {
		cmd.PrintErrf("  tracker rank --experiment %s%s\n", asTyped(name), flag)
	}
	return nil
}

func describeImport(stored imports.Stored) string {
	parts := []string{counted(stored.Added, "new run")}
	add := func(count int, text string) {
		if count > 0 {
			parts = append(parts, text)
		}
	}
	add(stored.Replaced, fmt.Sprint(stored.Replaced, " brought up to date"))
	add(stored.Known, fmt.Sprint(stored.Known, " already there"))
	add(stored.Deleted, fmt.Sprint(stored.Deleted, " now deleted"))
	add(stored.Artifacts, counted(stored.Artifacts, "artifact"))
	return strings.Join(parts, ", ")
}
