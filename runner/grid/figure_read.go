package grid

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/image/colornames"

	"tracker/runner/record"
	"tracker/runner/support/mistake"
)

const maxFigures = 200

// FigureFile is the figures of a grid file, or of a file that holds only figures.
type FigureFile struct {
	Figures []Figure
	Grid    record.Experiment // with no name where there is none
}

// ReadFigures reads a file's [[figure]] tables. It does not check the rest of a grid, whose data need not be there.
func ReadFigures(path string) (*FigureFile, error) {
	saved, err := readLimited(path)
	if errors.Is(err, os.ErrNotExist) {
		return nil, mistake.Errorf("%s: no such file", path)
	} else if err != nil {
		return nil, mistake.Errorf("%w", err)
	}
	r := &reader{path: path}
	top, text, err := r.parse(saved)
	if err != nil {
		return nil, err
	}
	file := &FigureFile{Figures: r.figures(top)}
	if top.has("problem") || top.has("sweep") {
		file.Grid = record.Experiment{Name: r.experimentName(top), Grid: text, Path: path}
	} else {
		for _, field := range top.items {
			if best, near := nearest(field.name, []string{"figure"}); near && field.name != best {
				r.fail(field, "unknown key; did you mean [[figure]]?")
			} else if field.name != best {
				r.fail(field, "a file of figures has only [[figure]] tables; put their keys under that heading")
			}
		}
	}
	if len(r.faults) == 0 && len(file.Figures) == 0 {
		return nil, mistake.Errorf("%s: there is no [[figure]]; a chart's Download menu in the report gives one", path)
	}
	if len(r.faults) > 0 {
		return nil, r.report()
	}
	return file, nil
}

func (r *reader) figures(top *node) (figures []Figure) {
	files := map[string]int{}
	for i, t := range r.tables(top.get("figure"), inFigure) {
		if i == maxFigures {
			r.fail(t, "a file may hold at most %d figures", maxFigures)
			break
		}
		f := r.figure(r.section(t, inFigure))
		// Some file systems do not tell capitals apart.
		if line, taken := files[strings.ToLower(f.File)]; taken && f.File != "" {
			r.fail(t.get("file"), "the figure on line %d has the same file", line)
		}
		files[strings.ToLower(f.File)] = t.line
		figures = append(figures, f)
	}
	return figures
}

func (r *reader) figure(t *node) Figure {
	f := Figure{
		Kind: r.word(t.get("kind"), FigureKinds...), File: r.filePath(t.get("file")), Problems: r.texts(t.get("problems")),
		Width: r.number(t.get("width"), figureWidths, 0), Height: r.number(t.get("height"), figureHeights, 0),
		Columns: int(r.number(t.get("columns"), wholeNumbers(1, 12), 0)), Legend: r.word(t.get("legend"), legendPlaces...),
		Labels: r.byName(t.get("labels"), r.text), Colours: r.byName(t.get("colours"), r.colour),
		Titles: r.byName(t.get("titles"), r.title),
		View:   url.Values{}, Strict: true, places: map[string]string{"": r.where(t.line) + ": " + t.key},
	}
	for _, key := range []string{"kind", "file"} {
		if !t.has(key) && !t.damaged {
			r.fail(t, `it has no %s; a figure needs at least kind = "convergence" and file = "curves.pdf", or the like`, key)
		}
	}
	if f.File != "" && !slices.Contains(FigureFormats, f.Format()) {
		r.expected(t.get("file"), "a name with the extension "+oneOf(FigureFormats))
	}
	for key, field := range f.titles() {
		if t.has(key) {
			*field = new(r.title(t.get(key)))
		}
	}
	for key, field := range f.ranges() {
		*field = r.limits(t.get(key), slices.Contains(cellKinds, f.Kind) && key != "colour_range")
	}
	for _, key := range figureKeys {
		n := t.get(key.name)
		if n == nil {
			continue
		}
		f.places[key.name] = r.where(n.line) + ": " + n.key
		if f.Kind != "" && !key.actsOn(f.Kind) {
			r.fail(n, "this key is for %s, and does nothing for %s", oneOf(key.kinds), f.Kind)
		} else if key.address != "" {
			r.viewKey(f.View, key, n)
		}
	}
	if methods := f.View["method"]; f.Kind == "difference" && len(methods) == 2 && !t.has("a") && !t.has("b") {
		f.View.Set("a", methods[0])
		f.View.Set("b", methods[1])
	}
	return f
}

