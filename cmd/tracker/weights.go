package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"tracker/db/export"
	"tracker/runner"
	"tracker/runner/problem"
	"tracker/runner/support/mistake"
	"tracker/runner/support/sheet"
)

func isArchive(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npz") }

func writeWeights(ctx context.Context, path string, replayed *runner.Replayed) error {
	if replayed.Weights == nil {
		return mistake.Errorf("the replay ended at another iteration than the record, so it lacks the run's last weights")
	}
	write := writeWeightTable
	if isArchive(path) {
		write = export.Weights
	}
	var content bytes.Buffer
	if err := write(ctx, &content, replayed.Problem, replayed.Weights); err != nil {
		return err
	}
	return saveFile(path, "weights", content.Bytes())
}

func writeWeightTable(_ context.Context, out io.Writer, p *problem.Problem, x []float64) error {
	names, weights := p.OriginalWeights(x)
	rows := [][]string{{"name", "weight"}}
	for j, weight := range weights {
		rows = append(rows, []string{sheet.Text(names[j]), strconv.FormatFloat(weight, 'g', -1, 64)})
	}
	return csv.NewWriter(out).WriteAll(rows)
}
