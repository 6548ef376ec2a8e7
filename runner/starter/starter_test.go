package starter

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"codeberg.org/sbinet/npyio/npz"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"tracker/runner"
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
			c.request.Data = []string{c.name}
			c.request.Grid = filepath.Join("grids", "grid.toml")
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
		})
	}
}

func propose(t *testing.T, r Request) string {
	t.Helper()
	r.Grid = "grid.toml"
	proposal, err := Propose(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(proposal.Notes, "\n") + "\n" + proposal.Text
}

func TestFilesThatMislead(t *testing.T) {
	for _, c := range []struct {
		file, target string
		want         []string
	}{
		{"mixed-codes.csv", "", []string{`target = "y"`, `ignore = ["voucher"]`, `such as "K/7 3100" on line 2`}},
		{"label-first-pixels.csv", "", []string{"target = 1 ", `model = "softmax"`}},
		{"label-second.csv", "", []string{`target = "diagnosis"`, `ignore = ["id"]`, `model = "logistic"`}},
		{"class-codes.csv", "", []string{`target = "cultivar"`, `model = "softmax"`}},
		{"digit-codes.csv", "1", []string{`model = "softmax"`}},
		{"digit-codes.csv", "", []string{"target = 1 ", `model = "softmax"`}},
		{"gappy.csv", "", []string{`missing = "fill"`, "20 rows, 4 features"}},
		{"na-category.csv", "", []string{`missing = "fill"`, "12 rows, 4 features"}},
	} {
		said := propose(t, Request{Data: []string{filepath.Join("testdata", c.file)}, Target: c.target})
		for _, want := range c.want {
			if !strings.Contains(said, want) {
				t.Errorf("%s: no %q in:\n%s", c.file, want, said)
			}
		}
	}
}

func TestKerasArraysKeepTheirTestRows(t *testing.T) {
	path := filepath.Join(t.TempDir(), "keras.npz")
	features := mat.NewDense(60, 2, nil)
	labels := make([]float64, 60)
	for i := range labels {
		features.SetRow(i, []float64{float64(i % 7), float64(i % 5)})
		labels[i] = float64(i % 3)
	}
	if err := npz.Write(path, map[string]any{
		"x_train.npy": features, "y_train.npy": labels, "x_test.npy": features, "y_test.npy": labels,
	}); err != nil {
		t.Fatal(err)
	}
	if said := propose(t, Request{Data: []string{path}}); !strings.Contains(said, "test rows of its own") ||
		strings.Contains(said, "not used") {
		t.Error(said)
	}
}

func TestAFewRowsMayBeLost(t *testing.T) {
	for gaps, fills := range map[int]bool{0: false, 3: false, 8: true} {
		path := filepath.Join(t.TempDir(), "gaps.csv")
		text := lines("a,y\n", 1000, func(i int) string {
			return fmt.Sprintf("%d.5,%d", i%9, i%2)
		}) + strings.Repeat(",1\n", gaps)
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		p, err := Request{}.proposeProblem(t.Context(), path)
		if err != nil || (p.Missing != "") != fills {
			t.Errorf("with %d gaps: %+v, %v", gaps, p, err)
		}
	}
}

func TestIgnoringAColumnDoesNotHideASum(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sum.csv")
	if err := os.WriteFile(path, []byte("no,a,y\n1,2,3\n2,4,1\n3,1,2\nTotal,7,6\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := Propose(t.Context(), Request{Data: []string{path}}); err == nil ||
		!strings.Contains(err.Error(), "line 5") {
		t.Errorf("got %v", err)
	}
}

func TestNoColumnStopsAProposal(t *testing.T) {
	cells := []string{"", "NA", ".", "1", "2", "0.25", "0,25", "inf", "$5", "2020-01-02", "red", "x 1", "1e300", "-7"}
	path := filepath.Join(t.TempDir(), "any.tsv")
	rapid.Check(t, func(rt *rapid.T) {
		pool := rapid.SliceOfN(rapid.SampledFrom(cells), 1, 4).Draw(rt, "pool")
		odd := rapid.SliceOfN(rapid.SampledFrom(pool), 8, 30).Draw(rt, "column")
		text := lines("a\todd\ty\n", len(odd), func(i int) string { return fmt.Sprintf("%d.5\t%s\t%d", i%5, odd[i], i%2) })
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			rt.Fatal(err)
		}
		p, err := Request{}.proposeProblem(t.Context(), path)
		if err == nil {
			p.Name = "any"
			_, err = (&draft{Problems: []*proposed{p}}).load(t.Context(), "grid.toml")
		}
		if err != nil {
			rt.Fatal(err)
		}
	})
}

// TestSizeKeepsToTimeAndDisk has an estimate in proportion to the steps.
func TestSizeKeepsToTimeAndDisk(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := shape{rows: float64(rapid.IntRange(2, 1e8).Draw(t, "rows")), columns: 10, entries: 10, spread: 3}
		perStep := 1e-9 * float64(rapid.IntRange(1, 1e5).Draw(t, "nanoseconds"))
		estimate := func(z size) (e runner.Estimate, _ error) {
			for _, w := range chooseSweeps([]shape{s}, z) {
				e.Runs += float64(z.Seeds * len(w.Methods) * w.Eta.Count * max(len(w.Betas), 1) * max(len(w.Schedules), 1))
			}
			e.Values = e.Runs * z.Passes * s.rows / float64(z.LogEvery)
			e.Seconds = e.Runs * z.Passes * s.rows * perStep
			return e, nil
		}
		z, _ := chooseSize([]shape{s}, estimate)
		e, _ := estimate(z)
		finest := z.Seeds == details[0].Seeds && z.Passes == usefulBudgets(s.rows)[0]
		if z.Passes*s.rows < 1 || e.Seconds > wantedSeconds || 8*e.Values > wantedBytes ||
			e.Seconds < wantedSeconds/3 && !finest {
			t.Fatalf("%+v takes %+v", z, e)
		}
	})
}
