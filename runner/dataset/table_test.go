package dataset

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestTablesAsPeopleSaveThem(t *testing.T) {
	const body = "1.5,red,1200,1\n-2,blue,30,0\n0.25,red,4,1\n"
	const clean = "a,colour,b,y\n" + body
	want := [][]float64{{1.5, 0, 1, 1200, 1}, {-2, 1, 0, 30, 0}, {0.25, 0, 1, 4, 1}}
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(with(",", "\t"))
	for name, content := range map[string]string{
		"clean":               clean,
		"tabs":                with(",", "\t"),
		"bars":                with(",", "|"),
		"aligned":             with(",", "   "),
		"numpy header":        "# " + with(",", " "),
		"decimal commas":      with(",", ";", ".", ","),
		"quoted commas":       with("1.5", `"1,5"`, "0.25", `"0,25"`),
		"German thousands":    with(",", ";", ".", ",", "1200", "1.200"),
		"English thousands":   with("1200", `"1,200"`),
		"French thousands":    with(",", ";", ".", ",", "1200", "1\u202f200,0"),
		"spaces and quotes":   with(",", ", ", "red", `"red"`, "\n", " \n"),
		"other spellings":     with("colour", " Colour", "1.5,red", "1.5, RED. ", "-2", "−2"),
		"Windows-1252":        with("red", "r\xe9d", "blue", "r\xe8d"),
		"UTF-16":              utf16,
		"mark and CRLF":       "\ufeff" + with("\n", "\r\n"),
		"Macintosh":           with("\n", "\r"),
		"title":               "Trial 7, \"final\" run\nExported,2024\n\n" + clean,
		"padded title":        "Trial 7,,,\nYear,2024,,\n,,,\n" + clean,
		"separator hint":      "sep=;\n" + with(",", ";"),
		"comments":            "# from the lab\n" + clean + "# end\n",
		"empty rows":          with("\n", "\n,,,\n\n"),
		"closing separators":  with("\n", ",\n"),
		"closing in the data": "a,colour,b,y\n" + strings.ReplaceAll(body, "\n", ",\n"),
		"header on two lines": with("a,", "\"a\n(mm)\","),
		"no header":           body,
		"title and no header": "Trial 7\n" + body,
		"pandas numbers":      "0,1,2,y\n" + body,
		"years as names":      "2019,colour,2020,y\n" + body,
		"R row names":         "a,colour,b,y\n\"1\",1.5,red,1200,1\n\"2\",-2,blue,30,0\n\"3\",0.25,red,4,1\n",
		"missing cells":       "a,colour,b,y\nNA,green,1,1\n" + body + "1,?,1,1\n1,red,,0\n1,red,1,NaN\nSource: us,,,\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := Source{Data: save(t, "data.csv", content), Target: " Y"}
			if strings.HasSuffix(name, "no header") {
				s.Target = "4"
			}
			wantRows(t, &load(t, s).Train, want)
		})
	}
}

func TestTableOfWordsAlone(t *testing.T) {
	const body = "round,red,yes\nflat,red,no\nround,blue,Yes\n"
	for _, header := range []string{"", "cap,colour,edible\n", "Fungi,,\ncap,colour,edible\n"} {
		d := load(t, Source{
			Data: save(t, "data.csv", header+body), Target: "3", Labels: TwoClasses, Positive: []string{"NO"},
		})
		wantRows(t, &d.Train, [][]float64{{0, 1, 0, 1, 0}, {1, 0, 0, 1, 1}, {0, 1, 1, 0, 0}})
	}
}

func TestTableNotesAndNames(t *testing.T) {
	d := load(t, Source{
		Data: save(t, "data.csv", "id,a,kind,blank,y\nx,1,u,,1\n,NA,u,,2\n,2,v,,3\nz,3,,,4\n"), Ignore: []string{"ID"},
	})
	wantNote(t, d, "left out 2 rows with missing cells in a (1), kind (1): lines 3, 5")
	wantNote(t, d, "left out as empty: blank")
	wantNote(t, d, `the label is column "y"`)
	if names, _ := d.OriginalWeights(make([]float64, 3)); strings.Join(names, " ") != "a kind=u kind=v" {
		t.Errorf("names %q", names)
	}
}

