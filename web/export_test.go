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

// HideUsers makes this system one that does not say whose a socket is.
func HideUsers(t *testing.T) {
	real := findUser
	findUser = func(_, _ netip.AddrPort) (int, bool) { return 0, false }
	t.Cleanup(func() { findUser = real })
}
