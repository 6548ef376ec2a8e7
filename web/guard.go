package web

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " +
	"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// guard decides which requests may reach the report.
type guard struct {
	host        string // as given in the address
	exposed     bool   // the server listens beyond loopback
	admitsOwner bool   // its own user and root need no token
	token       string
	cookie      string // named after the port, since a browser shares cookies between a host's ports
}

// checkHost keeps other sites from reading the report by pointing a name of their own at this machine.
func (g guard) checkHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		if !g.knows((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "This server does not answer to that host name. Use the address that it printed, "+
				"or localhost through an SSH tunnel.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

func (g guard) knows(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || g.exposed
	}
	if strings.EqualFold(host, "localhost") || host != "" && strings.EqualFold(host, g.host) {
		return true
	}
	// A machine often does not know its own domain. The token guards such requests.
	own, err := os.Hostname()
	return g.exposed && err == nil && strings.EqualFold(firstLabel(host), firstLabel(own))
}

func firstLabel(host string) string {
	label, _, _ := strings.Cut(host, ".")
	return label
}

// checkReader admits those with the token, and on loopback the server's own user. It moves the token from
// the address into a cookie, so that links copied from the address bar do not carry it.
func (g guard) checkReader(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		reader := peerOf(r)
		cookie, err := r.Cookie(g.cookie)
		switch {
		case equal(query.Get("token"), g.token):
			http.SetCookie(w, &http.Cookie{
				Name: g.cookie, Value: g.cookieFor(reader), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode,
			})
			query.Del("token")
			target := url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, "/"), RawQuery: query.Encode()}
			http.Redirect(w, r, target.String(), http.StatusSeeOther)
		case g.admitsOwner && reader.trusted,
			err == nil && equal(cookie.Value, g.cookieFor(reader)),
			equal(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "), g.token):
			next.ServeHTTP(w, r)
		default:
			// The next try is then identified afresh.
			w.Header().Set("Connection", "close")
			http.Error(w,
				"This report needs its token. Open the whole address, with the token, that the server printed when it started.",
				http.StatusUnauthorized)
		}
	})
}

// cookieFor makes a cookie that admits only this reader, since a browser also sends it to whoever serves
// on the host's other ports.
func (g guard) cookieFor(reader peer) string {
	mac := hmac.New(sha256.New, []byte(g.token))
	mac.Write([]byte(reader.name))
	return hex.EncodeToString(mac.Sum(nil))
}

func equal(given, secret string) bool { return hmac.Equal([]byte(given), []byte(secret)) }

// reachableHost is the name to print for a listener that was asked for by the given name.
func reachableHost(asked string, ip net.IP) string {
	if !ip.IsUnspecified() {
		return asked
	}
	if own, err := os.Hostname(); err == nil {
		return own
	}
	return "localhost"
}
