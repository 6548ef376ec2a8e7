package ingest

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
)

func artifactRequest(method, owner, name string, body io.Reader) *http.Request {
	r := httptest.NewRequest(method, artifactsRoute+"/"+owner+"/"+url.PathEscape(name), body)
	r.Header.Set("Authorization", "Bearer "+testToken)
	return r
}

// files lists all that is beside the database, but for the database itself.
func (c client) files() (paths []string) {
	filepath.WalkDir(filepath.Dir(c.database.Path()), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), "tracker.db") {
			paths = append(paths, path)
		}
		return err
	})
	return paths
}

func TestAnArtifactOfAnyNameStaysInItsFolderAndIsNeverRendered(t *testing.T) {
	c := newClient(t)
	id := c.start("0", "")
	names := []string{"page.html", `..\..\x`, `C:\x`, "a/b/\"c\"\r\n.svg", "NUL", "~", strings.Repeat("é", 900)}
	for _, name := range names {
		equal(t, name, c.send(artifactRequest("PUT", id, name, strings.NewReader("<script>"+name))).status, http.StatusOK)
		w := httptest.NewRecorder()
		c.handler.ServeHTTP(w, artifactRequest("GET", id, name, nil))
		kind, _, _ := strings.Cut(w.Header().Get("Content-Disposition"), ";")
		equal(t, name, []string{
			w.Body.String(), kind, w.Header().Get("Content-Type"), w.Header().Get("X-Content-Type-Options"),
		},
			[]string{"<script>" + name, "attachment", "application/octet-stream", "nosniff"})
	}
	equal(t, "files", len(c.files()), len(names))
	for _, path := range c.files() {
		equal(t, "folder", filepath.Dir(path), c.database.ArtifactFolder())
	}
	c.send(artifactRequest("DELETE", id, "a", nil))
	equal(t, "files once a folder is deleted", len(c.files()), len(names)-1)
}

func TestARefusedUploadLeavesNothing(t *testing.T) {
	c := newClient(t)
	id := c.start("0", "")
	put := func(owner, name string) *http.Request {
		return artifactRequest("PUT", owner, name, strings.NewReader("new"))
	}
	c.send(artifactRequest("PUT", id, "a/b", strings.NewReader("old")))
	before := c.files()
	tokenless, huge := put(id, "x"), put(id, "x")
	tokenless.Header.Del("Authorization")
	huge.ContentLength = maxArtifact + 1
	cutShort := io.MultiReader(strings.NewReader("ne"), iotest.ErrReader(io.ErrUnexpectedEOF))
	for name, test := range map[string]struct {
		*http.Request
		status int
	}{
		"no token":         {tokenless, 401},
		"over the limit":   {huge, 413},
		"no such run":      {put(strings.Repeat("0", 32), "x"), 404},
		"upwards":          {put(id, "../../x"), 400},
		"from the root":    {put(id, "/x"), 400},
		"no name":          {put(id, ""), 400},
		"onto a folder":    {put(id, "a"), 400},
		"inside a file":    {put(id, "a/b/c"), 400},
		"cut short":        {artifactRequest("PUT", id, "a/b", cutShort), 500},
		"a folder's bytes": {artifactRequest("GET", id, "a", nil), 404},
	} {
		if a := c.send(test.Request); a.status != test.status || a.Message == "" {
			t.Errorf("%s: got %d %q, want %d", name, a.status, a.Message, test.status)
		}
	}
	equal(t, "files", c.files(), before)
}
