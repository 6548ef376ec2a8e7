package problem

import (
	"runtime/debug"
	"strings"
	"testing"

	"tracker/runner/memory"
	"tracker/runner/mistake"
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
		_, err := loader.Load(t.Context(), Spec{Model: Linear, Rows: 10_000, Features: 100, DataSeed: seed})
		if last := seed == 2; last && !refused(err) || !last && err != nil {
			t.Errorf("problem %d of 8 MB gave the error %v", seed+1, err)
		}
	}
}
