package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/runner"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

func init() { commands = append(commands, replayCommand) }

func replayCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "replay RUN",
		Short: "Compute a run again and check it against the record, bit for bit",
		Long: "Compute a run again and check it against the record, bit for bit. RUN is its id, or the start of its key.\n" +
			"A run from another numerics version is checked to rounding.",
		Example: "  tracker replay 42\n  tracker replay 42 --weights weights.csv\n  tracker replay 42 --weights weights.npz",
		Args:    cobra.ExactArgs(1),
	}
	path := databaseFlag(cmd)
	weights := cmd.Flags().String("weights", "",
		"write the final weights to this `file`: CSV in the data's own units, or .npz as a grid's start")
	experiment := cmd.Flags().String("experiment", "", "read the data files of the experiment of this `name`")
	force := cmd.Flags().Bool("force", false, "overwrite that file")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if _, err := os.Stat(*weights); err == nil && !*force {
			return mistake.Errorf("%s exists; --force overwrites it", *weights)
		}
		database, err := db.Open(cmd.Context(), *path)
		if err != nil {
			return err
		}
		defer database.Close()
		if *weights != "" && database.Is(*weights) {
			return mistake.Errorf("%s is the working database: write the weights to another file", *weights)
		}
		kernels, err := chooseKernels()
		if err != nil {
			return err
		}
		stored, problems, err := storedRun(cmd.Context(), database, args[0], *experiment)
		if err != nil {
			return err
		}
		if *weights != "" && !isArchive(*weights) && problems[0].Case == record.Unknown {
			return mistake.Errorf("a network's weights are an array for each layer, so give --weights a name that ends in .npz")
		}
		// Only some of the experiments may still have their files.
		var replayed *runner.Replayed
		for _, stored.Problem = range problems {
			replayed, err = runner.Replay(cmd.Context(), *stored, kernels)
			if !mistake.Is(err) {
				break
			}
		}
		if err != nil {
			return err
		}
		out := cmd.OutOrStdout()
		values := counted(replayed.Values, "value")
		if stored.Numerics == record.Numerics {
			fmt.Fprintf(out, "Run %s is the same, bit for bit, in all %s.\n", args[0], values)
		} else {
			fmt.Fprintf(out, "Numerics version %d made run %s, and this is version %d. "+
				"It is the same to rounding in the %s compared.\n",
				stored.Numerics, args[0], record.Numerics, values)
		}
		for _, note := range replayed.Notes {
			fmt.Fprintln(out, note)
		}
		if *weights == "" {
			return nil
		}
		return writeWeights(cmd.Context(), *weights, replayed)
	}
	return cmd
}

// storedRun returns a run, and its problem as the named experiment has it, or else as each that holds the run does.
func storedRun(
	ctx context.Context, database *db.DB, reference, experiment string,
) (*runner.Stored, []record.Problem, error) {
	run, err := database.Run(ctx, reference)
	switch {
	case err != nil:
		return nil, nil, err
	case run.External:
		return nil, nil, mistake.Errorf("run %s was logged from outside, so only its own code can repeat it", reference)
	case run.Pending():
		return nil, nil, mistake.Errorf("run %s has not ended; run its grid first", reference)
	}
	solved, found, err := database.SolvedProblem(ctx, run.Run.Problem)
	if !found {
		return nil, nil, cmp.Or(err, fmt.Errorf("the stored optimum of run %s is damaged; run its grid again", reference))
	}
	var problems []record.Problem
	for _, e := range run.Experiments {
		if experiment == "" || experiment == e.Name {
			p, err := database.FindProblem(ctx, e.Name, solved.Key.String())
			if err != nil {
				return nil, nil, err
			}
			problems = append(problems, p)
		}
	}
	if problems == nil && experiment != "" {
		return nil, nil, mistake.Errorf("no experiment called %s holds run %s", experiment, reference)
	} else if problems == nil {
		problems = []record.Problem{solved}
	}
	chunks := func(each func(record.Chunk) error) error { return database.Chunks(ctx, run.ID, each) }
	stored := &runner.Stored{Run: run.Run.Run, Summary: run.Summary, Numerics: run.Provenance.Numerics, Chunks: chunks}
	return stored, problems, nil
}
