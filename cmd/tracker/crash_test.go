//go:build unix

package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"database/sql"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tracker/runner/support/testkit"
)

// mishapGrid takes about a second, and its runs save their state many times.
var mishapGrid = mixedGrid("iterations = 60_000\nlog_every = 100\nevaluate_every = 3000", "[0.03, 0.3, 1, 3]") + `
[[problem]]
model = "poisson"
rows = 40
features = 2
hidden = [2]
`

var mishapRun = []string{"run", "grid.toml", "--save-every", "5ms"}

var unbroken struct {
	sync.Once
	prints map[string][sha256.Size]byte
	took   time.Duration
}

// unbrokenRun returns mishapGrid's fingerprints, and how long it takes on this machine.
func unbrokenRun(t *testing.T) (map[string][sha256.Size]byte, time.Duration) {
	unbroken.Do(func() {
		dir, start := t.TempDir(), time.Now()
		writeFile(t, dir, "grid.toml", mishapGrid)
		tracker(t, dir, "run", "grid.toml")
		unbroken.took = time.Since(start)
		unbroken.prints = exported(t, dir).fingerprints()
	})
	return unbroken.prints, unbroken.took
}

// survive runs mishapGrid again and again in a folder under root, with a mishap at a random moment
// each time, until it has finished after at least so many. TRACKER_MISHAPS raises that number.
func survive(t *testing.T, root string, least int, mishap func(*os.Process), after func(status int, stderr string)) {
	want, took := unbrokenRun(t)
	if n, err := strconv.Atoi(os.Getenv("TRACKER_MISHAPS")); err == nil {
		least = n
	}
	random, mishaps := rand.New(rand.NewPCG(1, 1)), 0
	for mishaps < least {
		dir, err := os.MkdirTemp(root, "")
		if err != nil {
			t.Fatal(err)
		}
		writeFile(t, dir, "grid.toml", mishapGrid)
		for tries, status := 0, 1; status != 0; tries++ {
			var stderr bytes.Buffer
			cmd := command(dir, mishapRun...)
			cmd.Stderr = &stderr
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			struck := make(chan struct{})
			timer := time.AfterFunc(time.Duration(random.Float64()*float64(took)*float64(4+tries)/8), func() {
				mishap(cmd.Process)
				close(struck)
			})
			_ = cmd.Wait() // the status tells
			if !timer.Stop() {
				<-struck
			}
			status = cmd.ProcessState.ExitCode()
			after(status, stderr.String())
			if status != 0 {
				mishaps++
				checkSurvivors(t, dir, want)
			}
		}
		sameBits(t, "once finished", exported(t, dir).fingerprints(), want)
		os.RemoveAll(dir)
	}
	t.Logf("%d mishaps", mishaps)
}

// checkSurvivors wants a sound database, whose exported runs are all whole.
func checkSurvivors(t *testing.T, dir string, want map[string][sha256.Size]byte) {
	path := filepath.Join(dir, "tracker.db")
	if _, err := os.Stat(path); err != nil {
		return
	}
	// Through tracker first, so that it is what meets a hot journal.
	listed := finish(t, command(dir, "list"))
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var verdict string
	var tables int
	if err := cmp.Or(db.QueryRow(`PRAGMA integrity_check`).Scan(&verdict),
		db.QueryRow(`SELECT count(*) FROM sqlite_schema WHERE name = 'chunks'`).Scan(&tables)); err != nil ||
		verdict != "ok" {
		t.Fatalf("integrity check: %q, %v", verdict, err)
	}
	if tables == 0 {
		return // struck while the file was being made
	}
	if listed.status != 0 {
		t.Fatalf("the database does not open: %s", listed.stderr)
	}
	if got := exported(t, dir).fingerprints(); len(got) > 0 {
		sameBits(t, "after a mishap", want, got)
	}
}

func TestKilledRunsFinishWithTheSameBits(t *testing.T) {
	survive(t, t.TempDir(), 5, func(p *os.Process) { _ = p.Kill() }, func(status int, stderr string) {
		if status > 0 {
			t.Fatalf("status %d: %s", status, stderr)
		}
	})
}

func TestInterruptedRunsFinishWithTheSameBits(t *testing.T) {
	signals := 0
	survive(t, t.TempDir(), 3, func(p *os.Process) {
		signals++
		_ = p.Signal([]os.Signal{os.Interrupt, syscall.SIGTERM}[signals%2])
	}, func(status int, stderr string) {
		// A signal can come before the program has begun to listen for one.
		if status > 0 && status != 130 {
			t.Fatalf("status %d: %s", status, stderr)
		}
		if status == 130 && !strings.Contains(stderr, "the same command goes on") {
			t.Errorf("it does not say how to go on:\n%s", stderr)
		}
	})
}

func TestRunsOnAFullDiskFinishWithTheSameBits(t *testing.T) {
	disk := os.Getenv("TRACKER_SMALL_DISK")
	if disk == "" {
		unshare := testkit.Program(t, "unshare")
		if process(unshare, "-m", "true").Run() != nil {
			testkit.Lack(t, "needs the right to mount a small disk in a namespace of its own")
		}
		self, _ := os.Executable()
		cmd := process(unshare, "-m", "sh", "-c",
			`mount -t tmpfs -o size=48m small "$TRACKER_SMALL_DISK" && exec "$@"`, "sh",
			self, "-test.v", "-test.timeout=0", "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "TRACKER_SMALL_DISK="+t.TempDir())
		output, err := cmd.CombinedOutput()
		t.Logf("%s", output)
		if err != nil {
			t.Fatal(err)
		}
		return
	}
	ballast := filepath.Join(disk, "ballast")
	survive(t, disk, 3, func(*os.Process) {
		_ = os.WriteFile(ballast, make([]byte, 48<<20), 0o644)
	}, func(status int, stderr string) {
		if status != 0 && !strings.Contains(stderr, "disk") {
			t.Errorf("status %d does not name the disk:\n%s", status, stderr)
		}
		os.Remove(ballast)
	})
}

func TestProcessesShareADatabase(t *testing.T) {
	want, _ := unbrokenRun(t)
	dir := t.TempDir()
	writeFile(t, dir, "grid.toml", mishapGrid)
	writeFile(t, dir, "other.toml", strings.Replace(mishapGrid, "0.03, ", "0.02, ", 1))
	var writers sync.WaitGroup
	for _, grid := range []string{"grid.toml", "grid.toml", "other.toml"} {
		writers.Go(func() {
			if output, err := command(dir, "run", grid).CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", grid, err, output)
			}
		})
	}
	writers.Wait()
	r := exported(t, dir)
	sameBits(t, "with three writers", r.fingerprints(), want)
	if got := r.number(`SELECT count(*) FROM runs`); got != float64(len(want)*5/4) {
		t.Errorf("%v runs are stored, want %d", got, len(want)*5/4)
	}
}
