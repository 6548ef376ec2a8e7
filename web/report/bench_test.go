package report_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"tracker/web/report"
)

func BenchmarkHundredThousandRuns(b *testing.B) {
	for _, shape := range []struct {
		name  string
		seeds int
	}{{"5 seeds", 5}, {"1 seed", 1}} {
		var runs []made
		random := rand.New(rand.NewPCG(1, 2))
		for _, method := range []string{"sgdm", "snag", "sppam", "katyusha"} {
			for i := range 25_000 {
				setting := i / shape.seeds
				runs = append(runs, made{
					method: method, eta: math.Pow(1.1, float64(setting%100-50)), beta: float64(setting/100) / 250, seed: int64(i % shape.seeds),
					gaps: []float64{math.Pow(10, -12*random.Float64())},
				})
			}
		}
		f, ctx := holding(b, runs...), b.Context()
		view := viewOf("sort=final_relative_gap&filter=eta>0.1")
		for _, call := range []struct {
			name string
			do   func() any
		}{
			{"first call", func() any { return must(report.New(f.db).Answers(ctx, view)) }},
			{"answers", func() any { return must(f.Answers(ctx, view)) }},
			{"heatmaps", func() any { return must(f.Heatmaps(ctx, view)) }},
			{"difference", func() any { return must(f.Difference(ctx, view)) }},
			{"convergence", func() any { return must(f.Convergence(ctx, view)) }},
			{"sensitivity", func() any { return must(f.Sensitivity(ctx, view)) }},
			{"runs", func() any { return must(f.Runs(ctx, view)) }},
			{"details", func() any { return must(f.Details(ctx, "50000", report.View{})) }},
		} {
			must(f.Outline(ctx, view))
			b.Run(shape.name+"/"+call.name, func(b *testing.B) {
				for b.Loop() {
					call.do()
				}
			})
		}
	}
}

func BenchmarkTenMillionIterates(b *testing.B) {
	f := holding(b, sweep("sgd", wavy(10_000_000, 0))...)
	for _, query := range []string{"", "xscale=log", "from=100000&to=290000", "from=100000&to=500000"} {
		b.Run(query, func(b *testing.B) {
			size := 0
			for b.Loop() {
				size = len(must(json.Marshal(must(report.New(f.db).Convergence(b.Context(), viewOf(query))))))
			}
			b.ReportMetric(float64(size), "JSON-bytes")
		})
	}
}
