package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestEveryProcessorStoresTheSame runs grids with each of the commands in TRACKER_OTHER_PROCESSORS, which commas
// separate.
func TestEveryProcessorStoresTheSame(t *testing.T) {
	others := os.Getenv("TRACKER_OTHER_PROCESSORS")
	if others == "" {
		t.Skip("needs builds for other processors, which .ci/processors makes")
	}
	grids := []string{
		"testdata/processors.toml", "testdata/processors-confirmed.toml", filepath.Join(goldenFolder, "golden.toml"),
	}
	for _, grid := range grids {
		grid, err := filepath.Abs(grid)
		if err != nil {
			t.Fatal(err)
		}
		here := t.TempDir()
		tracker(t, here, "run", grid)
		want := exported(t, here).everything()
		for other := range strings.SplitSeq(others, ",") {
			t.Run(filepath.Base(grid)+" by "+other, func(t *testing.T) {
				there, words := t.TempDir(), strings.Fields(other)
				run := exec.CommandContext(t.Context(), words[0],
					append(words[1:], "run", grid, "--db", filepath.Join(there, "tracker.db"))...)
				if r := finish(t, run); r.status != 0 {
					t.Fatalf("exit status %d\n%s", r.status, r.stderr)
				}
				stored := exported(t, there)
				sameRows(t, stored.everything(), want)
				// A replay must not mind the sign of a NaN.
				var id string
				stored.each(`SELECT min(run_id) FROM iterates JOIN runs ON id = run_id WHERE outcome = 'diverged'
					AND objective IS NULL AND iteration = iterations GROUP BY problem_id`,
					func() { tracker(t, there, "replay", id) }, &id)
			})
		}
	}
}

// everything spells out the rows of the tables that hold results. Numbers have all their digits.
func (r results) everything() map[string][]string {
	tables := map[string][]string{}
	for _, table := range []string{"problems", "optima", "runs", "confirmations", "iterates", "metrics"} {
		values := make([]any, int(r.number(`SELECT count(*) FROM pragma_table_info(?)`, table)))
		targets := make([]any, len(values))
		for i := range values {
			targets[i] = &values[i]
		}
		r.each("SELECT * FROM "+table, func() { tables[table] = append(tables[table], fmt.Sprintln(values...)) }, targets...)
		slices.Sort(tables[table])
	}
	return tables
}

func sameRows(t *testing.T, got, want map[string][]string) {
	for table, rows := range want {
		if len(got[table]) != len(rows) {
			t.Errorf("%s has %d rows, want %d", table, len(got[table]), len(rows))
			continue
		}
		for i, row := range rows {
			if got[table][i] != row {
				t.Errorf("%s has\n%swant\n%s", table, got[table][i], row)
				break
			}
		}
	}
}
