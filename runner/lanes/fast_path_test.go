package lanes

import (
	"testing"

	"tracker/runner/dataset"
	"tracker/runner/lanes/program"
)

// These short cuts change no bit, so the tests of results cannot tell whether they are taken.

func TestKernelsLookAheadOnlyInAListWithCapacity(t *testing.T) {
	large, small := NewArray(largeBytes/numberBytes+1, 1), NewArray(10, 1)
	enough, tooLittle := make([]int32, 3, 3+LookAhead), make([]int32, 3, 2+LookAhead)
	if large.looksAhead(enough) != 1 {
		t.Error("they do not look ahead on a large array")
	}
	if large.looksAhead(tooLittle) != 0 {
		t.Error("they would read past the list's capacity")
	}
	if small.looksAhead(enough) != 0 {
		t.Error("they look ahead on an array that fits the cache")
	}
}

func TestOneRunsGradientUsesItsColumnsAsLanes(t *testing.T) {
	k, _ := Choose("")
	product, calls := k.sets[MaxWidth].Product, 0
	k.sets[MaxWidth].Product = func(out, start *float64, startStride int, a *float64, rowStride, innerStride int,
		x *float64, stride, rows, inner, width int) {
		calls += width / MaxWidth
		product(out, start, startStride, a, rowStride, innerStride, x, stride, rows, inner, width)
	}
	a := &dataset.Matrix{Rows: 3, Columns: 2 * MaxWidth, Values: make([]float64, 6*MaxWidth)}
	k.Spread(NewArray(a.Columns, 1), true, a, 0, NewArray(a.Rows, 1))
	if calls != 2 {
		t.Errorf("%d products were of the full width, want 2", calls)
	}
}

func TestAWholePowerIsTakenInAllLanesAtOnce(t *testing.T) {
	k, _ := Choose("")
	set := *k.sets[1]
	set.WholePower = func(out, _ *float64, _, _ int) { *out = 7 } // which no other way would give
	out := []float64{0}
	slowOp{op: program.Power, set: &set, powers: []float64{0}}.apply(out, []float64{2}, []float64{3})
	if out[0] != 7 {
		t.Errorf("the result is %v, and not the kernel's", out[0])
	}
}
