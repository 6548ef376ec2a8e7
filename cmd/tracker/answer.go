package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"tracker/db"
	"tracker/web/report"
)

// printAnswers prints, for each of an experiment's problems, a table of each method's best setting.
func printAnswers(ctx context.Context, out io.Writer, database *db.DB, experiment string) error {
	answers, err := report.New(database).Answers(ctx, report.View{Experiment: experiment})
	if err != nil {
		return err
	}
	said := map[string]bool{}
	for _, answer := range answers {
		fmt.Fprintf(out, "\n%s: %s\n\n", answer.Problem, answer.Headline)
		table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
		for _, row := range append([][]string{answer.Table.Header}, answer.Table.Rows...) {
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
		table.Flush()
		fmt.Fprintln(out)
		for _, warning := range answer.Warnings {
			fmt.Fprintln(out, "Warning:", warning)
		}
		for _, note := range answer.Notes {
			if !said[note] {
				fmt.Fprintln(out, note)
			}
			said[note] = true
		}
	}
	return nil
}
