package web_test

import (
	"math"
	"testing"

	"tracker/runner/record"
)

// benchmarkPaths times each path on a server that has read the database, and on one that has not.
func benchmarkPaths(b *testing.B, database string, paths [][2]string) {
	fetch := func(b *testing.B, url string) {
		response, body := get(b, url)
		if response.StatusCode != 200 {
			b.Fatalf("%s: status %d\n%.2000s", url, response.StatusCode, body)
		}
		b.ReportMetric(float64(len(body))/1000, "kB")
	}
	origin := serve(b, database)
	for _, path := range paths {
		b.Run(path[0], func(b *testing.B) {
			fetch(b, origin+path[1])
			for b.Loop() {
				fetch(b, origin+path[1])
			}
			fetch(b, origin+path[1])
		})
	}
	b.Run("first request", func(b *testing.B) {
		for b.Loop() {
			fetch(b, serve(b, database)+paths[0][1])
		}
	})
}

func hundredThousandRuns() fixture {
	f := fixture{methods: []string{"sgdm", "snag", "sppam", "katyusha"}, seeds: 5, iterations: 100}
	for i := range 100 {
		f.etas = append(f.etas, math.Pow(10, float64(i-60)/20))
	}
	for i := range 50 {
		f.betas = append(f.betas, float64(i)/50)
	}
	return f
}

// BenchmarkPagesWhile100000RunsAreComputed ends some more runs before each request.
func BenchmarkPagesWhile100000RunsAreComputed(b *testing.B) {
	const endedAtFirst, perRequest = 80_000, 32
	path := databasePath(b)
	grid := hundredThousandRuns().plan(b, path)
	defer grid.close()
	grid.end(grid.runs[:endedAtFirst])
	left, origin := grid.runs[endedAtFirst:], serve(b, path)
	for _, page := range []string{
		"", "overview", "overview?tolerance=1e-3", "convergence", "accuracy", "difference", "sensitivity", "runs", "runs/54321", "setup",
	} {
		b.Run("/"+page, func(b *testing.B) {
			get(b, origin+"/"+page)
			for b.Loop() {
				b.StopTimer()
				if len(left) <= perRequest {
					b.Fatal("the grid has ended: use -benchtime 50x")
				}
				grid.end(left[:perRequest])
				must(b, grid.recorder.Flush())
				left = left[perRequest:]
				b.StartTimer()
				if response, body := get(b, origin+"/"+page); response.StatusCode != 200 {
					b.Fatalf("status %d\n%.2000s", response.StatusCode, body)
				}
			}
		})
	}
}

func BenchmarkPagesOf100000Runs(b *testing.B) {
	benchmarkPaths(b, stored(b, hundredThousandRuns()), [][2]string{
		{"overview", "/overview"},
		{"overview by gap", "/overview?colour=gap"},
		{"experiments", "/"},
		{"thumbnail", "/thumbnail.png"},
		{"convergence", "/convergence?pin=1.500&pin=1.70000"},
		{"another tolerance", "/overview?tolerance=1e-3"},
		{"accuracy", "/accuracy"},
		{"difference", "/difference"},
		{"sensitivity", "/sensitivity"},
		{"runs", "/runs"},
		{"runs sorted", "/runs?sort=eta&order=desc&page=500"},
		{"runs filtered", "/runs?filter=sppam+eta>1&sort=beta"},
		{"run", "/runs/54321"},
		{"setup", "/setup"},
		{"heatmap csv", "/download/heatmap.csv"},
	})
}

func BenchmarkCurveOf10MillionIterates(b *testing.B) {
	noisy := func(_ record.Run, iteration int64) float64 {
		return (2 + math.Sin(float64(iteration))) / float64(3+iteration)
	}
	f := fixture{methods: []string{"sgd"}, etas: []float64{1}, seeds: 1, iterations: 10_000_000, gap: noisy}
	benchmarkPaths(b, stored(b, f), [][2]string{
		{"whole", "/convergence"},
		{"log x", "/convergence?xscale=log"},
		{"a tenth", "/convergence?against=iterations&from=4000000&to=5000000"},
		{"raw", "/convergence?against=iterations&from=4000000&to=4000300"},
	})
}
