package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/plot"
	"tracker/web/report/stats"
	"tracker/web/report/tables"
)

// Summary compares the methods over all of an experiment's problems.
type Summary struct {
	Problems  int             `json:"problems"`
	Headline  string          `json:"headline"`
	Confirmed bool            `json:"confirmed"`
	Baseline  string          `json:"baseline"` // one for all problems; "" if no method solves any
	Methods   []MethodSummary `json:"methods"`  // by mean rank
	Table     tables.Table    `json:"-"`
	Warnings  []string        `json:"warnings"`
	Notes     []string        `json:"notes"`

	solvable bool // some problem has a tolerance to reach
}

// MethodSummary is one method over the problems.
type MethodSummary struct {
	plot.Stroke
	Method   string  `json:"method"`
	Label    string  `json:"label"`
	MeanRank float64 `json:"meanRank"`
	RanOn    int     `json:"ranOn"`  // the problems that it ran on
	Solved   int     `json:"solved"` // and converges on
	// SpeedUp is the geometric mean over the Compared problems, which both it and the baseline solve.
	SpeedUp  stats.Estimate `json:"speedUp"`
	Compared int            `json:"compared"`
	// Factors is its performance profile (Dolan and Moré 2002): for each problem that it solves, its passes over
	// the fewest that any method takes, in rising order. An exact solve has none.
	Factors []float64 `json:"factors"`

	ranked map[string]*rankedMethod // by problem
}

// Within is the count of problems that the method solves within a factor of the fewest passes.
func (m MethodSummary) Within(factor float64) int {
	return len(lists.Filter(m.Factors, func(f float64) bool { return f <= factor }))
}

// Summary is of every problem, whichever the view names.
func (r *Report) Summary(ctx context.Context, view View) (*Summary, error) {
	e, err := r.experiment(ctx, view)
	if err != nil {
		return nil, err
	}
	return e.summary(view)
}

func (e *experiment) summary(view View) (*Summary, error) {
	view.Problem = ""
	answers, err := e.answers(view)
	if err != nil {
		return nil, err
	}
	s := &Summary{
		Problems: len(e.problems), Confirmed: true, Methods: []MethodSummary{}, Warnings: []string{}, Notes: []string{},
	}
	for _, answer := range answers {
		s.add(answer)
	}
	for i := range s.Methods {
		m := &s.Methods[i]
		m.MeanRank /= float64(m.RanOn)
		slices.Sort(m.Factors)
	}
	slices.SortStableFunc(s.Methods, func(a, b MethodSummary) int {
		return cmp.Or(cmp.Compare(a.MeanRank, b.MeanRank), b.Solved-a.Solved)
	})
	base := s.baseline(view.Baseline)
	for i, m := range s.Methods {
		s.Methods[i].Stroke = e.palette.Stroke(m.Label)
		s.Methods[i].compareWith(base, answers)
	}
	s.Baseline = base.Label
	s.describe(view)
	return s, nil
}

func (s *Summary) add(answer Answer) {
	s.Confirmed = s.Confirmed && answer.Confirmed
	s.solvable = s.solvable || answer.Tolerance.Finite()
	fewest := num.Infinity
	for _, m := range lists.Filter(answer.Methods, func(m MethodResult) bool { return m.ranked.hasCost() }) {
		fewest = min(fewest, float64(m.Value.Value))
	}
	for _, m := range lists.Filter(answer.Methods, MethodResult.ended) {
		i := slices.IndexFunc(s.Methods, func(sum MethodSummary) bool { return sum.Label == m.Label })
		if i < 0 {
			i = len(s.Methods)
			s.Methods = append(s.Methods, MethodSummary{
				Method: m.Method, Label: m.Label, Factors: []float64{}, ranked: map[string]*rankedMethod{},
			})
		}
		sum := &s.Methods[i]
		sum.RanOn++
		sum.MeanRank += float64(m.Rank)
		if stats.NearlyAll(m.Converged, m.Seeds) {
			sum.Solved++
		}
		if m.ranked.hasCost() {
			sum.Factors = append(sum.Factors, num.Or(float64(m.Value.Value)/fewest, 1))
			sum.ranked[answer.Problem] = m.ranked
		}
	}
}

// baseline is the one asked for. Otherwise it is among those that solve most: sgd, or gd, or else the last.
func (s *Summary) baseline(wanted string) (base MethodSummary) {
	withCost := lists.Filter(s.Methods, func(m MethodSummary) bool { return len(m.Factors) > 0 })
	if i := slices.IndexFunc(withCost, func(m MethodSummary) bool { return m.Label == wanted }); i >= 0 {
		return withCost[i]
	}
	usual := func(m MethodSummary) int { return slices.Index([]string{"gd", "sgd"}, m.Label) }
	for _, m := range withCost {
		if cmp.Or(len(m.Factors)-len(base.Factors), usual(m)-usual(base)) >= 0 {
			base = m
		}
	}
	return base
}

