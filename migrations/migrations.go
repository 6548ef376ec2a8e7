// Package migrations holds the working database's schema. Format N is what the first N files make.
package migrations

import (
	"embed"
	"io/fs"
)

//go:embed *.sql
var files embed.FS

// Scripts returns the migrations in order.
func Scripts() []string {
	// Reading embedded files cannot fail.
	names, _ := fs.Glob(files, "*.sql")
	scripts := make([]string, len(names))
	for i, name := range names {
		text, _ := files.ReadFile(name)
		scripts[i] = string(text)
	}
	return scripts
}
