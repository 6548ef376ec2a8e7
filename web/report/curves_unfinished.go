package report

import (
	"cmp"
	"fmt"
	"slices"

	"tracker/db"
	"tracker/web/report/lists"
)

// This file shows the runs from outside that are running, or were cut short. They have curves, but no result.

// state is the setting's outcome or, while it has none, what has become of its runs.
func (s *setting) state() State {
	switch {
	case s.outcome != Pending || len(s.unfinished) == 0:
		return s.outcome
	case countUnfinished(s.unfinished).Running > 0:
		return Running
	}
	return outcomeOf(s.unfinished[0])
}

func countUnfinished(runs []*db.Run) (count db.Unfinished) {
	for _, run := range runs {
		count.Add(run.Outcome)
	}
	return count
}

// unfinishedCurve is one such run of a setting.
func (s curveSource) unfinishedCurve(run *db.Run) curveSource {
	own := *s.setting
	own.runs = []*db.Run{run}
	own.unfinished = nil
	own.outcome = outcomeOf(run)
	own.diverged = 0
	s.setting = &own
	if !s.pin.Alone {
		s.label += fmt.Sprint(", run ", run.ID)
	}
	s.label += " (" + string(run.Outcome) + ")"
	return s
}

// mostLiveCurves is how many running runs are drawn without being pinned.
const mostLiveCurves = 6

// liveCurves is the newest of the runs that are running.
func (sc *scope) liveCurves(chart *Convergence) (sources []curveSource) {
	if sc.problem.unfinished.Running == 0 {
		return nil
	}
	names := sc.problem.notable()
	for _, m := range sc.methods {
		for _, s := range m.settings {
			for _, run := range lists.Filter(s.unfinished, func(run *db.Run) bool { return outcomeOf(run) == Running }) {
				live := curveSource{setting: s, label: s.title(names), experiment: sc.experiment.Name}.unfinishedCurve(run)
				live.pin = Pin{Experiment: sc.experiment.ID, Run: run.ID, Alone: true}
				sources = append(sources, live)
			}
		}
	}
	slices.SortFunc(sources, func(a, b curveSource) int { return cmp.Compare(a.pin.Run, b.pin.Run) })
	if len(sources) > mostLiveCurves {
		chart.note("The newest %d of %d running runs are drawn. Pin others from a heatmap or from Runs.",
			mostLiveCurves, len(sources))
	}
	return sources[max(len(sources)-mostLiveCurves, 0):]
}

// withUnfinished pins a setting's unfinished runs, each as a curve of its own.
func withUnfinished(sources []curveSource, pinned curveSource) []curveSource {
	for _, run := range pinned.unfinished[:min(len(pinned.unfinished), maxSeedLines)] {
		if i := slices.IndexFunc(sources, func(s curveSource) bool { return s.runs[0].ID == run.ID }); i >= 0 {
			sources[i].pinned = true
			sources[i].pin = pinned.pin
		} else {
			sources = append(sources, pinned.unfinishedCurve(run))
		}
	}
	return sources
}
