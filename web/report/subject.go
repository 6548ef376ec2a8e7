package report

import (
	"context"
	"errors"
	"fmt"
	"slices"
)

// subject is a setting to draw.
type subject struct {
	*setting
	label  string
	pin    Pin
	pinned bool
}

// subjects is the settings to draw, all with runs that have ended.
func (r *Report) subjects(ctx context.Context, view View, chart *Convergence) (subjects []subject, err error) {
	if !view.PinsOnly {
		sc, err := r.scope(ctx, view)
		if err != nil {
			return nil, err
		}
		chart.Problem = sc.problem.name
		names := sc.problem.notable()
		for _, m := range sc.entrants {
			s := sc.anchor(m, m.settings)
			if s.outcome == Diverged {
				// The smallest step is the nearest miss.
				s = append(filtered(m.alongEta(s), func(s *setting) bool { return s.outcome == Diverged && s.eta > 0 }), s)[0]
			}
			if s.outcome != Pending && !slices.ContainsFunc(subjects, func(other subject) bool { return other.setting == s }) {
				subjects = append(subjects, subject{setting: s, label: s.title(names), pin: sc.experiment.pin(s)})
			}
		}
		chart.Ignored = sc.unmet(sc.entrants)
		chart.Notes = append(chart.Notes, chart.Ignored...)
	}
	var experiments []int64
	if len(subjects) > 0 {
		experiments = append(experiments, subjects[0].pin.Experiment)
	}
	c, err := view.criterion()
	if err != nil {
		return nil, err
	}
	if len(view.Pins) == maxPins {
		chart.note("%d curves are pinned, which is the most: a further pin takes the place of the oldest.", maxPins)
	}
	origins := map[Pin]string{}
	for _, pin := range view.Pins {
		s, origin, err := r.pinned(ctx, pin, c)
		if errors.Is(err, ErrNotFound) {
			chart.note("The pinned run %d is no longer there.", pin.Run)
			continue
		} else if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(subjects, func(other subject) bool { return other.setting == s.setting }); i >= 0 {
			subjects[i].pinned, subjects[i].pin = true, pin
		} else if s.outcome == Pending {
			chart.note("%s has not been run yet.", s.label)
		} else {
			subjects, origins[pin] = append(subjects, s), origin
			experiments = include(experiments, pin.Experiment)
		}
	}
	if len(subjects) == 0 {
		chart.note("No run to draw has ended.")
		return nil, nil
	}
	// A label says where its curve is from only when the curves differ in that.
	chart.Problem = subjects[0].problem.name
	if slices.ContainsFunc(subjects, func(s subject) bool { return s.problem.name != chart.Problem }) {
		chart.Problem = ""
	}
	for i, s := range subjects {
		if chart.Problem == "" {
			subjects[i].label += " on " + s.problem.name
		}
		if len(experiments) > 1 && origins[s.pin] != "" {
			subjects[i].label += " in " + origins[s.pin]
		}
	}
	return subjects, nil
}

// title is a setting's method and parameters.
func (s *setting) title(names []string) string {
	if text := s.describe(names); text != "" {
		return s.label() + ", " + text
	}
	return s.label()
}

// pinned finds a pin's setting, and the name of its experiment.
func (r *Report) pinned(ctx context.Context, pin Pin, c criterion) (s subject, origin string, err error) {
	s = subject{pin: pin, pinned: true}
	if pin.Alone {
		run, err := r.runByID(ctx, pin.Run)
		if err != nil {
			return s, "", err
		}
		s.setting = alone(&run)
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
	if s.setting = e.settingOf(pin.Run); s.setting == nil {
		return s, "", ErrNotFound
	}
	s.label = s.title(s.problem.notable())
	return s, e.Name, nil
}
