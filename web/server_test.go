package web_test

import (
	"fmt"
	"net"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"strings"
	"testing"

	"tracker/runner/support/mistake"
	"tracker/web"
)

func statusOf(t *testing.T, client *http.Client, address string, header ...string) int {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, address, nil)
	must(t, err)
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := client.Do(request)
	must(t, err)
	response.Body.Close()
	if !strings.Contains(response.Header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("%s has no Content-Security-Policy", address)
	}
	return response.StatusCode
}

func TestHostHeader(t *testing.T) {
	origin := serve(t, databasePath(t))
	for host, want := range map[string]int{
		"localhost": 200, "LOCALHOST:9999": 200, "127.0.0.1:1": 200, "[::1]:8080": 200, "[::1]": 200,
		"example.com": 403, "localhost.example.com:8080": 403, "127.0.0.1.example.com": 403, "192.0.2.1:8080": 403,
	} {
		for _, path := range []string{"/", "/changes", "/assets/0/js/main.js"} {
			if got := statusOf(t, http.DefaultClient, origin+path, "Host", host); got != want {
				t.Errorf("%s with Host %s: status %d, want %d", path, host, got, want)
			}
		}
	}
}

func TestBeyondLoopbackNeedsTheToken(t *testing.T) {
	server := listen(t, web.Config{Database: stored(t, fixture{}), Addr: "0.0.0.0:0"})
	printed, err := url.Parse(server.URL)
	must(t, err)
	if len(server.Token) < 20 || printed.Query().Get("token") != server.Token {
		t.Fatalf("the address %s lacks the token %q", server.URL, server.Token)
	}
	origin := "http://127.0.0.1:" + printed.Port()
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	for _, path := range []string{
		"/", "/overview", "/changes", "/download/runs.csv", "/thumbnail.png", "/?token=", "/?token=wrong",
	} {
		if got := statusOf(t, browser, origin+path); got != 401 {
			t.Errorf("%s without the token: status %d", path, got)
		}
	}
	if got := statusOf(t, http.DefaultClient, origin, "Authorization", "Bearer "+server.Token); got != 200 {
		t.Errorf("with a bearer token: status %d", got)
	}
	if got := statusOf(t, http.DefaultClient, origin, "Authorization", "Bearer "+server.Token,
		"Host", "example.com"); got != 403 {
		t.Errorf("with the token and a foreign host: status %d", got)
	}
	response, err := browser.Get(origin + "/overview?colour=gap&token=" + server.Token)
	must(t, err)
	response.Body.Close()
	if landed := response.Request.URL.RequestURI(); response.StatusCode != 200 || landed != "/overview?colour=gap" {
		t.Errorf("the printed address led to %s with status %d", landed, response.StatusCode)
	}
	if got := statusOf(t, browser, origin+"/runs"); got != 200 {
		t.Errorf("with the cookie: status %d", got)
	}
}

func TestWhereUsersCannotBeToldApartTheAddressHasTheToken(t *testing.T) {
	web.HideUsers(t)
	server := listen(t, web.Config{Database: stored(t, fixture{}), Addr: "127.0.0.1:0"})
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	for _, visit := range []struct {
		address string
		want    int
	}{{server.Origin, 401}, {server.URL, 200}, {server.Origin, 200}} {
		if got := statusOf(t, browser, visit.address); got != visit.want {
			t.Errorf("%s: status %d, want %d", visit.address, got, visit.want)
		}
	}
}

func TestATakenPort(t *testing.T) {
	// Whether this or another program holds the default port, it is taken.
	if holder, err := net.Listen("tcp", web.DefaultAddr); err == nil {
		defer holder.Close()
	}
	server := listen(t, web.Config{Database: databasePath(t)})
	if strings.HasSuffix(server.Origin, web.DefaultAddr) || statusOf(t, http.DefaultClient, server.URL) != 200 {
		t.Errorf("not serving on a free port: %s", server.URL)
	}
	for _, addr := range []string{strings.TrimPrefix(server.Origin, "http://"), "8080"} {
		if _, err := web.Listen(web.Config{Addr: addr}); !mistake.Is(err) {
			t.Errorf("--addr %s: %v, want a mistake", addr, err)
		}
	}
}

