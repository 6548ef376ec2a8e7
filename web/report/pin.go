package report

import (
	"fmt"
	"strconv"

	"tracker/runner/mistake"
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
