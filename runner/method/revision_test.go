package method

import (
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// No edit here moves a line that registers a method.
func TestAnEditRevisesTheMethodsThatItTouches(t *testing.T) {
	for _, edit := range []struct{ what, file, from, to, revised string }{
		{"a late step", "adam.go", "s.Iteration() + 1", "min(s.Iteration(), 100) + 1", "adam"},
		{"one epoch", "svrg.go", "<< (e.Number() + 1)", "<< min(e.Number()+1, 7)", "svrg++"},
		{"a helper", "svrg.go", "s.ReducedGradient(x), x, s.Eta", "s.ReducedGradient(x), x, -s.Eta", "svrg svrg++"},
		{"a default", "katyusha.go", "Default: 0.5", "Default: 0.4", "katyusha katyusha-ns katyusha-magnet"},
		{"a passed function", "katyusha.go", "s.Eta/tau1*s.L2", "s.Eta/tau1*s.Mu", "katyusha katyusha-naive"},
		{"a part of the notation", "step.go", "return s.shrink(v.Times(rho), rho*t)", "return s.shrink(v.Times(rho), t)",
			"ppa ppam sppa sppam katyusha katyusha-ns katyusha-naive"},
		{"a comment", "gradient.go", "equals PyTorch's", "is PyTorch's", ""},
		{"layout", "svrg.go", "{ svrgStep(s) },", "{svrgStep( s, ); /* more */ },", ""},
		{"prose", "svrg.go", `"SVRG with doubling epochs"`, `"SVRG" + ", doubling"`, ""},
		{"a function with the name of a local", "proximal.go", "package method", "package method; func sum() {}", ""},
	} {
		files := fstest.MapFS{}
		names, _ := fs.Glob(sources, "*.go")
		for _, name := range names {
			text, _ := sources.ReadFile(name)
			files[name] = &fstest.MapFile{Data: text}
		}
		text := string(files[edit.file].Data)
		if !strings.Contains(text, edit.from) {
			t.Fatalf("%s lacks %q", edit.file, edit.from)
		}
		files[edit.file].Data = []byte(strings.Replace(text, edit.from, edit.to, 1))
		edited := readDeclarations(files, registry)
		var revised []string
		for _, name := range order {
			if edited.revision(name) != Lookup(name).Revision() {
				revised = append(revised, name)
			}
		}
		if !slices.Equal(revised, strings.Fields(edit.revised)) {
			t.Errorf("an edit to %s revises %q, want %q", edit.what, revised, edit.revised)
		}
	}
}

func BenchmarkReadDeclarations(b *testing.B) {
	for b.Loop() {
		readDeclarations(sources, registry)
	}
}
