package web

import (
	"crypto/subtle"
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
	host    string // as given in the address
	exposed bool   // the server listens beyond loopback
	token   string
	cookie  string // named after the port, since a browser shares cookies between a host's ports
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
			http.Error(w, "This server does not answer to that host name. Use the address that it printed, or localhost through an SSH tunnel.", http.StatusForbidden)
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

// checkToken moves the printed URL's token into a cookie, so that links copied from the address bar do not carry it.
func (g guard) checkToken(next http.Handler) http.Handler {
	if !g.exposed {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		cookie, err := r.Cookie(g.cookie)
		switch {
		case g.accepts(query.Get("token")):
			http.SetCookie(w, &http.Cookie{Name: g.cookie, Value: g.token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
			query.Del("token")
			target := url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, "/"), RawQuery: query.Encode()}
			http.Redirect(w, r, target.String(), http.StatusSeeOther)
		case err == nil && g.accepts(cookie.Value), g.accepts(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")):
			next.ServeHTTP(w, r)
		default:
			http.Error(w, "This report needs its token. Open the whole address that the server printed when it started.", http.StatusUnauthorized)
		}
	})
}

func (g guard) accepts(token string) bool {
	return subtle.ConstantTimeCompare([]byte(token), []byte(g.token)) == 1
}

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
