package main

import (
	"fmt"
	"io"
	"strings"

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
			out := cmd.OutOrStdout()
			fmt.Fprint(out, method.Notation)
			for _, m := range method.All() {
				printMethod(out, m)
			}
		},
	}
}

func printMethod(out io.Writer, m *method.Method) {
	fmt.Fprintf(out, "\n%s: %s (%s)\n    %s\n    axes: %s\n", m.Name, m.Title, m.Source,
		strings.ReplaceAll(m.Rule, "\n", "\n    "), strings.Join(m.Axes(), ", "))
	for _, p := range m.Parameters {
		fmt.Fprintf(out, "    %s = %g: %s\n", p.Name, p.Default, p.Meaning)
	}
}
