package imports

import (
	"cmp"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/outside"
	"tracker/runner/support/mistake"
)

// experiment is one that is not deleted, in either of MLflow's stores.
type experiment struct {
	name   string
	tags   []outside.Label
	runs   []*storedRun
	models []*storedModel
}

type storedRun struct {
	outside.Run
	id, name string
	location location
}

type storedModel struct {
	outside.Model
	location location
}

// location is where artifacts are.
type location struct {
	uri    string // as the store has it, which may be from before it was moved
	beside string // the folder in a store of files, or ""
}

// modelStatus names the number that both stores keep.
func modelStatus(number int) string {
	return "LOGGED_MODEL_" + cmp.Or(map[int]string{2: "READY", 3: "UPLOAD_FAILED"}[number], "PENDING")
}

// takeExperiments is all that does not depend on the kind of store.
func (s *Source) takeExperiments(experiments []*experiment, o Options) error {
	var elsewhere []string
	addFiles := func(run *storedRun, owner string, at location) error {
		folder, known := s.artifactFolder(owner, at)
		if !known {
			elsewhere = append(elsewhere, at.uri)
		}
		return s.addFiles(run, owner, folder)
	}
	for _, e := range experiments {
		name := cmp.Or(o.Experiment, e.name)
		kept := map[string]*storedRun{}
		for _, run := range e.runs {
			if err := run.complete(name); err != nil {
				return mistake.Errorf("%s: %w", s.Path, err)
			}
			if run.Deleted {
				s.deleted = append(s.deleted, run.Key)
				continue
			}
			kept[run.id] = run
			s.Runs = append(s.Runs, run.Run)
			if err := addFiles(run, run.Key.String(), run.location); err != nil {
				return err
			}
		}
		for _, m := range e.models {
			if run := kept[m.Run]; run != nil && !m.Deleted {
				s.models = append(s.models, model{m.Model, name})
				if err := addFiles(run, m.ID, m.location); err != nil {
					return err
				}
			}
		}
		if len(kept) > 0 {
			s.tags[name] = append(s.tags[name], e.tags...)
			s.setRoles(name, o.Roles)
		}
	}
	if len(s.deleted) > 0 {
		s.note("left out %s", english.Plural(len(s.deleted), "deleted run", ""))
	}
	if len(elsewhere) > 0 {
		s.note("left out the artifacts in %s that tracker cannot reach, such as %q",
			english.Plural(len(elsewhere), "place", ""), elsewhere[0])
	}
	return nil
}

// complete gives a run its key, name and experiment, and the time of its last write.
func (r *storedRun) complete(experiment string) error {
	var ok bool
	r.Key, ok = outside.ParseKey(r.id)
	if !ok {
		return mistake.Errorf("the run id %.80q is not 32 hexadecimal digits", r.id)
	}
	if !slices.Contains(outside.Statuses, r.Status) {
		return mistake.Errorf("the run %s has the unknown status %.40q", r.id, r.Status)
	}
	if r.Name() == "" {
		r.Tags = slices.DeleteFunc(r.Tags, func(tag outside.Label) bool { return tag.Key == outside.NameTag })
		r.Tags = append(r.Tags, outside.Label{Key: outside.NameTag, Value: cmp.Or(r.name, r.id[:8])})
	}
	r.Experiment.Name = experiment
	r.Heard = max(r.Start, r.End)
	for _, v := range r.Values {
		r.Heard = max(r.Heard, v.Time)
	}
	return nil
}

// artifactFolder returns "" if there is none, and known is false if that may be because they are on another machine.
// A store cannot name just any folder, which would copy private files into the database: only one of the owner's own.
func (s *Source) artifactFolder(owner string, at location) (folder string, known bool) {
	path := filepath.ToSlash(at.uri)
	scheme := ""
	if u, err := url.Parse(at.uri); err == nil && len(u.Scheme) > 1 { // one letter is a drive
		path, scheme = u.Path, u.Scheme
	}
	places := []string{at.beside}
	here := filepath.Dir(filepath.Clean(s.Path))
	if strings.HasSuffix(path, owner+"/artifacts") {
		switch at := strings.LastIndex("/"+path, "/mlruns/"); {
		case scheme == "mlflow-artifacts": // where `mlflow server` puts them
			places = append(places, filepath.Join(here, "mlartifacts", path))
		case scheme != "" && scheme != "file":
		case at >= 0:
			places = append(places, filepath.Join(here, path[at:]), path)
		default:
			places = append(places, path)
		}
	}
	for _, place := range places {
		if entries, _ := os.ReadDir(place); len(entries) > 0 {
			return place, true
		}
	}
	return "", at.uri == "" || len(places) > 1
}

// addFiles lists the files under a folder, and makes sure that each can be read.
func (s *Source) addFiles(run *storedRun, owner, folder string) error {
	if folder == "" {
		return nil
	}
	return eachFile(folder, func(name, path string, entry fs.DirEntry) error {
		if !entry.Type().IsRegular() || !fs.ValidPath(name) {
			s.note("left out the artifact %q, which is no plain file with a name in UTF-8", path)
			return nil
		}
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		s.files = append(s.files, artifact{run.Key, owner, name, path})
		return file.Close()
	})
}

// eachFile walks a folder, if it exists. It names each file from there, with slashes.
func eachFile(folder string, do func(name, path string, entry fs.DirEntry) error) error {
	err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case path == folder && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil || entry.IsDir():
			return err
		}
		name, _ := filepath.Rel(folder, path) // it lies in the folder
		return do(filepath.ToSlash(name), path, entry)
	})
	if err != nil {
		return mistake.Errorf("%w", err)
	}
	return nil
}
