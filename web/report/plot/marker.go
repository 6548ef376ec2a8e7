package plot

import (
	"fmt"
	"math"
	"strings"

	"tracker/web/report/lists"
)

// Marker is a shape that tells a line from others without colour. The zero Marker is none.
type Marker int

const (
	Circle Marker = iota + 1
	Square
	Triangle
	Diamond
	DownTriangle
	Plus
	Cross
	Star
	LeftTriangle
	RightTriangle
	Hourglass

	MarkerCount = int(Hourglass)
)

// Outline is the marker's corners around {0, 0}, with y upwards. All look about as large as a circle of radius 1.
func (m Marker) Outline() [][2]float64 {
	switch m {
	case Circle:
		return polygon(20, 0, 1)
	case Square:
		return polygon(4, 45, 1.25)
	case Triangle:
		return polygon(3, 0, 1.4)
	case Diamond:
		return polygon(4, 0, 1.3)
	case DownTriangle:
		return polygon(3, 180, 1.4)
	case Plus:
		return cross(0)
	case Cross:
		return cross(45)
	case Star:
		return polygon(10, 0, 1.55, 0.65)
	case LeftTriangle:
		return polygon(3, 270, 1.4)
	case RightTriangle:
		return polygon(3, 90, 1.4)
	case Hourglass:
		return [][2]float64{{-1, 1.15}, {1, 1.15}, {0.15, 0}, {1, -1.15}, {-1, -1.15}, {-0.15, 0}}
	}
	return nil
}

// corner is at a distance, so many degrees clockwise from straight up.
func corner(degrees, radius float64) [2]float64 {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return [2]float64{radius * sin, radius * cos}
}

// polygon has evenly spaced corners, which take the radii in turn.
func polygon(count int, degrees float64, radii ...float64) (corners [][2]float64) {
	for i := range count {
		corners = append(corners, corner(degrees+360*float64(i)/float64(count), radii[i%len(radii)]))
	}
	return corners
}

func cross(degrees float64) (corners [][2]float64) {
	for arm := range 4 {
		along := degrees + 90*float64(arm)
		corners = append(corners, corner(along-16, 1.35), corner(along+16, 1.35), corner(along+45, 0.53))
	}
	return corners
}

// Path is the outline as SVG has it, at a radius.
func (m Marker) Path(radius float64) string {
	if m == 0 {
		return ""
	}
	corners := lists.Map(m.Outline(), func(c [2]float64) string {
		return fmt.Sprintf("%.2f %.2f", radius*c[0], -radius*c[1])
	})
	return "M" + strings.Join(corners, "L") + "Z"
}
