package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/db/export"
	"tracker/runner/support/mistake"
)

func init() { commands = append(commands, sqlCommand) }

func sqlCommand() *cobra.Command {
	var help strings.Builder
	help.WriteString(`Run read-only SQL on the tables of the export, without exporting. It is SQLite's dialect, with
median(x) and quantile(x, share). With - for QUERY, it is read from standard input.
`)
	for _, t := range db.Tables {
		fmt.Fprintf(&help, "\n  %s: %s", t.Name, strings.Join(t.Names(), ", "))
	}
	cmd := &cobra.Command{
		Use:   "sql QUERY",
		Short: "Query the results with SQL",
		Long:  help.String(),
		Example: `  tracker sql "SELECT method, eta, beta, median(final_gap) AS gap FROM runs GROUP BY 1, 2, 3 ORDER BY gap LIMIT 5"
  tracker sql "SELECT iteration, gap FROM iterates WHERE run_id = 1" --format csv`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	path := databaseFlag(cmd)
	format := cmd.Flags().String("format", export.Formats[0],
		"the `format` of the result: "+strings.Join(export.Formats, ", "))
	_ = cmd.RegisterFlagCompletionFunc("format",
		cobra.FixedCompletions(export.Formats, cobra.ShellCompDirectiveNoFileComp))

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		printer, err := export.NewPrinter(os.Stdout, *format)
		if err != nil {
			return err
		}
		// The driver cannot interrupt a statement after its first row, so Ctrl-C may have to leave it behind.
		const grace = 200 * time.Millisecond
		done := make(chan error, 2)
		go func() { done <- printQuery(cmd.Context(), *path, args[0], printer) }()
		context.AfterFunc(cmd.Context(), func() { time.AfterFunc(grace, func() { done <- nil }) })
		return <-done
	}
	return cmd
}

func printQuery(ctx context.Context, path, query string, printer export.Printer) error {
	if query == "-" {
		text, err := io.ReadAll(os.Stdin)
		if err != nil {
			return err
		}
		query = string(text)
	}
	if strings.Trim(query, "; \t\r\n") == "" {
		return mistake.Errorf("the query is empty; see 'tracker sql --help'")
	}
	database, err := db.Open(ctx, path)
	if err != nil {
		return err
	}
	defer database.Close()
	snapshot, err := database.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer snapshot.Close()
	if err := snapshot.Query(query, printer); err != nil {
		return err
	}
	return printer.Close()
}
