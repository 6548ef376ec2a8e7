// Package testkit finds what some tests need beyond Go. Where it is missing they skip, unless
// TRACKER_TEST_ALL is set, as it is in CI.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Lack skips the test for the given reason, or fails it where every test must run.
func Lack(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("TRACKER_TEST_ALL") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// PublicData returns the path of a public data set in the folder TRACKER_DATA.
func PublicData(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("TRACKER_DATA")
	if folder == "" {
		Lack(t, "needs the public data set "+name+": set TRACKER_DATA to its folder")
	}
	return filepath.Join(folder, name)
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Lack(t, "needs "+name+" on PATH")
	}
	return path
}

// Python returns the interpreter TRACKER_PYTHON, which has NumPy, pandas, mlflow and any more that are named.
func Python(t testing.TB, more ...string) string {
	t.Helper()
	path := os.Getenv("TRACKER_PYTHON")
	if path == "" {
		Lack(t, "needs Python with NumPy, pandas and mlflow: set TRACKER_PYTHON to its path")
	}
	const find = "import importlib.util, sys; sys.exit(importlib.util.find_spec(sys.argv[1]) is None)"
	for _, name := range more {
		if exec.Command(path, "-c", find, name).Run() != nil {
			Lack(t, "needs the package "+name+" in TRACKER_PYTHON")
		}
	}
	return path
}
