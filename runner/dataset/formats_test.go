package dataset

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"tracker/runner/support/mistake"
)

// The files of this folder come from its make.py.
const formats = "testdata/formats/"

const arffHeader = `% the rows of table.csv
@RELATION 'a trial'
@attribute size REAL
@attribute 'count'	integer % a comment
@attribute typed string
@attribute region{north, 'it\'s south', east}
@attribute member {False,True}
@attribute day date "yyyy-MM-dd"
@attribute y {no,yes}

@data
`

const denseARFF = arffHeader + `1.234,3,'2,5',north,True,2024-01-01,yes
-2.125, ?, 1, 'it\'s south', False, 2024-01-02, no
% a comment
3.001,0,"0,5",?,False,2024-01-03,no
?,4e9,1,north,True,2024-01-04,yes % another
5.125	1	3	east	True	2024-01-05	?
7.25,2,4,east,False,2024-01-06,no
0,2,0,north,True,2024-01-07,yes
1.234,7,2,east,False,2024-01-08,no
`

const sparseARFF = arffHeader + `{0 1.234, 1 3, 2 '2,5', 4 True, 6 yes}
{0 -2.125,1 ?,2 1,3 "it's south"}
{0 3.001, 2 '0,5', 3 ?}
{0 ?, 1 4000000000, 2 1, 4 True, 6 yes}
{0 5.125, 1 1, 2 3, 3 east, 4 True, 6 ?}
{0 7.25, 1 2, 2 4, 3 east}
{ 1 2, 2 0, 4 True, 6 yes }
{0 1.234, 1 7, 2 2, 3 east}
`

func zipOf(members map[string]string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		member, _ := archive.Create(name)
		io.WriteString(member, members[name])
	}
	archive.Close()
	return packed.String()
}

func gzipOf(content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	io.WriteString(writer, content)
	writer.Close()
	return packed.String()
}

// edited returns a workbook or another zip with some text replaced. The edits are pairs of old and new text.
func edited(t *testing.T, name string, edits ...string) string {
	t.Helper()
	archive, err := zip.OpenReader(formats + name)
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	members := map[string]string{}
	for _, member := range archive.File {
		source, _ := member.Open()
		content, _ := io.ReadAll(source)
		members[member.Name] = string(content)
	}
	for edit := range slices.Chunk(edits, 2) {
		found := false
		for member, content := range members {
			found = found || strings.Contains(content, edit[0])
			members[member] = strings.Replace(content, edit[0], edit[1], 1)
		}
		if !found {
			t.Fatalf("%s has no %s", name, edit[0])
		}
	}
	return zipOf(members)
}

func TestOneTableInEveryFormat(t *testing.T) {
	contents := map[string]string{
		"dense ARFF":      denseARFF,
		"sparse ARFF":     strings.ReplaceAll(sparseARFF, "\n", "\r\n"),
		"zipped ARFF":     zipOf(map[string]string{"data": gzipOf(denseARFF), "README": "a,y"}),
		"zipped workbook": zipOf(map[string]string{"table.xlsx": fixture(t, "formats/table.xlsx")}),
		"gzipped Parquet": gzipOf(fixture(t, "formats/table.parquet")),
		"phonetic guide":  edited(t, "table.xlsx", "<t>north</t>", `<t>north</t><rPh sb="0" eb="1"><t>east</t></rPh>`),
	}
	for _, name := range []string{
		"table.parquet", "indexed.parquet", "spark.parquet", "table.xlsx", "sheets.xlsx", "mac.zip",
	} {
		contents[name] = fixture(t, "formats/"+name)
	}
	source := Source{Data: formats + "table.csv", Ignore: []string{"day"}, Missing: Fill, Labels: TwoClasses}
	want := load(t, source)
	if first := written(&want.Train)[0]; want.Train.Rows != 7 ||
		!slices.Equal(first, []float64{1.234, 3, 2.5, 0, 0, 0, 1, 0, 1, 1}) {
		t.Fatalf("the CSV has %d rows, and the first is %v", want.Train.Rows, first)
	}
	for name, content := range contents {
		t.Run(name, func(t *testing.T) {
			s := source
			s.Data, s.Test = save(t, "data", content), source.Data
			got := load(t, s)
			wantRows(t, got.Test, written(&want.Train))
			got.Test = nil
			if got.Hash() != want.Hash() || !slices.Equal(got.Columns, want.Columns) {
				t.Errorf("got the columns %v and rows %v", got.Columns, written(&got.Train))
			}
			if survey, err := Describe(t.Context(), Source{Data: s.Data}); err != nil || survey.Rows != 8 {
				t.Errorf("the survey is %+v, with the error %v", survey, err)
			}
			s.Ignore = nil
			wantRefusal(t, s, `column "day" holds dates or times`)
		})
	}
}

