package main

import (
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tracker/db"
	"tracker/runner/grid"
	"tracker/runner/support/mistake"
	"tracker/web/figure"
	"tracker/web/report"
)

func init() { commands = append(commands, figureCommand) }

// viewFlags are the flags that set the key of the same name, with _ for -, in a view's query.
var viewFlags = map[string]string{
	"experiment": "the experiment's `name` (default: the one run last)",
	"problem":    "the problem's `name` (default: the first; for sensitivity and profile, all)",
	"x":          "the `parameter` across a heatmap (default: eta)",
	"y":          "the `parameter` up a heatmap (default: beta)",
	"tolerance":  "the relative `gap` that counts as converged (default: the grid's)",
	"baseline":   "the `method` that a profile's speed-ups are over (default: sgd or gd)",
	"rank":       "choose the best settings by this `metric` (default: passes_to_settle)",
	"rank-at":    "with --rank: take the metric's `last` value, or its best",
	"rank-order": "with --rank: whether the `lowest` or the highest is best (default: as the name says)",
	"against":    "the x axis of convergence: `passes`, iterations, or a series that rises",
	"xscale":     "the x axis of convergence: `linear` or log",
	"yscale":     "the y axis of convergence or sensitivity: `log` or linear",
	"seeds":      "draw the `median` with its band, or each seed",
	"from":       "where the x axis of convergence starts, as a `number`",
	"to":         "where the x axis of convergence ends, as a `number`",
	"theory":     "draw the theory: `on` or off",
}

func figureCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "figure {KIND FILE | FILE.toml}",
		Short: "Draw a chart as PDF, SVG or PNG, fit for a paper",
		Long: "Draw a chart as PDF, SVG or PNG, fit for a paper.\n\nKIND is one of " + strings.Join(figure.Kinds, ", ") +
			". FILE's extension chooses the format.\nA difference map compares the two --methods. " +
			"Other flags override --view.\n\n" +
			"Given a TOML file, it draws each [[figure]] table in it. The Download menu of a chart in the report gives one.",
		Example: "  tracker figure figures.toml\n" +
			"  tracker figure heatmap stability.pdf --methods sgdm,sppam --metric passes\n" +
			"  tracker figure convergence curves.svg --at batch=10 --width 3.25\n" +
			"  tracker figure profile profile.pdf --tolerance 1e-2 --baseline saga\n" +
			"  tracker figure convergence curves.pdf --view 'http://127.0.0.1:8080/convergence?experiment=grid&pin=1.17'",
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 && strings.EqualFold(filepath.Ext(args[0]), ".toml") {
				return nil
			}
			return cobra.ExactArgs(2)(cmd, args)
		},
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return figure.Kinds, cobra.ShellCompDirectiveDefault
			}
			return figure.Formats, cobra.ShellCompDirectiveFilterFileExt
		},
	}
	flags := cmd.Flags()
	database := databaseFlag(cmd)
	for name, usage := range viewFlags {
		flags.String(name, "", usage)
	}
	flags.String("view", "", "take the choices from the `URL` of a page of the report")
	flags.StringSlice("methods", nil, "the methods' `names`, with commas between (default: all)")
	flags.String("metric", "",
		"the `name` of a series or, but for convergence, one of "+strings.Join(report.Colourings(), ", "))
	flags.String("metric-at", "", "which value of the series stands for a run: `last`, best, lowest or highest")
	flags.StringArray("at", nil, "hold a swept parameter, as `NAME=VALUE` (default: each method's best)")
	width := flags.Float64("width", figure.DefaultWidth, "the figure's width in `inches`")

	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		file := &grid.FigureFile{}
		var err error
		if len(args) == 1 {
			file, err = figuresInFile(cmd, args[0])
		} else {
			file.Figures = make([]grid.Figure, 1)
			file.Figures[0], err = figureOfFlags(flags, args[0], args[1], *width)
		}
		if err != nil {
			return err
		}
		d, err := db.Open(cmd.Context(), *database)
		if err != nil {
			return err
		}
		defer d.Close()
		return drawFigures(cmd, d, file)
	}
	return cmd
}

func figuresInFile(cmd *cobra.Command, path string) (file *grid.FigureFile, err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "db" && flag.Name != "experiment" {
			err = mistake.Errorf("--%s does not go with a file of figures; make that choice in %s", flag.Name, path)
		}
	})
	if err != nil {
		return nil, err
	}
	if file, err = grid.ReadFigures(path); err != nil {
		return nil, err
	}
	for _, f := range file.Figures {
		if flag := cmd.Flag("experiment"); flag.Changed {
			f.View.Set("experiment", flag.Value.String())
		}
	}
	return file, nil
}

func figureOfFlags(flags *pflag.FlagSet, kind, path string, width float64) (grid.Figure, error) {
	if err := (grid.Figure{Kind: kind, File: path, Width: width}).Check(); err != nil {
		return grid.Figure{}, err
	}
	view, err := figureView(flags, kind)
	f := figure.OfView(kind, path, view)
	f.Width = width
	f.Strict = flags.Changed("at") || flags.Changed("metric")
	if flags.Changed("problem") && view.Problem != "" {
		f.Problems = []string{view.Problem}
	}
	return f, err
}

// figureView lays the flags over the query of --view. The URL is only read, never fetched.
func figureView(flags *pflag.FlagSet, kind string) (report.View, error) {
	text := func(name string) string { return flags.Lookup(name).Value.String() }
	list := func(name string) []string { return flags.Lookup(name).Value.(pflag.SliceValue).GetSlice() }

	// The saved report keeps its view after a #, so the query is whatever follows the last ?.
	address := text("view")
	if address != "" && !strings.ContainsAny(address, "/?") {
		return report.View{}, mistake.Errorf("--view is %q; expected the URL of a page of the report, in quotes", address)
	}
	query := url.Values{}
	if i := strings.LastIndex(address, "?"); i >= 0 {
		raw, _, _ := strings.Cut(address[i+1:], "#")
		var err error
		if query, err = url.ParseQuery(raw); err != nil {
			return report.View{}, mistake.Errorf("--view: %w", err)
		}
	}
	for name := range viewFlags {
		if flags.Changed(name) {
			query.Set(strings.ReplaceAll(name, "-", "_"), text(name))
		}
	}
	if methods := list("methods"); kind == "difference" && len(methods) == 2 {
		query.Set("a", methods[0])
		query.Set("b", methods[1])
	} else if kind == "difference" && len(methods) > 0 {
		return report.View{}, mistake.Errorf("a difference map needs two --methods, not %d", len(methods))
	} else if len(methods) > 0 {
		query["method"] = methods
	}
	metricKey := map[string]string{
		"heatmap": "colour", "difference": "colour", "convergence": "metric", "sensitivity": "metric",
	}[kind]
	if metricKey == "" && (flags.Changed("metric") || flags.Changed("at")) {
		return report.View{}, mistake.Errorf(
			"the %s figure shows each method's passes to settle at its best, so it takes no --metric or --at", kind)
	}
	if kind == "sensitivity" && flags.Changed("against") { // it has no other axis to choose
		query.Set(metricKey, text("against"))
	}
	if flags.Changed("metric") {
		query.Set(metricKey, text("metric"))
	}
	if flags.Changed("metric-at") {
		query.Set(metricKey+"_at", text("metric-at"))
	}
	for _, choice := range list("at") {
		name, value, _ := strings.Cut(choice, "=")
		if name == "" || value == "" {
			return report.View{}, mistake.Errorf("--at is %q; expected a name and a value, such as batch=10", choice)
		}
		query.Set("at."+strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return report.ParseView(query)
}