func TestIngestGetsItsPaths(t *testing.T) {
	echo := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.URL.Path) })
	server := listen(t, web.Config{Database: databasePath(t), Addr: "127.0.0.1:0", Ingest: echo})
	const path = "/api/2.0/mlflow/runs/get"
	if _, body := get(t, server.Origin+path); body != path {
		t.Errorf("got %q", body)
	}
	if got := statusOf(t, http.DefaultClient, server.Origin+path, "Host", "example.com"); got != 403 {
		t.Errorf("with a foreign host: status %d", got)
	}
}

func TestTheDatabaseComesAndGoes(t *testing.T) {
	path := databasePath(t)
	origin := serve(t, path)
	states := map[string]bool{}
	expect := func(text string) {
		t.Helper()
		if response, body := get(t, origin); response.StatusCode != 200 || !strings.Contains(body, text) {
			t.Fatalf("status %d, without %q:\n%s", response.StatusCode, text, body)
		}
		_, state := get(t, origin+"/changes")
		states[state] = true
	}
	expect("tracker run grid.toml")
	if _, err := os.Stat(path); err == nil {
		t.Fatal("serving made a database")
	}
	fixture{name: "before"}.store(t, path)
	expect("before")
	if os.Remove(path) != nil {
		t.Skip("this system does not remove open files")
	}
	os.Remove(path + "-wal")
	os.Remove(path + "-shm")
	fixture{name: "after"}.store(t, path)
	expect("after")
	if len(states) != 3 {
		t.Errorf("open pages would miss a change: %v", states)
	}
}

func TestWrongAddressesAreExplained(t *testing.T) {
	origin := serve(t, stored(t, fixture{}))
	for _, c := range []struct {
		path   string
		status int
		text   string
	}{
		{"/nowhere", 404, "no page"},
		{"/overview?experiment=other", 404, "other"},
		{"/overview?problem=other", 404, "other"},
		{"/overview?from=soon", 400, "expected a number"},
		{"/overview?pin=x", 400, "such as 1.17"},
		{"/runs/99999", 404, "99999"},
		{"/runs?filter=etta>1", 200, "etta"},
		{"/overview?tolerance=0", 400, "own tolerance"},
		{"/overview?rank=odd", 200, "No run on this problem has a value of odd"},
		{"/download/heatmap.json", 404, "no page"},
		{"/download/heatmap.doc", 404, "no page"},
	} {
		if response, body := get(t, origin+c.path); response.StatusCode != c.status || !strings.Contains(body, c.text) {
			t.Errorf("%s: status %d, want %d and %q", c.path, response.StatusCode, c.status, c.text)
		}
	}
}

func TestDownloads(t *testing.T) {
	origin := serve(t, stored(t, fixture{problem: "=1+1"}))
	for file, text := range map[string]string{
		"answer.csv": "sppam", "heatmap.csv": "sppam", "difference.csv": "eta", "convergence.csv": "sppam", "sensitivity.csv": "sppam", "runs.csv": "sppam",
		"answer.json": `"method": "sppam"`, "answer.tex": `\toprule`, "summary.csv": "mean_rank", "summary.json": "mean_rank", "summary.tex": "mean rank",
		"accuracy.csv": "sppam,1e-06,1,", "profile.csv": "sppam,1,1,1", "accuracy.pdf": "%PDF", "profile.svg": "<svg",
		"heatmap.pdf": "%PDF", "difference.pdf": "%PDF", "convergence.svg": "<svg", "sensitivity.png": "\x89PNG",
	} {
		response, body := get(t, origin+"/download/"+file)
		if response.StatusCode != 200 || !strings.Contains(body, text) ||
			response.Header.Get("Content-Disposition") != "attachment; filename=trial-"+file {
			t.Errorf("%s: status %d, %v\n%.200s", file, response.StatusCode, response.Header, body)
		}
		if strings.HasSuffix(file, ".csv") && (strings.Contains(body, "\n=") || strings.Contains(body, ",=")) {
			t.Errorf("%s holds a formula", file)
		}
	}
}
