package dataset

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/thedatashed/xlsxreader"

	"tracker/runner/support/mistake"
)

// Excel's own limit, and room for that many cells.
const maxSheetColumns, maxSheetRowBytes = 16_384, 8_000_000

// sheet reads one sheet of an .xlsx workbook.
type sheet struct {
	book        *xlsxreader.XlsxFileCloser
	name, title string // the file's and the sheet's
	skip, width int    // the empty columns left of the table, and the table's own
	uncomputed  bool   // the program that wrote the workbook left its formulas to be worked out on opening
}

func openWorkbook(f *file, source Source) (*table, error) {
	book, err := readWorkbook(f)
	if err != nil {
		return nil, err
	}
	closeFile := f.close
	f.close = func() { book.Close(); closeFile() }
	s := &sheet{book: book, name: f.name, uncomputed: asksForComputing(f.archive)}
	if err := s.choose(source); err != nil {
		return nil, err
	}
	if err := s.checkWhole(); err != nil {
		return nil, err
	}
	l, err := s.findLayout(source.Target)
	if err != nil {
		return nil, err
	}
	t, err := newTable(s.name, l)
	if err != nil {
		return nil, err
	}
	t.sheet = s.title
	if others := s.titles(); len(others) > 1 && source.Sheet == "" && source.trainingSheet == "" {
		t.note("this is the largest sheet; `sheet` chooses among %s", list(others))
	}
	t.records = t.dataRows(s.records(l.firstLine))
	return t, nil
}

// corrections keep from the library what it would misread, by the end of a part's name.
var corrections = []struct {
	part, with string
	find       func() *regexp.Regexp
}{
	// It takes the phonetic guide of a Japanese text for the text, and reserves memory by the stated count.
	{"sharedstrings.xml", "", pattern(`(?s)<rPh\b.*?</rPh>| count="\d+"`)},
	// It knows only some of the built-in formats of dates and times.
	{"styles.xml", `${1}22"`, pattern(`(<xf [^>]*numFmtId=")(2[7-9]|3[0-6]|4[5-7]|5[0-8])"`)},
	// It lists hidden sheets like the others.
	{"workbook.xml", "", pattern(`<sheet [^>]*state="(hidden|veryHidden)"[^>]*/>`)},
}

// readWorkbook reads all that the sheets share.
func readWorkbook(f *file) (*xlsxreader.XlsxFileCloser, error) {
	room := newBudget(f.name)
	unpacked := 0.0
	for _, part := range f.archive.File {
		unpacked += float64(part.UncompressedSize64)
	}
	if err := f.checkUnpacked(unpacked); err != nil {
		return nil, err
	}
	parts := slices.Clone(f.archive.File)
	for k, part := range parts {
		name := strings.ToLower(part.Name)
		for _, c := range corrections {
			if name != "xl/"+c.part {
				continue
			}
			const copies = 8 // as text, corrected and parsed
			if err := room.spend(copies * int64(part.UncompressedSize64)); err != nil {
				return nil, err
			}
			var err error
			if parts[k], err = corrected(part, c.find(), c.with); err != nil {
				return nil, damaged(f.name, err)
			}
		}
	}
	var book *xlsxreader.XlsxFileCloser
	err := shielded(f.name, func() (err error) {
		book, err = xlsxreader.OpenReaderZip(&zip.ReadCloser{Reader: zip.Reader{File: parts}})
		return err
	})
	return book, err
}

// corrected returns a copy of a zip's member with something replaced.
func corrected(member *zip.File, find *regexp.Regexp, with string) (*zip.File, error) {
	source, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer source.Close()
	content, err := io.ReadAll(source)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer // writing to it cannot fail
	writer := zip.NewWriter(&packed)
	part, _ := writer.CreateHeader(&zip.FileHeader{Name: member.Name})
	part.Write(find.ReplaceAll(content, []byte(with)))
	writer.Close()
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		return nil, err
	}
	return archive.File[0], nil
}

var computeOnOpening = pattern(`fullCalcOnLoad="(1|true)"`)

// asksForComputing is called after readWorkbook, which has checked the size and soundness of this part.
func asksForComputing(archive *zip.Reader) bool {
	content, _ := fs.ReadFile(archive, "xl/workbook.xml")
	return computeOnOpening().Match(content)
}

func (s *sheet) titles() (quoted []string) {
	for _, title := range s.book.Sheets {
		quoted = append(quoted, quote(title))
	}
	return quoted
}

// candidates returns the sheets that may hold the rows.
func (s *sheet) candidates(source Source) ([]string, error) {
	all := s.book.Sheets
	named := slices.DeleteFunc(slices.Clone(all), func(title string) bool {
		return source.Sheet != "" && !strings.EqualFold(strings.TrimSpace(title), strings.TrimSpace(source.Sheet))
	})
	isTest := source.trainingSheet != ""
	switch {
	case isTest && source.testsOnOwnFile():
		others := slices.DeleteFunc(slices.Clone(all), func(title string) bool { return title == source.trainingSheet })
		if len(others) == 0 {
			return nil, mistake.Errorf(
				"%s: `test` names the training workbook, which has no other sheet; use `holdout`", s.name)
		}
		return others, nil
	case len(named) > 0:
		return named, nil
	case isTest && len(all) > 0:
		return all, nil
	}
	return nil, mistake.Errorf("%s: `sheet` names %q, but the workbook shows only %s",
		s.name, source.Sheet, list(s.titles()))
}

