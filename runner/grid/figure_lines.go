package grid

import (
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"
)

// noteFigure notes the lines of the statement just read, if it is part of a figure.
func (b *builder) noteFigure(e *unstable.Node) {
	parts := e.Key()
	parts.Next()
	named := string(parts.Node().Data) == "figure"
	if e.Kind != unstable.KeyValue {
		b.inFigure = named
	}
	if b.figureLines == nil || !b.inFigure && !(named && b.current == b.root) {
		return
	}
	for line := b.lineOf(parts.Node().Raw); line <= b.lineAt(b.taken-1); line++ {
		b.figureLines[line-1] = true
	}
}

// withoutLines drops the lines of figures from a grid's text, with the comments that touch them and the blank
// lines above. So no edit of a figure changes the experiment.
func withoutLines(text string, dropped map[int]bool) string {
	lines := strings.SplitAfter(text, "\n")
	isComment := func(i int) bool { return strings.HasPrefix(strings.TrimSpace(lines[i]), "#") }
	for i := 1; i < len(lines); i++ {
		dropped[i] = dropped[i] || dropped[i-1] && isComment(i)
	}
	for i := len(lines) - 2; i >= 0; i-- {
		blank := strings.TrimSpace(lines[i]) == ""
		dropped[i] = dropped[i] || dropped[i+1] && (blank || isComment(i) && strings.TrimSpace(lines[i+1]) != "")
	}
	written := strings.Count(strings.TrimRightFunc(text, unicode.IsSpace), "\n") + 1
	if dropped[written-1] {
		lines = lines[:written]
	}
	var kept strings.Builder
	for i, line := range lines {
		if !dropped[i] {
			kept.WriteString(line)
		}
	}
	return kept.String()
}
