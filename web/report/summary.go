package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Summary compares the methods over all of an experiment's problems.
type Summary struct {
	Problems  int       `json:"problems"`
	Headline  string    `json:"headline"`
	Confirmed bool      `json:"confirmed"`
	Baseline  string    `json:"baseline"` // one for all problems; "" if no method solves any
	Methods   []Overall `json:"methods"`  // by mean rank
	Table     Table     `json:"-"`
	Warnings  []string  `json:"warnings"`
	Notes     []string  `json:"notes"`

	solvable bool // some problem has a tolerance to reach
}

// Overall is one method over the problems.
type Overall struct {
	Stroke
	Method   string  `json:"method"`
	Label    string  `json:"label"`
	MeanRank float64 `json:"meanRank"`
	Entered  int     `json:"entered"` // the problems that it ran on
	Solved   int     `json:"solved"`  // and converges on
	// SpeedUp is the geometric mean over the Compared problems, which both it and the baseline solve.
	SpeedUp  Estimate `json:"speedUp"`
	Compared int      `json:"compared"`
	// Factors is its performance profile (Dolan and Moré 2002): for each problem that it solves, its passes over
	// the fewest that any method takes, in rising order. An exact solve has none.
	Factors []float64 `json:"factors"`

	finalists map[string]*finalist // by problem
}

// Within is the count of problems that the method solves within a factor of the fewest passes.
func (o Overall) Within(factor float64) int {
	return len(filtered(o.Factors, func(f float64) bool { return f <= factor }))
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
	s := &Summary{Problems: len(e.problems), Confirmed: true, Methods: []Overall{}, Warnings: []string{}, Notes: []string{}}
	for _, answer := range answers {
		s.add(answer)
	}
	for i := range s.Methods {
		m := &s.Methods[i]
		m.MeanRank /= float64(m.Entered)
		slices.Sort(m.Factors)
	}
	slices.SortStableFunc(s.Methods, func(a, b Overall) int { return cmp.Or(cmp.Compare(a.MeanRank, b.MeanRank), b.Solved-a.Solved) })
	base := s.baseline(view.Baseline)
	for i, m := range s.Methods {
		s.Methods[i].Stroke = e.palette.stroke(m.Label)
		s.Methods[i].compareWith(base, answers)
	}
	s.Baseline = base.Label
	s.describe(view)
	return s, nil
}

func (s *Summary) add(answer Answer) {
	s.Confirmed, s.solvable = s.Confirmed && answer.Confirmed, s.solvable || answer.Tolerance.Finite()
	fewest := infinity
	for _, m := range filtered(answer.Methods, func(m Standing) bool { return m.finalist.timed() }) {
		fewest = min(fewest, float64(m.Value.Value))
	}
	for _, m := range filtered(answer.Methods, Standing.ended) {
		i := slices.IndexFunc(s.Methods, func(o Overall) bool { return o.Label == m.Label })
		if i < 0 {
			i = len(s.Methods)
			s.Methods = append(s.Methods, Overall{Method: m.Method, Label: m.Label, Factors: []float64{}, finalists: map[string]*finalist{}})
		}
		o := &s.Methods[i]
		o.Entered++
		o.MeanRank += float64(m.Rank)
		if nearlyAll(m.Converged, m.Seeds) {
			o.Solved++
		}
		if m.finalist.timed() {
			o.Factors, o.finalists[answer.Problem] = append(o.Factors, shown(float64(m.Value.Value)/fewest, 1)), m.finalist
		}
	}
}

// baseline is the one asked for. Otherwise it is among those that solve most: sgd, or gd, or else the last.
func (s *Summary) baseline(wanted string) (base Overall) {
	timed := filtered(s.Methods, func(m Overall) bool { return len(m.Factors) > 0 })
	if i := slices.IndexFunc(timed, func(m Overall) bool { return m.Label == wanted }); i >= 0 {
		return timed[i]
	}
	usual := func(m Overall) int { return slices.Index([]string{"gd", "sgd"}, m.Label) }
	for _, m := range timed {
		if cmp.Or(len(m.Factors)-len(base.Factors), usual(m)-usual(base)) >= 0 {
			base = m
		}
	}
	return base
}