// choose takes the largest candidate: notes and summaries are small beside their data.
func (s *sheet) choose(source Source) error {
	titles, err := s.candidates(source)
	if err != nil {
		return err
	}
	size := func(title string) uint64 { return s.book.GetSheetFileForSheetName(title).UncompressedSize64 }
	s.title = slices.MaxFunc(titles, func(a, b string) int { return cmp.Compare(size(a), size(b)) })
	if len(s.book.Sheets) > 1 {
		s.name = fmt.Sprintf("%s, sheet %s", s.name, quote(s.title))
	}
	return nil
}

// checkWhole makes the checks that the library lacks. That takes damage between two rows for the
// sheet's end, holds a row of any length, and cannot tell a formula from a number.
func (s *sheet) checkWhole() error {
	content, err := s.book.GetSheetFileForSheetName(s.title).Open()
	if err != nil {
		return damaged(s.name, err)
	}
	defer content.Close()
	pieces := bufio.NewScanner(content)
	pieces.Buffer(make([]byte, 1<<16), maxSheetRowBytes)
	ended := false
	pieces.Split(func(data []byte, _ bool) (int, []byte, error) {
		ended = bytes.HasSuffix(bytes.TrimSpace(data), []byte("sheet>"))
		if err := s.checkFormulas(data); err != nil {
			return 0, nil, err
		}
		if !bytes.Contains(data, []byte("row")) { // far quicker than LastIndex
			return 0, nil, nil
		}
		return bytes.LastIndex(data, []byte("row")) + 1, nil, nil
	})
	pieces.Scan() // no piece is handed over, so this reads them all
	switch err := pieces.Err(); {
	case err == bufio.ErrTooLong:
		return mistake.Errorf("%s: a row is longer than the limit of %s", s.name, humanize.Bytes(maxSheetRowBytes))
	case mistake.Is(err):
		return err
	case err != nil:
		return damaged(s.name, err)
	case !ended:
		return damaged(s.name, io.ErrUnexpectedEOF)
	}
	return nil
}

var lastCellAddress = pattern(`(?s).*<c r="(\w+)"`)

// checkFormulas refuses the 0 that XlsxWriter stores in place of a formula's result.
func (s *sheet) checkFormulas(xml []byte) error {
	if !s.uncomputed {
		return nil
	}
	before, _, found := bytes.Cut(xml, []byte("</f><v>0</v>"))
	if !found {
		return nil
	}
	cell := "a cell"
	if address := lastCellAddress().FindSubmatch(before); address != nil {
		cell = "cell " + string(address[1])
	}
	return mistake.Errorf("%s: %s has a formula whose result was never worked out, and is stored as 0; "+
		"open the workbook in a spreadsheet program, recalculate it, and save it", s.name, cell)
}

// findLayout finds the table from the sheet's first rows.
func (s *sheet) findLayout(target string) (layout, error) {
	var first []record
	skip, end, cells := maxSheetColumns, 0, 0
	for r, err := range s.records(1) {
		if err != nil {
			return layout{}, err
		}
		if start := slices.IndexFunc(r.cells, isFilled); start >= 0 {
			skip = min(skip, start)
			end = max(end, len(r.cells))
			cells += len(r.cells)
			first = append(first, record{line: r.line, cells: slices.Clone(r.cells)})
		}
		if enoughForLayout(len(first), cells) {
			break
		}
	}
	if end-skip < 2 {
		return layout{}, mistake.Errorf("%s: found no table; it needs a column for the label and one for a feature", s.name)
	}
	s.skip, s.width = skip, end-skip
	for k, r := range first {
		first[k].cells = append(r.cells, make([]string, end-len(r.cells))...)[skip:]
	}
	l := layout{kind: "Excel", unit: "row", width: s.width}
	l.findHeader(first, target)
	return l, nil
}

// records reads the sheet from the given row on. Closing the workbook stops the library's reader.
func (s *sheet) records(firstRow int) records {
	return func(yield func(record, error) bool) {
		var r record
		for row := range s.book.ReadRows(s.title) {
			if row.Error == nil && row.Index > 0 && row.Index < firstRow {
				continue
			}
			err := s.fill(&r, row)
			if !yield(r, err) || err != nil {
				return
			}
		}
	}
}

func (s *sheet) fill(r *record, row xlsxreader.Row) error {
	if row.Error != nil {
		return mistake.Errorf("%s: cannot read row %d (%v); save the sheet as CSV", s.name, row.Index, row.Error)
	}
	r.line = row.Index
	r.cells = r.cells[:0]
	r.numbers = r.numbers[:0]
	widen := func(width int) {
		for len(r.cells) < width {
			r.cells = append(r.cells, "")
			r.numbers = append(r.numbers, math.NaN())
		}
	}
	widen(s.width)
	for _, cell := range row.Cells {
		j := cell.ColumnIndex()
		switch {
		case row.Index < 1 || j < 0 || j >= maxSheetColumns:
			return mistake.Errorf("%s: a cell has no valid address; %s", s.name, saveAgain)
		case cell.Type == xlsxreader.TypeNumerical && cell.Value == "":
			return mistake.Errorf("%s: cell %s%d has a formula whose result was not saved; %s",
				s.name, cell.Column, cell.Row, saveAgain)
		case !isFilled(cell.Value):
			continue
		case j < s.skip:
			return mistake.Errorf("%s: cell %s%d lies beside the table; empty it", s.name, cell.Column, cell.Row)
		}
		j -= s.skip
		widen(j + 1)
		r.cells[j] = cell.Value
		number, size := scanNumber(cell.Value)
		if cell.Type == xlsxreader.TypeBoolean {
			r.cells[j] = spellTruth(number != 0)
		} else if cell.Type == xlsxreader.TypeNumerical && size == len(cell.Value) {
			r.numbers[j] = number
		}
	}
	return nil
}

const saveAgain = "open the workbook in a spreadsheet program, and save it"
