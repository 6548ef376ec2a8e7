package dataset

import (
	"slices"
	"testing"
)

const fourFeatures = "age,Height,y,weight,2020\n1,2,0,3,4\n2,1,1,5,3\n"

func TestEdgesAreReadHoweverTheyAreWritten(t *testing.T) {
	data := save(t, "d.csv", fourFeatures)
	for _, text := range []string{
		"1,2\n3,2\n1,2\n",
		"from,to\n1,2\n3,2\n1,2",
		"age,Height\nweight,Height\nage,Height\n",
		"\ufeffOur graph\r\n\r\nsource;target;\r\n\"AGE\"; height;\r\n;;\r\n3;2\r\nage;2\r\n",
		"# edges by number\n1.000000000000000000e+00 2.000000000000000000e+00\n3 2\n1 2 \n",
		",a,b\n0,1,2\n1,3,2\n2,1,2\n",
		"1\t2\n3\t2\n1\t2\n",
	} {
		d := load(t, Source{Data: data, Edges: save(t, "e.txt", text), Intercept: true})
		if !slices.Equal(d.Edges, [][2]int32{{0, 1}, {2, 1}, {0, 1}}) {
			t.Errorf("%q gave %v", text, d.Edges)
		}
		wantNote(t, d, "3 edges")
	}
	if d := load(t, Source{
		Data: data, Edges: save(t, "e.csv", "2020,age\n"),
	}); !slices.Equal(d.Edges, [][2]int32{{3, 0}}) {
		t.Errorf("a name that looks like a number gave %v", d.Edges)
	}
}

func TestBadEdgesAreRefused(t *testing.T) {
	data := save(t, "d.csv", fourFeatures)
	for text, words := range map[string]string{
		"1,2\nage,1\n":           `line 2 joins the feature "age" to itself`,
		"age,hieght\n":           `line 1 has "hieght", but d.csv has no feature of that name; its features are age, Height`,
		"a,b\nc,d\n1,2\n":        `line 2 has "c"`,
		"age,y\n":                `line 1 has "y"`,
		"0,1\n":                  `line 1 has "0", but the features of d.csv are numbered from 1 to 4`,
		"1,2\n\n4,5\n":           `line 3 has "5"`,
		"1,2\n#N/A,3\n":          `line 2 has "#N/A"`,
		"1,2.5\n":                `line 1 has "2.5"`,
		"1.000,2\n":              "may part thousands",
		"1,intercept\n":          "the intercept can be in no edge",
		"1,2,0.5\n":              "line 1 has 3 cells",
		"1,2\n3,\n":              "line 2 has 1 cell",
		"1,2\n\"3,4\n":           "line 2 has a stray or unclosed quote",
		"age,weight\n1,2\n2,3\n": "line 1 names two features and the other lines number theirs",
		"from,to\n":              "no line names two features",
		"1\n2\n":                 "found no pairs",
		"":                       "no rows",
	} {
		wantRefusal(t, Source{Data: data, Edges: save(t, "e.csv", text), Intercept: true}, words)
	}
	wantRefusal(t, Source{
		Data: save(t, "d.csv", "y,2,1,x\n0,1,2,3\n1,2,1,1\n"), Target: "y", Edges: save(t, "e.csv", "1,3\n"),
	},
		"the name of feature 2 and the number of another")
	wantRefusal(t, Source{Data: save(t, "d.csv", "y,a,a,x\n0,1,2,3\n1,2,1,1\n"), Edges: save(t, "e.csv", "a,x\n")},
		"the name of features 1 and 2")
	wantRefusal(t, Source{Data: save(t, "d.svm", "0 1:1\n1 4000000000:1\n"), Chain: true}, "limit of 5,000,000 edges")
	wantRefusal(t, Source{Data: save(t, "d.svm", "0 1:1\n1 1:2\n"), Chain: true}, "at least two features")
}

func TestAFeatureInAnEdgeIsStoredThoughNoRowUsesIt(t *testing.T) {
	s := Source{Data: save(t, "d.svm", "0 1:1\n1 5:2\n"), Test: save(t, "t.svm", "1 2:6 3:7\n"), Intercept: true}
	s.Edges = save(t, "e.csv", "3,5\n")
	d := load(t, s)
	wantRows(t, &d.Train, [][]float64{{1, 0, 0, 1, 0}, {0, 0, 2, 1, 1}})
	wantRows(t, d.Test, [][]float64{{0, 7, 0, 1, 1}})
	if !slices.Equal(d.Edges, [][2]int32{{1, 2}}) || d.Columns[1].Name != "3" {
		t.Errorf("the edges are %v, between %v", d.Edges, d.Columns)
	}

	s.Edges = ""
	s.Chain = true
	s.Scale = "columns"
	d = load(t, s)
	wantRows(t, &d.Train, [][]float64{{1, 0, 0, 0, -1, 1, 0}, {-1, 0, 0, 0, 1, 1, 1}})
	if !slices.Equal(d.Edges, [][2]int32{{0, 1}, {1, 2}, {2, 3}, {3, 4}}) {
		t.Errorf("the chain is %v", d.Edges)
	}
}
