package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tracker/runner/support/testkit"
)

var cleanRows = [][]float64{{0.5, 0, -1.25, 1}, {0, 2, 0.5, 0}, {-1, 0.25, 0, 1}, {0.75, 0, 0, 0}, {0, 0, 1.5, 1}}

func TestEveryFormGivesTheSameData(t *testing.T) {
	clean := load(t, Source{Data: "testdata/clean.libsvm", Labels: TwoClasses})
	for name, note := range map[string]string{
		"clean.libsvm.gz": "", "clean.libsvm.bz2": "", "clean.libsvm.xz": "", "clean.libsvm.zst": "",
		"clean.npz": "NumPy, 5 rows, 3 features", "clean.npz.gz": "", "fortran.npz": "",
		"unsorted.libsvm": "", "untidy.libsvm": "",
		"from-zero.libsvm":   "indices from 0",
		"labels-2-4.libsvm":  "positive: 4 (3 rows); negative: 2 (2 rows)",
		"hashed.libsvm":      "2,000,000,000 features",
		"spreadsheet.csv":    "separated by semicolons, header on line 3",
		"with-row-index.csv": "row index",
	} {
		t.Run(name, func(t *testing.T) {
			// The content tells the format, not the name.
			s := Source{Data: save(t, "data", fixture(t, name)), Labels: TwoClasses}
			if strings.HasSuffix(name, ".csv") {
				s.Target = "outcome"
			}
			d := load(t, s)
			wantRows(t, &d.Train, cleanRows)
			wantNote(t, d, note)
			if same := d.Hash() == clean.Hash(); same == (name == "hashed.libsvm") {
				t.Errorf("same hash as the clean file: %v", same)
			}
		})
	}
}

func TestRefusedFiles(t *testing.T) {
	for _, c := range []struct {
		source Source
		words  string
	}{
		{Source{Data: "repeated-index.libsvm"}, "repeated-index.libsvm: line 2 has index 2 twice"},
		{Source{Data: "nan.libsvm"}, "line 2 has a value that is not finite"},
		{Source{Data: "cut-short.libsvm"}, "line 2 ends in an index without a value"},
		{Source{Data: "three-classes.libsvm", Labels: TwoClasses}, "there are 3 labels (1, 2, 3), the third first on line 3"},
		{Source{Data: "three-classes.libsvm", Labels: TwoClasses, Positive: []string{"4"}}, "no row has that label"},
		{Source{Data: "three-classes.libsvm", Labels: TwoClasses, Positive: []string{"1", "2.0", "+3"}}, "names every label"},
		{Source{Data: "negative-count.libsvm", Labels: Counts}, "line 3 has a negative count"},
		{Source{Data: "stray-text.csv", Target: "y"}, `line 5 has "2.O" in the numeric column "b"`},
		{Source{Data: "clean.libsvm", Target: "y"}, "are for tables"},
		{Source{Data: "clean.libsvm", Test: "testdata/clean.npz"}, "save both in one format"},
		{Source{Data: "clean.libsvm", Test: "testdata/labels-2-4.libsvm", Labels: TwoClasses}, "line 2 has the label \"2\""},
		{Source{Data: "clean.libsvm", Holdout: 0.01}, "sets aside 0 of 5 rows"},
		{Source{Data: "unnamed.npz"}, "no array X, only arr_0, arr_1"},
		{Source{Data: "words.npz"}, "array y has the type"},
		{Source{Data: "short.npz"}, "one label a row"},
		{Source{Data: "nan.npz"}, "not finite in row 2, column 3"},
		{Source{Data: "absent"}, "cannot read the data file"},
		{Source{Data: "."}, "cannot read the data file"},
	} {
		c.source.Data = "testdata/" + c.source.Data
		wantRefusal(t, c.source, c.words)
	}
	for content, words := range map[string]string{
		"":                   "no rows",
		"# nothing\n":        "no rows",
		"1 1:1\n1,2 2:1\n":   "line 2 has several labels",
		"1:1 2:1\n":          "line 1 has no label",
		"spam 1:1\n":         "numeric label",
		"inf 1:1\n":          "label that is not finite",
		"1 1:1e999\n":        "not finite",
		"1 1:0,5\n":          "has a comma",
		"1 1:0x10\n":         "not a number",
		"1 -1:2\n":           "where index:value belongs",
		"1 1: 2:3\n":         "index without a value",
		"1 2:0 2:1\n":        "index 2 twice",
		"1 4294967296:1\n":   "past the limit",
		"1\n2\n":             "nothing to fit",
		"\x93NUMPY\x01\x00":  "single NumPy array",
		"PAR1\x00\x00\x00\n": "damaged",
		"\x00\x01\n":         "not a text file",
	} {
		wantRefusal(t, Source{Data: save(t, "data.libsvm", content)}, words)
	}
}

func TestCutArchivesAreRefused(t *testing.T) {
	for _, name := range []string{
		"clean.libsvm.gz", "clean.libsvm.bz2", "clean.libsvm.xz", "clean.libsvm.zst", "clean.npz",
	} {
		whole := fixture(t, name)
		for size := 6; size < len(whole); size += 1 + len(whole)/200 {
			if _, err := Load(t.Context(), Source{Data: save(t, name, whole[:size])}); err == nil {
				t.Errorf("%s was read from %d of its %d bytes", name, size, len(whole))
			}
		}
	}
	flipped := []byte(fixture(t, "clean.npz"))
	flipped[200]++
	wantRefusal(t, Source{Data: save(t, "flipped.npz", string(flipped))}, "damaged")
}

