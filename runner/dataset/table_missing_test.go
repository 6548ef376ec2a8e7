package dataset

import (
	"fmt"
	"math"
	"strings"
	"testing"
)

func TestFillKeepsEveryRowWithALabel(t *testing.T) {
	s := Source{Data: save(t, "train.csv", "a,region,y\n1,EU,1\n,NA,2\n0,,3\n100,AS,\n5,EU,5\n"), Missing: Fill}
	s.Test = save(t, "test.csv", "a,region,y\n?,NA,6\n50,EU,7\n1,EU,NA\n")
	d := load(t, s)
	wantRows(t, &d.Train, [][]float64{{1, 0, 1, 1}, {2, 1, 0, 2}, {0, 1, 0, 3}, {5, 0, 1, 5}})
	wantRows(t, d.Test, [][]float64{{2, 1, 0, 6}, {50, 0, 1, 7}})
	wantNote(t, d, "left out 1 row with missing cells in y (1): line 5\n")
	wantNote(t, d, "missing numbers get their column's training mean: a (1)")
	wantNote(t, d, "becomes 2 features, 0 or 1: (missing), EU")

	s.Missing = ""
	wantNote(t, load(t, s), `lines 3, 4, 5; missing = "fill" keeps those that have a label`)
}

func TestHeldOutRowsPlayNoPartInTheMean(t *testing.T) {
	var text strings.Builder
	for i := range 40 {
		fmt.Fprintf(&text, "%d,%d\n,%d\n", i*i, 0, 1)
	}
	d := load(t, Source{Data: save(t, "data.csv", "a,y\n"+text.String()), Missing: Fill, Holdout: 0.4})
	var sum, known float64
	for _, row := range written(&d.Train) {
		if row[1] == 0 {
			sum, known = sum+row[0], known+1
		}
	}
	for _, row := range append(written(&d.Train), written(d.Test)...) {
		if row[1] == 1 && !(math.Abs(row[0]-sum/known) < 1e-12) {
			t.Fatalf("a gap got %v, and the training mean is %v", row[0], sum/known)
		}
	}
}

func TestGapsDoNotHideWhatAColumnIs(t *testing.T) {
	fill := func(content string) Source {
		return Source{Data: save(t, "data.csv", content), Missing: Fill, Scale: "columns"}
	}
	wantRefusal(t, fill("who,y\n,0\n,0\nAl,1\nBo,2\nCy,3\nDi,4\nEd,5\n"),
		`free text (5 different values in 5 rows), such as "Al" on line 4`)
	wantRefusal(t, fill("day,y\n,0\n2024-01-02,1\n"), "dates or times")
	wantNote(t, load(t, fill("a,b,y\n0.1,1,1\n0.1,2,2\n,3,2\n0.1,4,3\n")), "constant, and so zero once centred: a")
}

func TestAFullStopIsMissingAmongNumbersAlone(t *testing.T) {
	d := load(t, Source{Data: save(t, "data.csv", "a,mark,y\n1,.,1\n.,x,2\n3,x,3\n5,x, .\n")})
	wantRows(t, &d.Train, [][]float64{{1, 1, 0, 1}, {3, 0, 1, 3}})
}
