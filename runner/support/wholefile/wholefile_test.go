//go:build unix

package wholefile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(content string) func(*os.File) error {
	return func(file *os.File) error {
		_, err := file.WriteString(content)
		return err
	}
}

// wantFolder compares the working folder with "name=content" for each of its files.
func wantFolder(t *testing.T, want string) {
	t.Helper()
	entries, err := os.ReadDir(".")
	check(t, err)
	var files []string
	for _, entry := range entries {
		content, _ := os.ReadFile(entry.Name())
		files = append(files, entry.Name()+"="+string(content))
	}
	if got := strings.Join(files, " "); got != want {
		t.Errorf("the folder has %q, want %q", got, want)
	}
}

func TestAFailureLeavesTheOldFileAndNamesIt(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, Write("out", text("old")))
	err := Write("out", func(file *os.File) error {
		return errors.Join(text("half")(file), file.Close(), text("more")(file))
	})
	if failure, ok := errors.AsType[*os.PathError](err); !ok || failure.Path != "out" {
		t.Errorf("the error is %v", err)
	}
	wantFolder(t, "out=old")
}

func TestOnlyTheLeftoversOfTheDeadAreCleared(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile(partialPrefix+"DEAD", []byte("half"), 0o600))
	check(t, Write("slow", func(file *os.File) error { return errors.Join(text("1")(file), Write("quick", text("2"))) }))
	wantFolder(t, "quick=2 slow=1")
}

func TestLinksAreFollowedAndPermissionsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, errors.Join(os.MkdirAll("a/b", 0o777), os.Symlink("a/b", "deep"), os.Symlink("deep/../../real", "link")))
	check(t, Write("link", text("first")))
	check(t, os.Chmod("real", 0o640))
	check(t, Write("link", text("second")))
	wantFolder(t, "a= deep= link=second real=second")
	if info, err := os.Stat("real"); err != nil || info.Mode() != 0o640 {
		t.Errorf("the mode is %v (%v)", info.Mode(), err)
	}
	check(t, os.Symlink("loop", "loop"))
	if Write("loop", text("x")) == nil {
		t.Error("a loop of links was written")
	}
}

func TestOpenDescriptorsAreWrittenInPlace(t *testing.T) {
	pipeOut, pipeIn, err := os.Pipe()
	check(t, err)
	file, err := os.Create(filepath.Join(t.TempDir(), "redirected"))
	check(t, err)
	check(t, Write(fmt.Sprint("/dev/fd/", pipeIn.Fd()), text("x")))
	check(t, Write(fmt.Sprint("/dev/fd/", file.Fd()), text("x")))
	pipeIn.Close()
	file.Seek(0, io.SeekStart)
	for _, out := range []*os.File{pipeOut, file} {
		if got, err := io.ReadAll(out); string(got) != "x" {
			t.Errorf("%s has %q (%v)", out.Name(), got, err)
		}
		out.Close()
	}
}
