package dataset

import (
	"strconv"
	"strings"

	"tracker/runner/support/mistake"
)

// marksSeen holds, for each kind of number with a mark, the first row that has it, or −1.
type marksSeen [maybeComma + 1]int

func (c *tableColumn) marks(rows []int) (seen marksSeen) {
	for kind := point; kind <= maybeComma; kind++ {
		seen[kind] = c.first(rows, kind)
	}
	return seen
}

// settleDecimals decides whether 1,234 and 1.234 are thousands, and returns the file's decimal mark
// if it has one. The evidence, best first: the `decimal` key, the column, the file, the training file.
func (t *table) settleDecimals(numeric []*tableColumn, rows []int, given, inherited string) (string, error) {
	seen := make([]marksSeen, len(numeric))
	var points, commas bool
	for j, c := range numeric {
		seen[j] = c.marks(rows)
		points = points || seen[j][point] >= 0
		commas = commas || seen[j][comma] >= 0
	}
	common := inherited
	if points || commas {
		common = onlyMark(points, commas)
	}
	used := map[string]bool{}
	for j, c := range numeric {
		mark, err := t.columnMark(c, seen[j], given, common)
		if err != nil {
			return "", err
		}
		used[mark] = true
		grouped := map[string]cellKind{".": maybeComma, ",": maybePoint}[mark]
		if i := seen[j][grouped]; mark != "" && i >= 0 {
			written := c.written(i)
			c.ungroup(grouped)
			t.note("in %s, %s is read as %s", c, written, spell(c.value(i)))
		}
	}
	if used[","] {
		t.note("numbers have decimal commas")
	}
	return onlyMark(used["."], used[","]), nil
}

func onlyMark(points, commas bool) string {
	switch {
	case points == commas:
		return ""
	case points:
		return "."
	}
	return ","
}

// columnMark returns one column's decimal mark, or "" if its numbers need none.
func (t *table) columnMark(c *tableColumn, seen marksSeen, given, common string) (string, error) {
	withPoint, withComma := seen[point], seen[comma]
	doubtful := seen[maybeComma]
	if doubtful < 0 {
		doubtful = seen[maybePoint]
	}
	switch {
	case withPoint >= 0 && withComma >= 0:
		return "", mistake.Errorf("%s: %s has a decimal point on %s and a decimal comma on %s; use one mark",
			t.name, c, t.where(withPoint), t.where(withComma))
	case given == "." && withComma >= 0, given == "," && withPoint >= 0:
		return "", mistake.Errorf("%s: %s has a number in %s that does not fit decimal = %q",
			t.name, t.where(max(withPoint, withComma)), c, given)
	case withPoint >= 0 || withComma >= 0:
		return onlyMark(withPoint >= 0, withComma >= 0), nil
	case doubtful < 0:
		return "", nil
	case given != "":
		return given, nil
	case common != "":
		return common, nil
	case seen[maybeComma] < 0 && t.layout.separator != ';':
		return ".", nil
	}
	return "", mistake.Errorf(
		`%s: %s has %s in %s, which could be %s or %s; say which mark is the decimal one `+
			`with decimal = "," or decimal = "." (for tracker init and import, --decimal)`,
		t.name, t.where(doubtful), c.written(doubtful), c, spell(c.value(doubtful)),
		strconv.FormatFloat(1000*c.value(doubtful), 'f', 0, 64))
}

// written spells a doubtful number as the file does.
func (c *tableColumn) written(i int) string {
	text := strconv.FormatFloat(c.value(i), 'f', 3, 64)
	if c.kind(i) == maybeComma {
		return strings.Replace(text, ".", ",", 1)
	}
	return text
}
