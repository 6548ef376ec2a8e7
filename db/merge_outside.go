package db

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"tracker/runner/outside"
)

func (m *merger) copyAllFromOutside(experiments []incoming) error {
	for i := range experiments {
		if err := m.copyOutsideRuns(&experiments[i]); err != nil {
			return err
		}
		if err := m.copyModels(&experiments[i]); err != nil {
			return err
		}
		if err := m.copyArtifacts(&experiments[i]); err != nil {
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
		m.Copied += stored.Added + stored.Replaced
		m.Known += stored.Known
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

func (m *merger) copyModels(e *incoming) error {
	models, err := selectModels(m.source, `experiment_id = ?`, e.ID)
	if err != nil || len(models) == 0 {
		return err
	}
	return m.db.write(m.ctx, func(tx *sql.Tx) error {
		for _, model := range models {
			model.Experiment = e.idHere
			if err := storeModel(tx, model); err != nil {
				return err
			}
		}
		return nil
	})
}

// copyArtifacts copies the files that are not here, or only in an earlier version.
func (m *merger) copyArtifacts(e *incoming) error {
	lost := 0
	err := each(m.source, func(rows *sql.Rows) error {
		var a Artifact
		var owner string
		var stored int64
		if err := rows.Scan(&owner, &a.Path, &a.SHA256, &stored); err != nil {
			return err
		}
		here, err := readValue(m.ctx, m.db, func(tx *sql.Tx) ([]Artifact, error) {
			return selectArtifacts(tx, `outside_files WHERE owner = ? AND path = ? AND (sha256 = ? OR stored > ?)`,
				owner, a.Path, a.SHA256, stored)
		})
		if err != nil || len(here) > 0 && m.db.hasFile(here[0]) {
			return err
		}
		file, err := m.other.OpenArtifact(a)
		if errors.Is(err, ErrNotFound) {
			lost++
			return nil
		} else if err != nil {
			return err
		}
		defer file.Close()
		return m.db.storeArtifact(m.ctx, owner, a.Path, stored, file)
	}, `SELECT owner, path, sha256, stored FROM outside_files WHERE experiment_id = ?`, e.ID)
	if lost > 0 {
		m.Notes = append(m.Notes,
			fmt.Sprintf("%d of the artifacts of %s were left out, since their files are not in %s-artifacts",
				lost, e.name, m.other.name))
	}
	return err
}
