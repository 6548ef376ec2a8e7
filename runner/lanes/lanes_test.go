package lanes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tracker/runner/mistake"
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
	for _, name := range []string{"avx512", "avx2", "go"} {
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
		register := map[string]int{"go": 1, "avx2": 4, "avx512": 8}[name]
		for runs := 1; runs <= MaxWidth; runs++ {
			if w := k.Width(runs); w < runs || w >= runs+register || w%register != 0 {
				t.Errorf("%s: %d runs get %d lanes", name, runs, w)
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
		"gaps":            func() { k.Linear().Slopes(a(3, 16).Lanes(0, 8), make([]float64, 3)) },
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
