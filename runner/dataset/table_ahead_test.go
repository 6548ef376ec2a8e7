package dataset

import (
	"errors"
	"slices"
	"strconv"
	"testing"
)

func TestReadingAheadKeepsTheOrderAndStopsWithItsCaller(t *testing.T) {
	const rows = 100_000
	broken := errors.New("broken")
	for _, wanted := range []int{1, rows / 2, rows + 1} {
		ended := false
		source := func(yield func(record, error) bool) {
			defer func() { ended = true }()
			cells := []string{"", "x"} // reused, as encoding/csv does
			for line := range rows {
				cells[0] = strconv.Itoa(line)
				if !yield(record{line: line, cells: cells}, nil) {
					return
				}
			}
			yield(record{}, broken)
		}
		got := 0
		for r, err := range readAhead(source) {
			whole := err == nil && r.line == got && slices.Equal(r.cells, []string{strconv.Itoa(got), "x"})
			if got < rows && !whole || got == rows && err != broken {
				t.Fatalf("record %d is %v, with the error %v", got, r, err)
			}
			got++
			if got == wanted {
				break
			}
		}
		if got != wanted || !ended {
			t.Errorf("got %d records of %d; the source has ended: %t", got, wanted, ended)
		}
	}
}
