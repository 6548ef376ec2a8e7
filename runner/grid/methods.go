package grid

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"tracker/runner/method"
	"tracker/runner/record"
)

// The limits of a grid's own methods. Package method has those of a rule.
const (
	maxOwnMethods = 200
	maxNameLength = 40 // of a method, a parameter or a logged number
	maxParameters = 30
	maxLogged     = 16
	maxTitle      = 200 // and of a source
	maxMethodText = 64 << 10
)

// methodName leaves out what has a meaning in a label or a list: spaces, commas and brackets.
var methodName = regexp.MustCompile(`^[\pL\p{Nd}][\pL\p{Nd}_+.-]*$`)

// latexInComment finds the \nabla or \nu that TOML takes for a line break.
var latexInComment = regexp.MustCompile(`"""[^"]*#.*[^\\]\\n(?:abla|u)\b`)

// ownMethod is a method that a grid defines. One with a fault has only its name and parameters.
type ownMethod struct {
	*method.Method
	where string
}

// ParseMethod compiles the Text of a method, in any of the spellings that a grid allows.
func ParseMethod(text string) (*method.Method, error) {
	r := &reader{path: "the stored method"}
	tables := r.methodTables(r.document([]byte(text)))
	if len(tables) != 1 {
		return nil, fmt.Errorf("the text defines %d methods, not one", len(tables))
	}
	m := r.define(tables[0])
	if len(r.faults) > 0 {
		return nil, r.report()
	}
	return m.Method, nil
}

// readMethods gives the grid its set of methods: the built-in ones and its own, which may stand in for them.
func (r *reader) readMethods(top *node) {
	r.methods = method.All()
	if misspelt := top.get("methods").list(); len(misspelt) > 0 && misspelt[0].kind == table {
		r.methodsDamaged = true
	}
	for _, t := range r.tables(top.get("method"), inMethod) {
		if t.has("file") {
			r.readMethodFile(t)
		} else {
			r.addMethod(r, t)
		}
	}
	for _, own := range r.own {
		builtin := slices.IndexFunc(r.methods, func(m *method.Method) bool { return m.Name == own.Name })
		if builtin < 0 {
			r.methods = append(r.methods, own.Method)
		} else {
			r.methods[builtin] = own.Method
		}
	}
}

// addMethod takes in a table of the file that from reads.
func (r *reader) addMethod(from *reader, t *node) {
	if len(r.own) == maxOwnMethods {
		if !r.methodsDamaged {
			from.fail(t, "a grid may define at most %d methods", maxOwnMethods)
		}
		r.methodsDamaged = true
		return
	}
	m := from.define(t)
	r.methodsDamaged = r.methodsDamaged || from.methodsDamaged || t.damaged
	earlier := slices.IndexFunc(r.own, func(own ownMethod) bool { return strings.EqualFold(own.Name, m.Name) })
	switch {
	case m.Name == "":
		r.methodsDamaged = true
	case earlier >= 0:
		from.fail(t.get("name"), "a method called %s is already defined, at %s", r.own[earlier].Name, r.own[earlier].where)
	default:
		r.own = append(r.own, m)
	}
}

// define reads and compiles one [[method]].
func (r *reader) define(t *node) ownMethod {
	r.section(t, inMethod)
	before := len(r.faults)
	lines := ruleLines{}
	d := method.Definition{
		FullBatch:   r.flag(t.get("full_batch")),
		DefaultEta:  r.formula(t.get("default_eta"), lines),
		DefaultBeta: r.formula(t.get("default_beta"), lines),
		Requires:    r.items(t.get("requires"), lines),
		EpochLength: r.formula(t.get("epoch_length"), lines),
		Start:       r.block(t.get("start"), lines),
		EpochStart:  r.block(t.get("epoch_start"), lines),
		Step:        r.block(t.get("step"), lines),
		EpochEnd:    r.block(t.get("epoch_end"), lines),
		Log:         r.items(t.get("log"), lines),
		Text:        t.methodText(),
	}
	d.Parameters, d.ParameterFormulas = r.parameters(t.get("parameters"), lines)
	if !t.has("step") && !t.damaged {
		r.fail(t, `it needs a step, such as "x = x - eta * gradient(x)", or else a file`)
	}
	if len(d.Text) > maxMethodText {
		r.fail(t, "a method may have at most %d bytes of text", maxMethodText)
	}
	if len(d.Log) > maxLogged {
		r.fail(t.get("log"), "a method may log at most %d numbers", maxLogged)
	}
	// A rule that was not read whole would only give mistakes that follow from that.
	whole := len(r.faults) == before && !t.damaged

	d.Name = r.methodName(t)
	d.Title = r.caption(t.get("title"))
	d.Source = r.caption(t.get("source"))
	own := ownMethod{&method.Method{Definition: d}, r.where(t.line)}
	if !whole {
		return own
	}
	compiled, err := method.Compile(d)
	var wrong *method.Mistake
	if errors.As(err, &wrong) {
		if latexInComment.MatchString(d.Text) {
			wrong.Text += " (" + backslashAdvice + ")"
		}
		r.fail(&node{key: wrong.Key, line: lines.find(wrong.Place, t.line)}, "%s", wrong.Text)
		return own
	} else if err != nil {
		r.fail(t, "%v", err)
		return own
	}
	for _, item := range t.get("log").list() {
		r.checkOwnName(item, item.text)
	}
	own.Method = compiled
	return own
}

