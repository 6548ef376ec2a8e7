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

// SaveCombinations lets a saved report hold so many views that are several choices away.
func SaveCombinations(t *testing.T, count int) {
	usual := mostCombinations
	mostCombinations = count
	t.Cleanup(func() { mostCombinations = usual })
}

// HideUsers makes this system one that does not say whose a socket is.
func HideUsers(t *testing.T) {
	real := findUser
	findUser = func(_, _ netip.AddrPort) (int, bool) { return 0, false }
	t.Cleanup(func() { findUser = real })
}