func TestLinesAreCountedAcrossBlocks(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		good := strings.Repeat("1 1:0.5 7:2"+end, 70_000)
		if d := load(t, Source{Data: save(t, "data", good)}); d.Train.Rows != 70_000 {
			t.Errorf("%q: %d rows", end, d.Train.Rows)
		}
		wantRefusal(t, Source{Data: save(t, "data", good+"1 1:x"+end+good+"1 1:y")}, "line 70001 ")
		table := "a,y" + end + strings.Repeat("0.125,2"+end, 70_000) + "x,1"
		wantRefusal(t, Source{Data: save(t, "data", table)}, "line 70002 ")
	}
}

func TestTestFileFollowsTheTrainingFile(t *testing.T) {
	d := load(t, Source{
		Data: "testdata/from-zero.libsvm", Test: save(t, "test", "1 1:3 9:4\n-1 2:1\n"), Labels: TwoClasses, Scale: "rows",
	})
	wantRows(t, d.Test, [][]float64{{0, 0.6, 0, 1}, {0, 0, 1, 0}})
	wantNote(t, d, "left out 1 feature")

	d = load(t, Source{
		Data: save(t, "train", "0 1:1 2:5\n1 1:3 2:1\n"), Test: save(t, "test", "7 1:4\n"), Scale: "columns", Intercept: true,
	})
	wantRows(t, d.Test, [][]float64{{2, -1.5, 1, 7}})
}

func TestSvmlightSamples(t *testing.T) {
	d := load(t, Source{Data: testkit.PublicData(t, "svmlight_classification.txt")})
	if d.Features != 21 || d.Train.Rows != 4 || written(&d.Train)[3][0] != 1.234567890123456e10 {
		t.Errorf("%d features, rows %v", d.Features, written(&d.Train))
	}
	d = load(t, Source{Data: testkit.PublicData(t, "svmlight_classification_qid.txt")})
	wantRows(t, &d.Train, [][]float64{{2.5, 0, -5.2, 0, 1.5, 0, 1}, {0, 1, 0, -3, 0, 0, 2}, {0, 0, 0, 0, 0, 27, 3}})
	wantRefusal(t, Source{Data: testkit.PublicData(t, "svmlight_multilabel.txt")}, "multi-label")
}

func TestLimits(t *testing.T) {
	wantRefusal(t, Source{
		Data: save(t, "long.bz2", strings.Repeat(fixture(t, "endless.bz2"), 100)),
	}, "line 1 is longer than the limit of 64 MB")
	wantRefusal(t, Source{Data: save(t, "wide.csv", strings.Repeat("1,", maxColumns))}, "limit of 1,000,000 columns")

	var words strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&words, "w%d,1\n", i%1001)
	}
	wantRefusal(t, Source{Data: save(t, "words.csv", "word,y\n"+words.String())}, "limit of 1,000 categories")

	defer debug.SetMemoryLimit(debug.SetMemoryLimit(40e6))
	wantRefusal(t, Source{Data: save(t, "large", strings.Repeat("1 1:1\n", 300_000))}, "limit of 10 MB")
	wantRefusal(t, Source{Data: save(t, "large.csv", "a,y\n"+strings.Repeat("1,1\n", 300_000))}, "limit of 10 MB")
}

func TestLoadingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Load(ctx, Source{Data: "testdata/clean.libsvm.bz2"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestNumbersAreRoundedAsByStrconv(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(rapid.StringMatching(
			`[-+]?(\d{1,21}\.?|\d{0,9}\.\d{1,21})([eE][-+]?[0-3]?\d{1,2})?`), 50, 50).Draw(t, "numbers") {
			want, _ := strconv.ParseFloat(text, 64)
			if got, size := scanNumber(text + " 1"); size != len(text) || math.Float64bits(got) != math.Float64bits(want+0) {
				t.Fatalf("%s: got %v from %d bytes, want %v", text, got, size, want)
			}
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for _, s := range []Source{
		{Data: "news20.bz2"}, {Data: "a9a"}, {Data: "rcv1_small.libsvm"}, {Data: "randhie.csv", Target: "mdvis"},
	} {
		b.Run(s.Data, func(b *testing.B) {
			s.Data = testkit.PublicData(b, s.Data)
			if info, err := os.Stat(s.Data); err == nil {
				b.SetBytes(info.Size())
			}
			for b.Loop() {
				load(b, s)
			}
		})
	}
}

func BenchmarkCSV(b *testing.B) {
	for name, cell := range map[string]func() string{
		"4 decimals": func() string { return strconv.FormatFloat(rand.NormFloat64(), 'f', 4, 64) },
		"pixels":     func() string { return strconv.Itoa(max(0, rand.IntN(1280)-1024)) },
	} {
		var text strings.Builder
		for range 10_000 {
			for range 300 {
				text.WriteString(cell() + ",")
			}
			text.WriteString("1\n")
		}
		s := Source{Data: save(b, "data.csv", text.String()), Target: "1"}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(text.Len()))
			for b.Loop() {
				load(b, s)
			}
		})
	}
}
