package report

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
)

// records is rows of exact values, for programs to read. CSV and JSON have the same fields.
type records struct {
	names []string
	rows  [][]any
}

// recordField is a field of a record.
type recordField[Row any] struct {
	name  string
	value func(Row) any
}

func newRecords[Row any](rows []Row, fields []recordField[Row]) records {
	return records{
		names: mapped(fields, func(f recordField[Row]) string { return f.name }),
		rows:  mapped(rows, func(row Row) []any { return mapped(fields, func(f recordField[Row]) any { return f.value(row) }) }),
	}
}

func answerRecords(answers []Answer) records {
	type row struct {
		*Answer
		Standing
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
			if !r.finalist.chosen.ranked() {
				return nil
			}
			return value(r.finalist.chosen)
		}
	}
	return newRecords(rows, []recordField[row]{
		{"problem", func(r row) any { return r.Problem }},
		{"method", func(r row) any { return r.Method }},
		{"label", func(r row) any { return r.Label }},
		{"rank", func(r row) any { return r.Rank }},
		{"eta", ofSetting(func(s *setting) any { return Number(s.first.TypedEta) })},
		{"beta", ofSetting(func(s *setting) any { return Number(s.first.TypedBeta) })},
		{"settings", ofSetting(func(s *setting) any { return json.RawMessage(s.first.Settings) })},
		{"run_id", ofSetting(func(s *setting) any { return s.first.ID })},
		{"measure", func(r row) any { return r.Standing.Measure }},
		{"value", func(r row) any { return r.Value.Value }},
		{"value_low", func(r row) any { return r.Value.Low }},
		{"value_high", func(r row) any { return r.Value.High }},
		{"seeds", func(r row) any { return r.Seeds }},
		{"seeds_converged", func(r row) any { return r.Converged }},
		{"confirmed", func(r row) any { return r.Standing.Confirmed }},
		{"margin", func(r row) any { return r.Margin.Factor }},
		{"margin_is_open", func(r row) any { return r.Margin.Open }},
		{"beyond_margin", func(r row) any { return orNothing(string(r.Margin.Beyond)) }},
		{"largest_stable_eta", func(r row) any { return r.LargestStableAnywhere.Eta }},
		{"largest_stable_is_open", func(r row) any { return r.LargestStableAnywhere.Open }},
		{"largest_stable_eta_at_setting", func(r row) any { return r.LargestStable.Eta }},
		{"converging_eta", func(r row) any { return strings.Join(mapped(r.Converging, Interval.exact), " ") }},
		{"share_converged", func(r row) any { return r.ShareConverged }},
		{"baseline", func(r row) any { return orNothing(r.Baseline) }},
		{"speed_up", func(r row) any { return r.SpeedUp.Value }},
		{"speed_up_low", func(r row) any { return r.SpeedUp.Low }},
		{"speed_up_high", func(r row) any { return r.SpeedUp.High }},
		{"tolerance", func(r row) any { return r.Tolerance }},
		{"eta_used", ofSetting(func(s *setting) any { return Number(s.first.Eta) })},
		{"beta_used", ofSetting(func(s *setting) any { return Number(s.first.Beta) })},
		{"outcome", func(r row) any { return r.Outcome }},
		{"final_value", func(r row) any { return r.FinalGap }},
		{"test_loss", func(r row) any { return r.TestLoss }},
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
	return map[bool]string{false: "[", true: "("}[i.Low.Open] + csvCell(i.Low.Eta) + ", " +
		csvCell(i.High.Eta) + map[bool]string{false: "]", true: ")"}[i.High.Open]
}

func (s *Summary) records() records {
	return newRecords(s.Methods, []recordField[Overall]{
		{"method", func(m Overall) any { return m.Method }},
		{"label", func(m Overall) any { return m.Label }},
		{"mean_rank", func(m Overall) any { return m.MeanRank }},
		{"problems", func(m Overall) any { return m.Entered }},
		{"problems_solved", func(m Overall) any { return m.Solved }},
		{"baseline", func(Overall) any { return orNothing(s.Baseline) }},
		{"speed_up", func(m Overall) any { return m.SpeedUp.Value }},
		{"speed_up_low", func(m Overall) any { return m.SpeedUp.Low }},
		{"speed_up_high", func(m Overall) any { return m.SpeedUp.High }},
		{"problems_compared", func(m Overall) any { return m.Compared }},
		{"confirmed", func(Overall) any { return s.Confirmed }},
		{"profile", func(m Overall) any { return numbers(m.Factors) }},
	})
}

// WriteCSV writes a row for each method.
func (s *Summary) WriteCSV(w io.Writer) error { return writeCSV(w, s.records()) }

func writeCSV(w io.Writer, r records) error {
	table := newCSV(w, mapped(r.names, func(name string) any { return name })...)
	for _, row := range r.rows {
		table.add(row...)
	}
	return table.close()
}

// writeJSON writes a list of objects, whose fields keep their order.
func writeJSON(w io.Writer, r records) error {
	objects := make([]json.RawMessage, len(r.rows))
	for i, row := range r.rows {
		fields := make([][]byte, len(row))
		for j, value := range row {
			text, err := json.Marshal(value)
			if err != nil {
				return err
			}
			fields[j] = append([]byte(`"`+r.names[j]+`":`), text...)
		}
		objects[i] = append(append([]byte("{"), bytes.Join(fields, []byte(","))...), '}')
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(objects)
}
