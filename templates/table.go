package templates

import (
	"regexp"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"tracker/web/chart"
	"tracker/web/report"
)

// rankingLayout is an answer's table as the page lays it out.
type rankingLayout struct {
	*report.Answer
	measure      int // the column of what is ranked
	values, etas chart.Axis
	groups       []rankGroup
	levelBeyond  int // the methods that are left out, though level with the last that is shown
}

// rankGroup is the rows from first up to end, which share a rank.
type rankGroup struct{ first, end int }

// The columns that every answer's table starts with.
const rankColumn, methodColumn = 0, 1

func newRankingLayout(p *Page, answer *report.Answer) rankingLayout {
	r := rankingLayout{
		Answer: answer, values: chart.NewValueAxis(answer), etas: chart.NewEtaAxis(answer.Methods),
		measure: methodColumn + 1 + slices.Index(answer.Table.Header[methodColumn+1:], p.Outline.Measure),
	}
	shown := answer.Methods[:min(p.Arranged.Drawn(), len(answer.Methods))]
	for i, m := range shown {
		if i == 0 || m.Rank != answer.Methods[i-1].Rank {
			r.groups = append(r.groups, rankGroup{first: i})
		}
		r.groups[len(r.groups)-1].end = i + 1
	}
	for _, m := range answer.Methods[len(shown):] {
		if len(shown) > 0 && m.Rank == shown[len(shown)-1].Rank {
			r.levelBeyond++
		}
	}
	return r
}

// cell says when a column shows: a phone has room for only the rank, the method and the measure.
func (r rankingLayout) cell(column int) templ.Attributes {
	switch {
	case column == rankColumn:
		return templ.Attributes{"class": "rank"}
	case column == methodColumn:
		return templ.Attributes{"class": "method"}
	case column == r.measure:
		return templ.Attributes{"class": "measure"}
	case column < r.Table.Brief:
		return templ.Attributes{"class": "secondary"}
	}
	return templ.Attributes{"class": "detail", "data-needs": "details", "hidden": true}
}

const brinkWarning = "The next η up diverges"

func onTheBrink(s report.MethodResult) bool {
	return s.Margin.Factor == 1 && s.Margin.Beyond == report.Diverged
}

// cautions is what the mark beside a method's name stands for.
func cautions(s report.MethodResult) string {
	if onTheBrink(s) {
		return strings.Join(append([]string{brinkWarning}, s.Warnings...), ". ")
	}
	return strings.Join(s.Warnings, ". ")
}

// grounds drops the punctuation that joins them to the verdict, which the page sets apart.
func grounds(answer *report.Answer) string {
	return strings.TrimLeft(answer.Grounds, ":, ")
}

// intervalText matches the bracket in "15.6 passes (14.8–16.3)".
var intervalText = regexp.MustCompile(`\(-?[\d.e∞-]+(–| to )-?[\d.e∞-]+\)`)

// splitAtIntervals returns a text's intervals at the odd indexes, and the rest around them.
func splitAtIntervals(text string) (parts []string) {
	from := 0
	for _, match := range intervalText.FindAllStringIndex(text, -1) {
		parts = append(parts, text[from:match[0]], text[match[0]:match[1]])
		from = match[1]
	}
	return append(parts, text[from:])
}

// term is an entry of a table's glossary.
type term struct{ name, meaning string }

var rankingTerms = []term{
	{"pass", "As much work as reading every row of the data once."},
	{"tolerance", "The relative gap that counts as solved: F(x) − F*, over its value at the start. " +
		"For a network, the least possible loss stands in for F*."},
	{"settle", "To get within the tolerance and stay there. A run that settles has converged; " +
		"a lucky dip does not count."},
	{"stable", "A run is stable if it ends no worse than it started, whether or not it converges."},
	{"unstable", "A run that ends worse than it started is unstable. One that blows up has diverged, and is stopped."},
	{"untrained", "A network that ends about where a constant prediction would did not learn, and is not stable."},
	{"margin", "How many times larger η can be, on the grid, with every seed still stable. At 1× the next η up is not."},
	{"=", "Shares the rank above. A rank ends only where the seeds show that every method after it is worse."},
	{"no: gap …", "Too few seeds settle for the method to have a cost. The number is its median final relative gap."},
	{"–", "There is no such value: a method without momentum has no β, and one that does not converge has no speed-up."},
	{"!", "The next η up diverges, or the best value of a parameter is at the grid's edge."},
	{"range of η",
		"The bar covers the η that converge, the dot is the chosen η, and the tick is the largest stable one. " +
			"An arrow is an end that is only the grid's edge."},
}
