package examples

import (
	"slices"
	"strings"
	"testing"

	"tracker/runner/grid"
)

func TestExamplesAreDescribedGrids(t *testing.T) {
	if !slices.ContainsFunc(All(), func(e Example) bool { return e.Name == Default }) {
		t.Errorf("there is no example %q", Default)
	}
	for _, example := range All() {
		if !example.IsGrid() {
			continue
		}
		if !strings.HasPrefix(example.Text, "# ") || example.Description == "" {
			t.Errorf("%s does not start with its description", example.Name)
		}
		if _, err := grid.Parse("grid.toml", []byte(example.Text)); err != nil {
			t.Errorf("%s: %v", example.Name, err)
		}
	}
}
