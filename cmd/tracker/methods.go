package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"tracker/runner/method"
)

func init() { commands = append(commands, methodsCommand) }

func methodsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "methods",
		Short:   "List the methods with their update rules and parameters",
		Example: "  tracker methods",
		Args:    cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			for _, m := range method.All() {
				fmt.Fprintln(cmd.OutOrStdout(), m.Text)
			}
		},
	}
}
