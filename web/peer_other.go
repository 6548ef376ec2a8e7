//go:build !linux

package web

import "net/netip"

// socketUser finds nobody, so every reader needs the token.
func socketUser(local, remote netip.AddrPort) (uid int, found bool) { return 0, false }
