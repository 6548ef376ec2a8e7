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
	"tracker/runner/record"
	"tracker/runner/support/memory"
	"tracker/runner/support/mistake"
	"tracker/web/report"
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
	ifComplete bool
	saveEvery  time.Duration

	confirmationRoom int64 // once the grid is planned
}

func runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run GRID",
		Short: "Compute the runs of a grid that the database lacks",
		Long: "Compute the runs of a grid that the database lacks, confirm each method's best setting on fresh seeds,\n" +
			"and print the ranking. " +
			"However it is stopped, the same command goes on from there and gives the same bits.",
		Example: `  tracker run grid.toml --serve
  tracker run grid.toml --dry-run
  tracker run grid.toml --shard 0/4`,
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
	flags.StringVar(&f.as, "as", "",
		"read the grid as if it were at this `path`, which names it and anchors its data files")
	flags.BoolVar(&f.ifComplete, "if-complete", false,
		"do nothing unless the database has this version of the grid, with all its runs")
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
	plan, removals, err := f.plan(cmd.Context(), g, kernels)
	done()
	if err != nil {
		return nil, err
	}
	if f.ifComplete {
		if complete, err := f.isComplete(cmd, g, plan); !complete {
			return func() error { return nil }, err
		}
	}
	// The plan is a dry run's result, and otherwise a note.
	out := cmd.ErrOrStderr()
	if f.dryRun {
		out = cmd.OutOrStdout()
	}
	missing := printPlan(out, plan, f, kernels)
	reserved := int64(0)
	f.confirmationRoom = confirmationRoom(plan, g)
	if f.shard.count == 0 && missing.Runs > 0 {
		reserved = planConfirmation(out, plan, g)
	}
	wait = func() error { return nil }
	err = cmp.Or(checkSize(plan, missing, reserved, g, path, *f.database), plan.CheckMemory(f.jobs, memory.Limit()/2))
	if err != nil || f.dryRun {
		return wait, err
	}

	database, err := db.Create(cmd.Context(), *f.database)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, database.Close()) }()
	start := time.Now()
	recorder, err := f.record(cmd, database, g, cmp.Or(f.as, path), plan, kernels)
	if err != nil {
		return nil, err
	}
	defer recorder.Close()
	// Nothing held the runs that the plan leaves out until now, so some may have been deleted.
	now, err := database.Removals(cmd.Context())
	if err == nil && now != removals {
		plan, _, err = f.plan(cmd.Context(), g, kernels)
	}
	if err == nil && f.serve {
		f.server.Experiment = recorder.Name
		_, wait, err = startServer(cmd, *f.database, f.server)
	}
	if err == nil {
		err = f.compute(cmd, recorder, plan, start)
	}
	if err == nil {
		err = f.conclude(cmd, database, recorder, plan)
	}
	return wait, err
}

// plan lists the runs and leaves out the stored ones. It writes nothing. removals is the database's
// count from before it looked.
func (f *runFlags) plan(
	ctx context.Context, g *grid.Grid, kernels *lanes.Kernels,
) (_ *runner.Plan, removals int64, err error) {
	var sources []*db.DB
	for _, path := range []string{*f.database, f.skipDoneIn} {
		if path == "" {
			continue
		}
		source, err := db.Open(ctx, path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, 0, err
		}
		defer source.Close()
		sources = append(sources, source)
		if path == *f.database {
			if removals, err = source.Removals(ctx); err != nil {
				return nil, 0, err
			}
		}
	}

	solved := func(ctx context.Context, key record.Key) (p record.Problem, found bool, err error) {
		for _, source := range sources {
			p, found, err = source.SolvedProblem(ctx, key)
			if found || err != nil {
				break
			}
		}
		return p, found, err
	}
	plan, err := runner.NewPlan(ctx, g, kernels, solved)
	if err != nil {
		return nil, 0, err
	}
	if f.shard.count > 0 {
		plan.KeepShard(f.shard.index, f.shard.count)
	}
	for _, source := range sources {
		if err := plan.Skip(func(keys []record.Key) ([]bool, error) { return source.Finished(ctx, keys) }); err != nil {
			return nil, 0, err
		}
	}
	return plan, removals, nil
}

// record lists the plan's runs in the database.
func (f *runFlags) record(cmd *cobra.Command, database *db.DB, g *grid.Grid, path string, plan *runner.Plan,
	kernels *lanes.Kernels) (*db.Recorder, error) {
	by := record.Provenance{Version: version(), Numerics: record.Numerics, Kernel: kernels.Name, Time: time.Now()}
	e := record.Experiment{Name: g.Name, Grid: g.Text, Path: path}
	done := explainWait("Listing the runs in the database…")
	recorder, err := database.Record(cmd.Context(), e, plan.ProblemRecords(), plan.Runs(), by)
	done()
	if err != nil {
		return nil, err
	}
	if recorder.Name != g.Name {
		cmd.PrintErrf("%s is the experiment %s, since another grid had the name %s first.\n", path, recorder.Name, g.Name)
	}
	return recorder, nil
}

func (f *runFlags) compute(cmd *cobra.Command, recorder *db.Recorder, plan *runner.Plan, start time.Time) error {
	computed, err := f.execute(cmd.Context(), "Running", recorder, plan)
	if err != nil {
		return err
	}
	if computed > 0 {
		cmd.PrintErrf("Computed %s in %s.\n", counted(computed, "run"), time.Since(start).Round(10*time.Millisecond))
	}
	return nil
}

// execute computes and commits what a plan lacks, and returns the count of the runs that it took on.
func (f *runFlags) execute(ctx context.Context, label string, recorder *db.Recorder, plan *runner.Plan) (int, error) {
	bar := newProgress(label)
	computed, err := plan.Execute(ctx, recorder, runner.Options{Jobs: f.jobs, SaveEvery: f.saveEvery, Progress: bar.show})
	bar.clear()
	return computed, cmp.Or(recorder.Flush(), err)
}

// conclude confirms the answer, and prints it with what to do next.
func (f *runFlags) conclude(cmd *cobra.Command, database *db.DB, recorder *db.Recorder, plan *runner.Plan) error {
	if f.shard.count > 0 {
		cmd.PrintErrf("Shard %s is done. Once all are, join their databases with: tracker merge FILE...\n", &f.shard)
		return nil
	}
	if err := f.answer(cmd, database, recorder, plan); err != nil {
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

// answer ranks the grid that the recorder ran, even if an edit of it is run meanwhile.
func (f *runFlags) answer(cmd *cobra.Command, database *db.DB, recorder *db.Recorder, plan *runner.Plan) error {
	var ranking *report.Ranking
	var ranked string
	var failure error
	for {
		experiment, err := recorder.Experiment(cmd.Context())
		if err != nil {
			return err
		}
		if experiment == ranked {
			break
		}
		ranked = experiment
		ranking, failure = report.Rank(cmd.Context(), database, report.View{Experiment: experiment})
		if failure == nil {
			failure = f.confirm(cmd, database, recorder, plan, ranking)
		}
	}
	if failure != nil {
		return failure
	}
	if ranked != recorder.Name {
		cmd.PrintErrf("An edit of the grid was run meanwhile, and %s now holds that. This table is of the version before.\n",
			recorder.Name)
	}
	cmd.PrintErrln()
	defer cmd.PrintErrln()
	return ranking.Write(cmd.OutOrStdout(), cmd.ErrOrStderr(), report.Layout{Format: "table"})
}
