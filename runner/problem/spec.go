package problem

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tracker/runner/dataset"
)

// Limits on synthetic problems.
const (
	MaxSyntheticRows     = 50_000_000
	MaxSyntheticFeatures = 10_000_000
	MaxSyntheticValues   = 250_000_000 // rows × features × density
	// MaxConditionedWork bounds rows × features × the lesser of the two for data with a given condition.
	MaxConditionedWork = 100_000_000_000
)

// Spec is one [[problem]] of a grid with its axes expanded. Its JSON is the record's Settings.
type Spec struct {
	Name  string `json:"-"`
	Where string `json:"-"` // "grid.toml:12", for messages
	Model *Model `json:"model"`

	Data      string   `json:"data,omitempty"` // absolute
	Sheet     string   `json:"sheet,omitempty"`
	Test      string   `json:"test,omitempty"` // absolute
	Holdout   float64  `json:"holdout,omitempty"`
	Target    string   `json:"target,omitempty"` // a column's name, or its number from 1
	Ignore    []string `json:"ignore,omitempty"`
	Decimal   string   `json:"decimal,omitempty"` // a table's decimal mark; "" to tell from its numbers
	Missing   string   `json:"missing,omitempty"` // "" or "fill"
	Positive  []string `json:"positive,omitempty"`
	Scale     string   `json:"scale,omitempty"` // "", "rows" or "columns"
	Intercept bool     `json:"intercept,omitempty"`

	Hidden     []int      `json:"hidden,omitempty"`
	Activation Activation `json:"activation,omitempty"`
	Start      string     `json:"start,omitempty"` // absolute

	L2 Penalty `json:"l2,omitzero"`
	L1 Penalty `json:"l1,omitzero"`

	Fused Penalty   `json:"fused,omitzero"`
	Graph GraphSpec `json:"graph,omitzero"`

	Rows        int       `json:"rows,omitempty"`
	Features    int       `json:"features,omitempty"`
	Classes     int       `json:"classes,omitempty"`
	Condition   float64   `json:"condition,omitempty"` // 0 where not given
	Noise       float64   `json:"noise,omitempty"`
	Density     float64   `json:"density,omitempty"` // 0 where not given
	Teacher     int       `json:"teacher,omitempty"`
	Pieces      int       `json:"pieces,omitempty"` // of the true weights; 0 where each is drawn alone
	DataSeed    int64     `json:"data_seed,omitempty"`
	Eigenvalues []float64 `json:"eigenvalues,omitempty"`
}

// UnmarshalJSON reads a record's Settings, which hold the model by name.
func (s *Spec) UnmarshalJSON(text []byte) error {
	type fields Spec
	stored := struct {
		*fields
		Model string `json:"model"`
	}{fields: (*fields)(s)}
	err := json.Unmarshal(text, &stored)
	s.Model = ModelNamed(stored.Model)
	return err
}

// Penalty is a penalty's weight as typed: a number, or a number over the count of rows.
type Penalty struct {
	Weight float64
	PerRow bool
}

// MarshalJSON writes a number, or a string such as "0.1/n".
func (p Penalty) MarshalJSON() ([]byte, error) {
	if p.PerRow {
		return json.Marshal(strconv.FormatFloat(p.Weight, 'g', -1, 64) + "/n")
	}
	return json.Marshal(p.Weight)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (p *Penalty) UnmarshalJSON(text []byte) error {
	weight, perRow := strings.CutSuffix(strings.Trim(string(text), `"`), "/n")
	p.PerRow = perRow
	return json.Unmarshal([]byte(weight), &p.Weight)
}

func (p Penalty) resolve(rows int) float64 {
	if p.PerRow {
		return p.Weight / float64(rows)
	}
	return max(p.Weight, 0) // −0 must hash as 0
}

func (s Spec) sparse() bool { return s.Density > 0 && s.Density < 1 }

func (s Spec) source() dataset.Source {
	return dataset.Source{
		Data: s.Data, Sheet: s.Sheet, Test: s.Test, Holdout: s.Holdout, Seed: s.DataSeed,
		Target: s.Target, Ignore: s.Ignore, Decimal: s.Decimal, Missing: s.Missing, Positive: s.Positive,
		Scale: s.Scale, Intercept: s.Intercept && !s.hasLayers(), Labels: s.Model.Labels, EveryFeature: s.hasLayers(),
		Chain: s.graph().Chain, Edges: s.graph().File,
	}
}

// check refuses a problem that cannot be made. Keys that merely do not fit each other are the grid's to report.
func (s Spec) check() error {
	if !s.Model.Known() {
		return fmt.Errorf("there is no model called %q", s.Model)
	}
	if err := s.checkFused(); err != nil {
		return err
	}
	rows := float64(s.Rows)
	features := float64(max(s.Features, len(s.Eigenvalues)))
	values := rows * features
	if s.sparse() && s.Condition == 0 {
		values *= s.Density
	}
	switch {
	case s.Model.Rowless && (s.L2.PerRow || s.L1.PerRow):
		return errors.New("a quadratic has no rows to divide a penalty by")
	case !s.Model.Rowless && s.Data != "":
		return nil
	case features < 1 || !s.Model.Rowless && rows < 1:
		return errors.New("a synthetic problem needs its size: features and, but for a quadratic, rows")
	case s.Model == Softmax && (s.Classes < 2 || s.Classes > dataset.MaxClasses):
		return fmt.Errorf("synthetic softmax data needs from 2 to %d classes", dataset.MaxClasses)
	case rows > MaxSyntheticRows:
		return pastLimit("rows", rows, MaxSyntheticRows)
	case features > MaxSyntheticFeatures:
		return pastLimit("features", features, MaxSyntheticFeatures)
	case values > MaxSyntheticValues:
		return pastLimit("rows × features × density", values, MaxSyntheticValues)
	case rows*float64(s.Teacher) > MaxSyntheticValues:
		return pastLimit("rows × teacher", rows*float64(s.Teacher), MaxSyntheticValues)
	case s.Condition > 0 && values*min(rows, features) > MaxConditionedWork:
		return pastLimit("with a condition, rows × features × the lesser of the two",
			values*min(rows, features), MaxConditionedWork)
	}
	return nil
}

func pastLimit(what string, size, limit float64) error {
	return fmt.Errorf("the synthetic problem is too large: %s is %s, and the limit is %s",
		what, humanize.CommafWithDigits(size, 0), humanize.Commaf(limit))
}
