package main

import (
	"os"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/support/mistake"
	"tracker/runner/support/wholefile"
)

// counted gives "1 run" or "1,200 runs".
func counted[T int | int64 | float64](count T, noun string) string {
	return english.Plural(int(count), noun, "")
}

// saveFile writes a result whole, or leaves the old file.
func saveFile(path, what string, content []byte) error {
	err := wholefile.Write(path, func(file *os.File) error {
		_, err := file.Write(content)
		return err
	})
	if err != nil {
		return mistake.Errorf("cannot write the %s: %w", what, err)
	}
	return nil
}
