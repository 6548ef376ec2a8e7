package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/runner"
	"tracker/runner/grid"
	"tracker/runner/lanes"
	"tracker/runner/memory"
	"tracker/runner/mistake"
	"tracker/runner/record"
)

func init() { commands = append(commands, runCommand) }

type runFlags struct {
	database   *string
	serve      bool
	server     *serveOptions
	dryRun     bool
	jobs       int
	shard      shard
	skipDoneIn string
	as         string
	saveEvery  time.Duration
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run GRID",
		Short: "Compute the runs of a grid that the database lacks",
		Long: "Compute the runs of a grid that the database lacks, and print each method's best setting.\n" +
			"However it is stopped, the same command goes on from there and gives the same bits.",
		Example:           "  tracker run grid.toml --serve\n  tracker run grid.toml --dry-run\n  tracker run grid.toml --shard 0/4",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"toml"}, cobra.ShellCompDirectiveFilterFileExt),
	}
	f := &runFlags{database: databaseFlag(cmd), server: serveFlags(cmd)}
	flags := cmd.Flags()
	flags.BoolVar(&f.serve, "serve", false, "show the report while the grid runs, and keep serving it")
	flags.BoolVar(&f.dryRun, "dry-run", false, "print the plan and write nothing")
	flags.IntVar(&f.jobs, "jobs", runtime.GOMAXPROCS(0), "compute on `N` threads")
	flags.Var(&f.shard, "shard", "compute only part I of N, from 0, into a database of its own")
	flags.StringVar(&f.skipDoneIn, "skip-done-in", "", "leave out the runs that this other database `file` has")
	flags.StringVar(&f.as, "as", "", "read the grid as if it were at this `path`, which names it and anchors its data files")
	flags.DurationVar(&f.saveEvery, "save-every", time.Minute, "store the state of long runs this often")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if f.jobs < 1 {
			return mistake.Errorf("--jobs is %d, and must be at least 1", f.jobs)
		}
		if f.shard.count > 0 && !flags.Changed("db") {
			*f.database = f.shard.beside(*f.database)
		}
		f.serve = f.serve || f.server.open || flags.Changed("addr")
		wait, err := f.run(cmd, args[0])
		if stopped := cmp.Or(cmd.Context().Err(), err); stopped != nil {
			if !mistake.Is(stopped) {
				cmd.PrintErrln("Stopped. Every finished run is kept, and the same command goes on from here.")
			}
			return err
		}
		return wait()
	}
	return cmd
}

func chooseKernels() (*lanes.Kernels, error) { return lanes.Choose(os.Getenv("TRACKER_KERNEL")) }

// run computes the grid. With --serve, wait then waits for Ctrl-C.
func (f *runFlags) run(cmd *cobra.Command, path string) (wait func() error, err error) {
	kernels, err := chooseKernels()
	if err != nil {
		return nil, err
	}
	g, err := grid.ReadAs(path, cmp.Or(f.as, path))
	if err != nil {
		return nil, err
	}
	done := explainWait("Reading the data, finding the optimum and checking the stored runs…")
	plan, err := f.plan(cmd.Context(), g, kernels)
	done()
	if err != nil {
		return nil, err
	}
	// The plan is a dry run's result, and otherwise a note.
	out := cmd.ErrOrStderr()
	if f.dryRun {
		out = cmd.OutOrStdout()
	}
	missing := printPlan(out, plan, f, kernels)
	wait = func() error { return nil }
	if err := cmp.Or(checkSize(plan, missing, g, path, *f.database), plan.CheckMemory(f.jobs, memory.Limit()/2)); err != nil || f.dryRun {
		return wait, err
	}

	database, err := db.Create(cmd.Context(), *f.database)
	if err != nil {
		return nil, err
	}
	if f.serve {
		f.server.Experiment = g.Name
		_, wait, err = startServer(cmd, *f.database, f.server)
	}
	if err == nil {
		err = f.compute(cmd, database, g, plan, kernels)
	}
	if err == nil {
		err = f.conclude(cmd, database, g.Name)
	}
	return wait, cmp.Or(err, database.Close())
}

// plan lists the runs and leaves out the stored ones. It writes nothing.
func (f *runFlags) plan(ctx context.Context, g *grid.Grid, kernels *lanes.Kernels) (*runner.Plan, error) {
	var sources []*db.DB
	for _, path := range []string{*f.database, f.skipDoneIn} {
		if path == "" {
			continue
		}
		source, err := db.Open(ctx, path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		defer source.Close()
		sources = append(sources, source)
	}

	plan, err := runner.NewPlan(ctx, g, kernels, func(ctx context.Context, key record.Key) (p record.Problem, found bool, err error) {
		for _, source := range sources {
			if p, found, err = source.SolvedProblem(ctx, key); found || err != nil {
				break
			}
		}
		return p, found, err
	})
	if err != nil {
		return nil, err
	}
	if f.shard.count > 0 {
		plan.KeepShard(f.shard.index, f.shard.count)
	}
	for _, source := range sources {
		if err := plan.Skip(func(keys []record.Key) ([]bool, error) { return source.Finished(ctx, keys) }); err != nil {
			return nil, err
		}
	}
	return plan, nil
}

func (f *runFlags) compute(cmd *cobra.Command, database *db.DB, g *grid.Grid, plan *runner.Plan, kernels *lanes.Kernels) error {
	ctx, start := cmd.Context(), time.Now()
	by := record.Provenance{Version: version(), Numerics: record.Numerics, Kernel: kernels.Name, Time: start}
	done := explainWait("Listing the runs in the database…")
	recorder, err := database.Record(ctx, record.Experiment{Name: g.Name, Grid: g.Text}, plan.ProblemRecords(), plan.Runs(), by)
	done()
	if err != nil {
		return err
	}
	bar := newProgress("Running")
	computed, err := plan.Execute(ctx, recorder, runner.Options{Jobs: f.jobs, SaveEvery: f.saveEvery, Progress: bar.show})
	bar.clear()
	if err := cmp.Or(recorder.Close(), err); err != nil {
		return err
	}
	if computed > 0 {
		cmd.PrintErrf("Computed %s in %s.\n", counted(computed, "run"), time.Since(start).Round(10*time.Millisecond))
	}
	return nil
}

// conclude prints the answer and what to do next.
func (f *runFlags) conclude(cmd *cobra.Command, database *db.DB, experiment string) error {
	if f.shard.count > 0 {
		cmd.PrintErrf("Shard %s is done. Once all are, join their databases with: tracker merge FILE...\n", &f.shard)
		return nil
	}
	if err := printAnswers(cmd.Context(), cmd.OutOrStdout(), database, experiment); err != nil {
		return err
	}
	if f.serve {
		cmd.PrintErrln("Serving the report until Ctrl-C.")
		return nil
	}
	flag := ""
	if cmd.Flags().Changed("db") {
		flag = " --db " + asTyped(*f.database)
	}
	cmd.PrintErrf("Open the report with: tracker serve --open%s\n", flag)
	return nil
}
