package method

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

var (
	// foreign finds what the parser would accept with a meaning that is not Python's, or not ours.
	foreign    = regexp.MustCompile(`//|/\*|\.[*/^]|\b(if|not|for)\b|[^\pL\p{Nd}_ .,()+\-*/%<>=!]`)
	dottedName = regexp.MustCompile(`(?:` + namePattern + `|\))(?:\.(` + namePattern + `))+`)
	// word finds a name, a number or a test of equality.
	word = regexp.MustCompile(namePattern + `|[\p{Nd}.][\p{Nd}._]*([eE][-+]?\d+)?|[=!]=`)
)

const howToContinue = "an expression goes on over several lines while a ( is open"

var adviceOnForeign = map[string]string{
	"^": "write a power as a ** b", "²": "write a power as a ** 2", "@": "write dot(a, b)", "//": "write floor(a / b)",
	"if": "write where(condition, a, b)", "not": "write the opposite comparison", "&": "write and",
	"[": "a rule works on whole vectors, and groups with ( )", "for": "a rule works on whole vectors",
	"|": "write abs(a), norm(v), or a or b", "√": "write sqrt(a)", "∇": "write gradient(x)", "‖": "write norm(v)",
	"⟨": "write dot(u, v)", ".*": "write *", "./": "write /", ".^": "write **", `\`: howToContinue,
	"₀": "write x0 for x₀", "₁": "write beta for β₁", "₂": "write beta2 for β₂",
}

// adviceOnCalls is for the functions, and the forms of ours, that NumPy has and a rule lacks.
var adviceOnCalls = map[string]string{
	"clip": "write min(max(a, low), high)", "pow": "write a ** b", "power": "write a ** b", "square": "write a ** 2",
	"len": "write sum(x ** 0)", "mean": "write sum(v) / sum(v ** 0)", "tanh": "write 1 - 2 / (1 + exp(2 * a))",
	"zeros": "state starts at 0 by itself", "zeros_like": "state starts at 0 by itself",
	"ones": "a number stands for itself in every entry", "ones_like": "a number stands for itself in every entry",
	"copy": "a plain before = x makes a copy", "norm": "it is Euclidean, and the 1-norm is sum(abs(v))",
	"min": "it works entry by entry", "max": "it works entry by entry",
}

// masked leaves to the parser only an expression's shape, for it has keywords, functions and numbers of its own.
// Each operand becomes underscores, and == and != become <=, which it chains as Python does.
// Every sign keeps its place, so the words can be read from the code.
func masked(code string) string {
	return word.ReplaceAllStringFunc(code, func(w string) string {
		switch w {
		case "and", "or":
			return w
		case "==", "!=":
			return "<="
		}
		return strings.Repeat("_", utf8.RuneCountInString(w))
	})
}

func (r *reader) expression(code string) *expression {
	sign := foreign.FindString(code)
	dots := dottedName.FindStringSubmatch(code)
	switch {
	case strings.TrimSpace(code) == "":
		return r.fail("an expression is missing")
	case len(code) > maxLineBytes:
		return r.fail("a line may have at most %d characters", maxLineBytes)
	case adviceOnForeign[sign] != "":
		return r.fail("%s is not part of a rule; %s", sign, adviceOnForeign[sign])
	case sign != "":
		return r.fail("%q is not part of a rule", sign)
	case dots != nil:
		return r.fail("a rule has no modules or methods, such as .%s; write plain names, as in sqrt(v) or pi", dots[1])
	}
	r.code = []rune(code)
	tree, err := parser.Parse(masked(code))
	var placed *file.Error
	if errors.As(err, &placed) {
		return r.fail("%s", r.misplaced(placed))
	} else if err != nil {
		return r.fail("%v", err)
	}
	return r.convert(tree.Node)
}

// text is a part of the expression, as it was typed.
func (r *reader) text(at file.Location) string {
	to := min(max(at.To, 0), len(r.code))
	return strings.TrimSpace(string(r.code[min(max(at.From, 0), to):to]))
}

// misplaced words the parser's complaint for someone who has never heard of tokens.
func (r *reader) misplaced(err *file.Error) string {
	sign := r.text(err.Location)
	before := r.text(file.Location{To: err.From})
	switch {
	case !strings.HasPrefix(err.Message, "unexpected token"):
		return err.Message
	case strings.HasSuffix(err.Message, "EOF"):
		return "the expression ends too soon; " + howToContinue
	case sign == "=":
		return "a line has one =; compare with ==, and give a function its arguments without names"
	case before == "":
		return fmt.Sprintf("an expression cannot start with %q", sign)
	case strings.Contains(err.Message, "Operator") || sign == ")":
		return fmt.Sprintf("%q is out of place after %q", sign, before)
	}
	return fmt.Sprintf("an operator is missing before %q; write every product with *", sign)
}

func (r *reader) convert(node ast.Node) *expression {
	r.terms++
	if r.terms > MaxTerms {
		return r.fail("a rule may have at most %d names, numbers and operations", MaxTerms)
	}
	typed := r.text(node.Location())
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return r.operand(typed)
	case *ast.UnaryNode:
		return r.call("unary "+typed, n.Node)
	case *ast.BinaryNode:
		if n.Operator == "&&" { // the parser makes a < b < c into a < b && b < c
			typed = "and"
		}
		return r.call(typed, n.Left, n.Right)
	case *ast.CallNode:
		return r.call(r.text(n.Callee.Location()), n.Arguments...)
	}
	return r.fail("%s is not part of a rule", typed)
}

func (r *reader) operand(typed string) *expression {
	if isName(typed) {
		return &expression{name: latin(typed)}
	}
	number, err := strconv.ParseFloat(typed, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return r.fail("%s is too great a number", typed)
	case err != nil:
		return r.fail("%s is neither a number nor a name; write every product with *", typed)
	}
	return &expression{number: number}
}

func (r *reader) call(name string, operands ...ast.Node) *expression {
	e := &expression{function: name}
	for _, operand := range operands {
		e.operands = append(e.operands, r.convert(operand))
	}
	f, known := functions[name]
	switch advice := adviceOnCalls[name]; {
	case !known && strings.HasPrefix(name, "unary "):
		return r.fail("%s is not part of a rule", strings.TrimPrefix(name, "unary "))
	case !known && (!isName(name) || meanings[latin(name)] != ""):
		return r.fail("%s is not a function; write every product with *", name)
	case !known:
		return r.fail("there is no function %s; %s", name, cmp.Or(advice, suggest(name, functionNames())))
	case len(operands) != len(f.operands) && !(f.folds && len(operands) > len(f.operands)):
		arguments := english.Plural(len(f.operands), "argument", "")
		problem := fmt.Sprintf("%s takes %s, as in %s, and has %d; %s", name, arguments, f.usage(name), len(operands), advice)
		return r.fail("%s", strings.TrimSuffix(problem, "; "))
	}
	return e
}
