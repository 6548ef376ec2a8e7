package engine

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"math"

	"tracker/runner/dataset"
	"tracker/runner/lanes"
	"tracker/runner/problem"
	"tracker/runner/record"
)

// Revision is the hash of short runs of the spec on a tiny problem of the same kind as p. It is part
// of a run's identity, so a change to a method's arithmetic, or the engine's, gives new runs.
func Revision(p *problem.Problem, spec Spec, k *lanes.Kernels) [sha256.Size]byte {
	const rounds, stepsEach = 4, 10
	probe := Prepare(probeProblem(p), k)
	hash := sha256.New()
	write := func(numbers []float64) {
		for _, x := range numbers {
			if math.IsNaN(x) {
				x = math.NaN() // processors differ in its payload
			}
			hash.Write(binary.LittleEndian.AppendUint64(nil, math.Float64bits(x)))
		}
	}
	// The defaults too, since a run's own epochs may be longer than the probe.
	for _, parameters := range []map[string]float64{spec.Shared.Parameters, spec.Method.Defaults()} {
		spec.Seed, spec.Shared = 1, NewShared(probe.Problem, spec.Method, min(spec.Shared.Batch, 2), parameters)
		usual := spec.Method.Complete(*spec.setting(Lane{math.NaN(), math.NaN()}))
		for _, lane := range []Lane{{usual.Eta, usual.Beta}, {0.11, 0.45}, {0.02, 0.8}} {
			pack := NewPack(probe, &spec, []Lane{lane})
			gap := make([]float64, pack.Width())
			for round := range int64(rounds) {
				trail, _ := pack.Advance(context.Background(), (round+1)*stepsEach, Logging{})
				iterate := pack.Iterate()
				iterate.Gap(gap)
				write([]float64{trail.LastLosses()[0], gap[0], float64(pack.Work)})
				write(iterate.Weights(0)[:probeColumns])
			}
			// So that no program resumes from a state that it would lay out otherwise.
			saved := pack.Save(0)
			write(append(saved.State, saved.Scale, saved.Pull, float64(saved.Now)))
		}
	}
	return [sha256.Size]byte(hash.Sum(nil))
}

const probeRows, probeColumns = 6, 4

func probeProblem(like *problem.Problem) *problem.Problem {
	p := &problem.Problem{Model: like.Model}
	if like.L2 > 0 {
		p.L2 = 0.03
	}
	if like.L1 > 0 {
		p.L1 = 0.02
	}
	number := func(i int) float64 { return float64(splitMix(0, uint64(i))%201)/100 - 1 }
	switch {
	case like.Bowl != nil:
		p.Bowl = &problem.Bowl{Eigenvalues: []float64{1, 1.3, 1.7, 2}, B: []float64{0.5, -1, 0.01, 2}, Noise: min(like.Bowl.Noise, 0.1)}
	default:
		rows := dataset.Examples{Matrix: dataset.Matrix{Rows: probeRows, Columns: probeColumns}}
		for i := range probeRows {
			rows.Labels = append(rows.Labels, float64(i%2))
		}
		for i := range probeRows * probeColumns {
			rows.Values = append(rows.Values, number(i))
		}
		if like.Data.Train.Sparse() {
			// Two entries a row, and wide enough for lazy steps.
			rows.Columns, rows.Values, rows.Starts = 128, rows.Values[:2*probeRows], []int{0}
			for i := range probeRows {
				rows.Indices, rows.Starts = append(rows.Indices, int32(i%2), int32(2+i/3)), append(rows.Starts, 2*i+2)
			}
		}
		p.Data = &dataset.Dataset{Train: rows}
	}
	p.Record.Solution = record.Solution{
		Smoothness: 2, RowSmoothness: 4, StrongConvexity: p.L2, Certified: true, Optimum: make([]record.Weight, p.Dimension()),
	}
	return p
}
