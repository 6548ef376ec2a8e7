package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"tracker/examples"
	"tracker/runner/mistake"
	"tracker/runner/starter"
)

func init() { commands = append(commands, initCommand) }

func initCommand() *cobra.Command {
	var request starter.Request
	var list bool
	cmd := &cobra.Command{
		Use:   "init [EXAMPLE]",
		Short: "Write a commented grid file: an example, or one fitted to your data",
		Long: "Write a commented grid.toml, never over an existing file. With --data it proposes a label, a model,\n" +
			"scaling, step sizes and a budget for that file. Otherwise it is one of these:\n\n" + strings.TrimSuffix(listExamples("  "), "\n"),
		Example: "  tracker init\n  tracker init --data train.csv --target price\n  tracker init --data a9a.bz2 --output a9a.toml",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if list {
				fmt.Print(listExamples(""))
				return nil
			}
			// Said before the data is read, which may take a while.
			if _, err := os.Lstat(request.Grid); err == nil {
				return alreadyExists(request.Grid)
			}
			text, err := gridText(cmd, request, args)
			if err != nil {
				return err
			}
			if err := writeNewGrid(request.Grid, text); err != nil {
				return err
			}
			fmt.Printf("Wrote %s. Look it over, then type:\n\n  tracker run %s --serve\n", request.Grid, asTyped(request.Grid))
			return nil
		},
	}
	for _, example := range examples.All() {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(example.Name, example.Description))
	}
	flags := cmd.Flags()
	flags.StringVar(&request.Data, "data", "", "fit the grid to this `file`: LIBSVM, CSV, TSV or .npz, plain or compressed")
	flags.StringVar(&request.Target, "target", "", "with --data: the label's `column`, by name or number")
	flags.StringArrayVar(&request.Ignore, "ignore", nil, "with --data: a `column` to leave out; may be repeated")
	flags.StringVar(&request.Model, "model", "", "with --data: the `model`, "+starter.ModelChoice)
	flags.StringVar(&request.Decimal, "decimal", "", "with --data: a table's decimal `mark`, . or ,")
	flags.StringVarP(&request.Grid, "output", "o", "grid.toml", "the `file` to write")
	flags.BoolVar(&list, "list", false, "list the examples")
	cmd.MarkFlagsMutuallyExclusive("list", "data")
	return cmd
}

func gridText(cmd *cobra.Command, request starter.Request, args []string) (string, error) {
	switch {
	case request.Data == "" && (cmp.Or(request.Target, request.Model, request.Decimal) != "" || len(request.Ignore) > 0):
		return "", mistake.Errorf("--target, --ignore, --model and --decimal need --data FILE")
	case request.Data == "" && len(args) == 0:
		return exampleText(examples.Default)
	case request.Data == "":
		return exampleText(args[0])
	case len(args) > 0:
		return "", mistake.Errorf("give an example or --data, not both")
	}
	done := explainWait("Reading " + request.Data + "…")
	proposal, err := starter.Propose(cmd.Context(), request)
	done()
	if err != nil {
		return "", err
	}
	fmt.Fprintln(os.Stderr, strings.Join(proposal.Notes, "\n"))
	return proposal.Text, nil
}

func exampleText(name string) (string, error) {
	for _, example := range examples.All() {
		if strings.EqualFold(example.Name, strings.TrimSuffix(name, ".toml")) {
			return example.Text, nil
		}
	}
	return "", mistake.Errorf("there is no example %q; for a data file use --data FILE. The examples are:\n%s", name, strings.TrimSuffix(listExamples("  "), "\n"))
}

func listExamples(indent string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, example := range examples.All() {
		fmt.Fprintf(table, "%s%s\t%s\n", indent, example.Name, example.Description)
	}
	table.Flush()
	return text.String()
}

func alreadyExists(path string) error {
	return mistake.Errorf("%s already exists and is left as it is; choose another name with --output", path)
}

func writeNewGrid(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return alreadyExists(path)
	} else if err != nil {
		return mistake.Errorf("cannot write the grid: %w", err)
	}
	_, err = file.WriteString(text)
	if err = cmp.Or(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}
