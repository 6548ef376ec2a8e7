package chart

import (
	"image"
	"image/color"
	"strconv"
	"strings"

	"tracker/web/report"
)

// Thumbnail draws a few heatmaps side by side, without labels; strips only where there is nothing else.
func Thumbnail(h *report.Heatmaps, dark bool) image.Image {
	const side, gap, most = 144, 8, 3
	var panels []*report.Panel
	for _, strips := range []bool{false, true} {
		for i := range h.Panels {
			if panel := &h.Panels[i]; panel.Strip == strips && len(panels) < most {
				panels = append(panels, panel)
			}
		}
	}
	plain := map[report.State]string{}
	for _, swatch := range h.Scale.Swatches {
		plain[swatch.State] = swatch.Light
		if dark {
			plain[swatch.State] = swatch.Dark
		}
	}
	picture := image.NewNRGBA(image.Rect(0, 0, most*(side+gap)-gap, side))
	for i, panel := range panels {
		width := (picture.Rect.Dx()+gap)/len(panels) - gap
		left := i * (width + gap)
		columns, rows := len(panel.X.Labels), max(len(panel.Y.Labels), 1)
		for _, cell := range panel.Cells {
			hex := cell.Colour
			if hex == "" {
				hex = plain[cell.State]
			}
			rgb, _ := strconv.ParseUint(strings.TrimPrefix(hex, "#"), 16, 32)
			for y := cell.Row * side / rows; y < (cell.Row+1)*side/rows; y++ {
				for x := cell.Column * width / columns; x < (cell.Column+1)*width/columns; x++ {
					picture.SetNRGBA(left+x, side-1-y, color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 255})
				}
			}
		}
	}
	return picture
}