func TestParquetOfManyPagesAndGroups(t *testing.T) {
	type row struct {
		A    *float64 `parquet:"a"`
		Kind string   `parquet:"kind,dict"`
		Y    int64    `parquet:"y"`
	}
	var rows []row
	var want [][]float64
	for i := range 50_000 {
		rows = append(rows, row{Kind: []string{"u", "v"}[i%2], Y: int64(i)})
		if i%7 > 0 {
			rows[i].A = new(float64(i) / 8)
			want = append(want, []float64{float64(i) / 8, float64(1 - i%2), float64(i % 2), float64(i)})
		}
	}
	var packed bytes.Buffer
	if err := parquet.Write(&packed, rows, parquet.MaxRowsPerRowGroup(30_001), parquet.PageBufferSize(3000)); err != nil {
		t.Fatal(err)
	}
	if got := written(&load(t, Source{Data: save(t, "data", packed.String())}).Train); !slices.EqualFunc(got,
		want, slices.Equal) {
		t.Errorf("got %d rows, want %d; or they differ", len(got), len(want))
	}
}

func TestParquetTypes(t *testing.T) {
	s := Source{Data: formats + "types.parquet"}
	for _, column := range []string{`"tags" holds lists`, `"image" holds lists or records`, `"date" holds dates`} {
		wantRefusal(t, s, column)
		s.Ignore = append(s.Ignore, strings.Split(column, `"`)[1])
	}
	wantRows(t, &load(t, s).Train, [][]float64{{-0.07, -3, 0.5, 1 << 63}, {1234.1, 5, 0, 1}})
	wantNote(t, load(t, Source{Data: formats + "indexed.parquet", Ignore: []string{"day"}, Labels: TwoClasses}),
		"rows 2, 3, 4, 5")
}

func TestDeclaredCategoriesMayBeNumbers(t *testing.T) {
	const arff = "@relation r\n@attribute code {2,10}\n@attribute wait date\n@attribute y " +
		"{10,2}\n@data\n10,x,10\n2,x,2\n10,x,2\n"
	for _, path := range []string{formats + "codes.parquet", save(t, "codes.arff", arff)} {
		wantRefusal(t, Source{Data: path}, `"wait" holds dates or times`)
		d := load(t, Source{Data: path, Ignore: []string{"wait"}, Labels: TwoClasses})
		wantRows(t, &d.Train, [][]float64{{1, 0, 1}, {0, 1, 0}, {1, 0, 0}})
	}
}

