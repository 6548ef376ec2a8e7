package db

import (
	"database/sql"
	"slices"

	"tracker/runner/outside"
)

func (m *merger) copyAllFromOutside(experiments []incoming) error {
	for i := range experiments {
		if err := m.copyOutsideRuns(&experiments[i]); err != nil {
			return err
		}
	}
	for _, e := range experiments {
		if err := m.db.write(m.ctx, func(tx *sql.Tx) error { return bringOutsideRuns(tx, e.idHere, true) }); err != nil {
			return err
		}
	}
	return m.db.RefreshOutsideRuns(m.ctx)
}

// copyOutsideRuns copies the logs of an experiment's runs from outside, ended or not. Their results follow from those.
func (m *merger) copyOutsideRuns(e *incoming) error {
	if err := m.copyExperimentTags(e); err != nil {
		return err
	}
	ids, err := column[int64](m.source, `SELECT id FROM outside_runs WHERE experiment_id = ?`, e.ID)
	if err != nil {
		return err
	}
	return eachWholeGroup(m.source, ids, func(group []loggedRun) error {
		runs := asLogged(group)
		for i := range runs {
			runs[i].Experiment.Name = e.nameHere
			runs[i].Deleted = runs[i].Deleted || e.deleted
		}
		stored, err := m.db.storeOutsideRuns(m.ctx, runs)
		m.Copied, m.Known = m.Copied+stored.Added+stored.Replaced, m.Known+stored.Known
		return err
	})
}

// copyExperimentTags adds the tags that the experiment here lacks.
func (m *merger) copyExperimentTags(e *incoming) error {
	tags, err := experimentTags(m.source, e.ID)
	if err != nil || len(tags) == 0 {
		return err
	}
	here, err := readValue(m.ctx, m.db, func(tx *sql.Tx) ([]outside.Label, error) { return experimentTags(tx, e.idHere) })
	if err != nil {
		return err
	}
	tags = slices.DeleteFunc(tags, func(tag outside.Label) bool { return outside.Find(here, tag.Key) != "" })
	return m.db.ChangeExperiment(m.ctx, e.nameHere, ExperimentChange{Tags: tags})
}
