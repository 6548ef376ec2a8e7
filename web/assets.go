package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io/fs"
	"net/http"
	"sync"
)

//go:embed assets
var assets embed.FS

// assetRoot changes with the assets' content, so browsers may keep them for ever.
var assetRoot = sync.OnceValue(func() string {
	hash := sha256.New()
	paths, _ := fs.Glob(assets, "assets/*/*")
	for _, path := range paths {
		hash.Write(asset(path))
	}
	return "/assets/" + hex.EncodeToString(hash.Sum(nil)[:6])
})

// scripts names the page's modules.
var scripts = sync.OnceValue(func() (names []string) {
	entries, _ := assets.ReadDir("assets/js")
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
})

// asset reads an embedded file that is known to exist.
func asset(path string) []byte {
	content, err := assets.ReadFile(path)
	if err != nil {
		panic(err)
	}
	return content
}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	http.ServeFileFS(w, r, assets, "assets/"+r.PathValue("folder")+"/"+r.PathValue("file"))
}