func (o *Overall) compareWith(base Overall, answers []Answer) {
	var value, low, high float64 // sums of logarithms
	for _, answer := range answers {
		if own, other := o.finalists[answer.Problem], base.finalists[answer.Problem]; own != nil && other != nil {
			e := own.speedUp(other)
			value, low, high = value+math.Log(float64(e.Value)), low+math.Log(float64(e.Low)), high+math.Log(float64(e.High))
			o.Compared++
		}
	}
	mean := func(sum float64) Number { return Number(math.Exp(sum / float64(o.Compared))) }
	o.SpeedUp = Estimate{mean(value), mean(low), mean(high)}
}

// profileFactors are those at which a summary's table reads the performance profile.
var profileFactors = []float64{1, 2, 10}

func (s *Summary) describe(view View) {
	columns := []column[Overall]{
		{"method", true, func(m Overall) string { return m.Label }},
		{"mean rank", true, func(m Overall) string { return digits(m.MeanRank, 3) }},
		{"solved", s.solvable, func(m Overall) string { return fmt.Sprintf("%d/%d", m.Solved, m.Entered) }},
		{"speed-up", s.Baseline != "", func(m Overall) string { return m.SpeedUp.text(2, "×") }},
		{"both solve", s.Baseline != "", func(m Overall) string { return fmt.Sprint(m.Compared) }},
	}
	for _, factor := range profileFactors {
		title := map[bool]string{true: "fastest", false: "within " + exact(factor) + "×"}[factor == 1]
		columns = append(columns, column[Overall]{title, s.Baseline != "", func(m Overall) string { return fmt.Sprint(m.Within(factor)) }})
	}
	s.Table, s.Headline = newTable(s.Methods, columns, nil), s.headline()

	if !s.Confirmed {
		s.Warnings = append(s.Warnings, "Not every problem's answer is confirmed, so other seeds may change this.")
	}
	method, _, _ := strings.Cut(view.Baseline, " (")
	if view.Baseline != "" && len(view.Methods) > 0 && !slices.Contains(view.Methods, method) && view.Baseline != s.Baseline {
		s.Warnings = append(s.Warnings, view.Baseline+" cannot be the baseline: it is not among the chosen methods.")
	} else if view.Baseline != "" && view.Baseline != s.Baseline {
		s.Warnings = append(s.Warnings, view.Baseline+" cannot be the baseline: it has passes to settle on no problem here.")
	}
	if partial := filtered(s.Methods, func(m Overall) bool { return m.Entered < s.Problems }); partial != nil {
		names := mapped(partial, func(m Overall) string { return m.Label })
		s.Warnings = append(s.Warnings, "The mean rank is of only the problems that it ran on for "+some(names)+".")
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
	first, problems := s.Methods[0], english.Plural(s.Problems, "problem", "")
	level := filtered(s.Methods, s.leads)
	if len(level) > 1 {
		names := mapped(level, func(m Overall) Standing { return Standing{Label: m.Label} })
		return fmt.Sprintf("Over %s, %s, with a mean rank of %s.", problems, areLevel(names), between(Number(first.MeanRank), Number(level[len(level)-1].MeanRank), 3))
	}
	if !s.solvable {
		return fmt.Sprintf("Over %s, %s has the best mean rank, %s.", problems, first.Label, digits(first.MeanRank, 3))
	}
	return fmt.Sprintf("Over %s, %s has the best mean rank, %s, and solves %d.", problems, first.Label, digits(first.MeanRank, 3), first.Solved)
}

// leads allows for one rank on one problem, which is as little as other seeds can change.
func (s *Summary) leads(m Overall) bool {
	return m.MeanRank <= s.Methods[0].MeanRank+1/float64(max(s.Problems, 2))+1e-9
}
