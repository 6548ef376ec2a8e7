package main

import (
	"fmt"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"tracker/web"
)

func init() { commands = append(commands, serveCommand) }

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the report and print its address",
		Long: "Serve the report and print its address. Pages fill in while a grid runs, even from another process.\n" +
			"Listening beyond loopback needs a token, which is made here and is part of the printed address.",
		Example: "  tracker serve --open\n  tracker serve --ingest\n  tracker serve --db sweep.db --addr 0.0.0.0:9000",
		Args:    cobra.NoArgs,
	}
	database := databaseFlag(cmd)
	options := serveFlags(cmd)
	ingest := cmd.Flags().Bool("ingest", false, "also accept runs from MLflow clients")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *ingest {
			return serveIngest(cmd, *database, options)
		}
		_, wait, err := startServer(cmd, *database, options)
		if err != nil {
			return err
		}
		return wait()
	}
	return cmd
}

type serveOptions struct {
	web.Config
	open bool
}

// serveFlags adds --addr and --open to a command.
func serveFlags(cmd *cobra.Command) *serveOptions {
	options := &serveOptions{}
	cmd.Flags().StringVar(&options.Addr, "addr", "", "serve the report at this `host:port` (default "+web.DefaultAddr+", or a free port if that is taken)")
	cmd.Flags().BoolVar(&options.open, "open", false, "open the report in a browser")
	return options
}

// startServer serves a database's report until the command's context ends, which wait waits for.
func startServer(cmd *cobra.Command, database string, options *serveOptions) (server *web.Server, wait func() error, err error) {
	config := options.Config
	config.Database = database
	server, err = web.Listen(config)
	if err != nil {
		return nil, nil, err
	}
	done := make(chan error, 1)
	go func() { done <- server.Serve(cmd.Context()) }()
	fmt.Fprintln(cmd.OutOrStdout(), "Report:", server.URL)
	if options.open {
		// Some launchers return only when the browser is closed.
		go openBrowser(cmd, server.URL)
	}
	return server, func() error { return <-done }, nil
}

func openBrowser(cmd *cobra.Command, url string) {
	browser.Stdout = cmd.ErrOrStderr()
	if err := browser.OpenURL(url); err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "Could not open a browser:", err)
	}
}
