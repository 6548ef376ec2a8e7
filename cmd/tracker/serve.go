package main

import (
	"errors"
	"fmt"
	"html"
	"os"

	"github.com/cli/browser"
	"github.com/spf13/cobra"

	"tracker/web"
	"tracker/web/ingest"
)

func init() { commands = append(commands, serveCommand) }

func serveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the report and print its address",
		Long: "Serve the report and print its address. Pages fill in while a grid runs, even from another process.\n" +
			"Other users of this machine, and everyone beyond loopback, need the token that is made and printed here.",
		Example: "  tracker serve --open\n  tracker serve --ingest\n  tracker serve --db sweep.db --addr 0.0.0.0:9000",
		Args:    cobra.NoArgs,
	}
	database := databaseFlag(cmd)
	options := serveFlags(cmd)
	ingesting := cmd.Flags().Bool("ingest", false, "also accept runs from MLflow clients")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *ingesting {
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
	cmd.Flags().StringVar(&options.Addr, "addr", "",
		"serve the report at this `host:port` (default "+web.DefaultAddr+", or a free port if that is taken)")
	cmd.Flags().BoolVar(&options.open, "open", false, "open the report in a browser")
	return options
}

// startServer serves a database's report until the command's context ends, which wait waits for.
func startServer(
	cmd *cobra.Command, database string, options *serveOptions,
) (server *web.Server, wait func() error, err error) {
	config := options.Config
	config.Database = database
	if config.Ingest == nil {
		config.Ingest = ingest.Off
	}
	server, err = web.Listen(config)
	if err != nil {
		return nil, nil, err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "Report:", server.URL)
	if server.URL != server.SharedURL && !othersCanRead(os.Stderr) {
		fmt.Fprintln(os.Stderr, "Other users need:", server.SharedURL)
	}
	cleanUp := func() {}
	if options.open {
		cleanUp = openBrowser(cmd, server)
	}
	done := make(chan error, 1)
	go func() {
		err := server.Serve(cmd.Context())
		cleanUp()
		done <- err
	}()
	return server, func() error { return <-done }, nil
}

// othersCanRead reports whether output goes to a file, such as a job's log, that is not its owner's alone.
func othersCanRead(output *os.File) bool {
	info, err := output.Stat()
	return err != nil || info.Mode().IsRegular() && info.Mode()&0o044 != 0
}

// openBrowser keeps the token off the browser's command line, which every user can list: it goes
// through a private page, which cleanUp removes.
func openBrowser(cmd *cobra.Command, server *web.Server) (cleanUp func()) {
	complain := func(err error) {
		if err != nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "Could not open a browser:", err)
		}
	}
	browser.Stdout = cmd.ErrOrStderr()
	// Some launchers return only when the browser is closed.
	if server.URL != server.SharedURL {
		go func() { complain(browser.OpenURL(server.URL)) }()
		return func() {}
	}
	page, err := writeRedirect(server.URL)
	if err == nil {
		go func() { complain(browser.OpenFile(page)) }()
	}
	complain(err)
	return func() { os.Remove(page) }
}

// writeRedirect writes a page that leads to url, in a temporary file that only this user can read.
func writeRedirect(url string) (path string, err error) {
	file, err := os.CreateTemp("", "tracker-*.html")
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(file, `<!doctype html><meta http-equiv="refresh" content="0; url=%s">`, html.EscapeString(url))
	return file.Name(), errors.Join(err, file.Close())
}
