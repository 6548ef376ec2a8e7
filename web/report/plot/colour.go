package plot

import (
	"fmt"
	"math"
)

// Rgb is red, green and blue, each from 0 to 255.
type Rgb [3]float64

func ParseColour(text string) Rgb {
	var red, green, blue uint8
	fmt.Sscanf(text, "#%02x%02x%02x", &red, &green, &blue)
	return Rgb{float64(red), float64(green), float64(blue)}
}

func (c Rgb) String() string {
	return fmt.Sprintf("#%02x%02x%02x", uint8(math.Round(c[0])), uint8(math.Round(c[1])), uint8(math.Round(c[2])))
}
