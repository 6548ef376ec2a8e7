package grid

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"tracker/runner/method"
	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

// The limits of a grid, each checked before the memory that it guards is taken.
const (
	MaxRuns        = 2_000_000
	maxProblems    = 10_000
	maxRangeCount  = 10_000
	maxRangeValues = 200_000 // in all the ranges of a file
	maxFileSize    = 1 << 20
)

// Read reads a grid file and checks that the data files it names exist.
func Read(path string) (*Grid, error) { return ReadAs(path, path) }

// ReadAs reads a copy of a grid file as if it were at path, which names it and anchors its data files.
func ReadAs(copied, path string) (*Grid, error) {
	text, err := readLimited(copied)
	if errors.Is(err, os.ErrNotExist) {
		return nil, mistake.Errorf("%s: no such grid file; 'tracker init' writes one", copied)
	} else if err != nil {
		return nil, mistake.Errorf("%w", err)
	}
	r := &reader{path: path, findFiles: true}
	if copied != path {
		r.copied = copied
	}
	return r.read(text)
}

// readLimited reads enough of a file to tell whether it is too large.
func readLimited(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, maxFileSize+1))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// decode gives UTF-8 without a byte-order mark.
func decode(saved []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), saved)
	return text, err
}

// Parse reads a grid from its text. The path names it and anchors its data files, which need not exist.
func Parse(path string, text []byte) (*Grid, error) {
	return (&reader{path: path}).read(text)
}

// reader reads one file. It notes each fault and goes on, so that all are reported at once.
type reader struct {
	path        string
	copied      string // the copy that is read in its place, if any
	findFiles   bool
	faults      []fault
	rangeValues int
	figureLines map[int]bool // counted from 0

	methods        []*method.Method // all that a sweep may name
	own            []ownMethod
	methodFiles    []string
	methodsDamaged bool // a reported fault may be why a method or a parameter is unknown
}

// parse returns a file's top level, and its text without its figures.
func (r *reader) parse(saved []byte) (*node, string, error) {
	if len(saved) > maxFileSize {
		return nil, "", mistake.Errorf(
			"%s: a grid file may hold at most %s; is this a data file? 'tracker init --data FILE' writes a grid for one",
			r.path, humanize.IBytes(maxFileSize))
	}
	text, err := decode(saved)
	if err != nil {
		return nil, "", mistake.Errorf("%s: %w", r.path, err)
	}
	r.figureLines = map[int]bool{}
	top := r.document(text)
	return top, withoutLines(string(text), r.figureLines), nil
}

func (r *reader) read(saved []byte) (*Grid, error) {
	top, text, err := r.parse(saved)
	if err != nil {
		return nil, err
	}
	r.readMethods(top)
	r.section(top, topLevel)
	r.figures(top)
	g := &Grid{Name: r.experimentName(top), Text: text, MaxSize: r.size(top.get("max_size"), 5e9)}
	scoringSeeds := wholeNumbers(0, record.MostScoringSeeds)
	scoringSeeds.what = "how many fresh seeds score each method's choice, " + scoringSeeds.what
	g.Confirm = int(r.number(top.get("confirm"), scoringSeeds, DefaultConfirm))
	base := r.overridden(sweep{
		settings:  r.settings(top),
		seeds:     Seeds{upTo: 1},
		samplings: []string{"uniform"},
	}, top)

	var named map[string][]int
	g.Problems, named = r.problems(r.sections(top, "problem", inProblem))
	var sweeps []sweep
	for _, s := range r.sections(top, "sweep", inSweep) {
		sweeps = append(sweeps, r.sweep(base, s, named))
	}
	if len(r.faults) == 0 {
		r.expand(g, sweeps)
	}
	if len(r.faults) > 0 {
		return nil, r.report()
	}
	g.MethodFiles = r.methodFiles
	g.Unused = r.unused(sweeps)
	return g, nil
}

func (r *reader) experimentName(top *node) string {
	file := filepath.Base(r.path)
	if extension := filepath.Ext(file); strings.EqualFold(extension, ".toml") && extension != file {
		file = strings.TrimSuffix(file, extension)
	}
	return cmp.Or(r.text(top.get("name")), file)
}

// settings reads the keys that only the top level has.
func (r *reader) settings(top *node) Settings {
	s := Settings{
		Passes:          30,
		Tolerance:       r.number(top.get("tolerance"), notNegative, math.NaN()), // see toleranceOn
		StopAtTolerance: r.flag(top.get("stop_at_tolerance")),
		LogEvery:        int64(r.number(top.get("log_every"), steps, 1)),
	}
	// Naming a metric that every run has anyway changes nothing.
	for _, item := range top.get("metrics").list() {
		if metric := r.word(item, record.Metrics...); slices.Contains(record.OptionalMetrics, metric) {
			s.Metrics = append(s.Metrics, metric)
		}
	}
	slices.Sort(s.Metrics)
	s.Metrics = slices.Compact(s.Metrics)
	return s
}

// sections returns the tables of one name, however they were written: [[name]], [name] or inline.
func (r *reader) sections(top *node, name string, in place) []*node {
	if len(top.get(name).list()) == 0 && !top.damaged {
		r.faults = append(r.faults, fault{text: fmt.Sprintf("there is no %s; a grid needs at least one", in)})
	}
	tables := r.tables(top.get(name), in)
	for _, t := range tables {
		r.section(t, in)
	}
	return tables
}

func (r *reader) tables(all *node, in place) (tables []*node) {
	for _, n := range all.list() {
		if n.kind == table {
			tables = append(tables, n)
		} else {
			r.expected(n, fmt.Sprintf("a section headed %s", in))
		}
	}
	return tables
}
