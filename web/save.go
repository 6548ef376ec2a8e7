package web

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"io"
	"strings"

	"tracker/templates"
)

// Save writes an experiment's report as one HTML file that needs no server and no network.
// An empty name stands for the newest experiment.
func Save(ctx context.Context, w io.Writer, database, experiment string) error {
	s := &source{path: database}
	defer s.close()
	found, err := s.current(ctx)
	if err != nil {
		return err
	}
	pages, err := newArchive(ctx, found, experiment)
	if err != nil {
		return err
	}
	file := templates.File{Archive: pages, Nonce: rand.Text(), Modules: map[string]string{}}
	for _, name := range templates.Styles {
		file.Style += string(asset("assets/css/" + name))
	}
	for _, name := range []string{"NOTICE", "LICENSE", "LICENSE-d3"} {
		file.Licences += string(asset("assets/echarts/"+name)) + "\n"
	}
	file.ECharts = scriptURL(string(asset("assets/echarts/echarts.min.js")))
	// A module that is a data URL has no folder, so its imports go by name, through an import map.
	for _, name := range scripts() {
		file.Modules[name] = scriptURL(strings.ReplaceAll(string(asset("assets/js/"+name)), `from "./`, `from "`))
	}
	return templates.Saved(file).Render(ctx, w)
}

func scriptURL(script string) string {
	return "data:text/javascript;charset=utf-8;base64," + base64.StdEncoding.EncodeToString([]byte(script))
}
