package dataset

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

func TestRoundingIsNoSpread(t *testing.T) {
	d := load(t, Source{Data: "testdata/near-constant.csv", Scale: "columns"})
	if len(d.Columns) != 1 || d.Columns[0].Name != "a" {
		t.Errorf("the columns are %v", d.Columns)
	}
	wantNote(t, d, "constant, and so zero once centred: k, j")

	for pair, varies := range map[[2]string]bool{
		{"1", "0.9999999999999999"}:                    false,
		{"-1", "-1.00000000000001"}:                    false,
		{"3e200", "3.0000000000000004e200"}:            false,
		{"1700000000.001", "1700000000.002"}:           true,
		{"1700000000000001", "1700000000000002"}:       true,
		{"1700000000000000000", "1700000000001000000"}: true,
		{"0", "1e-300"}:                                true,
	} {
		table := fmt.Sprintf("a,b,y\n1,%s,1\n2,%s,2\n", pair[0], pair[1])
		if d := load(t, Source{Data: save(t, "pair.csv", table), Scale: "columns"}); (len(d.Columns) == 2) != varies {
			t.Errorf("%v gives the columns %v", pair, d.Columns)
		}
	}
}

// survey has a category of 100 values between an income and a count that is often zero.
func survey(rows int) (table, libsvm string, original [][]float64) {
	random := rand.New(rand.NewPCG(1, 2))
	var cells, entries strings.Builder
	cells.WriteString("income,town,children,y\n")
	for i := range rows {
		income := 5e4 + 1e4*random.NormFloat64()
		town := i % 100
		children := random.IntN(3)
		fmt.Fprintf(&cells, "%v,t%02d,%d,%d\n", income, town, children, i)
		fmt.Fprintf(&entries, "%d 1:%v %d:1 102:%d\n", i, income, town+2, children)
		row := make([]float64, 102)
		row[0], row[town+1], row[101] = income, 1, float64(children)
		original = append(original, row)
	}
	return cells.String(), entries.String(), original
}

func TestSparseColumnsStaySparseAtAnyNumberOfRows(t *testing.T) {
	for _, rows := range []int{1000, 10_000} {
		table, libsvm, original := survey(rows)
		s := Source{Data: save(t, "survey.csv", table), Scale: "columns", Holdout: 0.2, Intercept: true}
		d := load(t, s)
		checkStorage(t, d)
		wantNote(t, d, "to stay sparse: 100 features")
		if len(d.Train.Values) != 4*d.Train.Rows {
			t.Errorf("%d rows hold %d values", d.Train.Rows, len(d.Train.Values))
		}
		s.Data = save(t, "survey.libsvm", libsvm)
		if load(t, s).Hash() != d.Hash() {
			t.Error("the same numbers in a LIBSVM file give other data")
		}

		training := written(&d.Train)
		x := make([]float64, len(d.Columns))
		for j, column := range d.Columns[:102] {
			var values []float64
			for _, row := range training {
				values = append(values, row[j])
			}
			mean, variance := stat.PopMeanVariance(values, nil)
			if centred := math.Abs(mean) < 1e-12; centred == strings.HasPrefix(column.Name, "town") ||
				math.Abs(variance-1) > 1e-12 {
				t.Errorf("%s has mean %g and variance %g", column.Name, mean, variance)
			}
			x[j] = math.Sin(float64(j + 1))
		}
		_, weights := d.OriginalWeights(x)
		for _, row := range written(d.Test) {
			got := floats.Dot(weights[:102], original[int(row[len(x)])]) + weights[102]
			if want := floats.Dot(x, row[:len(x)]); math.Abs(got-want) > 1e-12 {
				t.Fatalf("the original weights predict %g, want %g", got, want)
			}
		}
	}
}
