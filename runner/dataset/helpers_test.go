package dataset

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tracker/runner/support/mistake"
)

func save(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func load(t testing.TB, s Source) *Dataset {
	t.Helper()
	d, err := Load(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func wantRefusal(t *testing.T, s Source, words string) {
	t.Helper()
	if _, err := Load(t.Context(), s); !mistake.Is(err) || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want a mistake with %q", err, words)
	}
}

func wantNote(t *testing.T, d *Dataset, words string) {
	t.Helper()
	if notes := strings.Join(d.Notes, "\n"); !strings.Contains(notes, words) {
		t.Errorf("no note has %q:\n%s", words, notes)
	}
}

// written gives each row's entries, then its label.
func written(e *Examples) (rows [][]float64) {
	for i := range e.Rows {
		row := make([]float64, e.Columns)
		e.each(i, func(j int, value float64) { row[j] = value })
		rows = append(rows, append(row, e.Labels[i]))
	}
	return rows
}

func wantRows(t *testing.T, e *Examples, want [][]float64) {
	t.Helper()
	if diff := cmp.Diff(want, written(e), cmpopts.EquateApprox(1e-15, 0)); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
}
