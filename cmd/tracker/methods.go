package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tracker/runner/grid"
	"tracker/runner/method"
)

func init() { commands = append(commands, methodsCommand) }

func methodsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "methods [NAME...]",
		Short: "List the built-in methods, or print their rules",
		Long: "List the built-in methods. With names, print the very text that runs for each, ready to be pasted\n" +
			"into a grid and edited.",
		Example: "  tracker methods\n  tracker methods sgdm >> grid.toml",
		Args:    cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				listMethods(cmd.OutOrStdout())
				return nil
			}
			var texts []string
			for _, name := range names {
				m, err := grid.Builtin(name)
				if err != nil {
					return err
				}
				if !slices.Contains(texts, m.Text) {
					texts = append(texts, m.Text)
				}
			}
			_, err := fmt.Fprint(cmd.OutOrStdout(), strings.Join(texts, "\n"))
			return err
		},
	}
	cmd.ValidArgsFunction = func(_ *cobra.Command, given []string, typed string) (names []string, _ cobra.ShellCompDirective) {
		for _, m := range method.All() {
			if strings.HasPrefix(m.Name, typed) && !slices.Contains(given, m.Name) {
				names = append(names, cobra.CompletionWithDesc(m.Name, m.Title))
			}
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func listMethods(out io.Writer) {
	const nameWidth, width = 17, 100
	for _, m := range method.All() {
		fmt.Fprintf(out, "%-*s%s (%s)\n", nameWidth, m.Name, m.Title, m.Source)
		indent := strings.Repeat(" ", nameWidth+1)
		line := indent
		for _, axis := range axesWithDefaults(m) {
			item := " " + axis + ","
			if len(line)+len(item) > width {
				fmt.Fprintln(out, line)
				line = indent
			}
			line += item
		}
		fmt.Fprintln(out, strings.TrimSuffix(line, ","))
	}
	fmt.Fprint(out, "\nUnder each are its keys of [[sweep]], with their defaults. All take schedule and warmup too.\n"+
		"'tracker methods sgdm' prints a rule, to paste into a grid and edit. See 'tracker init own-method'.\n")
}

func axesWithDefaults(m *method.Method) (axes []string) {
	const longestFormula = 30
	defaults := map[string]string{
		"eta": cmp.Or(m.DefaultEta, "1 / L"), "beta": cmp.Or(m.DefaultBeta, fmt.Sprint(method.UsualBeta)),
	}
	for name, value := range m.Parameters {
		defaults[name] = cmp.Or(m.ParameterFormulas[name],
			cmp.Or(m.ParameterFormulas[name], strings.Replace(fmt.Sprint(value), "e-0", "e-", 1)))
	}
	for _, axis := range m.Axes() {
		switch value := defaults[axis]; {
		case axis == "schedule" || axis == "warmup":
		case value == "":
			axes = append(axes, axis)
		case len(value) > longestFormula:
			axes = append(axes, axis+" by a formula")
		default:
			axes = append(axes, axis+" = "+value)
		}
	}
	return axes
}
