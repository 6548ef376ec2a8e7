package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"
)

func TestScalingSurvivesExtremeValues(t *testing.T) {
	d := load(t, Source{
		Data: save(t, "data", "1 1:3e300 2:4e300\n2\n3 1:-3e-300 2:4e-300\n"), Scale: "rows", Intercept: true,
	})
	wantRows(t, &d.Train, [][]float64{{0.6, 0.8, 1, 1}, {0, 0, 1, 2}, {-0.6, 0.8, 1, 3}})

	d = load(t, Source{
		Data: save(t, "data", "1 1:1e300 2:0.1 3:1e15\n2 1:3e300 2:0.1 3:1000000000000001\n"), Scale: "columns",
	})
	wantRows(t, &d.Train, [][]float64{{-1, -1, 1}, {1, 1, 2}})
	wantNote(t, d, "constant, and so zero once centred: 2")
}

func TestHoldoutScalesByTrainingRowsAlone(t *testing.T) {
	var text strings.Builder
	for i := range 100 {
		fmt.Fprintf(&text, "%d 1:%d\n", i, i*i)
	}
	s := Source{Data: save(t, "data", text.String()), Holdout: 0.25, Scale: "columns"}
	d := load(t, s)
	if mean, variance := stat.PopMeanVariance(d.Train.Values, nil); math.Abs(mean) > 1e-15 ||
		math.Abs(variance-1) > 1e-15 {
		t.Errorf("mean %g, variance %g", mean, variance)
	}
	all := slices.Sorted(slices.Values(slices.Concat(d.Train.Labels, d.Test.Labels)))
	if d.Test.Rows != 25 || len(slices.Compact(all)) != 100 || !slices.IsSorted(d.Train.Labels) {
		t.Errorf("training rows %v, test rows %v", d.Train.Labels, d.Test.Labels)
	}
	for i, label := range d.Test.Labels {
		if want := (label*label - d.Columns[0].Shift) / d.Columns[0].Scale; d.Test.Values[i] != want {
			t.Errorf("test row %d is %g, want %g", i, d.Test.Values[i], want)
		}
	}
	if load(t, s).Hash() != d.Hash() {
		t.Error("one seed gave two splits")
	}
	s.Seed = 1
	if load(t, s).Hash() == d.Hash() {
		t.Error("two seeds gave one split")
	}
}

func TestLabelsAreDrawnFromScaledRows(t *testing.T) {
	m := Matrix{Rows: 2, Columns: 3, Values: []float64{3, 0, 4, 0, 0, 2}}
	d, err := FromMatrix(t.Context(), m, func(scaled *Matrix) []float64 {
		return []float64{scaled.Values[2], scaled.Values[5]}
	}, Source{Scale: "rows", Intercept: true})
	if err != nil {
		t.Fatal(err)
	}
	wantRows(t, &d.Train, [][]float64{{0.6, 0.8, 1, 0.8}, {0, 1, 1, 1}})
	if d.Features != 4 || d.Columns[1].Feature != 3 || d.Columns[2].Feature != 4 {
		t.Errorf("%d features, columns %v", d.Features, d.Columns)
	}
}

func TestPreparedDataFollowsFromTheNumbersAlone(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		rows := rapid.IntRange(4, 9).Draw(r, "rows")
		columns := rapid.IntRange(1, 9).Draw(r, "columns")
		entry := rapid.SampledFrom(append(make([]float64, rapid.IntRange(0, 30).Draw(r, "zeros")), 1, -2.5, 1e-3, 7))
		table, libsvm := strings.Repeat("x,", columns)+"y\n", ""
		var original [][]float64
		for i := range rows {
			row := rapid.SliceOfN(entry, columns, columns).Draw(r, "row")
			row[columns-1] = float64(i + 1)
			original = append(original, row)
			libsvm += fmt.Sprint(i)
			for j, value := range row {
				table += fmt.Sprint(value, ",")
				if value != 0 {
					libsvm += fmt.Sprintf(" %d:%v", j+1, value)
				}
			}
			table, libsvm = table+fmt.Sprintln(i), libsvm+"\n"
		}
		s := Source{
			Data:      save(t, "data.csv", table),
			Scale:     rapid.SampledFrom([]string{"", "rows", "columns"}).Draw(r, "scale"),
			Holdout:   rapid.SampledFrom([]float64{0, 0.3}).Draw(r, "holdout"),
			Intercept: rapid.Bool().Draw(r, "intercept"),
		}
		fromTable := load(t, s)
		s.Data = save(t, "data.libsvm", libsvm)
		d := load(t, s)
		if d.Hash() != fromTable.Hash() {
			r.Fatalf("LIBSVM gives %v, the table %v", d.Train, fromTable.Train)
		}
		checkStorage(t, d)
		if s.Scale == "rows" {
			return
		}
		// Weights in the original units predict the same from the original rows.
		x := rapid.SliceOfN(rapid.Float64Range(-1, 1), len(d.Columns), len(d.Columns)).Draw(r, "x")
		names, weights := d.OriginalWeights(x)
		for _, row := range written(&d.Train) {
			got := 0.0
			for j, weight := range weights {
				if names[j] != interceptName {
					weight *= original[int(row[len(x)])][d.Columns[j].Feature-1]
				}
				got += weight
			}
			if want := floats.Dot(x, row[:len(x)]); math.Abs(got-want) > 1e-11 {
				r.Fatalf("predicted %g, want %g", got, want)
			}
		}
	})
}

// checkStorage checks what the engine relies on.
func checkStorage(t *testing.T, d *Dataset) {
	t.Helper()
	m := &d.Train.Matrix
	if m.Rows == 0 || m.Columns != len(d.Columns) || len(d.Train.Labels) != m.Rows ||
		slices.Contains(m.columnCounts(allRows(m.Rows)), 0) {
		t.Fatalf("a row, a label or a column's use is lacking: %+v", d)
	}
	if m.Sparse() != (4*m.Nonzeros() < m.Rows*m.Columns) || m.Sparse() && m.Nonzeros() != len(m.Values) {
		t.Fatalf("wrongly stored: %+v", m)
	}
	for i := range m.Rows {
		indices, values := m.Row(i)
		if !slices.IsSorted(indices) || len(slices.Compact(slices.Clone(indices))) != len(indices) {
			t.Fatalf("row %d has the columns %v", i, indices)
		}
		if slices.ContainsFunc(append(slices.Clone(values), d.Train.Labels[i]), func(v float64) bool {
			return math.IsNaN(v) || math.IsInf(v, 0)
		}) {
			t.Fatalf("row %d is not finite: %v", i, values)
		}
	}
}