func TestWorkbooks(t *testing.T) {
	s := Source{Data: formats + "sheets.xlsx", Ignore: []string{"day"}, Labels: TwoClasses}
	wantNote(t, load(t, s), `sheet "Data": Excel, header on row 4`)
	wantNote(t, load(t, s), "`sheet` chooses among \"Summary\", \"Data\"")
	wantRows(t, &load(t, Source{Data: s.Data, Sheet: "summary"}).Train, [][]float64{{1, 3}, {2, 4}})
	wantRefusal(t, Source{Data: s.Data, Sheet: "Lookup"}, `shows only "Summary", "Data"`)
	wantRefusal(t, Source{Data: formats + "table.csv", Sheet: "Data"}, "is for .xlsx workbooks")

	wantRefusal(t, Source{Data: formats + "formulas.xlsx"}, `"lap" holds dates or times`)
	wantRows(t, &load(t, Source{Data: formats + "formulas.xlsx", Ignore: []string{"lap"}}).Train,
		[][]float64{{1.5, 3, 1}, {4, 8, 2}})
	wantRefusal(t, Source{Data: formats + "uncomputed.xlsx"}, "cell B3 has a formula whose result was not saved")
	placeholder := edited(t, "formulas.xlsx", "<v>8</v>", "<v>0</v>")
	wantRefusal(t, Source{Data: save(t, "data", placeholder)}, "cell B3 has a formula whose result was never worked out")
	computed := edited(t, "formulas.xlsx", "<v>8</v>", "<v>0</v>", ` fullCalcOnLoad="1"`, "")
	wantRows(t, &load(t, Source{Data: save(t, "data", computed), Ignore: []string{"lap"}}).Train,
		[][]float64{{1.5, 3, 1}, {4, 0, 2}})
	wantRefusal(t, Source{Data: save(t, "data", edited(t, "table.xlsx", `<c r="B3"`, "<c"))}, "no valid address")
	wantRefusal(t, Source{Data: save(t, "data", edited(t, "table.xlsx", "</worksheet>", ""))}, "damaged")
}

// splitWorkbook has the sheets "train" and "test", with the columns x and y and these rows.
func splitWorkbook(t *testing.T, train, test [][]float64) string {
	parts := map[string]string{"[Content_Types].xml": "<Types/>", "xl/styles.xml": "<styleSheet/>"}
	var sheets, links string
	for title, rows := range map[string][][]float64{"train": train, "test": test} {
		sheets += fmt.Sprintf(`<sheet name="%s" r:id="%[1]s"/>`, title)
		links += fmt.Sprintf(`<Relationship Id="%s" Target="worksheets/%[1]s.xml"/>`, title)
		cells := `<row r="1"><c r="A1" t="inlineStr"><is><t>x</t></is></c>` +
			`<c r="B1" t="inlineStr"><is><t>y</t></is></c></row>`
		for i, row := range rows {
			cells += fmt.Sprintf(`<row r="%d"><c r="A%[1]d"><v>%g</v></c><c r="B%[1]d"><v>%[3]g</v></c></row>`,
				i+2, row[0], row[1])
		}
		parts["xl/worksheets/"+title+".xml"] = "<worksheet><sheetData>" + cells + "</sheetData></worksheet>"
	}
	parts["xl/workbook.xml"] = `<workbook xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">` +
		"<sheets>" + sheets + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + links + "</Relationships>"
	return save(t, "split.xlsx", zipOf(parts))
}

func TestTheSheetOfATestFile(t *testing.T) {
	many, one, other := [][]float64{{1, 2}, {3, 4}, {5, 6}}, [][]float64{{7, 8}}, [][]float64{{9, 8}}
	book := splitWorkbook(t, many, one)
	for _, sheet := range []string{"", "train"} {
		d := load(t, Source{Data: book, Test: book, Sheet: sheet})
		wantRows(t, &d.Train, many)
		wantRows(t, d.Test, one)
	}
	wantRows(t, load(t, Source{Data: book, Test: splitWorkbook(t, many, other), Sheet: "test"}).Test, other)
	wantRefusal(t, Source{Data: formats + "formulas.xlsx", Test: formats + "formulas.xlsx", Ignore: []string{"lap"}},
		"has no other sheet")
}

