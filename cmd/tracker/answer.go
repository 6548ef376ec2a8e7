package main

import (
	"context"
	"fmt"
	"io"

	"tracker/db"
	"tracker/db/export"
	"tracker/web/report"
)

// printAnswers prints, for each of an experiment's problems, a table of each method's best setting.
func printAnswers(ctx context.Context, out io.Writer, database *db.DB, experiment string) error {
	answers, err := report.Rankings(ctx, database, experiment)
	if err != nil {
		return err
	}
	said := map[string]bool{}
	for _, answer := range answers {
		fmt.Fprintf(out, "\n%s: %s\n\n", answer.Problem, answer.Headline)
		if err := export.PrintTable(out, answer.Table.Header, answer.Table.Rows); err != nil {
			return err
		}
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
