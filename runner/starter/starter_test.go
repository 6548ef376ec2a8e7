package starter

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tracker/runner/grid"
	"tracker/runner/problem"
)

func lines(header string, count int, line func(i int) string) string {
	var text strings.Builder
	text.WriteString(header)
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func TestProposalsFitTheDataAndLoad(t *testing.T) {
	for _, c := range []struct {
		name, content string
		request       Request
		want          []string
	}{
		{"people.csv", lines("no,who,born,rare,age,smokes,year\n", 60, func(i int) string {
			return fmt.Sprintf("%d,p%d,2001-02-%02d,%s,%d,%s,%d", i+1, i, i%9+1, []string{"", "", "1"}[i%3], 20+i%7, []string{"no", "yes"}[i%2], 2020+i%3)
		}), Request{}, []string{`target = "smokes"`, `ignore = ["no", "who", "born", "rare"]`, `model = "logistic"`, `scale = "columns"`, "\nholdout = 0.2"}},
		{"claims.csv", "y,size\n0,1\n3,2\n21,5\n96,7\n", Request{}, []string{`target = "y"`, `model = "poisson"`, "# holdout"}},
		{"bare.txt", "1 0.5\n2 0.7\n3 1.5\n4 2.5\n5 2.7\n", Request{}, []string{"target = 2", `model = "linear"`}},
		{"told.csv", "a;b;c\n1,500;2;0\n2;1;7\n4;3;2\n", Request{Target: "B", Ignore: []string{"c"}, Model: "poisson", Decimal: ","},
			[]string{`target = "b"`, `ignore = ["c"]`, `model = "poisson"`, `decimal = ","`}},
		{"topics.libsvm", lines("", 60, func(i int) string { return fmt.Sprintf("%d %d:2", i%4+1, i+1) }), Request{Model: "logistic"},
			[]string{"positive = [1, 2]", `scale = "rows"`}},
		{"digits.libsvm", lines("", 60, func(i int) string { return fmt.Sprintf("%d 1:%d", i%4, i) }), Request{},
			[]string{`model = "softmax"`, `scale = "columns"`, `"snag"`}},
		{"odd #1.csv", "a,\"say \"\"x\"\"\n[[sweep]] \\\"\n1,\"p\nq\"\n2,caf\xe9\n3,r\n5,r\n6,r\n", Request{Model: "logistic"},
			[]string{`target = "say \"x\" [[sweep]] \\"`, `positive = ["p q"`}},
		{"latin.csv", "a;Gr\xf6\xdfe\n1;2,5\n3;4\n", Request{}, []string{"target = 2"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			c.request.Data, c.request.Grid = c.name, filepath.Join("grids", "grid.toml")
			if err := os.WriteFile(c.name, []byte(c.content), 0o644); err != nil {
				t.Fatal(err)
			}
			proposal, err := Propose(t.Context(), c.request)
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range c.want {
				if !strings.Contains(proposal.Text, want) {
					t.Errorf("no %q in:\n%s", want, proposal.Text)
				}
			}
			g, err := grid.Parse(c.request.Grid, []byte(proposal.Text))
			if err != nil {
				t.Fatal(err)
			}
			if _, err := new(problem.Loader).Load(t.Context(), g.Problems[0]); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestSizeKeepsToTimeAndDisk(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, entries := float64(rapid.IntRange(2, 1e8).Draw(t, "rows")), float64(rapid.IntRange(1, 1e5).Draw(t, "entries"))
		s := chooseSize(rows, entries, int(10*entries), rapid.Bool().Draw(t, "sparse"))
		steps := s.runs() * (float64(s.Passes)*rows + float64(s.Iterations))
		if steps == 0 || steps*entries/entriesPerSecond > 60 || steps/float64(s.LogEvery)*bytesPerIterate > 200e6 {
			t.Fatalf("%+v makes %g steps", s, steps)
		}
	})
}
