package grid

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestManual(t *testing.T) {
	saved, err := os.ReadFile("../../docs/grid.md")
	if err != nil {
		t.Fatal(err)
	}
	manual := strings.ReplaceAll(string(saved), "\r", "")
	find := func(pattern string) [][]string {
		found := regexp.MustCompile(pattern).FindAllStringSubmatch(manual, -1)
		if len(found) == 0 {
			t.Fatalf("the manual has nothing like %s", pattern)
		}
		return found
	}

	for _, key := range slices.Concat(topLevel.keys(nil), inProblem.keys(nil), inSweep.keys(nil)) {
		find("`\\[*" + key + "\\]*`")
	}
	for _, row := range find("(?m)^\\| `([\\[{].*)` \\| (.*) \\|$") {
		if got := fmt.Sprint(etas(t, row[1])); got != "["+strings.ReplaceAll(row[2], ",", "")+"]" {
			t.Errorf("%s gives %s, not %s", row[1], got, row[2])
		}
	}
	for i, example := range find("(?s)```toml\n(.*?)```") {
		runs := 0
		for f := range parse(t, example[1]).Families {
			runs += f.Runs()
		}
		if i == 0 && runs != 9450 {
			t.Errorf("the first example has %d runs", runs)
		}
	}
}
