package lanes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tracker/runner/loss"
	"tracker/runner/support/mistake"
)

func TestMain(m *testing.M) {
	fmt.Println("testing the kernels", Available())
	m.Run()
}

func TestChoose(t *testing.T) {
	fastest, err := Choose("")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"avx512", "avx2", "neon", "go"} {
		if slices.Contains(Available(), name) {
			if fastest.Name != name {
				t.Errorf("the default is %s, though the processor has %s", fastest.Name, name)
			}
			break
		}
	}
	if _, err := Choose("sse"); !mistake.Is(err) || !strings.Contains(err.Error(), strings.Join(Available(), ", ")) {
		t.Errorf("an unknown name gives %v, want a mistake that lists the choices", err)
	}
}

func TestWidth(t *testing.T) {
	for name, k := range allKernels(t) {
		want := map[string]map[int]int{
			"go":     {1: 1, 2: 2, 9: 9, 32: 32},
			"neon":   {1: 1, 2: 2, 3: 4, 9: 10, 31: 32},
			"avx2":   {1: 1, 2: 4, 4: 4, 5: 8, 9: 12, 29: 32},
			"avx512": {1: 1, 2: 4, 4: 4, 5: 8, 9: 16, 25: 32},
		}[name]
		for runs, width := range want {
			w := k.Width(runs)
			if w != width {
				t.Errorf("%s: %d runs get %d lanes, want %d", name, runs, w, width)
			}
		}
	}
}

func TestWrongShapesPanicBeforeAKernelRuns(t *testing.T) {
	k, _ := Choose("")
	a := func(count, width int) Array { return NewArray(count, width) }
	for name, call := range map[string]func(){
		"too few vectors": func() { k.Copy(a(3, 8), a(2, 8)) },
		"another width":   func() { k.Copy(a(3, 8), a(3, 16)) },
		"too few numbers": func() { k.AddDistance(make([]float64, 8), a(3, 8), make([]float64, 2, 3)) },
		"gaps":            func() { k.Loss(loss.Linear, 0).Slopes(a(3, 16).Lanes(0, 8), make([]float64, 3)) },
		"a long slice":    func() { a(3, 8).Slice(2, 2) },
		"too many lanes":  func() { a(3, 8).Lanes(4, 8) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}
