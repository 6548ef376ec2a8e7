// Package examples holds the files that `tracker init` writes.
package examples

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed *.toml *.csv *.py
var files embed.FS

// Default names the example that `tracker init` writes when given none.
const Default = "starter"

// Example is a grid, or a file that the manual uses. Its description is the comment on its first line.
type Example struct {
	Name, Description, Text string
}

// IsGrid tells a grid, whose name has no extension, from a file that is written under its own name.
func (e Example) IsGrid() bool { return path.Ext(e.Name) == "" }

// All returns the examples by name.
func All() []Example {
	entries, _ := fs.ReadDir(files, ".") // embedded files cannot fail to be read
	var all []Example
	for _, entry := range entries {
		text, _ := files.ReadFile(entry.Name())
		first, _, _ := strings.Cut(string(text), "\n")
		all = append(all, Example{
			Name:        strings.TrimSuffix(entry.Name(), ".toml"),
			Description: strings.TrimSpace(strings.TrimLeft(first, `#"`)),
			Text:        string(text),
		})
	}
	return all
}
