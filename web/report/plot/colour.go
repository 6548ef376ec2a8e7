package plot

import (
	"fmt"
	"math"
)

// RGB is red, green and blue, each from 0 to 255.
type RGB [3]float64

// ParseColour reads "#rrggbb".
func ParseColour(text string) RGB {
	var red, green, blue uint8
	fmt.Sscanf(text, "#%02x%02x%02x", &red, &green, &blue)
	return RGB{float64(red), float64(green), float64(blue)}
}

func (c RGB) String() string {
	return fmt.Sprintf("#%02x%02x%02x", uint8(math.Round(c[0])), uint8(math.Round(c[1])), uint8(math.Round(c[2])))
}