func (r *reader) methodName(t *node) string {
	n := t.get("name")
	if n == nil && !t.damaged {
		r.fail(t, `it needs a name, such as "my-method", by which a sweep asks for it`)
	}
	name := r.text(n)
	builtin := method.Lookup(strings.ToLower(name))
	switch {
	case name == "":
	case strings.EqualFold(name, "all"):
		r.fail(n, `in a sweep, "all" stands for every method; choose another name`)
	case !methodName.MatchString(name) || len([]rune(name)) > maxNameLength:
		r.fail(n, "%s cannot name a method; use at most %d letters, digits and - _ + . and start with a letter or a digit. "+
			"A title can be any text", n, maxNameLength)
	case builtin != nil && builtin.Name != name:
		r.fail(n, "%s differs from the built-in %s only in letter case; write %q to stand in for it, or choose another name",
			n, builtin.Name, builtin.Name)
	}
	return name
}

func (r *reader) caption(n *node) string {
	text := strings.Join(strings.Fields(r.text(n)), " ")
	if len([]rune(text)) > maxTitle {
		r.fail(n, "it may have at most %d characters; a comment can say more", maxTitle)
	}
	return text
}

func (r *reader) parameters(n *node, lines ruleLines) (defaults map[string]float64, formulas map[string]string) {
	if n == nil {
		return nil, nil
	}
	if n.kind != table || len(n.items) > maxParameters {
		r.expected(n, fmt.Sprintf("at most %d names with their defaults, as in { radius = 1.0 }", maxParameters))
		r.methodsDamaged = true
		return nil, nil
	}
	aDefault := anyNumber
	aDefault.what = "its default, one finite number or a formula in quotes (a [[sweep]] takes a list)"
	defaults = map[string]float64{}
	formulas = map[string]string{}
	byName := func(a, b *node) int { return strings.Compare(a.name, b.name) }
	for _, field := range slices.SortedFunc(slices.Values(n.items), byName) {
		if !r.checkOwnName(field, field.name) {
			continue
		}
		lines[n.name] = append(lines[n.name], field.line)
		if field.kind == quoted {
			defaults[field.name] = math.NaN()
			formulas[field.name] = field.text
		} else {
			defaults[field.name] = r.number(field, aDefault, 0)
		}
	}
	return defaults, formulas
}

// checkOwnName sees that a parameter or a logged number can stand beside ours in a sweep, a table or a query.
func (r *reader) checkOwnName(n *node, name string) (free bool) {
	lower := strings.ToLower(name)
	switch {
	case len([]rune(name)) > maxNameLength:
		r.fail(n, "a name may have at most %d characters", maxNameLength)
	case slices.Contains(slices.Concat(topLevel.keys(nil), inProblem.keys(nil), inSweep.keys(nil)), lower):
		r.fail(n, "%s is already a key of a grid; choose another name", lower)
	case slices.Contains(record.Metrics, lower):
		r.fail(n, "%s is already a metric; choose another name", lower)
	case slices.Contains(record.Columns, lower) || strings.HasPrefix(lower, "final_"):
		r.fail(n, "%s is kept for a column of the results; choose another name", lower)
	default:
		return true
	}
	return false
}

// unused notes what the grid defines or gives to no effect.
func (r *reader) unused(sweeps []sweep) (notes []string) {
	for _, own := range r.own {
		if !slices.ContainsFunc(sweeps, func(s sweep) bool { return slices.Contains(s.methods, own.Method) }) {
			notes = append(notes, fmt.Sprintf("the method %s (%s): no [[sweep]] has it among its methods", own.Name, own.where))
		}
	}
	for _, s := range sweeps {
		had := parameterNames(s.methods)
		for _, field := range s.table.items {
			if s.parameters[field.name] != nil && !slices.Contains(had, field.name) {
				notes = append(notes,
					fmt.Sprintf("%s (%s): no method of its sweep has that parameter", field.name, r.where(field.line)))
			}
		}
	}
	return notes
}
