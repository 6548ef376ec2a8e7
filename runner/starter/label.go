package starter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Candidate is a column that may be the label.
type Candidate struct {
	Column  string // its name, or its number
	Content string
}

func (c Candidate) String() string { return fmt.Sprintf("column %s: %s", value(c.Column), c.Content) }

// guess is a column with the evidence that it is the label, in points.
type guess struct {
	column
	byName, points float64
	beforeUnusable bool // it is last only among the usable columns
}

const (
	clearName = 6 // the points of a name that marks a label wherever it stands
	clearLead = 3 // a column that leads by less is in a toss-up
)

// guessLabel returns the columns that a person might take for the label, the likeliest first.
// There are several only in a toss-up.
func guessLabel(columns []column) []column {
	const mostCandidates = 5
	guesses := weigh(columns)
	if len(guesses) == 0 {
		return nil
	}
	slices.SortStableFunc(guesses, func(a, b guess) int {
		return cmp.Or(cmp.Compare(b.points, a.points), b.Number-a.Number)
	})
	best := guesses[0]
	// Place alone is weak evidence for a column of numbers among others, or for one that only an id or a name follows.
	doubtful := best.byName <= 0 && (!best.holdsClasses() || best.beforeUnusable)
	var candidates []column
	for i, g := range guesses[:min(len(guesses), mostCandidates)] {
		if g.points > 0 && (best.points-g.points < clearLead || doubtful) || i == 0 {
			candidates = append(candidates, g.column)
		}
	}
	return candidates
}

// weigh gives points to each column that could be the label, for its name, place and content.
func weigh(columns []column) (guesses []guess) {
	kinds := map[kind]int{}
	stems := map[string]int{}
	for j, c := range columns {
		g := guess{column: c, byName: pointsForName(columns, j)}
		if g.couldBeLabel() {
			guesses = append(guesses, g)
			kinds[c.kind()]++
		}
		stems[c.words.stem()]++
	}
	// Ids, dates and the like stand outside the label, at either end.
	inner := slices.DeleteFunc(slices.Clone(guesses), func(g guess) bool { return g.byName < 0 })
	if len(inner) == 0 {
		inner = guesses
	}
	for i := range guesses {
		g := &guesses[i]
		g.points = g.byName
		switch g.Number {
		case inner[len(inner)-1].Number:
			g.beforeUnusable = columns[len(columns)-1].whyNotFeature() != ""
			g.points += 3 + g.pointsAtEnd(inner[max(0, len(inner)-2)].column, kinds)
		case inner[0].Number:
			g.points += 2 + g.pointsAtEnd(inner[1].column, kinds)
		}
		if g.Distinct == 2 {
			g.points += 1.5
		}
		if stem := g.words.stem(); stem != "" && stems[stem] > 2 {
			g.points -= 1.5 // one of pixel1, pixel2, …
		}
		if g.Missing > g.Present/10 {
			g.points -= 2
		}
	}
	return guesses
}

// couldBeLabel lets a clear name outweigh doubts about the content: fraud is rare, and a
// stray word among the labels is better reported than passed over.
func (g guess) couldBeLabel() bool {
	switch {
	case g.Distinct < 2 || g.isID():
		return false
	case g.words.is(labelWords, vocabulary{"class"}):
		return true
	case g.whyNotFeature() != "" || g.Text && g.words.endsIn(idWords):
		return false
	}
	return !g.isNearlyConstant() || g.byName >= clearName-2 && g.Present-g.Commonest > 1
}

func pointsForName(columns []column, j int) float64 {
	c := columns[j]
	words := c.words
	if len(words) > 1 && words[0] == "is" {
		words = words[1:]
	}
	switch {
	case isCoordinate(columns, j), isCoordinate(columns, j+1):
		return -1
	case words.is(labelWords):
		return 12
	case words.is(vocabulary{"class"}):
		return clearName + 1
	case words.is(classWords, amountWords, countWords):
		return clearName
	case words.has(classWords) && c.Distinct == 2:
		return clearName - 2
	case words.endsIn(contextWords):
		return -3
	case words.has(vocabulary{"target", "label", "outcome"}):
		return clearName + 1
	case words.endsIn(amountWords, countWords), words.endsIn(classWords) && c.holdsClasses():
		return clearName - 2
	case words.endsIn(groupWords, gradeWords, labelWords):
		return 1
	}
	return 0
}

// isCoordinate reports whether a column called y stands between an x and something more.
func isCoordinate(columns []column, j int) bool {
	return j > 0 && j < len(columns)-1 && strings.EqualFold(columns[j].Name, "y") &&
		strings.EqualFold(columns[j-1].Name, "x")
}

// pointsAtEnd is for how far the first or last column differs from the rest.
func (g guess) pointsAtEnd(neighbour column, kinds map[kind]int) (points float64) {
	if g.holdsClasses() {
		points++
	}
	switch {
	case kinds[g.kind()] == 1 && len(kinds) > 1 && (g.holdsClasses() || kinds[fractions] > 2):
		points += 2.5
	case g.holdsClasses() && slices.Equal(g.Classes, neighbour.Classes):
		points -= 1.5
	}
	if g.Sorted && g.kind() == codes {
		points++ // files often list one class after another
	}
	return points
}
