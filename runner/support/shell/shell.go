// Package shell writes text into commands for a POSIX shell.
package shell

import (
	"regexp"
	"slices"
	"strings"
)

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// Words quotes each text as one word of the shell.
func Words(texts ...string) string {
	quoted := slices.Clone(texts)
	for i, text := range texts {
		if !plainWord.MatchString(text) {
			quoted[i] = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
