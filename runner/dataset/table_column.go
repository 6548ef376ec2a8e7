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

	values []float64 // a number, or a word's place in words
	kinds  []cellKind
	words  []string       // each spelling once
	places map[string]int // of words
}

// maxSpellings bounds the words kept for one column. It leaves room for each category in several spellings.
const maxSpellings = 8 * maxCategories

// add appends a cell and returns the bytes that this took.
func (c *tableColumn) add(cell string) int64 {
	bytes := int64(9)
	value, kind := 0.0, word
	if place, known := c.places[cell]; known {
		value = float64(place)
	} else if value, kind = readCell(cell); kind == word {
		if len(c.words) < maxSpellings {
			if c.places == nil {
				c.places = map[string]int{}
			}
			cell = strings.Clone(cell)
			c.places[cell], c.words = len(c.words), append(c.words, cell)
			bytes += 64 + int64(len(cell))
		}
		value = float64(len(c.words) - 1)
	}
	c.values, c.kinds = append(c.values, value), append(c.kinds, kind)
	return bytes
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

func (c *tableColumn) isEmpty() bool {
	return !slices.ContainsFunc(c.kinds, func(kind cellKind) bool { return kind != missing })
}

// text spells row i's cell.
func (c *tableColumn) text(i int) string {
	if c.kinds[i] == word {
		return c.words[int(c.values[i])]
	}
	return spell(c.values[i])
}

// first returns the first of rows whose cell is of the given kind, or −1.
func (c *tableColumn) first(rows []int, kind cellKind) int {
	if at := slices.IndexFunc(rows, func(i int) bool { return c.kinds[i] == kind }); at >= 0 {
		return rows[at]
	}
	return -1
}

// isNumeric reports whether the column is one of numbers, even if words have strayed into it.
func (c *tableColumn) isNumeric(rows []int) bool {
	if len(c.words) == 0 {
		return true
	}
	var numbers, words int
	distinct := map[float64]bool{}
	for _, i := range rows {
		if c.kinds[i] == word {
			words++
		} else if c.kinds[i].isNumber() {
			if numbers++; len(distinct) <= len(c.words) {
				distinct[c.values[i]] = true
			}
		}
	}
	return numbers >= words || len(distinct) > len(c.words)
}

// categories are a text column's values.
type categories struct {
	keys  []string // folded and sorted
	names []string // as first written
}

// categorise finds the column's categories, and each row's place among them.
func (c *tableColumn) categorise(rows []int) (found categories, places []int32) {
	type cell struct {
		value  float64
		isWord bool
	}
	seen := map[cell]int32{}
	var keys []string
	nameOf := map[string]string{}
	places = make([]int32, len(rows))
	for at, i := range rows {
		id := cell{c.values[i], c.kinds[i] == word}
		place, known := seen[id]
		if !known {
			key := fold(c.text(i))
			if _, named := nameOf[key]; !named {
				nameOf[key] = strings.TrimSpace(c.text(i))
			}
			place = int32(len(keys))
			seen[id], keys = place, append(keys, key)
		}
		places[at] = place
	}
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
	case most(dateLike().MatchString):
		return "dates or times"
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
	for i := range c.kinds {
		if c.kinds[i] == kind {
			c.values[i] = math.Round(1000 * c.values[i])
		}
	}
}
