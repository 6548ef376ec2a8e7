package web

import (
	"net/netip"
	"os"
	"runtime"
	"testing"
)

// Tests of pages come without the token, as the server's own user does on Linux.
func init() {
	if runtime.GOOS != "linux" {
		findUser = func(_, _ netip.AddrPort) (int, bool) { return os.Geteuid(), true }
	}
}

// Most tests of a saved report need few of its views.
func init() { mostCombinations = 40 }

// LimitSaving sets mostCombinations and runsPerStage. A test must restore them before it becomes parallel.
func LimitSaving(combinations int, runs int64) (restore func()) {
	usualCombinations, usualRuns := mostCombinations, runsPerStage
	mostCombinations, runsPerStage = combinations, runs
	return func() { mostCombinations, runsPerStage = usualCombinations, usualRuns }
}

// HideUsers makes this system one that does not say whose a socket is.
func HideUsers(t *testing.T) {
	real := findUser
	findUser = func(_, _ netip.AddrPort) (int, bool) { return 0, false }
	t.Cleanup(func() { findUser = real })
}