func (r *reader) viewKey(view url.Values, key figureKey, n *node) {
	switch key.name {
	case "methods", "pins":
		view[key.address] = r.texts(n)
	case "at":
		for name, value := range r.byName(n, r.choice) {
			view.Set(key.address+cmp.Or(map[string]string{"η": "eta", "β": "beta"}[name], name), value)
		}
	case "theory", "best":
		word := r.word(n, "on", "off", "true", "false")
		view.Set(key.address, cmp.Or(map[string]string{"true": "on", "false": "off"}[word], word))
	default:
		view.Set(key.address, r.choice(n))
	}
}

// choice reads a word or a number as an address would hold it.
func (r *reader) choice(n *node) string {
	if n.kind == numeric {
		return strings.ReplaceAll(n.text, "_", "")
	}
	return r.text(n)
}

// title reads a text that may be empty, to have none.
func (r *reader) title(n *node) string {
	if n.kind == quoted {
		return n.text
	}
	return r.text(n)
}

func (r *reader) texts(n *node) (texts []string) {
	for _, item := range n.list() {
		if text := r.text(item); slices.Contains(texts, text) && text != "" {
			r.fail(item, "%s is listed twice", item)
		} else {
			texts = append(texts, text)
		}
	}
	if n != nil && texts == nil {
		r.fail(n, "the list is empty; leave the key out for the default")
	}
	return texts
}

// byName reads a table of values.
func (r *reader) byName(n *node, read func(*node) string) map[string]string {
	if n == nil {
		return nil
	}
	if n.kind != table {
		r.expected(n, `a table of names and values, such as { name = "value" }`)
		return nil
	}
	values := map[string]string{}
	for _, field := range n.items {
		if field.kind == table {
			r.fail(field, `expected a value; put a name that has a dot in quotes, as in "1.17" = "value"`)
		} else {
			values[field.name] = read(field)
		}
	}
	return values
}

var hexColour = regexp.MustCompile(`^#([0-9a-f]{3}){1,2}$`)

// colour reads one as CSS writes it, and gives "#rrggbb".
func (r *reader) colour(n *node) string {
	text := strings.ToLower(strings.TrimSpace(n.text))
	switch named, isName := colornames.Map[text]; {
	case isName:
		return fmt.Sprintf("#%02x%02x%02x", named.R, named.G, named.B)
	case !hexColour.MatchString(text):
		r.expected(n, `a colour such as "#0072b2" or "navy"`)
	case len(text) == len("#rgb"):
		return fmt.Sprintf("#%c%[1]c%c%[2]c%c%[3]c", text[1], text[2], text[3])
	}
	return text
}

// limits reads the two ends of a range. Those of a range of cells may be the same.
func (r *reader) limits(n *node, ofCells bool) []float64 {
	if n == nil {
		return nil
	}
	if n.kind != list || len(n.items) != 2 {
		r.fail(n, "expected a low and a high end, such as [1e-8, 1]")
		return nil
	}
	before := len(r.faults)
	low := r.number(n.items[0], anyNumber, 0)
	high := r.number(n.items[1], anyNumber, 0)
	const closest = 1e-12
	if len(r.faults) == before && (low > high || !ofCells && high-low <= closest*max(high, -low)) {
		r.fail(n, "expected the low end first, and a higher one after it")
	}
	return []float64{low, high}
}
