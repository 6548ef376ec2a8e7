package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

func init() { commands = append(commands, mergeCommand) }

func mergeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "merge DB...",
		Short: "Merge databases, such as a grid's shards, into one",
		Long: `Copy the experiments, finished runs and runs from Python of other databases into --db, and name the
runs that are still missing. The other databases stay as they are, and merging them again does no harm.`,
		Example: "  tracker merge shard-*.db --db tracker.db",
		Args:    cobra.MinimumNArgs(1),
	}
	path := databaseFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		sources, err := mergeable(ctx, args, *path)
		if err != nil {
			return err
		}
		database, err := db.Create(ctx, *path)
		if err != nil {
			return err
		}
		defer database.Close()
		var experiments []string
		for _, source := range sources {
			merged, err := mergeFile(ctx, database, source)
			if err != nil {
				return err
			}
			for _, note := range merged.Notes {
				fmt.Fprintf(os.Stderr, "%s: %s.\n", source, note)
			}
			fmt.Printf("%s: %s, %d already there.\n", source, counted(merged.Copied, "new run"), merged.Known)
			experiments = append(experiments, merged.Experiments...)
		}
		slices.Sort(experiments)
		for _, name := range slices.Compact(experiments) {
			if err := printMissing(ctx, database, name); err != nil {
				return err
			}
		}
		return nil
	}
	return cmd
}

// mergeable checks every file before any is merged, and leaves out those with nothing to give.
func mergeable(ctx context.Context, paths []string, target string) (sources []string, err error) {
	for _, path := range paths {
		source, err := db.Open(ctx, path)
		if _, missing := os.Stat(path); missing != nil {
			return nil, mistake.Errorf("cannot merge %s: %w", path, errors.Unwrap(missing))
		}
		if errors.Is(err, fs.ErrNotExist) {
			fmt.Fprintf(os.Stderr, "%s is empty, and was left out.\n", path)
			continue
		}
		if err != nil {
			return nil, err
		}
		if source.Is(target) {
			fmt.Fprintf(os.Stderr, "%s is the database to merge into, and was left out.\n", path)
		} else {
			sources = append(sources, path)
		}
		source.Close()
	}
	return sources, nil
}

func mergeFile(ctx context.Context, into *db.DB, path string) (db.Merged, error) {
	source, err := db.Open(ctx, path)
	if err != nil {
		return db.Merged{}, err
	}
	defer source.Close()
	bar := newProgress("Merging " + path)
	defer bar.clear()
	return into.Merge(ctx, source, bar.show)
}

func printMissing(ctx context.Context, database *db.DB, name string) error {
	const mostNamed = 20
	e, err := database.Experiment(ctx, name)
	if err != nil {
		return err
	}
	if e.Finished == e.Runs {
		fmt.Printf("%s is complete, with %s.\n", name, counted(e.Runs, "run"))
		confirmations, err := database.Confirmations(ctx, e.ID)
		if len(confirmations) == 0 && e.Grid != "" {
			fmt.Println("Run its grid once more to confirm the answer and print it.")
		}
		return err
	}
	missing := e.Runs - e.Finished - e.Unfinished.Total()
	if e.Unfinished.Total() > 0 {
		fmt.Printf("%s has %s, of which %d finished, %s.\n", name, counted(e.Runs, "run"), e.Finished, e.Unfinished)
	}
	if missing == 0 {
		return nil
	}
	named, err := database.PendingRuns(ctx, e.ID, mostNamed)
	if err != nil {
		return err
	}
	problems, err := database.Problems(ctx, e.ID)
	if err != nil {
		return err
	}
	names := map[int64]string{}
	for _, p := range problems {
		names[p.ID] = p.Name
	}
	fmt.Printf("%s has %d of %s missing:\n", name, missing, counted(e.Runs, "run"))
	for _, r := range named {
		fmt.Printf("  %.8s  %s  %s%s\n", r.Key, names[r.ProblemID], r.Method, parametersOf(r.Run))
	}
	if missing > mostNamed {
		fmt.Printf("  and %d more\n", missing-mostNamed)
	}
	fmt.Println("Merge the other shards, or run or submit the grid again.")
	return nil
}

func parametersOf(r record.Run) (text string) {
	if !math.IsNaN(r.Eta) {
		text += fmt.Sprintf(" eta=%.4g", r.Eta)
	}
	if !math.IsNaN(r.Beta) {
		text += fmt.Sprintf(" beta=%.4g", r.Beta)
	}
	if r.Batch != 0 {
		text += fmt.Sprintf(" batch=%d", r.Batch)
	}
	if r.Seed != record.NoSeed {
		text += fmt.Sprintf(" seed=%d", r.Seed)
	}
	return text
}
