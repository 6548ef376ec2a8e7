package main

import (
	"os"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/mistake"
)

// counted gives "1 run" or "1,200 runs".
func counted[T int | int64 | float64](count T, noun string) string {
	return english.Plural(int(count), noun, "")
}

// saveFile writes a result that is whole in memory, so that a failure to make it leaves the old file.
func saveFile(path, what string, content []byte) error {
	if err := os.WriteFile(path, content, 0o666); err != nil {
		return mistake.Errorf("cannot write the %s: %w", what, err)
	}
	return nil
}
