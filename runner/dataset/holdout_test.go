package dataset

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"tracker/runner/support/mistake"
)

func TestTheOnlyPositiveRowIsTrainedOn(t *testing.T) {
	for seed := range int64(30) {
		d := load(t, Source{Data: "testdata/one-class-left.csv", Labels: TwoClasses, Holdout: 0.2, Seed: seed})
		if floats.Sum(d.Train.Labels) != 1 || d.Test.Rows*4 != d.Train.Rows {
			t.Fatalf("seed %d trains on %v and tests on %v", seed, d.Train.Labels, d.Test.Labels)
		}
		wantNote(t, d, "too rare to hold out (1 row)")
	}
}

func TestHoldoutKeepsEachShare(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rows := rapid.IntRange(10, 200).Draw(r, "rows")
		ones := rapid.IntRange(1, rows-1).Draw(r, "ones")
		s := Source{
			Labels:  rapid.SampledFrom([]LabelKind{TwoClasses, Counts}).Draw(r, "kind"),
			Holdout: rapid.Float64Range(0.1, 0.9).Draw(r, "holdout"),
			Seed:    rapid.Int64().Draw(r, "seed"),
		}
		m := Matrix{Rows: rows, Columns: 1}
		labels := make([]float64, rows)
		var text strings.Builder
		for i := range rows {
			if i < ones {
				labels[i] = 1
			}
			m.Values = append(m.Values, float64(i+1))
			fmt.Fprintf(&text, "%g 1:%d\n", labels[i], i+1)
		}
		synthetic, err := FromMatrix(t.Context(), m, func(*Matrix) []float64 { return labels }, s)
		if err != nil {
			r.Fatal(err)
		}
		s.Data = save(t, "data", text.String())
		for _, d := range []*Dataset{synthetic, load(t, s)} {
			trained, tested := floats.Sum(d.Train.Labels), floats.Sum(d.Test.Labels)
			if trained == 0 || trained == float64(d.Train.Rows) || math.Abs(tested-s.Holdout*float64(ones)) > 1.5 {
				r.Fatalf("%g of %d training rows and %g of %d test rows are 1", trained, d.Train.Rows, tested, d.Test.Rows)
			}
		}
	})
}

func TestTrainingLabelsMustVary(t *testing.T) {
	both := save(t, "test.csv", "a,y\n1,0\n2,1\n")
	for _, c := range []struct {
		table  string
		source Source
		words  string
	}{
		{"a,y\n1,0\n2,0\n", Source{Labels: TwoClasses, Test: both}, "train.csv: every row has the label 0; a logistic model"},
		{"a,y\n1,no\n2,no\n,yes\n", Source{Labels: TwoClasses}, "label no after leaving out 1 row with missing cells"},
		{"a,y\n1,0\n2,0\n", Source{Labels: Counts, Test: both}, "a Poisson model needs a count above 0"},
		{"a,y\n1,0\n2,1\n", Source{Labels: TwoClasses, Holdout: 0.5}, "each is the only one of its class"},
	} {
		c.source.Data = save(t, "train.csv", c.table)
		wantRefusal(t, c.source, c.words)
	}
	for _, kind := range []LabelKind{TwoClasses, Counts} {
		m := Matrix{Rows: 2, Columns: 1, Values: []float64{1, 2}}
		_, err := FromMatrix(t.Context(), m, func(*Matrix) []float64 { return []float64{0, 0} }, Source{Labels: kind})
		if !mistake.Is(err) || !strings.Contains(err.Error(), "another data_seed") {
			t.Errorf("synthetic labels that are all 0 gave %v", err)
		}
	}
}
