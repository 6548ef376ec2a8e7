package web_test

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"testing"
	"time"

	"tracker/runner/support/testkit"
	"tracker/web"
	"tracker/web/browsertest"
)

//go:embed testdata/tour.js
var tourScript string

func TestPagesDrawInFirefox(t *testing.T) {
	t.Parallel()
	testkit.Program(t, "firefox-esr")
	path := stored(t, fixture{others: []string{"hard"}})
	origin, err := url.Parse(serve(t, path))
	must(t, err)
	var file bytes.Buffer
	must(t, web.Save(t.Context(), &file, path, ""))
	fmt.Fprintf(&file, `<script type="module" %s src="/tour.js"></script>`,
		regexp.MustCompile(`nonce="\w+"`).Find(file.Bytes()))

	// The first page gets a script that goes through the others. Then it is the saved report's turn.
	proxy := httputil.NewSingleHostReverseProxy(origin)
	seen, mux := make(chan string, 2), http.NewServeMux()
	mux.Handle("/", proxy)
	mux.HandleFunc("/start", func(w http.ResponseWriter, r *http.Request) {
		response, page := get(t, origin.String()+"/overview")
		w.Header().Set("Content-Security-Policy", response.Header.Get("Content-Security-Policy"))
		io.WriteString(w, page+`<script type="module" src="/tour.js"></script>`)
	})
	mux.HandleFunc("/tour.js", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		io.WriteString(w, tourScript)
	})
	mux.HandleFunc("/seen", func(w http.ResponseWriter, r *http.Request) {
		select {
		case seen <- r.FormValue("what"):
			w.Write(file.Bytes())
		default:
		}
	})
	front := httptest.NewServer(mux)
	t.Cleanup(front.Close)
	browsertest.Firefox(t, front.URL+"/start")

	const charts = "Overview 4, Summary 1, Convergence 1, Accuracy 1, Difference 2, Sensitivity 2, "
	for _, want := range []string{charts + "Runs 0, Set-up 0", charts + "Set-up 0"} {
		select {
		case got := <-seen:
			if got != want {
				t.Errorf("Firefox drew %s\nwant %s", got, want)
			}
		case <-time.After(2 * time.Minute):
			t.Fatalf("Firefox never drew %s", want)
		}
	}
}
