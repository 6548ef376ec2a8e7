package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestOwnMethod adds the manual's file to the project, with no other edit.
func TestOwnMethod(t *testing.T) {
	const page = "docs/own-method.md"
	dir := t.TempDir()
	root, _ := filepath.Abs(projectRoot)
	overlay, _ := json.Marshal(map[string]any{"Replace": map[string]string{
		filepath.Join(root, "runner/method/loopless.go"): filepath.Join(dir, "loopless.go"),
	}})
	writeFile(t, dir, "overlay.json", string(overlay))
	writeFile(t, dir, "loopless.toml", codeBlocks(t, page, "toml")[0])
	goTool := func(verb string, args ...string) string {
		t.Helper()
		cmd := exec.Command("go", append([]string{verb, "-overlay", filepath.Join(dir, "overlay.json")}, args...)...)
		cmd.Dir = root
		output, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("go %s: %v\n%s", verb, err, output)
		}
		return string(output)
	}
	runWith := func(source string) result {
		t.Helper()
		writeFile(t, dir, "loopless.go", source)
		program := filepath.Join(dir, "own.exe")
		goTool("build", "-o", program, "./cmd/tracker")
		cmd := exec.Command(program, "run", "loopless.toml", "--db", "tracker.db")
		cmd.Dir = dir
		return finish(t, cmd)
	}

	source := codeBlocks(t, page, "go")[0]
	if first := runWith(source); !strings.Contains(first.stdout, "refresh = ") {
		t.Fatalf("the answer lacks the method's parameter:\n%s%s", first.stdout, first.stderr)
	}
	if got := exported(t, dir).number(`SELECT count(DISTINCT settings ->> 'refresh') FROM runs WHERE method = 'l-svrg' AND outcome = 'converged'`); got != 2 {
		t.Errorf("it converges for %v of 2 values of its parameter", got)
	}
	// Its epochs are random, so the steps that fit in the budget differ by seed.
	if got := exported(t, dir).number(`SELECT max(passes) FROM runs`); got > 150 {
		t.Fatalf("a run took %v passes of a budget of 150", got)
	}
	if output := goTool("test", "-vet=off", "-v", "-run", "Conformance/l-svrg", "./runner/engine"); !strings.Contains(output, "PASS: TestConformanceBitsAreItsOwn/l-svrg/sparse") {
		t.Errorf("the conformance suite did not cover it:\n%s", output)
	}

	edited := runWith(strings.Replace(source, "x, s.Eta))", "x, s.Eta*(1+1e-12)))", 1))
	if !strings.Contains(edited.stderr, "Computed 30 runs") {
		t.Errorf("an edit to the rule should make its 30 runs new, and no others:\n%s", edited.stderr)
	}
}
