package dataset

import (
	"path/filepath"
	"strings"
	"testing"

	"tracker/runner/support/mistake"
)

// fuzz wants any text to give sound data or a mistake, as training and as test file.
func fuzz(f *testing.F, ending string, format Format, targets []string, seeds ...string) {
	paths, _ := filepath.Glob("testdata/*" + ending)
	for _, path := range paths {
		seeds = append(seeds, fixture(f, filepath.Base(path)))
	}
	for i, seed := range seeds {
		f.Add(seed, seed, uint8(i))
		f.Add(seed, "", uint8(7*i+1))
	}
	f.Fuzz(func(t *testing.T, training, testing string, choice uint8) {
		s := Source{
			Labels: LabelKind(choice % 3), Scale: []string{"", "rows", "columns"}[choice/3%3], Target: targets[int(choice/9)%len(targets)],
		}
		opened := func(content string) *file {
			return &file{
				name: "data", format: format, openTable: openCSV, text: &text{name: "data", source: strings.NewReader(content)},
			}
		}
		r, _ := newReader(opened(""), s)
		var test *sample
		var d *Dataset
		train, err := r.read(t.Context(), opened(training))
		if err == nil && testing != "" {
			test, err = r.read(t.Context(), opened(testing))
		}
		if err == nil {
			err = settleLabels(train, test, s)
		}
		if err == nil {
			d, err = prepare(train, test, s)
		}
		if err == nil {
			checkStorage(t, d)
		} else if !mistake.Is(err) {
			t.Fatalf("not a mistake: %v", err)
		}
		if format == Table {
			if _, err := describeTable(t.Context(), opened(training), s); err != nil && !mistake.Is(err) {
				t.Fatalf("not a mistake: %v", err)
			}
		}
	})
}

func FuzzLIBSVM(f *testing.F) { fuzz(f, ".libsvm", LIBSVM, []string{""}) }

func FuzzTable(f *testing.F) {
	fuzz(f, ".csv", Table, []string{"", "1", "y"}, "# a b y\n1 2 3\n",
		"a\tk\ty\n\"1,234.5\"\tu\t1\nNA\tv\t0\n", "0,1,2,3\n1,2,3,4\n")
}
