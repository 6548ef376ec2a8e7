package method

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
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
	keyword    = regexp.MustCompile(`^(for|while|if|elif|else|def|return|import|from)\b`)
	// foreign finds what the parser would accept with a meaning that is not Python's, or not ours.
	foreign = regexp.MustCompile(`//|/\*|\b(if|not)\b|[^\pL\p{Nd}_ .,()+\-*/%<>=!]`)
	// typeset has the signs that come with a formula copied from a paper.
	typeset = strings.NewReplacer("−", "-", "·", "*", "×", "*", "≤", "<=", "≥", ">=", "←", "=")
)

var adviceOnForeign = map[string]string{
	"^": "write a power as a ** b", "²": "write a power as a ** 2", "@": "write dot(a, b)", "//": "write floor(a / b)",
	"if": "write where(condition, a, b)", "not": "write the opposite comparison", "&": "write and",
	"[": "a rule works on whole vectors, and groups with ( )", "|": "write abs(a), norm(a) or or", "√": "write sqrt(a)",
}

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
			if part = strings.TrimSpace(part); part != "" && r.err == nil {
				statements = append(statements, r.statement(part))
			}
		}
	}
	return statements
}

func (r *reader) statement(code string) statement {
	parts := assignment.FindStringSubmatch(code)
	switch {
	case parts == nil && keyword.MatchString(code):
		r.fail("a rule has no loops, branches or imports; to choose between two values, write where(condition, a, b)")
		return statement{}
	case parts == nil:
		r.fail("a line must be one name = an expression, such as x = x - eta * gradient(x)")
		return statement{}
	}
	s := statement{Place: r.at, target: latin(parts[1]), value: r.expression(parts[3])}
	if operator := parts[2]; operator != "" {
		s.value = &expression{function: operator, operands: []*expression{{name: s.target}, s.value}}
	}
	return s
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

func (r *reader) expression(code string) *expression {
	sign := foreign.FindString(code)
	switch {
	case strings.TrimSpace(code) == "":
		return r.fail("an expression is missing")
	case len(code) > maxLineBytes:
		return r.fail("a line may have at most %d characters", maxLineBytes)
	case adviceOnForeign[sign] != "":
		return r.fail("%s is not part of a rule; %s", sign, adviceOnForeign[sign])
	case sign != "":
		return r.fail("%q is not part of a rule", sign)
	}
	tree, err := parser.Parse(code)
	var placed *file.Error
	if errors.As(err, &placed) {
		return r.fail("%s", misplaced([]rune(code), placed))
	} else if err != nil {
		return r.fail("%v", err)
	}
	return r.convert(tree.Node)
}

// misplaced words the parser's complaint for someone who has never heard of tokens.
func misplaced(code []rune, err *file.Error) string {
	from, to := min(max(err.From, 0), len(code)), min(max(err.To, 0), len(code))
	switch {
	case !strings.HasPrefix(err.Message, "unexpected token") && !strings.HasPrefix(err.Message, "bad number"):
		return err.Message
	case strings.HasSuffix(err.Message, "EOF") || from >= to:
		return "the expression ends too soon"
	case strings.Contains(err.Message, "Operator") || strings.Contains(err.Message, `")"`):
		return fmt.Sprintf("%q is out of place after %q", string(code[from:to]), strings.TrimSpace(string(code[:from])))
	}
	return fmt.Sprintf("an operator is missing at %q; write every product with *", string(code[from:to]))
}

func (r *reader) convert(node ast.Node) *expression {
	r.terms++
	if r.terms > MaxTerms {
		return r.fail("a rule may have at most %d names, numbers and operations", MaxTerms)
	}
	switch n := node.(type) {
	case *ast.IntegerNode:
		return &expression{number: float64(n.Value)}
	case *ast.FloatNode:
		return &expression{number: n.Value}
	case *ast.IdentifierNode:
		return &expression{name: latin(n.Value)}
	case *ast.UnaryNode:
		return r.call("unary "+n.Operator, n.Node)
	case *ast.BinaryNode:
		// The parser makes a < b < c into a < b && b < c.
		return r.call(strings.Replace(n.Operator, "&&", "and", 1), n.Left, n.Right)
	case *ast.BuiltinNode:
		return r.call(n.Name, n.Arguments...)
	case *ast.CallNode:
		if callee, plain := n.Callee.(*ast.IdentifierNode); plain {
			return r.call(callee.Value, n.Arguments...)
		}
		return r.fail("%s is not a function here; write a plain name, as in sqrt(v) or norm(v)", n.Callee)
	}
	return r.fail("%s is not part of a rule", node)
}

func (r *reader) call(name string, operands ...ast.Node) *expression {
	e := &expression{function: name}
	for _, operand := range operands {
		e.operands = append(e.operands, r.convert(operand))
	}
	f, known := functions[name]
	switch {
	case !known && name == "clip":
		return r.fail("there is no function clip; write min(max(a, low), high)")
	case !known:
		return r.fail("there is no function %s; %s", strings.TrimPrefix(name, "unary "), suggest(name, functionNames()))
	case len(operands) != len(f.operands) && !(f.folds && len(operands) > len(f.operands)):
		return r.fail("%s takes %d arguments, as in %s, and has %d", name, len(f.operands), f.usage(name), len(operands))
	}
	return e
}