func TestSparseMatrices(t *testing.T) {
	clean := load(t, Source{Data: "testdata/clean.libsvm", Labels: TwoClasses})
	for _, name := range []string{"csr.npz", "csc.npz", "coo.npz"} {
		if d := load(t, Source{Data: formats + name, Labels: TwoClasses}); d.Hash() != clean.Hash() {
			t.Errorf("%s has the rows %v", name, written(&d.Train))
		}
	}
	wantRefusal(t, Source{Data: formats + "dia.npz"}, ".tocsr()")
	wantRefusal(t, Source{Data: formats + "unlabelled.npz"}, "has no labels")
	const shape, narrower = "\x05\x00\x00\x00\x00\x00\x00\x00\x03", "\x05\x00\x00\x00\x00\x00\x00\x00\x02"
	for _, name := range []string{"csr.npz", "csc.npz", "coo.npz"} {
		wantRefusal(t, Source{Data: save(t, name, edited(t, name, shape, narrower))}, "does not fit the matrix")
	}
}

func TestKerasArrays(t *testing.T) {
	images := [][]float64{
		{232, 233, 234, 235, 236, 237, 0}, {238, 239, 240, 241, 242, 243, 1},
		{244, 245, 246, 247, 248, 249, 1}, {250, 251, 252, 253, 254, 255, 0},
	}
	const path = formats + "keras.npz"
	for _, s := range []Source{{Data: path}, {Data: path, Test: path}} {
		d := load(t, s)
		wantRows(t, &d.Train, images[:3])
		wantRows(t, d.Test, images[2:])
		wantNote(t, d, "6 features, flattened from 2 × 3")
	}
	wantNote(t, load(t, Source{Data: path, Holdout: 0.3}), "x_test is not used")
}

func TestColumnsAlignedBySpacesBeforeATab(t *testing.T) {
	d := load(t, Source{
		Data: save(t, "cars.data", "21.4   4   ?\t\"model a\"\n9   6   225.4\t\"model b\"\n12.1   8   206\t\"c\"\n"), Target: "1", Ignore: []string{"4"},
	})
	wantRows(t, &d.Train, [][]float64{{6, 225.4, 9}, {8, 206, 12.1}})
}

func TestNamesInSingleQuotes(t *testing.T) {
	for _, target := range []string{"", "y", "'y'"} {
		d := load(t, Source{Data: save(t, "data.csv", "'a b', 'don't','y'\n1,2,3\n4,5,6\n"), Target: target})
		names, _ := d.OriginalWeights(make([]float64, 2))
		if diff := cmp.Diff([]string{"a b", "don't"}, names); diff != "" {
			t.Error(diff)
		}
	}
}

func TestRefusedFormats(t *testing.T) {
	const header = "@relation r\n@attribute a numeric\n@attribute y numeric\n"
	for content, words := range map[string]string{
		header:                                 "no @data line",
		header + "@data\n":                     "no rows",
		header + "@attribute b relational\n":   `line 4 has the type "relational"`,
		header + "1,2\n":                       "line 4 has \"1,2\" where `@attribute name type` belongs",
		header + "@data\n1,2\n3\n":             "line 6 has 1 value where the header has 2",
		header + "@data\n1,2\n3,x\n4,5\n":      `line 6 has "x" in the numeric column "y"`,
		header + "@data\n1,'2\n":               "line 5 has a quote that is not closed",
		header + "@data\n1,2,{5}\n":            "weight",
		header + "@data\n{0 1, 2 1}\n":         "indices must rise from 0 to 1",
		header + "@data\n{0 1, 1\n":            "not a sparse row",
		"\xd0\xcf\x11\xe0\xa1\xb1":             "Excel's old format",
		"1,0.5,2\n0,1.5,1\n":                   "looks like CSV",
		"a;y\n1;2\n":                           "looks like CSV",
		zipOf(map[string]string{"README": ""}): "no data file",

		zipOf(map[string]string{"train.csv": "", "test.csv": ""}):            "2 files that could be the data (test.csv, train.csv)",
		zipOf(map[string]string{"a.zip": zipOf(map[string]string{"a": ""})}): "a zip within a zip",
		zipOf(map[string]string{"mimetype": "", "content.xml": ""}):          "spreadsheet's own format",
	} {
		wantRefusal(t, Source{Data: save(t, "data.libsvm", content)}, words)
	}
}

