package method

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
)

// Compile checks a definition. Its error is a *Mistake.
func Compile(d Definition) (*Method, error) {
	m := &Method{Definition: d}
	checks := []func() error{m.parse, m.checkParameters, m.findStates, m.checkCalls, m.checkFormulas, m.findTypes}
	for _, check := range checks {
		if err := check(); err != nil {
			return nil, err
		}
	}
	m.revision = m.hash()
	return m, nil
}

func (m *Method) parse() error {
	r := &reader{}
	// The defaults come first, so that the limit on terms is not met in one that nobody typed.
	m.defaultEta = r.formula(Place{Key: "default_eta"}, cmp.Or(m.DefaultEta, "1 / L"))
	m.defaultBeta = r.formula(Place{Key: "default_beta"}, cmp.Or(m.DefaultBeta, fmt.Sprint(UsualBeta)))
	m.blocks[startBlock] = r.block("start", m.Start)
	m.blocks[epochStartBlock] = r.block("epoch_start", m.EpochStart)
	m.blocks[stepBlock] = r.block("step", m.Step)
	m.blocks[epochEndBlock] = r.block("epoch_end", m.EpochEnd)
	if m.EpochLength != "" {
		m.epochLength = r.formula(Place{Key: "epoch_length"}, m.EpochLength)
	}
	m.parameterDefaults = map[string]statement{}
	for _, name := range sortedKeys(m.ParameterFormulas) {
		place := Place{"parameters", slices.Index(m.ParameterNames(), name)}
		m.parameterDefaults[name] = r.formula(place, m.ParameterFormulas[name])
	}
	for i, condition := range m.Requires {
		m.requires = append(m.requires, r.formula(Place{"requires", i}, condition))
	}
	return r.err
}

func (m *Method) checkParameters() error {
	for i, name := range m.ParameterNames() {
		switch at := (Place{"parameters", i}); {
		case !isName(name):
			return at.mistake("%q cannot be a name in a rule; use letters, digits and _", name)
		case meanings[latin(name)] != "":
			return at.mistake("%s is given to every rule, as %s; choose another name", name, meanings[latin(name)])
		case name == "x":
			return at.mistake("x is the iterate; choose another name")
		}
	}
	return nil
}

func (m *Method) statements() []statement { return slices.Concat(m.blocks[:]...) }

func (m *Method) sets(name string, statements []statement) bool {
	return slices.ContainsFunc(statements, func(s statement) bool { return s.target == name })
}

// eachCall visits the calls in an expression, until one gives an error.
func eachCall(e *expression, visit func(*expression) error) error {
	for _, operand := range e.operands {
		if err := eachCall(operand, visit); err != nil {
			return err
		}
	}
	if e.function == "" {
		return nil
	}
	return visit(e)
}

