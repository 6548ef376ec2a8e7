// Package sheet keeps users' text from becoming a formula when a spreadsheet opens a CSV file.
package sheet

import "strings"

// Text returns a cell that a spreadsheet shows as text.
func Text(text string) string {
	if text != "" && strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return "'" + text
	}
	return text
}
