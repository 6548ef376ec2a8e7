package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync"

	"github.com/spf13/cobra"

	"tracker/db"
	"tracker/web/ingest"
)

// serveIngest serves the report and accepts runs from MLflow clients until the command's context ends.
func serveIngest(cmd *cobra.Command, path string, options *serveOptions) error {
	database, err := db.Create(cmd.Context(), path)
	if err != nil {
		return err
	}
	defer database.Close()
	if err := database.CloseWhenIdle(); err != nil {
		return err
	}
	token := os.Getenv("MLFLOW_TRACKING_TOKEN")
	if token == "" {
		if token, err = ingest.Token(path); err != nil {
			fmt.Fprintf(cmd.ErrOrStderr(),
				"The token will change with each start, unless you set MLFLOW_TRACKING_TOKEN: %v\n", err)
			token = rand.Text()
		}
	}
	options.Ingest = ingest.Handler(database, token)
	server, wait, err := startServer(cmd, path, options)
	if err != nil {
		return err
	}
	var refreshing sync.WaitGroup
	defer refreshing.Wait()
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	refreshing.Go(func() {
		database.KeepOutsideRunsFresh(ctx, func(err error) { fmt.Fprintln(cmd.ErrOrStderr(), "tracker:", err) })
	})
	fmt.Fprintln(cmd.ErrOrStderr(), "To log here, export these two variables where your script runs:")
	fmt.Fprintf(cmd.OutOrStdout(), "MLFLOW_TRACKING_URI=%s\nMLFLOW_TRACKING_TOKEN=%s\n", server.Origin, token)
	return wait()
}
