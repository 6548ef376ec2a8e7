// Package web serves the report, and writes it as one file.
package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	"github.com/klauspost/compress/gzhttp"

	"tracker/runner/support/mistake"
	"tracker/web/report"
)

// DefaultAddr is where the server listens unless it is told otherwise or the port is taken.
const DefaultAddr = "127.0.0.1:8080"

// Config says what to serve, and where.
type Config struct {
	Database   string // the file need not exist yet
	Addr       string // empty for DefaultAddr
	Experiment string // the one that the printed address opens; empty for the list of all

	// Ingest, if set, handles MLflow's API under /api/. It checks a token of its own, so that
	// the report's address lets nobody write.
	Ingest http.Handler
}

// Server is a report that is listening.
type Server struct {
	Origin    string // such as http://127.0.0.1:8080
	URL       string // the address to open, with the token if even the server's own user needs it
	SharedURL string // the same, always with the token
	Token     string

	listener net.Listener
	handler  http.Handler
	source   *source
}

// Listen takes the port. Requests wait until Serve is called.
func Listen(config Config) (*Server, error) {
	addr := cmp.Or(config.Addr, DefaultAddr)
	host, _, err := net.SplitHostPort(addr)
	if err != nil {
		return nil, mistake.Errorf("the address %q is not a host and a port, such as %s", addr, DefaultAddr)
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil && config.Addr == "" {
		listener, err = net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	if err != nil {
		return nil, mistake.Errorf("cannot serve the report: %w", err)
	}
	bound := listener.Addr().(*net.TCPAddr)
	port := strconv.Itoa(bound.Port)
	s := &Server{
		Origin:   "http://" + net.JoinHostPort(reachableHost(host, bound.IP), port),
		Token:    rand.Text(),
		listener: listener,
		source:   &source{path: config.Database},
	}

	g := guard{host: host, exposed: !bound.IP.IsLoopback(), token: s.Token, cookie: "tracker-" + port}
	g.admitsOwner = !g.exposed && knowsUsers(listener)
	start := "/"
	query := url.Values{}
	if config.Experiment != "" {
		start = "/overview"
		query = report.View{Experiment: config.Experiment}.Query()
	}
	address := func() string { return s.Origin + (&url.URL{Path: start, RawQuery: query.Encode()}).String() }
	s.URL = address()
	query.Set("token", s.Token)
	s.SharedURL = address()
	if !g.admitsOwner {
		s.URL = s.SharedURL
	}

	mux := http.NewServeMux()
	mux.Handle("/", g.checkReader(gzhttp.GzipHandler(routes(s.source))))
	if config.Ingest != nil {
		mux.Handle("/api/", config.Ingest)
	}
	s.handler = g.checkHost(mux)
	return s, nil
}

// Serve answers requests until the context ends.
func (s *Server) Serve(ctx context.Context) error {
	defer s.source.close()
	var warming sync.WaitGroup
	defer warming.Wait()
	warming.Go(func() { s.source.warm(ctx) })

	server := &http.Server{
		Handler: s.handler, ConnContext: withPeer, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(s.listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond)
	defer cancel()
	if err := server.Shutdown(grace); !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return server.Close()
}