func TestDamageGivesAMistakeOrTheSameRows(t *testing.T) {
	for _, name := range []string{"table.parquet", "table.xlsx", "mac.zip"} {
		s := Source{Data: formats + name, Ignore: []string{"day"}, Labels: TwoClasses}
		want := load(t, s).Hash()
		whole := fixture(t, "formats/"+name)
		for at := 8; at < len(whole); at += 1 + len(whole)/40 {
			for _, content := range []string{whole[:at], whole[:at] + string([]byte{^whole[at]}) + whole[at+1:]} {
				s.Data = save(t, name, content)
				// Parquet has no checksums unless they are asked for.
				if d, err := Load(t.Context(), s); err != nil && !mistake.Is(err) ||
					err == nil && name != "table.parquet" && d.Hash() != want {
					t.Errorf("%s, damaged at byte %d: got the error %v", name, at, err)
				}
			}
		}
	}
}

// claiming returns a zip whose directory says that one member unpacks to the given size.
func claiming(size uint64, name string, others ...string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	archive.CreateRaw(&zip.FileHeader{Name: name, Method: zip.Deflate, UncompressedSize64: size})
	for _, other := range others {
		archive.Create(other)
	}
	archive.Close()
	return packed.String()
}

func parquetOf[Row any](t *testing.T, row Row, times int) string {
	var packed bytes.Buffer
	options := []parquet.WriterOption{
		parquet.Compression(&parquet.Zstd), parquet.SkipPageBounds("a"), parquet.SkipPageStatistics("a"),
	}
	if err := parquet.Write(&packed, slices.Repeat([]Row{row}, times), options...); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestFilesThatExpandAreRefusedBeforeTheyDo(t *testing.T) {
	type plainText struct {
		A string `parquet:"a"`
		Y int32  `parquet:"y"`
	}
	type repeatedText struct {
		A string `parquet:"a,dict"`
		Y int32  `parquet:"y"`
	}
	const memory, ratio = "the data needs more than the limit of 2.0 MB", "unpacks to more than the limit"
	files := []struct{ name, content, words string }{
		{"zip", claiming(1<<40, "a.csv"), ratio},
		{"sheet", claiming(1<<40, "xl/worksheets/sheet1.xml", "xl/workbook.xml"), ratio},
		{"strings", claiming(50e6, "xl/sharedStrings.xml", "xl/workbook.xml"), memory},
		{"row", edited(t, "table.xlsx", `<c r="B3"`, strings.Repeat("<c/>", 2_100_000)+`<c r="B3"`), "a row is longer than the limit of 8.0 MB"},
		{"array", edited(t, "keras.npz", "(3, 2, 3), }        ", "(3, 2, 300000000), }"), memory},
		{"Parquet rows", parquetOf(t, repeatedText{}, 50_000), memory},
		{"Parquet page", parquetOf(t, plainText{A: strings.Repeat("a", 3e6)}, 1), memory},
		{"Parquet dictionary", parquetOf(t, repeatedText{A: strings.Repeat("a", 1e4)}, 5000), memory},
		{"ARFF", "@relation r\n@attribute y real\n" + strings.Repeat("@attribute a real\n", 1000) + "@data\n" + strings.Repeat("{}\n", 50_000), memory},
	}
	dataLimit() // adopts the system's limit, which the next line lowers
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(8e6))
	for _, f := range files {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantRefusal(t, Source{Data: save(t, f.name, f.content)}, f.words)
		runtime.ReadMemStats(&after)
		if after.TotalAlloc-before.TotalAlloc > 25e6 {
			t.Errorf("%s took %d bytes", f.name, after.TotalAlloc-before.TotalAlloc)
		}
	}
}
