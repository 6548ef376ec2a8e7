package report

import (
	"context"
	"slices"

	"tracker/web/report/plot"
)

// nameOrigins puts in every label its problem, and its experiment, if any curve is from another than the view's.
// It returns the problem that all share, or "".
func (sc *scope) nameOrigins(sources []curveSource) (shared string) {
	otherProblem := func(s curveSource) bool { return s.problem.name != sc.problem.name }
	otherExperiment := func(s curveSource) bool { return s.experiment != "" && s.experiment != sc.experiment.Name }
	nameProblems := slices.ContainsFunc(sources, otherProblem)
	nameExperiments := slices.ContainsFunc(sources, otherExperiment)
	shared = sources[0].problem.name
	for i, s := range sources {
		sources[i].foreign = otherProblem(s) || otherExperiment(s)
		if nameProblems && s.problem.name != "" {
			sources[i].label += " on " + s.problem.name
		}
		if nameExperiments && s.experiment != "" {
			sources[i].label += " in " + s.experiment
		}
		if s.problem.name != shared {
			shared = ""
		}
	}
	return shared
}

// chooseStrokes gives a method's usual curve the method's stroke, whether or not it is pinned. Its best from
// elsewhere has its colour, and another dash. Any other pin has a stroke that follows from the pin itself, so it
// stays while other curves come and go; only where two would look alike does the later one give way.
func (sc *scope) chooseStrokes(sources []curveSource) {
	methods := sc.problem.palette
	spare := methods.Spare()
	for i, s := range sources {
		isUsual := func(m *methodRuns) bool { return m.method == s.method && sc.usualCurve(m) == s.setting }
		isBest := func(m *methodRuns) bool { return m.chosen == s.setting }
		own := methods.Stroke(s.setting.label())
		usual := slices.IndexFunc(sc.problem.methods, isUsual)
		switch {
		case usual >= 0:
			sources[i].stroke = methods.Stroke(sc.problem.methods[usual].label)
		case s.pin.Alone && sc.PinsOnly && len(sc.Pins) == 1 && own.Marker != 0: // a run's own page
			sources[i].stroke = own
		case s.foreign && slices.ContainsFunc(s.problem.methods, isBest):
			sources[i].stroke = spare.Like(methods.Colour(s.method), own.Marker)
		default:
			sources[i].stroke = spare.Named(s.pin.String())
		}
	}
}

// PinStrokes is one for each pin that a view can have, for a saved report to hand out.
func (r *Report) PinStrokes(ctx context.Context, view View) ([]plot.Stroke, error) {
	e, err := r.experiment(ctx, view)
	if err != nil {
		return nil, err
	}
	return e.palette.Spare().Several(maxPins), nil
}
