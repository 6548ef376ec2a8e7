package chart

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"strconv"
	"strings"

	"tracker/web/report"
)

// Thumbnail draws the first few heatmaps side by side, without labels. Where all are strips, it stacks them.
func Thumbnail(h *report.Heatmaps, dark bool) image.Image {
	const width, height, gap = 448, 144, 6
	var planes, strips []*report.Panel
	for i := range h.Panels {
		if panel := &h.Panels[i]; panel.Strip {
			strips = append(strips, panel)
		} else {
			planes = append(planes, panel)
		}
	}
	panels := planes
	across := min(len(planes), 3)
	down := 1
	if len(planes) == 0 {
		panels = strips
		across = 1
		down = min(len(strips), 6)
	}
	plain := map[report.State]string{}
	for _, swatch := range h.Scale.Swatches {
		plain[swatch.State] = swatch.Light
		if dark {
			plain[swatch.State] = swatch.Dark
		}
	}
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	for i, panel := range panels[:across*down] {
		size := image.Pt((width+gap)/across-gap, (height+gap)/down-gap)
		corner := image.Pt(i%across*(size.X+gap), i/across*(size.Y+gap))
		columns := len(panel.X.Labels)
		rows := max(len(panel.Y.Labels), 1)
		for _, cell := range panel.Cells {
			rgb, _ := strconv.ParseUint(strings.TrimPrefix(cmp.Or(cell.Colour, plain[cell.State]), "#"), 16, 32)
			fill := image.NewUniform(color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 255})
			rect := image.Rect(cell.Column*size.X/columns, (rows-cell.Row)*size.Y/rows,
				(cell.Column+1)*size.X/columns, (rows-cell.Row-1)*size.Y/rows)
			draw.Draw(picture, rect.Add(corner), fill, image.Point{}, draw.Src)
		}
	}
	return picture
}