// checkCalls sees that the data is read where there is some to read, and finds the snapshot.
func (m *Method) checkCalls() error {
	step := m.blocks[stepBlock]
	var table string // the point of the table's gradient
	readsBatch := false
	for _, s := range m.statements() {
		err := eachCall(s.value, func(e *expression) error {
			m.usesGraph = m.usesGraph || e.function == "D" || e.function == "Dt"
			if functions[e.function].reads != theBatch {
				return nil
			}
			readsBatch = true
			m.Implicit = m.Implicit || e.function == "proximal"
			reduced := strings.HasPrefix(e.function, "reduced_")
			tabled := strings.HasPrefix(e.function, "table_")
			last := e.operands[len(e.operands)-1]
			switch {
			case s.Key != "step":
				return s.mistake("%s reads a batch, and only step has one; full_gradient reads all the rows", e.function)
			case m.FullBatch && (reduced || tabled):
				return s.mistake("a full batch has no variance to reduce; use gradient")
			case reduced && (last.name == "" || m.sets(last.name, step)):
				return s.mistake("the snapshot w in %s(u, w) must be a name that start or epoch_start sets, and step does not",
					e.function)
			case reduced && m.snapshot != "" && m.snapshot != last.name:
				return s.mistake("a rule has one snapshot, and %s is already that", m.snapshot)
			case tabled && table != "":
				return s.mistake("a step can fill the table once; give its gradient a name")
			case reduced:
				m.snapshot = last.name
			case tabled:
				table = last.String()
			}
			if m.snapshot != "" && table != "" {
				return s.mistake("a rule can have a snapshot or a table, but not both")
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	switch at := (Place{Key: "step"}); {
	case !m.sets("x", step):
		return at.mistake("it never sets x, the iterate; a step is lines such as x = x - eta * gradient(x)")
	case !readsBatch:
		return at.mistake("it never reads its batch; call gradient(x), which reads all the rows if full_batch = true")
	}
	return nil
}

// findStates lists the names that some block reads before it sets them.
func (m *Method) findStates() error {
	m.states = []stateVariable{{"x", weights}}
	for _, block := range m.blocks {
		for i, s := range block {
			err := m.checkTarget(s)
			s.value.eachName(func(name string) {
				if err == nil && !m.sets(name, block[:i]) {
					err = m.noteRead(name, s.Place)
				}
			})
			if err != nil {
				return err
			}
		}
	}
	for i, name := range m.Log {
		at := Place{"log", i}
		if !m.sets(name, m.statements()) {
			return at.mistake("the rule never sets %s; %s", name, suggest(name, m.targets()))
		}
		if slices.Contains(m.Log[:i], name) {
			return at.mistake("%s is listed twice", name)
		}
		if err := m.noteRead(name, at); err != nil {
			return err
		}
	}
	return nil
}

func (m *Method) checkTarget(s statement) error {
	_, isParameter := m.Parameters[s.target]
	switch {
	case s.target == "t":
		return s.mistake("t is given, as %s from 0, and counts by itself; leave this line out", meanings["t"])
	case meanings[s.target] != "":
		return s.mistake("%s is given, as %s, and cannot be set; choose another name", s.target, meanings[s.target])
	case isParameter:
		return s.mistake("%s is a parameter, and cannot be set; choose another name", s.target)
	case s.target == "x" && s.Key == "start":
		return s.mistake("x starts at the problem's own starting point, so that all methods start alike")
	case strings.HasPrefix(s.Key, "epoch_") && m.EpochLength == "":
		return s.mistake(`it needs an epoch_length, such as "2 * n / b"`)
	}
	return nil
}

// noteRead takes in a name that its block has not set.
func (m *Method) noteRead(name string, at Place) error {
	_, isParameter := m.Parameters[name]
	m.Momentum = m.Momentum || name == "beta"
	switch {
	case name == "random":
		return at.mistake("only epoch_length can read random")
	case strings.HasPrefix(name, "epoch_") && meanings[name] != "" && m.EpochLength == "":
		return at.mistake(`%s needs epochs; give an epoch_length, such as "2 * n / b"`, name)
	case isParameter || meanings[name] != "" || m.stateIndex(name) >= 0:
	case functions[name].build != nil && !m.sets(name, m.statements()):
		return at.mistake("%s is a function; write %s", name, functions[name].usage(name))
	case !m.sets(name, m.statements()):
		known := slices.Concat(m.targets(), m.ParameterNames(), sortedKeys(meanings))
		advice := fmt.Sprintf("set it in a line, or give it a default with parameters = { %s = 1 }", name)
		return at.mistake("%s is read but never set; %s", name, cmp.Or(nearest(name, known), advice))
	case len(m.states) == MaxStates:
		return at.mistake("a rule may keep at most %d names between steps", MaxStates)
	default:
		m.states = append(m.states, stateVariable{name: name})
	}
	return nil
}

func (m *Method) targets() (names []string) {
	for _, s := range m.statements() {
		if !slices.Contains(names, s.target) {
			names = append(names, s.target)
		}
	}
	return names
}

// checkFormulas sees that each is a number that is known before a run starts.
func (m *Method) checkFormulas() error {
	shared := []string{"n", "b", "l1", "l2", "fused", "graph_norm", "L", "mu", "pi"}
	check := func(s statement, more ...string) (err error) {
		if s.value == nil {
			return nil
		}
		known := slices.Concat(more, shared)
		s.value.eachName(func(name string) {
			if err == nil && !slices.Contains(known, name) {
				err = s.mistake("it cannot read %s; %s", name, suggest(name, known))
			}
		})
		t := newTranslator(m, nil)
		t.at = s.Place
		if err == nil {
			t.value(s.value)
		}
		return cmp.Or(err, t.err)
	}
	for _, name := range sortedKeys(m.parameterDefaults) {
		if err := check(m.parameterDefaults[name]); err != nil {
			return err
		}
	}
	shared = append(shared, m.ParameterNames()...)
	eta, beta := []string{"eta"}, []string{"beta"}
	if !m.Momentum {
		beta = nil
	}
	m.defaultEta.value.eachName(func(name string) {
		if name == "beta" {
			eta = nil // the two defaults cannot wait for each other
		}
	})
	err := cmp.Or(check(m.defaultEta, beta...), check(m.defaultBeta, eta...),
		check(m.epochLength, "epoch_number", "random"))
	for _, condition := range m.requires {
		err = cmp.Or(err, check(condition, append(beta, "eta")...))
	}
	return err
}

// findTypes takes every state for a number until some block leaves a vector in it.
func (m *Method) findTypes() error {
	var t *translator
	for changed := true; changed; {
		t = newTranslator(m, nil)
		changed = false
		t.blocks()
		for _, results := range t.results {
			for i, result := range results {
				if t.isVector(result) && m.states[i].space == number {
					m.states[i].space = t.spaceOf(result)
					changed = true
				}
			}
		}
	}
	if t.err != nil {
		return t.err
	}
	vectors := 0
	for _, s := range m.states {
		if s.space == number {
			continue
		}
		vectors++
		i := slices.Index(m.Log, s.name)
		if i >= 0 {
			return Place{"log", i}.mistake("%s is a vector, and only numbers are logged; set a name to its norm, say", s.name)
		}
	}
	if vectors > MaxStateVectors {
		return Place{Key: "step"}.mistake("a rule may keep at most %d vectors between steps, and this keeps %d",
			MaxStateVectors, vectors)
	}
	m.applies = t.dependencies(1).inputs
	return nil
}

func (m *Method) hash() [sha256.Size]byte {
	text := fmt.Appendf(nil, "%t %q %v; %v; %v", m.FullBatch, m.Log, m.defaultEta.value,
		m.defaultBeta.value, m.epochLength.value)
	for _, name := range sortedKeys(m.parameterDefaults) {
		text = fmt.Appendf(text, "; %s is %v", name, m.parameterDefaults[name].value)
	}
	for _, s := range m.statements() {
		text = fmt.Appendf(text, "; %s: %s = %v", s.Key, s.target, s.value)
	}
	return sha256.Sum256(text)
}
