package report

import "context"

// Overlay is the predicted edge of a panel's stable region.
type Overlay struct {
	Panel   string `json:"panel"` // its key
	Name    string `json:"name"`
	Assumes string `json:"assumes"`
	Dashed  bool   `json:"dashed"`
	// Lines are in units of cells: {0, 0} is the first cell's centre, and the panel starts at -0.5.
	Lines     [][][2]float64 `json:"lines"`
	Agree     int            `json:"agree"`
	Compared  int            `json:"compared"`
	Agreement string         `json:"agreement"` // "480 of 500 cells agree"
}

// Theory is overlays that took time to compute.
type Theory struct {
	Overlays []Overlay `json:"overlays"`
	Notes    []string  `json:"notes"` // why one is left out
}

// Guide is a bound or a reference slope from theory.
type Guide struct {
	Stroke
	Line
	Name    string `json:"name"`
	Assumes string `json:"assumes"`
}

// MeanSquare may take seconds. Cancelling ctx stops it.
func (r *Report) MeanSquare(ctx context.Context, view View) (*Theory, error) { return &Theory{}, nil }
