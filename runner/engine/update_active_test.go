package engine

import (
	"fmt"
	"testing"

	"gonum.org/v1/gonum/floats"

	"tracker/runner/problem"
)

// A stored zero adds nothing to a sum, so dense storage, which steps every column, must give the same numbers.
func TestColumnsAtRestChangeNoBits(t *testing.T) {
	p := wide(t, problem.Linear, 0.001, 0.003)
	dense := densely(p)
	for _, name := range []string{"sgdm", "snag", "sppam", "svrg++", "katyusha", "katyusha-magnet"} {
		for _, batch := range []int{1, 3} {
			t.Run(fmt.Sprint(name, " batch ", batch), func(t *testing.T) {
				spec := specFor(p, name, batch, nil)
				// A neighbour that overflows keeps every column awake.
				for _, runs := range [][]Lane{{{0.02, 0.5}, {0.1, 0.1}}, {{0.02, 0.5}, {1e90, 0.5}}} {
					pack := NewPack(p, spec, runs)
					all := NewPack(dense, on(dense, spec), runs)
					fewest := p.Dimension()
					for iteration := int64(128); iteration <= 1280; iteration += 128 {
						advance(t, pack, iteration)
						advance(t, all, iteration)
						fewest = min(fewest, len(pack.tiles[0].updater.(*activeColumns).columns))
						got, want := weights(pack, 0), weights(all, 0)
						if !floats.Same(got, want) {
							t.Fatalf("%v: after %d steps the weights differ by %g", runs, iteration, difference(got, want))
						}
					}
					if runs[1].Eta < 1 && fewest > p.Dimension()*3/4 {
						t.Errorf("%d of %d columns kept moving", fewest, p.Dimension())
					}
				}
			})
		}
	}
}
