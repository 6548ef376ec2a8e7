package report

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tracker/web/report/lists"
	"tracker/web/report/plot"
)

// curveSource is a setting to draw.
type curveSource struct {
	*setting
	label  string
	pin    Pin
	pinned bool

	experiment string
	foreign    bool // it is from another problem or experiment than the view's
	stroke     plot.Stroke
}

// curveSources is the settings to draw, each with at least one run.
func (r *Report) curveSources(ctx context.Context, view View, chart *Convergence) (sources []curveSource, err error) {
	sc, err := r.scope(ctx, view)
	if view.PinsOnly && errors.Is(err, ErrNotFound) { // a run can outlive its experiments
		sc = new(experiment).scope(view, outsideProblem(""))
		err = nil
	}
	if err != nil {
		return nil, err
	}
	if !view.PinsOnly {
		names := sc.problem.notable()
		for _, m := range sc.methods {
			s := sc.usualCurve(m)
			if s.outcome != Pending &&
				!slices.ContainsFunc(sources, func(other curveSource) bool { return other.setting == s }) {
				sources = append(sources, curveSource{
					setting: s, label: s.title(names), pin: sc.experiment.pin(s), experiment: sc.experiment.Name,
				})
			}
		}
		sources = append(sources, sc.liveCurves(chart)...)
		chart.Ignored = sc.unmet(sc.methods)
		chart.Notes = append(chart.Notes, chart.Ignored...)
	}
	if len(view.Pins) == maxPins {
		chart.note("%d curves are pinned, which is the most: a further pin takes the place of the oldest.", maxPins)
	}
	for _, pin := range view.Pins {
		s, origin, err := r.pinned(ctx, pin, view.criterion())
		if errors.Is(err, ErrNotFound) {
			gone := fmt.Sprintf("The pinned run %d is no longer there.", pin.Run)
			chart.Notes = append(chart.Notes, gone)
			chart.Ignored = append(chart.Ignored, gone)
			continue
		} else if err != nil {
			return nil, err
		}
		s.experiment = origin
		if i := slices.IndexFunc(sources, func(other curveSource) bool { return other.setting == s.setting }); i >= 0 {
			sources[i].pinned = true
			sources[i].pin = pin
		} else if s.outcome != Pending {
			sources = append(sources, s)
		} else if s.unfinished == nil {
			chart.note("%s has not been run yet.", s.label)
		}
		sources = withUnfinished(sources, s)
	}
	if len(sources) == 0 {
		chart.note("No run to draw has ended.")
		return nil, nil
	}
	chart.Problem = sc.nameOrigins(sources)
	sc.chooseStrokes(sources)
	return sources, nil
}

// usualCurve is the setting that stands for a method, unless only pins are drawn.
func (sc *scope) usualCurve(m *methodRuns) *setting {
	s := sc.anchor(m, m.settings)
	if s.outcome == Diverged {
		// The smallest step is the nearest miss.
		s = append(lists.Filter(m.alongEta(s), func(s *setting) bool { return s.outcome == Diverged && s.eta > 0 }), s)[0]
	}
	return s
}

// title is a setting's method and parameters.
func (s *setting) title(names []string) string {
	if text := s.describe(names); text != "" {
		return s.label() + ", " + text
	}
	return s.label()
}

// pinned finds a pin's setting, and the name of its experiment.
func (r *Report) pinned(ctx context.Context, pin Pin, c criterion) (s curveSource, origin string, err error) {
	s = curveSource{pin: pin, pinned: true}
	if pin.Alone {
		run, err := runByID(ctx, r.db, pin.Run)
		if err != nil {
			return s, "", err
		}
		s.setting = settingOfOneRun(&run)
		s.label = fmt.Sprintf("%s, run %d", s.title(nil), pin.Run)
		for _, e := range run.Experiments {
			if e.ID == pin.Experiment {
				origin = e.Name
			}
		}
		return s, origin, nil
	}
	e, err := r.experimentByID(ctx, pin.Experiment, c)
	if err != nil {
		return s, "", err
	}
	s.setting = e.settingOf(pin.Run)
	if s.setting == nil {
		return s, "", ErrNotFound
	}
	s.label = s.title(s.problem.notable())
	return s, e.Name, nil
}
