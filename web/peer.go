package web

import (
	"context"
	"net"
	"net/http"
	"net/netip"
	"os"
	"strconv"
	"sync"
)

// peer is whoever is at the other end of a connection.
type peer struct {
	name    string // a user of this machine or, failing that, an address
	trusted bool   // the server's own user or root, who could read the database anyway
}

// findUser is a variable so that tests can stand in for another system.
var findUser = socketUser

func identify(conn net.Conn) peer {
	theirs := endOf(conn.RemoteAddr())
	ours := endOf(conn.LocalAddr())
	uid, found := findUser(theirs, ours)
	switch {
	case found:
		return peer{name: "user " + strconv.Itoa(uid), trusted: uid == 0 || uid == os.Geteuid()}
	case theirs.Addr().IsLoopback():
		return peer{name: "loopback"}
	}
	return peer{name: theirs.Addr().String()}
}

// knowsUsers reports whether this system says whose a socket is, by asking about the server's own.
func knowsUsers(listener net.Listener) bool {
	own := endOf(listener.Addr())
	anywhere := netip.IPv4Unspecified()
	if own.Addr().Is6() {
		anywhere = netip.IPv6Unspecified()
	}
	uid, found := findUser(own, netip.AddrPortFrom(anywhere, 0))
	return found && uid == os.Geteuid()
}

func endOf(addr net.Addr) netip.AddrPort {
	end := addr.(*net.TCPAddr).AddrPort()
	return netip.AddrPortFrom(end.Addr().Unmap().WithZone(""), end.Port())
}

type peerKey struct{}

// withPeer lets peerOf identify a connection's peer, once, and not in the loop that accepts the others.
func withPeer(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, sync.OnceValue(func() peer { return identify(conn) }))
}

func peerOf(r *http.Request) peer { return r.Context().Value(peerKey{}).(func() peer)() }
