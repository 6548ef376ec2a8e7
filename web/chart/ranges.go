package chart

import (
	"math"

	"tracker/web/report"
)

// EtaAxis places step sizes on one axis for all rows of an answer.
type EtaAxis struct {
	Low, High report.Number
	log       bool
}

// NewEtaAxis spans every η that the standings mention. It is logarithmic if all are positive.
func NewEtaAxis(standings []report.Standing) EtaAxis {
	a := EtaAxis{Low: report.Number(math.Inf(1)), High: report.Number(math.Inf(-1))}
	for _, s := range standings {
		etas := []report.Number{s.Eta, s.LargestStable.Eta}
		for _, interval := range s.Converging {
			etas = append(etas, interval.Low.Eta, interval.High.Eta)
		}
		for _, eta := range etas {
			if eta.Finite() {
				a.Low, a.High = min(a.Low, eta), max(a.High, eta)
			}
		}
	}
	a.log = a.Low > 0
	return a
}

// Spread reports whether there are different values to tell apart.
func (a EtaAxis) Spread() bool { return a.Low < a.High }

// Place runs from 0 to 1.
func (a EtaAxis) Place(eta report.Number) float64 {
	if a.log {
		start := math.Log(float64(a.Low))
		return (math.Log(float64(eta)) - start) / (math.Log(float64(a.High)) - start)
	}
	return float64((eta - a.Low) / (a.High - a.Low))
}
