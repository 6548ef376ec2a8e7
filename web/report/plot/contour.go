package plot

import "math"

// meshSize is the number of steps across a panel in which a contour is sought.
const meshSize = 110

// Contour traces the edge of a region over a panel by marching squares, in units of cells.
func Contour(inside func(column, row float64) bool, columns, rows int) [][][2]float64 {
	height := meshSize
	if rows == 1 {
		height = 1
	}
	type node struct{ i, j int }
	place := func(n node) [2]float64 {
		return [2]float64{float64(n.i*columns)/meshSize - 0.5, float64(n.j*rows)/float64(height) - 0.5}
	}
	in := make([][meshSize + 1]bool, height+1)
	for j := range in {
		for i := range in[j] {
			p := place(node{i, j})
			in[j][i] = inside(p[0], p[1])
		}
	}

	// A side is two neighbouring nodes. Each that the edge crosses leads to the next, with the inside on the left.
	type side struct{ inner, outer node }
	next := map[side]side{}
	entered := map[side]bool{}
	var sides []side
	for j := range height {
		for i := range meshSize {
			corners := [4]node{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}}
			isIn := func(k int) bool { return in[corners[k%4].j][corners[k%4].i] }
			for k := range 4 {
				if !isIn(k) || isIn(k+1) {
					continue
				}
				last := k + 1
				for !isIn(last + 1) {
					last++
				}
				from := side{corners[k], corners[(k+1)%4]}
				to := side{corners[(last+1)%4], corners[last%4]}
				next[from] = to
				entered[to] = true
				sides = append(sides, from)
			}
		}
	}
	crossing := func(s side) [2]float64 {
		inner, outer := place(s.inner), place(s.outer)
		for range 12 {
			if middle := [2]float64{(inner[0] + outer[0]) / 2, (inner[1] + outer[1]) / 2}; inside(middle[0], middle[1]) {
				inner = middle
			} else {
				outer = middle
			}
		}
		return [2]float64{math.Round(inner[0]*1000) / 1000, math.Round(inner[1]*1000) / 1000}
	}

	lines := [][][2]float64{}
	// Lines that start at the panel's border come first; what is left is closed loops.
	for _, loops := range []bool{false, true} {
		for _, s := range sides {
			if _, unused := next[s]; !unused || entered[s] != loops {
				continue
			}
			line := [][2]float64{crossing(s)}
			for to, ok := next[s]; ok; to, ok = next[s] {
				delete(next, s)
				s = to
				line = append(line, crossing(to))
			}
			lines = append(lines, line)
		}
	}
	return lines
}
