package report

import (
	"encoding/json"
	"io"
	"strings"

	"tracker/web/report/lists"
	"tracker/web/report/num"
	"tracker/web/report/tables"
)

func answerRecords(answers []Answer) tables.Records {
	type row struct {
		*Answer
		MethodResult
	}
	var rows []row
	for i := range answers {
		for _, m := range answers[i].Methods {
			rows = append(rows, row{&answers[i], m})
		}
	}
	// ofSetting has no value where no setting can be recommended.
	ofSetting := func(value func(*setting) any) func(row) any {
		return func(r row) any {
			if !r.ranked.chosen.rankable() {
				return nil
			}
			return value(r.ranked.chosen)
		}
	}
	return tables.NewRecords(rows, []tables.RecordField[row]{
		{Name: "problem", Value: func(r row) any { return r.Problem }},
		{Name: "method", Value: func(r row) any { return r.Method }},
		{Name: "label", Value: func(r row) any { return r.Label }},
		{Name: "rank", Value: func(r row) any { return r.Rank }},
		{Name: "eta", Value: ofSetting(func(s *setting) any { return num.Number(s.first.TypedEta) })},
		{Name: "beta", Value: ofSetting(func(s *setting) any { return num.Number(s.first.TypedBeta) })},
		{Name: "settings", Value: ofSetting(func(s *setting) any { return json.RawMessage(s.first.Settings) })},
		{Name: "run_id", Value: ofSetting(func(s *setting) any { return s.first.ID })},
		{Name: "measure", Value: func(r row) any { return r.MethodResult.Measure }},
		{Name: "value", Value: func(r row) any { return r.Value.Value }},
		{Name: "value_low", Value: func(r row) any { return r.Value.Low }},
		{Name: "value_high", Value: func(r row) any { return r.Value.High }},
		{Name: "seeds", Value: func(r row) any { return r.Seeds }},
		{Name: "seeds_converged", Value: func(r row) any { return r.Converged }},
		{Name: "confirmed", Value: func(r row) any { return r.MethodResult.Confirmed }},
		{Name: "margin", Value: func(r row) any { return r.Margin.Factor }},
		{Name: "margin_is_open", Value: func(r row) any { return r.Margin.Open }},
		{Name: "beyond_margin", Value: func(r row) any { return orNothing(string(r.Margin.Beyond)) }},
		{Name: "largest_stable_eta", Value: func(r row) any { return r.LargestStableAnywhere.Eta }},
		{Name: "largest_stable_is_open", Value: func(r row) any { return r.LargestStableAnywhere.Open }},
		{Name: "largest_stable_eta_at_setting", Value: func(r row) any { return r.LargestStable.Eta }},
		{Name: "converging_eta", Value: func(r row) any {
			return strings.Join(lists.Map(r.Converging, Interval.exact), " ")
		}},
		{Name: "share_converged", Value: func(r row) any { return r.ShareConverged }},
		{Name: "baseline", Value: func(r row) any { return orNothing(r.Baseline) }},
		{Name: "speed_up", Value: func(r row) any { return r.SpeedUp.Value }},
		{Name: "speed_up_low", Value: func(r row) any { return r.SpeedUp.Low }},
		{Name: "speed_up_high", Value: func(r row) any { return r.SpeedUp.High }},
		{Name: "tolerance", Value: func(r row) any { return r.Tolerance }},
		{Name: "eta_used", Value: ofSetting(func(s *setting) any { return num.Number(s.first.Eta) })},
		{Name: "beta_used", Value: ofSetting(func(s *setting) any { return num.Number(s.first.Beta) })},
		{Name: "outcome", Value: func(r row) any { return r.Outcome }},
		{Name: "final_value", Value: func(r row) any { return r.FinalGap }},
		{Name: "test_loss", Value: func(r row) any { return r.TestLoss }},
	})
}

func orNothing(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// exact gives an open end a round bracket.
func (i Interval) exact() string {
	opening, closing := "[", "]"
	if i.Low.Open {
		opening = "("
	}
	if i.High.Open {
		closing = ")"
	}
	return opening + tables.CSVCell(i.Low.Eta) + ", " + tables.CSVCell(i.High.Eta) + closing
}

func (s *Summary) records() tables.Records {
	return tables.NewRecords(s.Methods, []tables.RecordField[MethodSummary]{
		{Name: "method", Value: func(m MethodSummary) any { return m.Method }},
		{Name: "label", Value: func(m MethodSummary) any { return m.Label }},
		{Name: "mean_rank", Value: func(m MethodSummary) any { return m.MeanRank }},
		{Name: "problems", Value: func(m MethodSummary) any { return m.RanOn }},
		{Name: "problems_solved", Value: func(m MethodSummary) any { return m.Solved }},
		{Name: "baseline", Value: func(MethodSummary) any { return orNothing(s.Baseline) }},
		{Name: "speed_up", Value: func(m MethodSummary) any { return m.SpeedUp.Value }},
		{Name: "speed_up_low", Value: func(m MethodSummary) any { return m.SpeedUp.Low }},
		{Name: "speed_up_high", Value: func(m MethodSummary) any { return m.SpeedUp.High }},
		{Name: "problems_compared", Value: func(m MethodSummary) any { return m.Compared }},
		{Name: "confirmed", Value: func(MethodSummary) any { return s.Confirmed }},
		{Name: "profile", Value: func(m MethodSummary) any { return num.Numbers(m.Factors) }},
	})
}

// WriteCSV writes a row for each method.
func (s *Summary) WriteCSV(w io.Writer) error { return tables.WriteCSV(w, s.records()) }
