package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/engine"
	"tracker/runner/support/mistake"
)

// abandon drops the runs whose step could not be taken. They stay pending, and so are in no result.
func (a *activePack) abandon(failures []engine.Failure) {
	a.logHeld()
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, failure := range failures {
		at := slices.IndexFunc(a.live, func(run *liveRun) bool { return run.lane == failure.Lane })
		if at < 0 {
			continue
		}
		a.abandoned = append(a.abandoned, fmt.Sprintf("%s on %s at η = %g (run %.8s): %v",
			a.Method.Name, a.problem.Record.Name, failure.Eta, a.live[at].key, failure.Cause))
		a.live = slices.Delete(a.live, at, at+1)
	}
}

func (e *execution) reportAbandoned() error {
	const mostListed = 10
	if len(e.abandoned) == 0 {
		return nil
	}
	slices.Sort(e.abandoned)
	return mistake.Errorf("gave up on %s; the others are stored. Scale the data, or leave out these values of η:\n  %s",
		english.Plural(len(e.abandoned), "run", ""), strings.Join(e.abandoned[:min(len(e.abandoned), mostListed)], "\n  "))
}
