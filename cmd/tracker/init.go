package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tracker/examples"
	"tracker/runner/starter"
	"tracker/runner/support/mistake"
)

func init() { commands = append(commands, initCommand) }

func initCommand() *cobra.Command {
	var request starter.Request
	var list bool
	cmd := &cobra.Command{
		Use:   "init [EXAMPLE | --data FILE...]",
		Short: "Write a commented grid file: an example, or one fitted to your data",
		Long: "Write a commented grid.toml, never over an existing file. With --data it proposes a label, a model,\n" +
			"scaling, step sizes and a budget for those files. Otherwise it is one of these examples,\n" +
			"of which those with an extension are written under their own names:\n\n" +
			strings.TrimSuffix(listExamples("  "), "\n"),
		Example: `  tracker init
  tracker init --data train.csv --target price
  tracker init --data a9a.bz2 mushrooms --output both.toml`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("data") {
				return nil
			}
			return cobra.MaximumNArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if list {
				fmt.Print(listExamples(""))
				return nil
			}
			chosen, err := chooseExample(cmd, request, args)
			if err != nil {
				return err
			}
			path := request.Grid
			if !chosen.IsGrid() && !cmd.Flags().Changed("output") {
				path = chosen.Name
			}
			if err := writeNewFile(path, chosen.Text); err != nil {
				return err
			}
			if chosen.IsGrid() {
				fmt.Printf("Wrote %s. Look it over, then type:\n\n  tracker run %s --serve\n", path, asTyped(path))
			} else {
				fmt.Printf("Wrote %s.\n", path)
			}
			return nil
		},
	}
	for _, example := range examples.All() {
		cmd.ValidArgs = append(cmd.ValidArgs, cobra.CompletionWithDesc(example.Name, example.Description))
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&request.Data, "data", nil,
		"fit the grid to this `file` and any that follow: tables, LIBSVM or .npz")
	flags.StringVar(&request.Target, "target", "", "with --data: the label's `column`, by name or number")
	flags.StringArrayVar(&request.Ignore, "ignore", nil, "with --data: a `column` to leave out; may be repeated")
	flags.StringVar(&request.Model, "model", "", "with --data: the `model`, "+starter.ModelChoice)
	flags.StringVar(&request.Decimal, "decimal", "", "with --data: a table's decimal `mark`, . or ,")
	flags.StringVar(&request.Sheet, "sheet", "", "with --data: a workbook's sheet, by `name`; by default the largest")
	flags.StringVarP(&request.Grid, "output", "o", "grid.toml", "the `file` to write")
	flags.BoolVar(&list, "list", false, "list the examples")
	cmd.MarkFlagsMutuallyExclusive("list", "data")
	return cmd
}

// chooseExample returns the example that is asked for, or one that is fitted to the user's data.
func chooseExample(cmd *cobra.Command, request starter.Request, args []string) (examples.Example, error) {
	switch {
	case request.Data != nil:
		request.Data = append(request.Data, args...)
		text, err := proposeGrid(cmd, request)
		return examples.Example{Text: text}, err
	case cmp.Or(request.Target, request.Model, request.Decimal, request.Sheet) != "" || len(request.Ignore) > 0:
		return examples.Example{}, mistake.Errorf("--target, --ignore, --model, --decimal and --sheet need --data FILE")
	case len(args) == 0:
		return findExample(examples.Default)
	}
	return findExample(args[0])
}

func proposeGrid(cmd *cobra.Command, request starter.Request) (string, error) {
	// Said before the data is read, which may take a while.
	if _, err := os.Lstat(request.Grid); err == nil {
		return "", alreadyExists(request.Grid)
	}
	for _, path := range request.Data {
		_, noFile := os.Stat(path)
		example, noExample := findExample(path)
		if path == "" {
			return "", mistake.Errorf("--data needs a file's name")
		} else if noFile != nil && noExample == nil && example.IsGrid() {
			return "", mistake.Errorf("give an example or --data, not both")
		}
	}
	done := explainWait("Reading " + strings.Join(request.Data, ", ") + "…")
	defer done()
	if onTerminal() && term.IsTerminal(int(os.Stdin.Fd())) {
		answers := bufio.NewScanner(os.Stdin)
		request.Ask = func(file string, candidates []starter.Candidate) (int, error) {
			done()
			return askForLabel(cmd.Context(), answers, cmd.ErrOrStderr(), file, candidates)
		}
	}
	proposal, err := starter.Propose(cmd.Context(), request)
	if err != nil {
		return "", err
	}
	cmd.PrintErrln(strings.Join(proposal.Notes, "\n"))
	return proposal.Text, nil
}

// askForLabel lists the candidates by letter, since columns have numbers of their own.
func askForLabel(
	ctx context.Context, answers *bufio.Scanner, out io.Writer, file string, candidates []starter.Candidate,
) (int, error) {
	fmt.Fprintf(out, "Which column of %s is the label?\n", file)
	for i, c := range candidates {
		fmt.Fprintf(out, "  %c) %s\n", 'a'+i, c)
	}
	for {
		fmt.Fprint(out, "Type a letter, or Enter for a. For another column, press Ctrl-C and give --target: ")
		answered := make(chan bool, 1)
		go func() { answered <- answers.Scan() }()
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case open := <-answered:
			if !open {
				return 0, mistake.Errorf("no label was chosen; name one with --target")
			}
		}
		answer := cmp.Or(strings.TrimSpace(answers.Text()), "a")
		for i := range candidates {
			if strings.EqualFold(answer, string(rune('a'+i))) {
				return i, nil
			}
		}
	}
}

func findExample(name string) (examples.Example, error) {
	for _, example := range examples.All() {
		if strings.EqualFold(example.Name, strings.TrimSuffix(name, ".toml")) {
			return example, nil
		}
	}
	return examples.Example{}, mistake.Errorf(
		"there is no example %q; for a data file use --data FILE. The examples are:\n%s",
		name, strings.TrimSuffix(listExamples("  "), "\n"))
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

func writeNewFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return alreadyExists(path)
	} else if err != nil {
		return mistake.Errorf("cannot write the file: %w", err)
	}
	_, err = file.WriteString(text)
	if err = cmp.Or(err, file.Close()); err != nil {
		os.Remove(path)
	}
	return err
}
