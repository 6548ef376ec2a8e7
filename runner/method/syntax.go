package method

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// The limits of a rule. The longest built-in one has about a tenth of MaxTerms.
const (
	MaxTerms        = 1000 // names, numbers, operators and calls
	MaxStateVectors = 16
	MaxStates       = 60 // vectors and numbers
	MaxReads        = 15 // distinct calls that read the data
	maxLineBytes    = 10_000
)

// expression is a number, a name, or an operator or function with its operands.
type expression struct {
	number   float64
	name     string
	function string
	operands []*expression
}

// statement is target = value. A formula, such as a default, is one with no target.
type statement struct {
	Place
	target string
	value  *expression
}

// The blocks of statements, in the order in which they first run.
const (
	startBlock = iota
	epochStartBlock
	stepBlock
	epochEndBlock
	blockCount
)

// syntax is a definition's parsed form.
type syntax struct {
	blocks                               [blockCount][]statement
	defaultEta, defaultBeta, epochLength statement // the last has no value if there are no epochs
	requires                             []statement
	parameterDefaults                    map[string]statement
}

func (e *expression) String() string {
	switch {
	case e == nil:
		return ""
	case e.function != "":
		return fmt.Sprint(e.function, e.operands)
	case e.name != "":
		return e.name
	}
	return strconv.FormatFloat(e.number, 'g', -1, 64)
}

// eachName visits the names that an expression reads.
func (e *expression) eachName(visit func(name string)) {
	if e == nil {
		return
	}
	if e.name != "" {
		visit(e.name)
	}
	for _, operand := range e.operands {
		operand.eachName(visit)
	}
}

// reader parses the texts of one definition. It keeps the first mistake, and does nothing after it.
type reader struct {
	at    Place
	code  []rune // of the expression being read
	terms int
	err   error
}

func (r *reader) fail(format string, args ...any) *expression {
	if r.err == nil {
		r.err = r.at.mistake(format, args...)
	}
	return &expression{}
}

const namePattern = `[\pL_][\pL\p{Nd}_]*`

var (
	isName     = regexp.MustCompile(`^` + namePattern + `$`).MatchString
	assignment = regexp.MustCompile(`^(` + namePattern + `) ?(\*\*|[-+*/])?=([^=].*)?$`)
	subscript  = regexp.MustCompile(`^` + namePattern + `[\[{^]`)
	keyword    = regexp.MustCompile(`^(for|while|if|elif|else|def|return|import|from)\b`)
	// typeset has the signs that come with a formula copied from a paper.
	typeset = strings.NewReplacer(
		"−", "-", "–", "-", "·", "*", "⋅", "*", "×", "*", "∗", "*", "⊙", "*", "≤", "<=", "≥", ">=", "≠", "!=", "←", "=",
		"𝜂", "η", "𝛽", "β", "\u200b", "",
	)
)

// plain is a line without its comment, and with single spaces.
func plain(line string) string {
	code, _, _ := strings.Cut(line, "#")
	return strings.Join(strings.Fields(typeset.Replace(code)), " ")
}

// block reads lines of name = expression. As in Python, a line goes on while a parenthesis is open.
func (r *reader) block(key, text string) (statements []statement) {
	lines := strings.Split(text, "\n")
	for i := 0; i < len(lines) && r.err == nil; i++ {
		r.at = Place{key, i}
		code := plain(lines[i])
		for strings.Count(code, "(") > strings.Count(code, ")") && len(code) <= maxLineBytes {
			i++
			if i == len(lines) || assignment.MatchString(plain(lines[i])) {
				r.fail("a ( is never closed")
				return nil
			}
			code += " " + plain(lines[i])
		}
		for part := range strings.SplitSeq(code, ";") {
			part = strings.TrimSpace(part)
			if part != "" && r.err == nil {
				statements = append(statements, r.statement(part))
			}
		}
	}
	return statements
}

func (r *reader) statement(code string) statement {
	parts := assignment.FindStringSubmatch(code)
	if parts == nil {
		r.fail("%s", whyNoStatement(code))
		return statement{}
	}
	s := statement{Place: r.at, target: latin(parts[1]), value: r.expression(parts[3])}
	operator := parts[2]
	if operator != "" {
		s.value = &expression{function: operator, operands: []*expression{{name: s.target}, s.value}}
	}
	return s
}

func whyNoStatement(code string) string {
	switch {
	case keyword.MatchString(code):
		return "a rule has no loops, branches or imports; to choose between two values, write where(condition, a, b)"
	case subscript.MatchString(code):
		return "a name has no subscript; set it in place, and keep an earlier value under another, as in before = x"
	case strings.ContainsAny(code[:1], "+-*/"):
		return "a line cannot start with " + code[:1] + "; " + howToContinue
	}
	return "a line must be one name = an expression, such as x = x - eta * gradient(x)"
}

// formula reads one expression, which may take several lines.
func (r *reader) formula(at Place, text string) statement {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, plain(line))
	}
	r.at = at
	return statement{Place: at, value: r.expression(strings.Join(lines, " "))}
}

func latin(name string) string {
	switch name {
	case "η":
		return "eta"
	case "β":
		return "beta"
	}
	return name
}
