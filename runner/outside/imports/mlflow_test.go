package imports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tracker/runner/support/mistake"
)

const runID = "0123456789abcdef0123456789abcdef"

// store writes an mlruns folder of one run, with further files, and returns the folder that holds it.
func store(t *testing.T, runMeta string, more map[string]string) string {
	dir := t.TempDir()
	files := map[string]string{
		"mlruns/1/meta.yaml": "name: e\n", "mlruns/1/RUN/meta.yaml": "run_uuid: " + runID + "\nstatus: 1\n" + runMeta,
	}
	for name, text := range more {
		files[name] = text
	}
	for name, text := range files {
		path := filepath.Join(dir, strings.ReplaceAll(name, "RUN", runID))
		os.MkdirAll(filepath.Dir(path), 0o755)
		if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "DIR", filepath.ToSlash(dir))), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func readStore(t *testing.T, dir string) (*Source, error) {
	sources, err := Read(t.Context(), []string{filepath.Join(dir, "mlruns")}, Options{})
	if err != nil {
		return nil, err
	}
	return sources[0], nil
}

func TestWhatKilledJobsLeave(t *testing.T) {
	s, err := readStore(t, store(t, "", map[string]string{
		"mlruns/1/RUN/metrics/loss":      "5 2.5\n6 1.5 3 train 1a2b\n7 0.2",
		"mlruns/1/RUN/metrics/.DS_Store": "\x00\n",
		"mlruns/1/other/meta.yaml":       "",
	}))
	if err != nil {
		t.Fatal(err)
	}
	if got := showAll(s.Runs); len(got) != 1 || got[0] != "01234567 RUNNING loss 0:2.5 3:1.5" || len(s.Notes) != 1 {
		t.Errorf("got %q, with the notes %q", got, s.Notes)
	}
}

func TestDamagedFolders(t *testing.T) {
	for want, files := range map[string]map[string]string{
		`loss: line 2 is "6 high 1"`: {"mlruns/1/RUN/metrics/loss": "5 2.5 0\n6 high 1\n"},
		"meta.yaml: yaml":            {"mlruns/1/RUN/meta.yaml": "status: [\n"},
		"unknown status":             {"mlruns/1/RUN/meta.yaml": "run_id: " + runID + "\nstatus: 9\n"},
		"32 hexadecimal digits":      {"mlruns/1/RUN/meta.yaml": "run_id: x\n"},
		"has no experiment":          {"mlruns/1/meta.yaml": ""},
	} {
		if _, err := readStore(t, store(t, "", files)); !mistake.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWhereArtifactsAreFound(t *testing.T) {
	files := map[string]string{"mlartifacts/1/RUN/artifacts/served": "", "far/RUN/artifacts/far": "", "private/notes": ""}
	for uri, want := range map[string]string{
		"mlflow-artifacts:/1/RUN/artifacts": "served",
		"file://DIR/far/RUN/artifacts":      "far",
		"DIR/far/RUN/artifacts":             "far",
		"DIR/private":                       "",
		"s3://bucket/1/RUN/artifacts":       "",
	} {
		s, err := readStore(t, store(t, "artifact_uri: "+strings.ReplaceAll(uri, "RUN", runID), files))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, file := range s.files {
			got += file.path
		}
		if got != want || (len(s.Notes) == 1) != (want == "") {
			t.Errorf("%s: found %q, with the notes %q", uri, got, s.Notes)
		}
	}
}

func TestLinksAmongArtifactsAreNotFollowed(t *testing.T) {
	dir := store(t, "", map[string]string{"private": "", "mlruns/1/RUN/artifacts/a/plain": ""})
	if err := os.Symlink(filepath.Join(dir, "private"),
		filepath.Join(dir, "mlruns/1", runID, "artifacts/link")); err != nil {
		t.Skip("needs symbolic links")
	}
	if s, err := readStore(t, dir); err != nil || len(s.files) != 1 || s.files[0].path != "a/plain" {
		t.Errorf("got %+v, %v", s, err)
	}
}
