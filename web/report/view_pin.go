package report

import (
	"context"
	"fmt"
	"strconv"

	"tracker/runner/support/mistake"
)

// Pin names a curve in any experiment: all seeds of a run's setting ("3.17"), or that run alone ("3r17").
type Pin struct {
	Experiment, Run int64
	Alone           bool
}

func (p Pin) String() string {
	separator := "."
	if p.Alone {
		separator = "r"
	}
	return strconv.FormatInt(p.Experiment, 10) + separator + strconv.FormatInt(p.Run, 10)
}

func (p Pin) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

func (p *Pin) UnmarshalText(text []byte) error {
	var separator rune
	_, err := fmt.Sscanf(string(text), "%d%c%d", &p.Experiment, &separator, &p.Run)
	p.Alone = separator == 'r'
	if err != nil || p.String() != string(text) {
		return mistake.Errorf("pin is %q; expected the numbers of an experiment and a run, such as 1.17", text)
	}
	return nil
}

// Pins names each setting of the view's problem that has a curve: those on the view's heatmaps, and the others.
func (r *Report) Pins(ctx context.Context, view View) (onHeatmaps, others []Pin, err error) {
	sc, err := r.scope(ctx, view)
	if err != nil {
		return nil, nil, err
	}
	_, x, y, err := sc.axes()
	seen := map[*setting]bool{}
	add := func(pins *[]Pin, s *setting) {
		if !seen[s] && s.outcome != Pending {
			seen[s] = true
			*pins = append(*pins, sc.experiment.pin(s))
		}
	}
	for _, m := range sc.methods {
		for _, p := range sc.planes(m, x, y) {
			for _, t := range p.places {
				add(&onHeatmaps, t.setting)
			}
		}
	}
	for _, m := range sc.methods {
		for _, s := range m.settings {
			add(&others, s)
		}
	}
	return onHeatmaps, others, err
}
