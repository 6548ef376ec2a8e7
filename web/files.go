package web

import (
	"encoding/json"
	"image/png"
	"io"
	"mime"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"tracker/web/chart"
	"tracker/web/figure"
	"tracker/web/report"
)

var contentTypes = map[string]string{
	"csv":  "text/csv; charset=utf-8",
	"json": "application/json",
	"tex":  "application/x-tex",
	"toml": "application/toml",
	"pdf":  "application/pdf",
	"png":  "image/png",
	"svg":  "image/svg+xml",
}

// tableFormats names the formats of a ranking, by extension.
var tableFormats = map[string]string{"csv": "csv", "json": "json", "tex": "latex"}

// download writes the numbers or the figure of a chart, for a path such as /download/heatmap.csv.
func download(r *request, header http.Header, w io.Writer) error {
	name := path.Base(r.Path)
	kind, format, _ := strings.Cut(name, ".")
	err := r.findExperiment(r.View)
	switch {
	case err != nil:
	case (kind == "answer" || kind == "summary") && tableFormats[format] != "":
		err = writeTable(r, kind, report.Layout{Format: tableFormats[format]}, w)
	case format == "csv":
		err = writeCSV(r, kind, w)
	case slices.Contains(figure.Kinds, kind) && slices.Contains(figure.Formats, format):
		var drawn figure.Drawn
		drawn, err = figure.Draw(r.ctx, r.report, figure.OfView(kind, name, r.View))
		w.Write(drawn.Image)
	case slices.Contains(figure.Kinds, kind) && format == "toml":
		_, err = io.WriteString(w, figure.OfView(kind, kind+".pdf", r.View).Table())
	default:
		err = errNoPage
	}
	if err != nil {
		return err
	}
	header.Set("Content-Type", contentTypes[format])
	name = r.Experiment.Name + "-" + name
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name}))
	header.Set("File-Name", url.PathEscape(name)) // for the page's script, which would have to parse the other
	return nil
}

// writeTable writes what tracker rank would.
func writeTable(r *request, kind string, layout report.Layout, w io.Writer) error {
	view := r.View
	view.Problem = r.Outline.ProblemName
	ranking, err := report.Rank(r.ctx, r.database, view)
	if err != nil {
		return err
	}
	if kind == "summary" {
		return ranking.WriteSummary(w, io.Discard, layout)
	}
	return ranking.Write(w, io.Discard, layout)
}

func writeCSV(r *request, kind string, w io.Writer) (err error) {
	var numbers interface{ WriteCSV(io.Writer) error }
	switch kind {
	case "runs":
		return r.report.RunsCSV(r.ctx, r.View, w)
	case "accuracy":
		numbers, err = r.report.Accuracy(r.ctx, r.View)
	case "profile":
		numbers, err = r.report.Profile(r.ctx, r.View)
	case "heatmap":
		numbers, err = r.report.Heatmaps(r.ctx, r.View)
	case "difference":
		numbers, err = r.report.Difference(r.ctx, r.View)
	case "convergence":
		numbers, err = r.report.Convergence(r.ctx, r.View)
	case "sensitivity":
		numbers, err = r.report.Sensitivity(r.ctx, r.View)
	default:
		err = errNoPage
	}
	if err != nil {
		return err
	}
	return numbers.WriteCSV(w)
}

func meanSquare(r *request, header http.Header, w io.Writer) error {
	theory, err := r.report.MeanSquare(r.ctx, r.View)
	if err != nil {
		theory = &report.Theory{Notes: []string{"The mean-square boundary is left out: " + err.Error()}}
	}
	header.Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(chart.NewTheory(theory))
}

func thumbnail(r *request, header http.Header, w io.Writer) error {
	r.View.NoTheory = true
	heatmaps, err := r.report.Heatmaps(r.ctx, r.View)
	if err != nil {
		// An experiment with nothing to draw keeps an empty frame.
		heatmaps = &report.Heatmaps{}
	} else if r.query.Has("version") {
		// Drawing one reads all of an experiment's runs.
		header.Set("Cache-Control", "private, max-age=86400")
	}
	header.Set("Content-Type", contentTypes["png"])
	return png.Encode(w, chart.Thumbnail(heatmaps, r.query.Has("dark")))
}
