package problem

import (
	"fmt"
	"testing"
)

var huber = ModelNamed("huber")

func TestHuberCertificatesHoldOnAwkwardTables(t *testing.T) {
	tried, uncertified := 0, 0
	for seed := *firstTable; seed < *firstTable+*awkwardTables; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			s, _ := awkwardSpec(t, seed)
			s.Model = huber
			p := load(t, s)
			if err := p.Solve(t.Context()); err != nil {
				t.Fatal(err)
			}
			tried++
			if !p.Record.Certified {
				uncertified++
			}
			checkAgainstOracle(t, p)
		})
	}
	t.Logf("%d of %d tables were not certified", uncertified, tried)
	if uncertified > tried/10 {
		t.Error("that is too many")
	}
}

func TestHuberBaselineIsTheRobustCentre(t *testing.T) {
	for table, want := range map[string]float64{
		"a,y\n1,0\n2,0.5\n3,1\n":         0.5,  // the mean
		"a,y\n1,0\n2,0.5\n3,1e9\n":       0.75, // an outlier pulls with a force of 1
		"a,y\n1,0\n2,10\n3,20\n4,1000\n": 15,   // the middle of a flat stretch
	} {
		p := load(t, Spec{Model: huber, Data: write(t, "t.csv", table), Target: "y", Intercept: true})
		near(t, "the baseline", p.Baseline, want, 1e-15)
	}
}
