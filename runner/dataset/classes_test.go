package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestClassesAreInSortedOrder(t *testing.T) {
	for _, c := range []struct{ name, train, test, classes, labels string }{
		{"t.csv", "a,y\n1,10\n2,9\n3,-1\n4,9.0\n", "a,y\n1,10\n", "-1 9 10", "[2 1 0 1] [2]"},
		{"t.csv", "a,y\n1,pear\n2,Fig\n3,apple\n4,fig\n", "a,y\n1,PEAR\n2,fig\n", "apple Fig pear", "[2 1 0 1] [2 1]"},
		{"t.csv", "a,y\n1,none\n2,2\n3,none\n4,other\n", "a,y\n1,2\n", "2 none other", "[1 0 1 2] [0]"},
		{"t.libsvm", "10 1:1\n2 1:2\n+1 2:1\n", "2 1:1\n", "1 2 10", "[2 1 0] [1]"},
	} {
		d := load(t, Source{Data: save(t, c.name, c.train), Test: save(t, c.name, c.test), Labels: ManyClasses})
		if !slices.Equal(d.Classes, strings.Fields(c.classes)) || fmt.Sprint(d.Train.Labels, d.Test.Labels) != c.labels {
			t.Errorf("%q has the classes %q and the labels %v and %v", c.train, d.Classes, d.Train.Labels, d.Test.Labels)
		}
		wantNote(t, d, "3 classes: ")
	}
}

func labelled(rows int, label func(i int) any) string {
	var text strings.Builder
	for i := range rows {
		fmt.Fprintf(&text, "%v 1:%d\n", label(i), i+1)
	}
	return text.String()
}

func TestLabelsThatAreNoClassesAreRefused(t *testing.T) {
	for words, text := range map[string]string{
		"needs two classes or more":       labelled(5, func(int) any { return 3 }),
		"25 different labels in 500 rows": labelled(500, func(i int) any { return float64(i%25) / 4 }),
		"look like measurements":          labelled(50, func(i int) any { return i }),
		"the limit is 1,000 classes":      labelled(3003, func(i int) any { return i % 1001 }),
	} {
		wantRefusal(t, Source{Data: save(t, "t.libsvm", text), Labels: ManyClasses}, words)
	}
	s := Source{
		Data: save(t, "t.csv", "a,y\n1,p\n2,q\n3,r\n"), Test: save(t, "u.csv", "a,y\n1,q\n2,s\n"), Labels: ManyClasses,
	}
	wantRefusal(t, s, `line 3 has the label "s", which no training row has; the classes are p, q, r`)
	s.Positive = []string{"p"}
	wantRefusal(t, s, "for logistic models only")
}

func TestAHoldoutKeepsEachOfManyClasses(t *testing.T) {
	text := labelled(100, func(i int) any { return min(i%10, 2) }) + "7 1:1\n"
	d := load(t, Source{Data: save(t, "t.libsvm", text), Holdout: 0.2, Labels: ManyClasses})
	var heldOut [4]int
	for _, label := range d.Test.Labels {
		heldOut[int(label)]++
	}
	if heldOut != [4]int{2, 2, 16, 0} {
		t.Errorf("the classes have %v rows held out", heldOut)
	}
}
