package db

import "testing"

func TestIDRanges(t *testing.T) {
	for want, ids := range map[string][]int64{
		`{}`:                   nil,
		`{"7":7}`:              {7},
		`{"1":3,"5":5,"9":10}`: {9, 10, 1, 2, 3, 5, 2},
	} {
		if got := idRanges(ids); got != want {
			t.Errorf("%v gives %s, want %s", ids, got, want)
		}
	}
}
