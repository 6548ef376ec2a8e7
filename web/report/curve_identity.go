package report

import (
	"context"
	"slices"
)

// nameOrigins puts in every label its problem, and its experiment, if any curve is from another than the view's.
// It returns the problem that all share, or "".
func (sc *scope) nameOrigins(subjects []subject) (shared string) {
	otherProblem := func(s subject) bool { return s.problem.name != sc.problem.name }
	otherExperiment := func(s subject) bool { return s.experiment != "" && s.experiment != sc.experiment.Name }
	nameProblems, nameExperiments := slices.ContainsFunc(subjects, otherProblem), slices.ContainsFunc(subjects, otherExperiment)
	shared = subjects[0].problem.name
	for i, s := range subjects {
		subjects[i].foreign = otherProblem(s) || otherExperiment(s)
		if nameProblems && s.problem.name != "" {
			subjects[i].label += " on " + s.problem.name
		}
		if nameExperiments && s.experiment != "" {
			subjects[i].label += " in " + s.experiment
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
func (sc *scope) chooseStrokes(subjects []subject) {
	methods := sc.problem.palette
	used, pinColours := methods.used(), noStrokes()
	for i, s := range subjects {
		isUsual := func(m *entrant) bool { return m.method == s.method && sc.usualCurve(m) == s.setting }
		isBest := func(m *entrant) bool { return m.chosen == s.setting }
		own := methods.stroke(s.setting.label())
		usual := slices.IndexFunc(sc.problem.entrants, isUsual)
		switch {
		case usual >= 0:
			subjects[i].stroke = methods.stroke(sc.problem.entrants[usual].label)
		case s.pin.Alone && sc.PinsOnly && len(sc.Pins) == 1 && own.Marker != 0: // a run's own page
			subjects[i].stroke = own
		case s.foreign && slices.ContainsFunc(s.problem.entrants, isBest):
			subjects[i].stroke = used.take(methods.colour(s.method), own.Marker)
		default:
			name := s.pin.String()
			colour := pinColours.takeColour(pinColours.freeColour(hashed(name, len(spareColours)), clearlyApart, used))
			subjects[i].stroke = used.take(colour, Marker(hashed(name, markerCount)+1))
		}
	}
}

// PinStrokes is one for each pin that a view can have, for a saved report to hand out.
func (r *Report) PinStrokes(ctx context.Context, view View) (strokes []Stroke, err error) {
	e, err := r.experiment(ctx, view)
	if err != nil {
		return nil, err
	}
	used, pinColours := e.palette.used(), noStrokes()
	for i := range maxPins {
		colour := pinColours.takeColour(pinColours.freeColour(i, clearlyApart, used))
		strokes = append(strokes, used.take(colour, 0))
	}
	return strokes, nil
}
