package dataset

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// layout is how a table is written.
type layout struct {
	kind       string // for people
	unit       string // what its rows are counted in: "line" or "row"
	separator  rune   // of CSV
	width      int
	header     []string // nil without one
	headerLine int      // 0 where the format itself names the columns
	firstLine  int      // of data
	titled     bool     // text above the table was skipped
}

func (l layout) String() string {
	switch {
	case l.header == nil && l.titled:
		return fmt.Sprintf("%s, no header, data from %s %d", l.kind, l.unit, l.firstLine)
	case l.header == nil:
		return l.kind + ", no header"
	case l.headerLine == 0:
		return l.kind
	}
	return fmt.Sprintf("%s, header on %s %d", l.kind, l.unit, l.headerLine)
}

// enoughForLayout reports whether so many first records tell how a table is written.
func enoughForLayout(records, cells int) bool {
	return records >= 200 || records >= 4 && cells >= 1<<20
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

func filled(cells []string) (count int) {
	for _, cell := range cells {
		if isFilled(cell) {
			count++
		}
	}
	return count
}

// findHeader finds where the data starts, and which record above it is the header. The rest is a title.
func (l *layout) findHeader(records []record, target string) {
	numeric, used := l.surveyColumns(records)
	start, header := 0, -1
	for ; start < len(records); start++ {
		cells := records[start].cells
		numbers, words := tally(cells, numeric)
		if l.separator == ' ' && cells[0] == "#" { // as numpy.savetxt writes a header
			words = len(cells)
			numbers = 0
			cells = cells[1:]
			records[start].cells = cells
		}
		wide := len(cells) >= used-1 && 2*filled(cells) >= used
		switch {
		case wide && header < 0 && (numbersColumns(cells, words) || words > 0 && names(cells, target)):
			header = start
			continue
		case len(cells) >= used && numbers > 0 && numbers >= words &&
			(wide || header >= 0 || words == 0 && !isWord(cells[0])):
		case wide && words == 0 &&
			(header >= 0 || slices.Contains(numeric, true) && !isTitle(cells) || recurs(cells, records[start+1:])):
		default:
			if wide && (header < 0 || !names(records[header].cells, target) &&
				(names(cells, target) || filled(cells) > filled(records[header].cells))) {
				header = start
			}
			continue
		}
		break
	}
	switch {
	case header >= 0:
		l.header = records[header].cells
		l.headerLine = records[header].line
		l.firstLine = l.headerLine + 1
		if l.unit == "line" {
			l.firstLine += strings.Count(strings.Join(l.header, ""), "\n")
		}
		if len(l.header) == used-1 { // R's write.table names no column for its row names
			l.header = append([]string{""}, l.header...)
		}
		l.header[0] = strings.TrimPrefix(l.header[0], "# ")
		l.width = max(l.width, len(l.header))
	case start < len(records):
		l.firstLine = records[start].line
		l.titled = start > 0
	default:
		l.firstLine = records[0].line
	}
}

// surveyColumns tells which columns hold mostly numbers, and how many there are up to the last in use.
func (l *layout) surveyColumns(records []record) (numeric []bool, used int) {
	numbers, words := make([]int, l.width), make([]int, l.width)
	for i, r := range records {
		if len(r.cells) != l.width {
			continue
		}
		for j, cell := range r.cells {
			if _, kind := readCell(cell); kind.isNumber() {
				numbers[j]++
			} else if kind == word && i > 0 {
				words[j]++
			}
			if isFilled(cell) {
				used = max(used, j+1)
			}
		}
	}
	numeric = make([]bool, l.width)
	for j := range numeric {
		numeric[j] = numbers[j] > 0 && numbers[j] >= words[j]
	}
	return numeric, used
}

// tally counts a record's numbers and words in the numeric columns.
func tally(cells []string, numeric []bool) (numbers, words int) {
	for j, cell := range cells[:min(len(cells), len(numeric))] {
		if _, kind := readCell(cell); numeric[j] && kind.isNumber() {
			numbers++
		} else if numeric[j] && kind == word {
			words++
		}
	}
	return numbers, words
}

func isWord(cell string) bool {
	_, kind := readCell(cell)
	return kind == word
}

func isTitle(cells []string) bool { return filled(cells[1:]) == 0 }

// names reports whether a cell is the word target.
func names(cells []string, target string) bool {
	key := fold(unquoted(target))
	return isWord(target) && slices.ContainsFunc(cells, func(cell string) bool { return fold(unquoted(cell)) == key })
}

// numbersColumns recognises the header 0, 1, 2, ... that pandas gives columns without names. A
// short run of that kind could be data, unless it comes with an empty corner or a named column.
func numbersColumns(cells []string, words int) bool {
	corner := cells[0] == ""
	if corner {
		cells = cells[1:]
	}
	run := 0
	for run < len(cells) && strings.TrimSpace(cells[run]) == strconv.Itoa(run) {
		run++
	}
	if slices.ContainsFunc(cells[run:], func(cell string) bool { return !isWord(cell) }) {
		return false
	}
	return run >= 4 || run >= 2 && (corner || words > 0)
}

// recurs reports whether most of a record's cells come again in their columns, as categories do and names do not.
func recurs(cells []string, below []record) bool {
	again := 0
	for j, cell := range cells {
		key := fold(cell)
		if key != "" && slices.ContainsFunc(below, func(r record) bool {
			return j < len(r.cells) && fold(r.cells[j]) == key
		}) {
			again++
		}
	}
	return 2*again >= filled(cells) && !isTitle(cells)
}
