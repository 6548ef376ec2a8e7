package web

import (
	"net"
	"os"
	"testing"
)

func TestOnlyAnOpenSocketHasAUser(t *testing.T) {
	for _, addr := range []string{"127.0.0.1:0", "[::1]:0"} {
		listener, err := net.Listen("tcp", addr)
		if err != nil {
			t.Skipf("cannot listen on %s: %v", addr, err)
		}
		defer listener.Close()
		client, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		theirs := endOf(client.LocalAddr())
		ours := endOf(client.RemoteAddr())
		if uid, found := socketUser(theirs, ours); !found || uid != os.Geteuid() || !knowsUsers(listener) {
			t.Errorf("%s: user %d, found %v", addr, uid, found)
		}
		client.Close()
		if uid, found := socketUser(theirs, ours); found {
			t.Errorf("%s: a closed socket passes for user %d's", addr, uid)
		}
	}
}
