package dataset

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
)

// tableColumn holds one column's cells.
type tableColumn struct {
	number int    // from 1
	name   string // as written; "" if it has none
	unread bool   // left out, so its cells are not kept
	declared
	// keepsSpellings makes a word of every cell that is no finite number, such as NaN, however many there are.
	keepsSpellings bool

	cells *cells
	place int // in each row of cells
	seen  kindSet
	spellings
}

// declared is what a format with types says about a column.
type declared struct {
	categorical bool   // its values are categories, even if they are numbers
	unfit       string // what it holds, if that can be no feature
}

const datesOrTimes = "dates or times"

func (c *tableColumn) value(i int) float64 { return c.cells.values[i*c.cells.width+c.place] }
func (c *tableColumn) kind(i int) cellKind { return c.cells.kinds[i*c.cells.width+c.place] }

func (c *tableColumn) set(i int, value float64, kind cellKind) {
	at := i*c.cells.width + c.place
	c.cells.values[at] = value
	c.cells.kinds[at] = kind
	c.seen |= kind.set()
}

func (c *tableColumn) pick(rows []int) []float64 {
	values := make([]float64, len(rows))
	for at, i := range rows {
		values[at] = c.value(i)
	}
	return values
}

// spellings holds a column's words, each spelling once.
type spellings struct {
	words  []string
	places map[string]int
}

// maxSpellings bounds the words kept for one column. It leaves room for each category in several spellings.
const maxSpellings = 8 * maxCategories

func (s *spellings) add(spelling string) (place int) {
	if s.places == nil {
		s.places = map[string]int{}
	}
	s.places[spelling] = len(s.words)
	s.words = append(s.words, spelling)
	return len(s.words) - 1
}

// label names the column in results.
func (c *tableColumn) label() string {
	if c.name == "" {
		return fmt.Sprint("column ", c.number)
	}
	return tidy(c.name)
}

// key names the column as `target` or `ignore` would.
func (c *tableColumn) key() string {
	if c.name == "" {
		return fmt.Sprint(c.number)
	}
	return fmt.Sprintf("%q", tidy(c.name))
}

func (c *tableColumn) String() string { return "column " + c.key() }

func (c *tableColumn) isEmpty() bool { return c.seen == missing.set() }

// text spells row i's cell.
func (c *tableColumn) text(i int) string {
	switch c.kind(i) {
	case word:
		return c.words[int(c.value(i))]
	case missing:
		return missingCategory
	}
	return spell(c.value(i))
}

// first returns the first of rows whose cell is of the given kind, or −1.
func (c *tableColumn) first(rows []int, kind cellKind) int {
	if !c.seen.has(kind) {
		return -1
	}
	if at := slices.IndexFunc(rows, func(i int) bool { return c.kind(i) == kind }); at >= 0 {
		return rows[at]
	}
	return -1
}

// isNumeric reports whether the column's cells are measurements.
func (c *tableColumn) isNumeric(rows []int) bool {
	return c.declared == declared{} && c.holdsNumbers(rows)
}

// holdsNumbers reports whether the column is one of numbers, even if words have strayed into it.
func (c *tableColumn) holdsNumbers(rows []int) bool {
	if len(c.words) == 0 {
		return true
	}
	var numbers, words int
	distinct := map[float64]bool{}
	for _, i := range rows {
		if c.kind(i) == word {
			words++
		} else if c.kind(i).isNumber() {
			numbers++
			if len(distinct) <= len(c.words) {
				distinct[c.value(i)] = true
			}
		}
	}
	return numbers >= words || len(distinct) > len(c.words)
}

// categories are a text column's values.
type categories struct {
	keys     []string // as compared, and sorted; "" for the missing cells
	names    []string // as first written
	gaps     int      // the number of missing cells
	declared declared
}

// categorise finds the column's categories, and each row's place among them.
func (c *tableColumn) categorise(rows []int, letters letterCase) (found categories, places []int32) {
	type cell struct {
		value float64
		kind  cellKind
	}
	placeOf := map[cell]int32{} // in keys
	var keys []string
	nameOf := map[string]string{}
	places = make([]int32, len(rows))
	for at, i := range rows {
		this := cell{c.value(i), c.kind(i)}
		place, known := placeOf[this]
		if !known {
			key := letters.key(c.text(i))
			if this.kind == missing {
				key = ""
			}
			if _, named := nameOf[key]; !named {
				nameOf[key] = strings.TrimSpace(c.text(i))
			}
			place = int32(len(keys))
			placeOf[this] = place
			keys = append(keys, key)
		}
		if this.kind == missing {
			found.gaps++
		}
		places[at] = place
	}
	found.declared = c.declared
	found.keys = slices.Sorted(maps.Keys(nameOf))
	for _, key := range found.keys {
		found.names = append(found.names, nameOf[key])
	}
	sorted := found.locate(keys)
	for at, place := range places {
		places[at] = sorted[place]
	}
	return found, places
}

// locate returns each key's place among the categories, or dropped.
func (c categories) locate(keys []string) []int32 {
	places := make([]int32, len(keys))
	for k, key := range keys {
		places[k] = dropped
		if place, found := slices.BinarySearch(c.keys, key); found {
			places[k] = int32(place)
		}
	}
	return places
}

var (
	dateLike = pattern(`^(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d\d|\d{4}-(0\d|1[012])$|\d\d?:\d\d|` +
		`(\d\d?\.?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?[- ]\d\d?\b|(\d\d?\.? )?\pL+\.? (\d\d?, )?(19|20)\d\d$)`)
	amountLike = pattern(`^([-+(]?\p{Sc} ?-?[\d.,]+\)?|[-+]?[\d., ]+(%|\p{Sc})|\([\d.,]+\)|[-+]?\d+[.,]\d+ ?\pL+)$`)
)

// unfit says what the categories are, if they are no categories at all; else "".
func (c categories) unfit(rows int) string {
	if c.gaps > 0 {
		c.keys = c.keys[1:]
		rows -= c.gaps
	}
	most := func(like func(string) bool) bool {
		matches := 0
		for _, key := range c.keys {
			if like(key) {
				matches++
			}
		}
		return 2*matches > len(c.keys)
	}
	distinct := len(c.keys)
	switch {
	case c.declared.unfit != "":
		return c.declared.unfit
	case c.declared.categorical && distinct <= maxCategories:
		return ""
	case most(dateLike().MatchString):
		return datesOrTimes
	case most(amountLike().MatchString):
		return "numbers with a unit or sign round them"
	case distinct > maxCategories:
		return "more different values than the limit of " + count(maxCategories, "category")
	case distinct >= 5 && distinct == rows, distinct > 20 && 2*distinct > rows:
		return fmt.Sprintf("names or free text (%s in %s)", count(distinct, "different value"), count(rows, "row"))
	}
	return ""
}

// ungroup reads the cells of the given kind, such as 1,234, as thousands.
func (c *tableColumn) ungroup(kind cellKind) {
	for i := range c.cells.lines {
		if c.kind(i) == kind {
			c.set(i, math.Round(1000*c.value(i)), kind)
		}
	}
}
