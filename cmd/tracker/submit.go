package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/runner/grid"
	"tracker/runner/slurm"
	"tracker/runner/support/mistake"
)

func init() { commands = append(commands, submitCommand) }

func submitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "submit GRID --shards N [-- sbatch options]",
		Short: "Run a grid as a Slurm job array, and merge its shards",
		Long: `Queue a job array with a task for each shard of the grid, and a job that merges the
shards into the database however the tasks end. Submitting again computes only what is
missing. The options after -- go to sbatch, for both jobs.`,
		Example: "  tracker submit grid.toml --shards 16 -- --time=2:00:00 --cpus-per-task=8\n" +
			"  tracker submit grid.toml --shards 4 --dry-run",
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args = args[:dash]
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
	}
	cmd.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w (options for sbatch go after --)", err)
	})
	var s slurm.Submission
	cmd.Flags().IntVar(&s.Shards, "shards", 0, "split the grid into `N` array tasks")
	cmd.Flags().IntVar(&s.AtOnce, "at-once", 0, "run at most `N` tasks at a time")
	dryRun := cmd.Flags().Bool("dry-run", false, "print the two scripts and submit nothing")
	database := databaseFlag(cmd)
	_ = cmd.MarkFlagRequired("shards")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s.Options = args[1:]
		if s.Shards > mostShards {
			return mistake.Errorf("--shards is %d, and the limit is 100,000 or the cluster's MaxArraySize", s.Shards)
		}
		if err := s.Check(); err != nil {
			return err
		}
		if err := locate(&s, args[0], *database); err != nil {
			return err
		}
		if *dryRun {
			fmt.Printf("%s\n%s", s.Array(nil), s.Merge(slurm.Queued{Number: "ARRAY_JOB"}))
			return nil
		}
		if err := s.Ready(); err != nil {
			return err
		}
		// A database that the jobs could not use is refused now, not after their wait.
		d, err := db.CreateShared(cmd.Context(), *database)
		if err != nil {
			return err
		}
		if err := d.Close(); err != nil {
			return err
		}
		return s.Submit(cmd.Context(), os.Stdout, os.Stderr)
	}
	return cmd
}

// locate checks the grid and fills in the files that the jobs use.
func locate(s *slurm.Submission, gridPath, database string) error {
	g, err := grid.Read(gridPath)
	if err != nil {
		return err
	}
	s.GridText = g.Text
	s.MethodFiles = g.MethodFiles
	var errs [3]error
	s.GridPath, errs[0] = filepath.Abs(gridPath)
	s.Database, errs[1] = filepath.Abs(database)
	s.Program, errs[2] = os.Executable()
	return errors.Join(errs[:]...)
}
