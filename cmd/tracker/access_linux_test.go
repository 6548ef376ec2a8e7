package main

import (
	"context"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"tracker/runner/support/testkit"
)

// clientOf makes its sockets as the given user, and follows no redirect.
func clientOf(uid int) *http.Client {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		// A socket belongs to the file-system user of the thread that makes it.
		if err := unix.Setfsuid(uid); err != nil {
			return nil, err
		}
		defer unix.Setfsuid(0)
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return &http.Client{
		Timeout:       time.Minute,
		Transport:     &http.Transport{DialContext: dial},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func TestOtherUsersNeedTheToken(t *testing.T) {
	if os.Geteuid() != 0 {
		testkit.Lack(t, "needs root to act as other users")
	}
	const root, owner, guest, stranger = 0, 61001, 61002, 61003
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", gridFor("model = \"quadratic\"\nfeatures = 2"))
	tracker(t, dir, "run", "grid.toml")
	// The owner cannot reach the folder that holds the program.
	program, err := os.Open("/proc/self/exe")
	if err != nil {
		t.Fatal(err)
	}
	defer program.Close()
	for _, path := range []string{filepath.Dir(dir), dir, filepath.Join(dir, "tracker.db")} {
		if err := os.Chown(path, owner, owner); err != nil {
			t.Fatal(err)
		}
	}
	cmd := command(dir, "serve", "--ingest", "--addr", "127.0.0.1:0")
	cmd.Path = "/proc/self/fd/3"
	cmd.ExtraFiles = []*os.File{program}
	cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner, Gid: owner}}
	printed := watch(t, cmd)
	origin := printed.await(`Report: (\S+)/\n`)
	shared := printed.await(`Other users need: (\S+)\n`)
	token := printed.await(`token=(\w+)\n`)

	expect := func(want, uid int, address string, header ...string) *http.Response {
		t.Helper()
		request, _ := http.NewRequest(http.MethodGet, address, nil)
		if header != nil {
			request.Header.Set(header[0], header[1])
		}
		response, err := clientOf(uid).Do(request)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("user %d, %s %q: status %d, want %d", uid, address, header, response.StatusCode, want)
		}
		return response
	}
	cookie, _, _ := strings.Cut(expect(303, guest, shared).Header.Get("Set-Cookie"), ";")
	_, cookieValue, _ := strings.Cut(cookie, "=")
	for _, path := range []string{
		"/", "/overview", "/setup", "/runs", "/changes", "/download/runs.csv", "/thumbnail.png",
	} {
		expect(200, owner, origin+path)
		expect(200, root, origin+path)
		expect(200, guest, origin+path, "Cookie", cookie)
		expect(200, guest, origin+path, "Authorization", "Bearer "+token)
		expect(401, guest, origin+path)
		expect(401, stranger, origin+path, "Cookie", cookie)
		expect(401, stranger, origin+path+"?token="+cookieValue)
	}
	for _, path := range []string{
		"/runs/1", "/experiments/1", "/theory", "/api/2.0/mlflow/experiments/get?experiment_id=0",
	} {
		expect(401, stranger, origin+path)
	}
}

func TestTheTokenStaysOutOfAnOpenLog(t *testing.T) {
	dir := t.TempDir()
	log, err := os.Create(filepath.Join(dir, "job.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	if err := log.Chmod(0o644); err != nil {
		t.Fatal(err)
	}
	cmd := command(dir, "serve", "--addr", "127.0.0.1:0")
	cmd.Stderr = log
	origin := watch(t, cmd).await(`Report: (\S+)/\n`)
	response, err := http.Get(origin)
	if err != nil {
		t.Fatal(err)
	}
	response.Body.Close()
	if logged, _ := os.ReadFile(log.Name()); len(logged) > 0 || response.StatusCode != 200 {
		t.Errorf("status %d, and the log has %q", response.StatusCode, logged)
	}
}

func TestOpenKeepsTheTokenOffTheCommandLine(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "xdg-open"), []byte("#!/bin/sh\necho \"opened $*\"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	cmd := command(dir, "serve", "--open", "--addr", "0.0.0.0:0")
	cmd.Env = append(cmd.Env, "PATH="+dir, "TMPDIR="+dir)
	printed := watch(t, cmd)
	address, _ := url.Parse(printed.await(`Report: (\S+)\n`))
	path := printed.await(`opened file://(\S+\.html)\n`)
	content, _ := os.ReadFile(path)
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o600 ||
		!strings.Contains(string(content), address.String()) {
		t.Fatalf("the page that was opened: %v, %v\n%s", info, err, content)
	}
	printed.interrupt()
	if _, err := os.Stat(path); err == nil {
		t.Error("the page outlives the server")
	}
}
