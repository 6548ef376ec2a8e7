package main

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/db/export"
	"tracker/runner/outside"
	"tracker/runner/support/mistake"
)

func init() { commands = append(commands, paramsCommand) }

func paramsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "params EXPERIMENT",
		Short: "Show or choose which logged parameter is η, β or the method",
		Long: `Show which parameter of an experiment's runs from Python is read as the method, η, β, the batch size
and the seed. A flag chooses another, for the runs that are stored and for those to come.
With an empty name, the usual names count again.`,
		Example: "  tracker params training\n  tracker params training --eta alpha --method algorithm",
		Args:    cobra.ExactArgs(1),
	}
	path := databaseFlag(cmd)
	for _, role := range outside.AllRoles {
		cmd.Flags().String(string(role), "", "read this `parameter` as the "+string(role))
	}
	cmd.ValidArgsFunction = completeExperiments(path)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		chosen := outside.Roles{}
		open := db.Open
		for _, role := range outside.AllRoles {
			if flag := cmd.Flag(string(role)); flag.Changed {
				chosen[role] = flag.Value.String()
				open = db.Edit
			}
		}
		database, err := open(ctx, *path)
		if err != nil {
			return err
		}
		defer database.Close()
		e, err := database.Experiment(ctx, args[0])
		if err != nil {
			return err
		}
		params, roles, err := database.OutsideParams(ctx, e.ID)
		if err != nil {
			return err
		}
		if len(params) == 0 {
			return mistake.Errorf("the experiment %s has no runs from Python", e.Name)
		}
		var change db.ExperimentChange
		for role, name := range chosen {
			if name == "" {
				change.Untag = append(change.Untag, role.Tag())
				delete(roles, role)
				continue
			}
			roles[role] = name
			if err := checkRole(params, role, name); err != nil {
				return err
			}
			change.Tags = append(change.Tags, outside.Label{Key: role.Tag(), Value: name})
		}
		if len(chosen) > 0 {
			if err := database.ChangeExperiment(ctx, e.Name, change); err != nil {
				return err
			}
		}
		return printRoles(params, roles)
	}
	return cmd
}

// checkRole takes the parameters of each run.
func checkRole(params [][]outside.Label, role outside.Role, name string) error {
	names := map[string]bool{}
	for _, labels := range params {
		if outside.RolesOf(labels, outside.Roles{role: name})[role] != "" {
			return nil
		}
		for _, label := range labels {
			names[label.Key] = true
		}
	}
	if names[name] {
		return mistake.Errorf("--%s: no run has a value of %q that can be its %[1]s", role, name)
	}
	known := strings.Join(slices.Sorted(maps.Keys(names)), ", ")
	return mistake.Errorf("--%s: no run has the parameter %q; they have %s", role, name, known)
}

func printRoles(params [][]outside.Label, given outside.Roles) error {
	runs := map[outside.Role]map[string]int64{}
	for _, role := range outside.AllRoles {
		runs[role] = map[string]int64{}
	}
	for _, labels := range params {
		found := outside.RolesOf(labels, given)
		for role := range runs {
			runs[role][cmp.Or(found[role], "(none)")]++
		}
	}
	table := export.NewTablePrinter(os.Stdout)
	err := table.Header([]string{"read as", "parameter", "runs"})
	for _, role := range outside.AllRoles {
		for _, name := range slices.Sorted(maps.Keys(runs[role])) {
			err = cmp.Or(err, table.Row([]any{string(role), name, runs[role][name]}))
		}
	}
	return cmp.Or(err, table.Close())
}