func TestRefusedTables(t *testing.T) {
	for content, words := range map[string]string{
		"a,y\n":                                     "no rows under its header",
		"y\n1\n2\n":                                 "found no columns",
		"a,b\n1,2\n":                                "say which column holds the label",
		"a,y\nabout 1,1\n2,1\n3,2\n":                `line 2 has "about 1" in the numeric column "a"`,
		"a,y\n1,1\n2,x\n3,2\n":                      `line 3 has "x" in the numeric column "y"`,
		"a,y\n1,1\n-inf,2\n":                        "line 3 has a value that is not finite",
		"a,y\n1,1\n2,2\n1,5,2\n":                    "line 4 has 3 cells where the table has 2",
		"a,b,y\n1,1,1\n2,2,2\n3,3":                  "line 4 has 2 cells",
		"a,y\n1,1\n\"2,2\n3,3\n":                    "line 3 has a stray or unclosed quote",
		"a,y\n1,\n,2\n":                             "every row has a missing cell",
		"a;y\n1,5;1\n2.5;2\n":                       "decimal point on line 3 and a decimal comma on line 2",
		"a;y\n1,234;1\n5;2\n":                       `could be 1.234 or 1234; say which mark is the decimal one with decimal = ","`,
		"a;y\n1.234;1\n5;2\n":                       "could be 1.234 or 1234",
		"day,y\n2024-01-02,1\n2024-01-02,2\n":       `holds dates or times, such as "2024-01-02" on line 2`,
		"day;y\n02.01.2024;1\n02.01.2024;2\n":       `ignore = ["day"]`,
		"day,y\n2 Jan 2024,1\n2 Jan 2024,2\n":       "dates or times",
		"share,y\n5%,1\n5%,2\n7%,3\n":               "numbers with a unit",
		"price,y\n$5,1\n$5,2\n$7.50,3\n":            "numbers with a unit",
		"who,y\nAl,1\nBo,2\nCy,3\nDi,4\nEd,5\n":     "names or free text",
		"kind,y\nu,1\nv,2\nu,3\nTotal,6\n":          "line 5, with \"Total\", looks like a sum",
		"a,y\n1,no\n2,yes\n":                        `for classes use model = "logistic"`,
		"a,b,y\nmm,kg,count\n1,2,3\n4,5,6\n7,8,9\n": `line 2 has "mm"`,
	} {
		wantRefusal(t, Source{Data: save(t, "data.csv", content)}, words)
	}
	path := save(t, "data.csv", "a,a,y\n1,2,3\n")
	wantRefusal(t, Source{Data: path, Target: "z"}, `line 1 has "a", "a", "y"`)
	wantRefusal(t, Source{Data: path, Target: "a"}, "columns 1 and 2 both have that name")
	wantRefusal(t, Source{Data: path, Target: "y", Ignore: []string{"3"}}, "is the label")
}

func TestDecimalKeySettlesThousands(t *testing.T) {
	path := save(t, "data.csv", "a;y\n1,234;1\n5;2\n")
	wantRows(t, &load(t, Source{Data: path, Decimal: ","}).Train, [][]float64{{1.234, 1}, {5, 2}})
	wantRows(t, &load(t, Source{Data: path, Decimal: "."}).Train, [][]float64{{1234, 1}, {5, 2}})
	wantRefusal(t, Source{Data: save(t, "data.csv", "a;y\n0,5;1\n"), Decimal: "."}, "does not fit")
}

func TestTestTableFollowsTheTrainingTable(t *testing.T) {
	s := Source{Data: save(t, "train.csv", "a;kind;y\n0,5;u;no\n2;v;yes\n3;7;yes\n4;u;no\n"), Labels: TwoClasses}
	want := [][]float64{{1.234, 0, 0, 1, 1}, {2, 0, 0, 0, 1}, {3, 1, 0, 0, 1}}
	for _, content := range []string{
		"Y;extra;Kind;A\nYES;x;V;1,234\nyes.;;w;2\nyes;z;7;3\n",
		"1,234;v;yes\n2;w;yes\n3;7;yes\n",
	} {
		s.Test = save(t, "test.csv", content)
		d := load(t, s)
		wantRows(t, d.Test, want)
		wantNote(t, d, "that the training file lacks, which set none of its features: w")
	}
	s.Test = save(t, "test.csv", "a,y\n1,no\n")
	wantRefusal(t, s, `no column "kind"`)
	s.Test = save(t, "test.csv", "a,kind,y\n1,u,maybe\n")
	wantRefusal(t, s, `line 2 has the label "maybe"`)
}

func TestCodesKeepTheirCase(t *testing.T) {
	genotypes := Source{
		Data: save(t, "train.csv", "gene,smokes,y\nAA,y,1\nAa,Y,2\naa,n,3\nAa,N,4\n"),
		Test: save(t, "test.csv", "gene,smokes,y\naa,N,5\n"),
	}
	d := load(t, genotypes)
	wantNote(t, d, `"gene" becomes 3 features, 0 or 1: AA, Aa, aa`)
	wantNote(t, d, `"smokes" becomes 2 features`)
	wantRows(t, d.Test, [][]float64{{0, 0, 1, 1, 0, 5}})

	letters := Source{
		Data:   save(t, "train.csv", "x,y\n1,a\n2,A\n3,b\n4,B\n5,c\n"),
		Test:   save(t, "test.csv", "x,y\n6,b\n"),
		Labels: ManyClasses,
	}
	d = load(t, letters)
	wantNote(t, d, "5 classes: A, B, a, b, c")
	wantRows(t, d.Test, [][]float64{{6, 3}})

	slip := Source{Data: save(t, "train.csv", "x,y\n1,a\n2,A\n3,B\n4,C\n"), Labels: ManyClasses}
	wantNote(t, load(t, slip), "3 classes")
}
