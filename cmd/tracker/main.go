// Tracker runs grids of stochastic optimisers, logs every iterate to SQLite and shows the results.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"tracker/runner/support/mistake"
	"tracker/runner/support/shell"
)

// commands holds a constructor from each command's file.
var commands []func() *cobra.Command

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second Ctrl-C ends the process at once.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx))
}

// execute runs the command line and returns the exit status.
func execute(ctx context.Context) int {
	understood := false
	root := &cobra.Command{
		Use:           "tracker",
		Short:         "Run grids of stochastic optimisers, log every iterate, and see which settings win",
		Example:       "  tracker init\n  tracker run grid.toml --serve",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			err := cmp.Or(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
			if database := cmd.Flag("db"); database != nil && database.Value.String() == "" {
				err = errors.New("--db needs a file's name")
			}
			understood = err == nil
			return err
		},
	}
	for _, command := range commands {
		root.AddCommand(withUsageInErrors(command()))
	}
	root.InitDefaultCompletionCmd()
	// A command that cannot run has its arguments ignored, so an unknown shell would pass.
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	called, err := root.ExecuteContextC(ctx)
	switch {
	case ctx.Err() != nil:
		if onTerminal() {
			fmt.Fprintln(os.Stderr) // so that the prompt does not share a line with the echoed ^C
		}
		if err != nil && err != ctx.Err() {
			fmt.Fprintln(os.Stderr, "tracker:", err)
		}
		return 130
	case err == nil:
		return 0
	case !understood:
		fmt.Fprintf(os.Stderr, "tracker: %v\nSee '%s --help'.\n", err, called.CommandPath())
		return 2
	}
	fmt.Fprintln(os.Stderr, "tracker:", err)
	if mistake.Is(err) {
		return 2
	}
	return 1
}

// withUsageInErrors makes a wrong count of arguments say which the command takes.
func withUsageInErrors(cmd *cobra.Command) *cobra.Command {
	check := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return fmt.Errorf("%w\nUsage: %s", err, cmd.UseLine())
		}
		return nil
	}
	return cmd
}

// asTyped quotes a path for a command that the user is told to type.
func asTyped(path string) string {
	if runtime.GOOS == "windows" {
		return `"` + path + `"`
	}
	return shell.Words(path)
}

// databaseFlag adds --db to a command.
func databaseFlag(cmd *cobra.Command) *string {
	return cmd.Flags().String("db", cmp.Or(os.Getenv("TRACKER_DB"), "tracker.db"),
		"the database `file`, also set by TRACKER_DB")
}
