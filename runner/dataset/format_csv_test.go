package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestTableOfManyBlocks(t *testing.T) {
	const rows, linesInARow = 4000, 41
	var text strings.Builder
	var want [][]float64
	text.WriteString("a,note,kind,y\n")
	for i := range rows {
		// Blocks end inside the notes, and each meets the kinds in an order of its own.
		kind := i / 7 % 3
		fmt.Fprintf(&text, "%d,\"%s\",%s,1\n", i, strings.Repeat("1,\"\"2,\n", linesInARow-1), []string{"u", "v", "w"}[kind])
		want = append(want, []float64{float64(i), 0, 0, 0, 1})
		want[i][1+kind] = 1
	}
	with := func(more string) Source {
		return Source{Data: save(t, "data.csv", text.String()+more), Ignore: []string{"note"}}
	}
	wantRows(t, &load(t, with("")).Train, want)
	next := fmt.Sprint("line ", 2+rows*linesInARow)
	wantRefusal(t, with("1,2\n"+text.String()+"\"\n"), next+" has 2 cells")
	wantRefusal(t, with("1,5\",u,1\n"+text.String()), next+" has a stray or unclosed quote")
	wantRefusal(t, with("1,\"open,u,1\n"+strings.Repeat("1,,u,1\n", 100_000)), next+" has a stray or unclosed quote")
}

func TestShortRowsUnderManyUnnamedColumns(t *testing.T) {
	d := load(t, Source{Data: save(t, "data.csv", "a,y"+strings.Repeat(",", 100)+"\n"+
		strings.Repeat("1,2"+strings.Repeat(",", 100)+"\n", 200)+strings.Repeat("3,4\n", 10_000))})
	if last := written(&d.Train)[d.Train.Rows-1]; d.Train.Rows != 10_200 || !slices.Equal(last, []float64{3, 4}) {
		t.Errorf("there are %d rows, and the last is %v", d.Train.Rows, last)
	}
}
