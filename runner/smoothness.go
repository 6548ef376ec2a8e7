package runner

import (
	"cmp"
	"context"
	"slices"

	"tracker/runner/engine"
	"tracker/runner/lanes"
	"tracker/runner/problem"
)

// estimateSmoothness gives a network, which has no global L, its sharpness at the start in place of one.
// So that planning stays quick, it takes a sample of the rows, and leaves a very large network without.
func estimateSmoothness(ctx context.Context, p *problem.Problem, k *lanes.Kernels) error {
	const fewestRows, mostRows, weightsTimesRows, mostWeights = 32, 2000, 2_000_000, 4_000_000
	if p.Dimension() > mostWeights {
		return nil
	}
	longestRows := min(max(weightsTimesRows/p.Dimension(), 1), 8)
	train := &p.Data.Train
	sample := make([]int, min(train.Rows, mostRows, max(fewestRows, weightsTimesRows/p.Dimension())))
	for i := range sample {
		sample[i] = i * train.Rows / len(sample)
	}
	whole, err := sharpnessAtStart(ctx, p.OnRows(sample), k)
	if err != nil {
		return err
	}

	squaredLength := func(i int) (sum float64) {
		_, values := train.Row(i)
		for _, value := range values {
			sum += float64(value * value)
		}
		return sum
	}
	slices.SortStableFunc(sample, func(i, j int) int { return cmp.Compare(squaredLength(j), squaredLength(i)) })
	ofOneRow := whole
	for _, row := range sample[:min(len(sample), longestRows)] {
		sharpness, err := sharpnessAtStart(ctx, p.OnRows([]int{row}), k)
		if err != nil {
			return err
		}
		ofOneRow = max(ofOneRow, sharpness)
	}
	p.Record.Smoothness, p.Record.RowSmoothness = whole, ofOneRow
	return nil
}

// sharpnessAtStart is at the given start, or else at seed 1's.
func sharpnessAtStart(ctx context.Context, p *problem.Problem, k *lanes.Kernels) (float64, error) {
	start := engine.Prepare(p, k).AtStart(1)
	sharpness := make([]float64, 1)
	err := start.Sharpness(ctx, sharpness)
	return sharpness[0], err
}
