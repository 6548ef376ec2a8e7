package figure

import (
	"image/color"
	"math"
	"strconv"
	"strings"
	"sync"
	"unicode"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

var (
	ink      = color.Gray{0x1a}
	paleInk  = color.Gray{0x55}
	gridGrey = color.Gray{0xe6}
)

// style is a kind of text.
type style struct {
	font   font.Font
	colour color.Color
}

var (
	heading = style{sans(9, xfont.WeightBold), ink}
	title   = style{sans(8.5, xfont.WeightNormal), ink}
	label   = style{sans(7.5, xfont.WeightNormal), ink}
	remark  = style{sans(7, xfont.WeightNormal), paleInk}
)

func sans(size vg.Length, weight xfont.Weight) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Weight: weight, Size: size}
}

var fonts = sync.OnceValue(func() *font.Cache { return font.NewCache(liberation.Collection()) })

func (s style) face() font.Face { return fonts().Lookup(s.font, s.font.Size) }

// printable replaces what the font, XML or a PDF's two-byte characters cannot hold.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case !unicode.IsPrint(r) || r > 0xffff:
			return '?'
		}
		return r
	}, text)
}

func (s style) width(text string) vg.Length {
	face := s.face()
	return face.Width(printable(text))
}

// Where a text lies in relation to its point.
const (
	fromLeft  = 0.0
	centred   = 0.5
	fromRight = 1.0
)

// write draws one line of text with its baseline through a point.
func (s style) write(c draw.Canvas, at vg.Point, align vg.Length, text string) {
	if text == "" {
		return
	}
	at.X -= align * s.width(text)
	c.SetColor(s.colour)
	c.FillString(s.face(), at, printable(text))
}

// writeUp draws a text that reads upwards, centred on a point.
func (s style) writeUp(c draw.Canvas, at vg.Point, text string) {
	c.Push()
	defer c.Pop()
	c.Translate(at)
	c.Rotate(math.Pi / 2)
	s.write(c, vg.Point{}, centred, text)
}

// fit shortens a text to a width.
func (s style) fit(text string, width vg.Length) string {
	if s.width(text) <= width {
		return text
	}
	runes := []rune(text)
	// No letter is much narrower than a point.
	runes = runes[:min(len(runes), int(max(width, 0)))]
	for len(runes) > 0 && s.width(string(runes)+"…") > width {
		runes = runes[:len(runes)-1]
	}
	return string(runes) + "…"
}

// wrap breaks a text into lines of a width.
func (s style) wrap(text string, width vg.Length) []string {
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && s.width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, s.fit(word, width))
		}
	}
	return lines
}

// numeral is a tick's label, set as in print: 1e-6 becomes 10 with a raised −6.
type numeral struct{ base, exponent string }

var exponentStyle = style{sans(5.5, xfont.WeightNormal), ink}

func typeset(text string) numeral {
	number := strings.TrimLeft(text, "≤≥ ")
	if _, err := strconv.ParseFloat(number, 64); err != nil {
		return numeral{base: label.fit(text, 42)}
	}
	base, exponent, scientific := strings.Cut(strings.ReplaceAll(number, "-", "−"), "e")
	switch {
	case scientific && base == "1":
		base = "10"
	case scientific:
		base += "×10"
	}
	return numeral{strings.TrimSuffix(text, number) + base, exponent}
}

func (n numeral) width() vg.Length { return label.width(n.base) + exponentStyle.width(n.exponent) }

func (n numeral) write(c draw.Canvas, at vg.Point, align vg.Length) {
	at.X -= align * n.width()
	label.write(c, at, fromLeft, n.base)
	exponentStyle.write(c, at.Add(vg.Point{X: label.width(n.base), Y: 3}), fromLeft, n.exponent)
}
