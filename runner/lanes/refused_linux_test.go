package lanes

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"tracker/runner/lanes/program"
)

// A process cannot take back its refusal of executable memory, so the test starts one for it.
func TestProgramsAreInterpretedWhereExecutableMemoryIsRefused(t *testing.T) {
	const inChild = "TRACKER_TEST_REFUSE_EXECUTABLE_MEMORY"
	if os.Getenv(inChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=2m", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), inChild+"=1")
		output, err := child.CombinedOutput()
		if err != nil {
			t.Fatalf("%v:\n%s", err, output)
		} else if strings.Contains(string(output), "--- SKIP") {
			t.Skipf("%s", output)
		}
		return
	}
	if err := unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0); err != nil {
		t.Skip("refusing executable memory needs Linux 6.3:", err)
	}
	refused = true
	step := shape{3, 8, 8, opsBefore(program.Cos, program.Total), []program.Value{program.Gradient, program.One}}.draw(0)
	forEveryPack(t, func(p *pack) {
		trySteps(p, step)
		p.newTrial(shrinking(1), false).tryLazyUpdate(program.LazyUpdateOf(shrinking(1).Program), stateColumns)
	})
}
