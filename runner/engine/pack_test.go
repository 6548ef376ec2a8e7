package engine

import (
	"strings"
	"testing"

	"tracker/runner/problem"
)

func TestRunsThatCannotShareAPackAreRefused(t *testing.T) {
	p := wide(t, problem.Logistic, 0.01, 0)
	spec := specFor(p, "sgd", 1, nil)
	alike := []Lane{{Eta: 0.01}, {Eta: 0.02}}
	for name, pack := range map[string]func(){
		"different forms":                func() { NewPack(p, spec, []Lane{{Eta: 0.01}, {Eta: 10}}) },
		"different seeds on sparse rows": func() { new(Memory).NewSeededPack(p, spec, alike, []int64{1, 2}) },
		"different iterations": func() {
			source := NewPack(p, spec, alike)
			NewPack(p, spec, alike).Restore(2, func(lane int) Saved { return advance(t, source, int64(lane+1)).Save(lane) })
		},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				message, _ := recover().(string)
				if !strings.HasPrefix(message, "engine: ") {
					t.Errorf("the panic is %q", message)
				}
			}()
			pack()
		})
	}
}
