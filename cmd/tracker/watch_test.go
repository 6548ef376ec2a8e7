package main

import (
	"bytes"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"testing"
	"time"

	"tracker/db/dbtest"
)

// watched is a command that is running, and what it has printed so far.
type watched struct {
	t     testing.TB
	cmd   *exec.Cmd
	ended chan struct{}

	mutex   sync.Mutex
	printed bytes.Buffer
}

// watch starts a command, which is killed when the test ends.
func watch(t testing.TB, cmd *exec.Cmd) *watched {
	t.Helper()
	w := &watched{t: t, cmd: cmd, ended: make(chan struct{})}
	cmd.Stdout = w
	if cmd.Stderr == nil {
		cmd.Stderr = w
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer close(w.ended)
		cmd.Wait()
	}()
	t.Cleanup(func() {
		cmd.Process.Kill()
		<-w.ended
	})
	return w
}

func (w *watched) Write(text []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.printed.Write(text)
}

func (w *watched) String() string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.printed.String()
}

// await waits until the output matches, and returns the pattern's last group.
func (w *watched) await(pattern string) string {
	w.t.Helper()
	wanted := regexp.MustCompile(pattern)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if found := wanted.FindStringSubmatch(w.String()); found != nil {
			return found[len(found)-1]
		}
	}
	w.t.Fatalf("%q never printed %q:\n%s", w.cmd.Args, pattern, w)
	return ""
}

// status waits for the command's end.
func (w *watched) status() int {
	w.t.Helper()
	select {
	case <-w.ended:
	case <-time.After(40 * time.Second):
		w.t.Fatalf("%q does not end:\n%s", w.cmd.Args, w)
	}
	return w.cmd.ProcessState.ExitCode()
}

// interrupt presses Ctrl-C once, and returns the exit status.
func (w *watched) interrupt() int {
	w.t.Helper()
	if err := w.cmd.Process.Signal(os.Interrupt); err != nil {
		w.t.Fatal(err)
	}
	return w.status()
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting:", what)
		}
	}
}

// fetchPage asks the report at a printed address for a page.
func fetchPage(address, page string) (status int, body string) {
	base := dbtest.Must(url.Parse(address))
	target := dbtest.Must(url.Parse(page))
	request := dbtest.Must(http.NewRequest("GET", base.ResolveReference(target).String(), nil))
	if token := base.Query().Get("token"); token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response := dbtest.Must(http.DefaultClient.Do(request))
	defer response.Body.Close()
	return response.StatusCode, string(dbtest.Must(io.ReadAll(response.Body)))
}
