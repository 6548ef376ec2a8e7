// Package imports reads sweeps that already exist, in a table or in one of MLflow's stores, as runs from outside.
package imports

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unsafe"

	"github.com/dustin/go-humanize"

	"tracker/runner/outside"
	"tracker/runner/record"
	"tracker/runner/support/memory"
	"tracker/runner/support/mistake"
)

// Options are what the user has said about the sources.
type Options struct {
	Experiment string // for all the runs, in place of their own
	Roles      outside.Roles

	// Of tables.
	Run            []string // the columns that tell runs apart
	Step           string
	Params, Series []string
	Sheet, Decimal string
}

// Source is all that a file or a folder holds, but for the contents of artifacts.
type Source struct {
	Path  string
	Runs  []outside.Run
	Notes []string

	// A table's runs have no ids and no times, so only their numbers show that they are runs seen before.
	isTable bool
	tags    map[string][]outside.Label // by experiment
	deleted []record.Key
	models  []model
	files   []artifact
	room    *room
}

// model is a logged model, in the experiment of a name.
type model struct {
	outside.Model
	experiment string
}

// artifact is a file on disk that a run or a model has logged.
type artifact struct {
	run         record.Key
	owner, path string
	file        string
}

func (s *Source) note(format string, args ...any) {
	s.Notes = append(s.Notes, s.Path+": "+fmt.Sprintf(format, args...))
}

// Read reads and checks every source, so that none is stored if any is wrong.
func Read(ctx context.Context, paths []string, o Options) (sources []*Source, err error) {
	left := room(memory.Limit() / 2)
	for _, path := range paths {
		s := &Source{Path: path, tags: map[string][]outside.Label{}, room: &left}
		if err := s.read(ctx, o); err != nil {
			return nil, err
		}
		sources = append(sources, s)
	}
	return sources, nil
}

func (s *Source) read(ctx context.Context, o Options) error {
	info, err := os.Stat(s.Path)
	if err != nil {
		return mistake.Errorf("cannot import %s: %w", s.Path, errors.Unwrap(err))
	}
	readStore := s.readFolder
	switch {
	case info.IsDir():
	case info.Mode().IsRegular() && isSQLite(s.Path):
		readStore = s.readDatabase
	default:
		return s.readTable(ctx, o)
	}
	if o.Run != nil || o.Step != "" || o.Params != nil || o.Series != nil || o.Sheet+o.Decimal != "" {
		return mistake.Errorf(
			"%s: --run, --step, --param, --series, --sheet and --decimal are for tables, not for MLflow's stores", s.Path)
	}
	experiments, err := readStore(ctx)
	if err != nil {
		return err
	}
	return s.takeExperiments(experiments, o)
}

func isSQLite(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false // reading it as a table says why
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 16))
	return bytes.Equal(start, []byte("SQLite format 3\x00"))
}

// room is the memory that is left for values.
type room int64

func (s *Source) spend(values int) error {
	*s.room -= room(values) * room(unsafe.Sizeof(outside.Value{}))
	if *s.room < 0 {
		return mistake.Errorf("%s: the values need more than the limit of %s, "+
			"half of the memory that tracker may use here; import fewer at a time",
			s.Path, humanize.Bytes(uint64(memory.Limit()/2)))
	}
	return nil
}

// setRoles has an experiment read the parameters that the user has named.
func (s *Source) setRoles(experiment string, roles outside.Roles) {
	for _, role := range outside.AllRoles {
		if name := roles[role]; name != "" {
			s.tags[experiment] = append(s.tags[experiment], outside.Label{Key: role.Tag(), Value: name})
		}
	}
}
