package figure

import (
	"cmp"
	"image/color"
	"math"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
	"unicode"

	xfont "golang.org/x/image/font"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"tracker/web/report/plot"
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
	heading = style{sans(8.5, xfont.WeightBold), ink}
	title   = style{sans(8, xfont.WeightNormal), ink}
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

// missingLetter is the first of a text that the font cannot show.
func missingLetter(text string) (letter rune, found bool) {
	font := label.face().Face
	for _, r := range text {
		if glyph, _ := font.GlyphIndex(nil, r); glyph == 0 && !unicode.IsSpace(r) {
			return r, true
		}
	}
	return 0, false
}

// textSpan is a stretch of text on one baseline.
type textSpan struct {
	style
	text string
	rise vg.Length
}

var script = regexp.MustCompile(`[_^]\{[^{}]*\}`)

// spans sets ^{this} as a superscript and _{this} as a subscript.
func (s style) spans(text string) (spans []textSpan) {
	text = printable(text)
	small := s
	from := 0
	small.font.Size *= 0.75
	for _, at := range script.FindAllStringIndex(text, -1) {
		rise := 0.38 * s.font.Size
		if text[at[0]] == '_' {
			rise = -0.2 * s.font.Size
		}
		spans = append(spans, textSpan{s, text[from:at[0]], 0}, textSpan{small, text[at[0]+2 : at[1]-1], rise})
		from = at[1]
	}
	return append(spans, textSpan{s, text[from:], 0})
}

func (r textSpan) width() vg.Length {
	face := r.face()
	return face.Width(r.text)
}

func (s style) width(text string) (sum vg.Length) {
	for _, r := range s.spans(text) {
		sum += r.width()
	}
	return sum
}

// Where a text lies in relation to its point.
const (
	fromLeft  = 0.0
	centred   = 0.5
	fromRight = 1.0
)

// write draws one line of text with its baseline through a point.
func (s style) write(c draw.Canvas, at vg.Point, align vg.Length, text string) {
	at.X -= align * s.width(text)
	c.SetColor(s.colour)
	for _, r := range s.spans(text) {
		if r.text != "" {
			c.FillString(r.face(), at.Add(vg.Point{Y: r.rise}), r.text)
			at.X += r.width()
		}
	}
}

// writeLines draws centred lines downwards from a point, and returns the point for the next.
func (s style) writeLines(c draw.Canvas, at vg.Point, spacing vg.Length, lines []string) vg.Point {
	for _, line := range lines {
		s.write(c, at, centred, line)
		at.Y -= spacing
	}
	return at
}

// writeUp draws a text that reads upwards, centred on a point.
func (s style) writeUp(c draw.Canvas, at vg.Point, text string) {
	c.Push()
	defer c.Pop()
	c.Translate(at)
	c.Rotate(math.Pi / 2)
	s.write(c, vg.Point{}, centred, text)
}

// wrap breaks a text into lines of a width, and a word that is wider wherever it must.
func (s style) wrap(text string, width vg.Length) []string {
	var lines []string
	for _, word := range strings.Fields(text) {
		if last := len(lines) - 1; last >= 0 && s.width(lines[last]+" "+word) <= width {
			lines[last] += " " + word
			continue
		}
		for letters := []rune(word); len(letters) > 0; {
			// No letter is much narrower than a point.
			most := min(len(letters), max(int(width), 1))
			count := most
			if s.width(string(letters[:most])) > width {
				count = max(sort.Search(most, func(i int) bool { return s.width(string(letters[:i+1])) > width }), 1)
			}
			lines = append(lines, string(letters[:count]))
			letters = letters[count:]
		}
	}
	return lines
}

// tickLabels sets numbers as in print: 1e-6 becomes 10 with a raised −6, and beside such powers 1 becomes one too.
func tickLabels(ticks []plot.Tick) []string {
	texts := make([]string, len(ticks))
	numberOf := func(t plot.Tick) string { return strings.TrimLeft(t.Label, "≤≥ ") }
	powers := slices.ContainsFunc(ticks, func(t plot.Tick) bool { return strings.HasPrefix(numberOf(t), "1e") })
	for i, tick := range ticks {
		number := numberOf(tick)
		if _, err := strconv.ParseFloat(number, 64); err != nil {
			texts[i] = tick.Label
			continue
		}
		base, exponent, scientific := strings.Cut(strings.ReplaceAll(number, "-", "−"), "e")
		switch {
		case base == "1" && (scientific || powers):
			base = "10^{" + cmp.Or(exponent, "0") + "}"
		case scientific:
			base += "×10^{" + exponent + "}"
		}
		texts[i] = strings.TrimSuffix(tick.Label, number) + base
	}
	return texts
}
