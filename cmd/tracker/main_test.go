package main

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the real command on PATH as tracker.
func TestMain(m *testing.M) {
	http.DefaultClient.Timeout = time.Minute
	testscript.Main(m, map[string]func(){"tracker": main})
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/script", RequireExplicitExec: true})
}

// result is what one call of the command gave.
type result struct {
	stdout, stderr string
	status         int
}

// process prepares a call of a program, which is killed if it hangs.
func process(name string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	context.AfterFunc(ctx, cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.WaitDelay = time.Minute // for a child that it left holding its output
	return cmd
}

// command prepares a call of tracker in dir.
func command(dir string, args ...string) *exec.Cmd {
	cmd := process("tracker", args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "TRACKER_DB=")
	return cmd
}

func finish(t testing.TB, cmd *exec.Cmd) result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// tracker calls the command in dir and wants it to succeed.
func tracker(t testing.TB, dir string, args ...string) result {
	t.Helper()
	r := finish(t, command(dir, args...))
	if r.status != 0 {
		t.Fatalf("tracker %q: exit status %d\n%s", args, r.status, r.stderr)
	}
	return r
}

func writeFile(t testing.TB, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}
