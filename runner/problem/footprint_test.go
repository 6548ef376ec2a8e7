package problem

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"

	"tracker/runner/support/memory"
	"tracker/runner/support/mistake"
)

func TestDataBeyondTheMemoryIsRefused(t *testing.T) {
	memory.Limit() // adopts the system's limit, which the next line lowers
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(40e6))
	refused := func(err error) bool { return mistake.Is(err) && strings.Contains(err.Error(), "half of the memory") }

	if _, err := Load(t.Context(), Spec{Model: Linear, Rows: 1e6, Features: 200}); !refused(err) {
		t.Errorf("1.6 GB of data gave the error %v", err)
	}
	var loader Loader
	for seed := range int64(3) {
		_, err := loader.Load(t.Context(), Spec{Model: Logistic, Rows: 10_000, Features: 100, DataSeed: seed})
		last := seed == 2
		if last && !refused(err) || !last && err != nil {
			t.Errorf("problem %d of 8 MB gave the error %v", seed+1, err)
		}
	}
}

func TestTheSolversMemoryIsCounted(t *testing.T) {
	var line strings.Builder
	for j := range 2000 {
		fmt.Fprintf(&line, " %d:%d", j+1, j%7+1)
	}
	path := filepath.Join(t.TempDir(), "square.libsvm")
	if err := os.WriteFile(path, []byte(strings.Repeat("1"+line.String()+"\n", 300)), 0o600); err != nil {
		t.Fatal(err)
	}
	memory.Limit()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(80e6))
	for _, s := range []Spec{
		{Model: Linear, Rows: 20, Features: 100_000},  // 16 MB
		{Model: Logistic, Rows: 300_000, Features: 2}, // 5 MB
		{Model: Softmax, Rows: 10_000, Features: 2, Classes: 200},
		{Model: Linear, Data: path}, // 5 MB
	} {
		_, err := Load(t.Context(), s)
		if !mistake.Is(err) || !strings.Contains(err.Error(), "finding the optima needs") {
			t.Errorf("%d × %d %s: the error is %v", s.Rows, s.Features, s.Data, err)
		}
	}
}

// Problems that differ in l2 share their data, but not its copy in the eigenbasis.
func TestEachCopyInTheEigenbasisIsCounted(t *testing.T) {
	memory.Limit()
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(60e6))
	for _, model := range []*Model{Linear, Logistic} {
		var loader Loader
		var err error
		for k := 1.0; k <= 8 && err == nil; k++ {
			// 4 MB
			_, err = loader.Load(t.Context(),
				Spec{Model: model, Rows: 10_000, Features: 50, Holdout: 0.5, L2: fixed(k)})
		}
		if (err != nil) != model.LeastSquares() {
			t.Errorf("8 %s problems gave the error %v", model, err)
		}
	}
}
