package problem

// Spec is one [[problem]] of a grid with its axes expanded. Its JSON is the record's Settings.
type Spec struct {
	Name  string `json:"-"`
	Where string `json:"-"` // "grid.toml:12", for messages
	Model Model  `json:"model"`

	Data      string   `json:"data,omitempty"` // absolute
	Test      string   `json:"test,omitempty"` // absolute
	Holdout   float64  `json:"holdout,omitempty"`
	Target    string   `json:"target,omitempty"` // a column's name, or its number from 1
	Ignore    []string `json:"ignore,omitempty"`
	Positive  []string `json:"positive,omitempty"`
	Scale     string   `json:"scale,omitempty"` // "", "rows" or "columns"
	Intercept bool     `json:"intercept,omitempty"`

	L2 Penalty `json:"l2,omitzero"`
	L1 Penalty `json:"l1,omitzero"`

	Rows        int       `json:"rows,omitempty"`
	Features    int       `json:"features,omitempty"`
	Condition   float64   `json:"condition,omitempty"` // 0 where not given
	Noise       float64   `json:"noise,omitempty"`
	Density     float64   `json:"density,omitempty"` // 0 where not given
	DataSeed    int64     `json:"data_seed,omitempty"`
	Eigenvalues []float64 `json:"eigenvalues,omitempty"`
}

// Penalty is a penalty's weight as typed: a number, or a number over the count of rows.
type Penalty struct {
	Weight float64
	PerRow bool
}
