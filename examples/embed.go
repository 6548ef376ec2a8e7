// Package examples holds the grid files that `tracker init` writes.
package examples

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed *.toml
var files embed.FS

// Default names the example that `tracker init` writes when given none.
const Default = "starter"

// Example is one grid file. Its description is the comment on its first line.
type Example struct {
	Name, Description, Text string
}

// All returns the examples by name.
func All() []Example {
	entries, _ := fs.ReadDir(files, ".") // embedded files cannot fail to be read
	var all []Example
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		first, _, _ := strings.Cut(string(text), "\n")
		all = append(all, Example{
			Name:        strings.TrimSuffix(entry.Name(), ".toml"),
			Description: strings.TrimSpace(strings.TrimPrefix(first, "#")),
			Text:        string(text),
		})
	}
	return all
}
