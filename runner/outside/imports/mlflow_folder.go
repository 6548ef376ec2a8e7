package imports

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tracker/runner/outside"
	"tracker/runner/support/mistake"
)

// meta is the meta.yaml of an experiment, a run or a model.
type meta struct {
	Name      string `yaml:"name"`
	Stage     string `yaml:"lifecycle_stage"`
	Status    int    `yaml:"status"`
	Location  string `yaml:"artifact_location"`
	RunID     string `yaml:"run_id"`
	RunUUID   string `yaml:"run_uuid"` // the older name
	RunName   string `yaml:"run_name"`
	User      string `yaml:"user_id"`
	Start     int64  `yaml:"start_time"`
	End       int64  `yaml:"end_time"`
	Artifacts string `yaml:"artifact_uri"`
	ModelID   string `yaml:"model_id"`
	ModelType string `yaml:"model_type"`
	SourceRun string `yaml:"source_run_id"`
	Created   int64  `yaml:"creation_timestamp"`
	Updated   int64  `yaml:"last_updated_timestamp"`
}

func (m *meta) deleted() bool { return m.Stage == "deleted" }

// runStatuses is by the number in a run's meta.yaml.
var runStatuses = map[int]outside.Status{0: outside.Running, 1: outside.Running,
	2: outside.Scheduled, 3: outside.Finished,
	4: outside.Failed, 5: outside.Killed}

// readMeta returns nil for a folder without one. A job that is killed can leave an empty one.
func (s *Source) readMeta(folder string) (*meta, error) {
	path := filepath.Join(folder, "meta.yaml")
	text, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, mistake.Errorf("%w", err)
	case len(text) == 0:
		s.note("left out %s, whose meta.yaml is empty", folder)
		return nil, nil
	}
	m := new(meta)
	if err := yaml.Unmarshal(text, m); err != nil {
		return nil, mistake.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// eachDescribed calls do on each folder in a folder that has a meta.yaml.
func (s *Source) eachDescribed(ctx context.Context, parent string, do func(folder string, m *meta) error) error {
	entries, err := os.ReadDir(parent)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return mistake.Errorf("%w", err)
	}
	for _, entry := range entries {
		folder := filepath.Join(parent, entry.Name())
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			continue
		}
		m, err := s.readMeta(folder)
		if err == nil && m != nil {
			err = do(folder, m)
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// readFolder reads an mlruns folder, or one experiment's folder in it.
func (s *Source) readFolder(ctx context.Context) (experiments []*experiment, err error) {
	found := false
	add := func(folder string, m *meta) error {
		if m.Name == "" || m.RunID+m.RunUUID != "" {
			return mistake.Errorf("%s is not the folder of an experiment; give the mlruns folder", folder)
		}
		found = true
		if m.deleted() {
			return nil
		}
		e, err := s.readExperiment(ctx, folder, m.Name)
		experiments = append(experiments, e)
		return err
	}
	own, err := s.readMeta(s.Path)
	if err != nil {
		return nil, err
	}
	if own != nil {
		err = add(s.Path, own)
	} else {
		err = s.eachDescribed(ctx, s.Path, add)
	}
	if err == nil && !found {
		err = mistake.Errorf(
			"%s has no experiment of MLflow's: give an mlruns folder or, if there is one beside that, mlflow.db", s.Path)
	}
	return experiments, err
}

func (s *Source) readExperiment(ctx context.Context, folder, name string) (e *experiment, err error) {
	e = &experiment{name: name}
	if e.tags, err = readLabels(folder, "tags"); err != nil {
		return nil, err
	}
	err = s.eachDescribed(ctx, folder, func(folder string, m *meta) error {
		run, err := s.readRun(folder, m)
		e.runs = append(e.runs, run)
		return err
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(e.runs, func(a, b *storedRun) int { return cmp.Compare(a.Start, b.Start) })
	return e, s.eachDescribed(ctx, filepath.Join(folder, "models"), func(folder string, m *meta) error {
		params, err := readLabels(folder, "params")
		tags, failure := readLabels(folder, "tags")
		e.models = append(e.models, &storedModel{outside.Model{
			ID: m.ModelID, Name: m.Name, Type: m.ModelType, Status: modelStatus(m.Status), Run: m.SourceRun,
			Created: m.Created, Updated: m.Updated, Params: params, Tags: tags, Deleted: m.deleted(),
		}, location{m.Location, filepath.Join(folder, "artifacts")}})
		return cmp.Or(err, failure)
	})
}

func (s *Source) readRun(folder string, m *meta) (run *storedRun, err error) {
	run = &storedRun{
		id: cmp.Or(m.RunID, m.RunUUID), name: m.RunName, location: location{m.Artifacts, filepath.Join(folder, "artifacts")},
	}
	run.Run = outside.Run{User: m.User, Start: m.Start, End: m.End, Deleted: m.deleted()}
	run.Status = cmp.Or(runStatuses[m.Status], outside.Status(strconv.Itoa(m.Status)))
	if run.Deleted {
		return run, nil
	}
	if run.Params, err = readLabels(folder, "params"); err != nil {
		return nil, err
	}
	if run.Tags, err = readLabels(folder, "tags"); err != nil {
		return nil, err
	}
	return run, eachText(folder, "metrics", func(name, path, text string) error {
		if err := s.spend(strings.Count(text, "\n")); err != nil {
			return err
		}
		line := 0
		// A last line without its end is still being written, or its job was killed.
		for written := range strings.Lines(text[:strings.LastIndexByte(text, '\n')+1]) {
			line++
			value, ok := parseValue(name, written)
			if !ok {
				return mistake.Errorf("%s: line %d is %.60q, not a time, a value and a step",
					path, line, strings.TrimSpace(written))
			}
			run.Values = append(run.Values, value)
		}
		return nil
	})
}

// parseValue reads a time, a number and perhaps a step. A data set's name may follow.
func parseValue(series, line string) (_ outside.Value, ok bool) {
	fields := append(strings.Fields(line), "0")
	if len(fields) < 3 {
		return outside.Value{}, false
	}
	time, badTime := strconv.ParseInt(fields[0], 10, 64)
	number, badNumber := strconv.ParseFloat(fields[1], 64)
	step, badStep := strconv.ParseInt(fields[2], 10, 64)
	value := outside.Value{Series: series, Step: step, Time: time, Number: number}
	return value, cmp.Or(badTime, badNumber, badStep) == nil
}

func readLabels(folder, kind string) (labels []outside.Label, err error) {
	err = eachText(folder, kind, func(name, _, text string) error {
		labels = append(labels, outside.Label{Key: name, Value: strings.ToValidUTF8(text, "�")})
		return nil
	})
	return labels, err
}

// eachText reads the files of one kind, which are named by their keys. It passes over those that the Finder leaves.
func eachText(folder, kind string, do func(name, path, text string) error) error {
	return eachFile(filepath.Join(folder, kind), func(name, path string, entry fs.DirEntry) error {
		if !entry.Type().IsRegular() || entry.Name() == ".DS_Store" || strings.HasPrefix(entry.Name(), "._") {
			return nil
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return do(name, path, string(text))
	})
}
