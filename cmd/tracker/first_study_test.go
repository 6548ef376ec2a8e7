package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const firstStudy = "docs/first-study.md"

// TestManualFirstStudy does what the page says in an empty folder, and wants the lines that the page shows.
func TestManualFirstStudy(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, b := range pageBlocks(t, firstStudy) {
		b.editFile(t, dir)
		shown := regexp.MustCompile(`(?m)^\$ .*\n`).Split(b.text, -1)[1:]
		for i, args := range b.calls() {
			if needOf(args) != "" {
				continue
			}
			printed, err := command(dir, args...).CombinedOutput()
			if err != nil {
				t.Fatalf("tracker %q: %v\n%s", args, err, printed)
			}
			if b.header[0] == "console" && !transcriptPattern(shown[i]).Match(printed) {
				t.Errorf("tracker %q printed:\n%s\nThe page shows:\n%s", args, printed, shown[i])
			}
		}
	}
	for _, name := range []string{"runs.csv", "results.sqlite", "curves.pdf"} {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			t.Error(err)
		}
	}
}

// transcriptPattern matches the output that a page shows, in which a line of "…" stands for any lines.
func transcriptPattern(shown string) *regexp.Regexp {
	return regexp.MustCompile(`\A` + strings.ReplaceAll(regexp.QuoteMeta(shown), "…\n", `(?:.*\n)*`) + `\z`)
}