func (m *MethodSummary) compareWith(base MethodSummary, answers []Answer) {
	var value, low, high float64 // sums of logarithms
	for _, answer := range answers {
		if own, other := m.ranked[answer.Problem], base.ranked[answer.Problem]; own != nil && other != nil {
			e := own.speedUp(other)
			value += math.Log(float64(e.Value))
			low += math.Log(float64(e.Low))
			high += math.Log(float64(e.High))
			m.Compared++
		}
	}
	mean := func(sum float64) num.Number { return num.Number(math.Exp(sum / float64(m.Compared))) }
	m.SpeedUp = stats.Estimate{Value: mean(value), Low: mean(low), High: mean(high)}
}

// profileFactors are those at which a summary's table reads the performance profile.
var profileFactors = []float64{1, 2, 10}

func (s *Summary) describe(view View) {
	columns := []tables.Column[MethodSummary]{
		{Title: "method", Shown: true, Cell: func(m MethodSummary) string { return m.Label }},
		{Title: "mean rank", Shown: true, Cell: func(m MethodSummary) string { return num.Digits(m.MeanRank, 3) }},
		{Title: "solved", Shown: s.solvable, Cell: func(m MethodSummary) string {
			return fmt.Sprintf("%d/%d", m.Solved, m.RanOn)
		}},
		{Title: "speed-up", Shown: s.Baseline != "", Cell: func(m MethodSummary) string { return m.SpeedUp.Text(2, "×") }},
		{Title: "both solve", Shown: s.Baseline != "", Cell: func(m MethodSummary) string { return fmt.Sprint(m.Compared) }},
	}
	for _, factor := range profileFactors {
		title := "within " + num.Exact(factor) + "×"
		if factor == 1 {
			title = "fastest"
		}
		columns = append(columns, tables.Column[MethodSummary]{
			Title: title, Shown: s.Baseline != "", Cell: func(m MethodSummary) string { return fmt.Sprint(m.Within(factor)) },
		})
	}
	s.Table = tables.New(s.Methods, columns, nil)
	s.Headline = s.headline()

	if !s.Confirmed {
		s.Warnings = append(s.Warnings, "Not every problem's answer is confirmed, so other seeds may change this.")
	}
	method, _, _ := strings.Cut(view.Baseline, " (")
	if view.Baseline != "" && len(view.Methods) > 0 &&
		!slices.Contains(view.Methods, method) && view.Baseline != s.Baseline {
		s.Warnings = append(s.Warnings, view.Baseline+" cannot be the baseline: it is not among the chosen methods.")
	} else if view.Baseline != "" && view.Baseline != s.Baseline {
		s.Warnings = append(s.Warnings, view.Baseline+" cannot be the baseline: it has passes to settle on no problem here.")
	}
	if partial := lists.Filter(s.Methods, func(m MethodSummary) bool { return m.RanOn < s.Problems }); partial != nil {
		names := lists.Map(partial, func(m MethodSummary) string { return m.Label })
		s.Warnings = append(s.Warnings, "The mean rank is of only the problems that it ran on for "+lists.Brief(names)+".")
	}
	if s.solvable {
		s.Notes = append(s.Notes, "A method solves a problem if it converges there.")
	}
	if s.Baseline != "" {
		s.Notes = append(s.Notes,
			"Speed-ups are geometric means over "+s.Baseline+", on the problems that both solve.",
			"The last columns are the performance profile: the problems solved within a factor of the fewest passes.")
	}
}

func (s *Summary) headline() string {
	if len(s.Methods) == 0 {
		return "No run has ended yet."
	}
	first := s.Methods[0]
	problems := english.Plural(s.Problems, "problem", "")
	level := lists.Filter(s.Methods, s.leads)
	if len(level) > 1 {
		names := lists.Map(level, func(m MethodSummary) MethodResult { return MethodResult{Label: m.Label} })
		return fmt.Sprintf("Over %s, %s, with a mean rank of %s.",
			problems, areLevel(names), num.Between(num.Number(first.MeanRank), num.Number(level[len(level)-1].MeanRank), 3))
	}
	if !s.solvable {
		return fmt.Sprintf("Over %s, %s has the best mean rank, %s.", problems, first.Label, num.Digits(first.MeanRank, 3))
	}
	return fmt.Sprintf("Over %s, %s has the best mean rank, %s, and solves %d.",
		problems, first.Label, num.Digits(first.MeanRank, 3), first.Solved)
}

// leads allows for one rank on one problem, which is as little as other seeds can change.
func (s *Summary) leads(m MethodSummary) bool {
	return m.MeanRank <= s.Methods[0].MeanRank+1/float64(max(s.Problems, 2))+1e-9
}
