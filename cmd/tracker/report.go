package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tracker/runner/support/mistake"
	"tracker/web"
)

func init() { commands = append(commands, reportCommand) }

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report FILE.html",
		Short:   "Write an experiment's report as one interactive page that works offline",
		Example: "  tracker report results.html\n  tracker report --experiment lasso lasso.html",
		Args:    cobra.ExactArgs(1),
	}
	database := databaseFlag(cmd)
	experiment := cmd.Flags().String("experiment", "", "the experiment's `name` (default: the one run last)")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := args[0]
		// This also keeps a slip of the hand from replacing a database or a grid.
		if extension := strings.ToLower(filepath.Ext(path)); extension != ".html" && extension != ".htm" {
			return mistake.Errorf("%s: the report's name must end in .html", path)
		}
		var page bytes.Buffer
		if err := web.Save(cmd.Context(), &page, *database, *experiment); err != nil {
			return err
		}
		if err := saveFile(path, "report", page.Bytes()); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s (%s)\n", path, humanize.Bytes(uint64(page.Len())))
		return nil
	}
	return cmd
}
