package main

import (
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/runner/support/mistake"
	"tracker/web/report"
)

func init() { commands = append(commands, rankCommand) }

func rankCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rank",
		Short: "Rank the methods, with intervals and safe settings",
		Long: "Print the table that ends 'tracker run' and opens the report: each method at its recommended setting.\n" +
			"It reads the stored runs and computes none, so any tolerance or metric can be tried at once.",
		Example: "  tracker rank\n  tracker rank --tolerance 1e-2 --details\n  tracker rank --by test_error --at best\n" +
			"  tracker rank --summary --format latex",
		Args: cobra.NoArgs,
	}
	flags := cmd.Flags()
	path := databaseFlag(cmd)
	// Each of these sets a key of the report's address, so the two are read alike.
	keys := map[string]string{}
	for _, f := range []struct{ name, key, usage string }{
		{"experiment", "experiment", "the experiment's `name` (default: the one run last)"},
		{"problem", "problem", "only the problem of this `name`"},
		{"baseline", "baseline",
			"give speed-ups over this `method` (default: sgd or gd, or else the slowest that converges)"},
		{"tolerance", "tolerance", "the relative `gap` that counts as converged (default: the grid's)"},
		{"by", "rank", "rank by this `metric` (default: passes_to_settle, or for runs from outside a validation metric)"},
		{"at", "rank_at", "take the metric's `last` value, or its best"},
	} {
		flags.String(f.name, "", f.usage)
		keys[f.name] = f.key
	}
	methods := flags.StringSlice("methods", nil, "only the methods of these `names`, with commas between")
	flags.Bool(report.Highest, false, "more of the metric is better")
	flags.Bool(report.Lowest, false, "less of the metric is better")
	cmd.MarkFlagsMutuallyExclusive(report.Highest, report.Lowest)
	summary := flags.Bool("summary", false, "compare the methods over all the problems")
	cmd.MarkFlagsMutuallyExclusive("summary", "problem")
	var layout report.Layout
	flags.BoolVar(&layout.Details, "details", false, "add each method's ranges of η and its final values")
	flags.StringVar(&layout.Format, "format", report.Formats[0],
		"the `format` of the result: "+strings.Join(report.Formats, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format",
		cobra.FixedCompletions(report.Formats, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("at",
		cobra.FixedCompletions([]string{"last", "best"}, cobra.ShellCompDirectiveNoFileComp))
	_ = cmd.RegisterFlagCompletionFunc("experiment", completeExperiments(path))

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		query := url.Values{}
		for _, name := range *methods {
			query.Add("method", strings.TrimSpace(name))
		}
		for name, key := range keys {
			query.Set(key, flags.Lookup(name).Value.String())
		}
		for _, end := range []string{report.Highest, report.Lowest} {
			if chosen, _ := flags.GetBool(end); chosen {
				query.Set("rank_order", end)
			}
		}
		if at := query.Get("rank_at"); at != "" && at != "last" && at != "best" {
			return mistake.Errorf("--at is %q; expected last or best", at)
		}
		view, err := report.ParseView(query)
		if err != nil {
			return err
		}
		if err := layout.Check(); err != nil {
			return err
		}
		database, err := db.Open(cmd.Context(), *path)
		if err != nil {
			return err
		}
		defer database.Close()
		ranking, err := report.Rank(cmd.Context(), database, view)
		if err != nil {
			return err
		}
		if *summary {
			return ranking.WriteSummary(cmd.OutOrStdout(), cmd.ErrOrStderr(), layout)
		}
		return ranking.Write(cmd.OutOrStdout(), cmd.ErrOrStderr(), layout)
	}
	return cmd
}
