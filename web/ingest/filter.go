package ingest

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tracker/runner/support/mistake"
)

const literalSyntax = `'(?:[^']|'')*'|"[^"]*"|[-+.\deE]+`

var (
	comparisonSyntax = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(fieldSyntax + `\s*(?i:(!=|<=|>=|=|<|>|i?like\b)\s*(` + literalSyntax + `)` +
			`|((?:not\s+)?in)\s*\(((?:\s*(?:` + literalSyntax + `)\s*,?)*)\s*\)|(is\s+(?:not\s+)?null))\s*(?:(?i:and)\s|$)`)
	})
	literals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(literalSyntax) })
)

func filter[T any](items []T, text string, attributes map[string]attribute[T]) ([]T, error) {
	for strings.TrimSpace(text) != "" {
		match := comparisonSyntax().FindStringSubmatch(text)
		if match == nil || attributes[plural(match[1])] == nil {
			return nil, mistake.Errorf("cannot filter by %.80q: tracker takes conditions such as params.method LIKE 'sgd%%' "+
				"or metrics.loss < 1, joined by AND", text)
		}
		text = text[len(match[0]):]
		get := attributes[plural(match[1])]
		key := unquote(match[2])
		operator := strings.Join(strings.Fields(strings.ToLower(match[3]+match[5]+match[7])), " ")
		passes, err := condition(operator, literals().FindAllString(match[4]+match[6], -1))
		if err != nil {
			return nil, err
		}
		items = slices.DeleteFunc(items, func(item T) bool { return !passes(get(item, key)) })
	}
	return items, nil
}

func condition(operator string, operands []string) (func(value any) bool, error) {
	switch operator {
	case "is null", "is not null":
		return func(value any) bool { return (value == nil) == (operator == "is null") }, nil
	case "in", "not in":
		return func(value any) bool {
			listed := slices.ContainsFunc(operands, func(operand string) bool { return holds(value, "=", operand) })
			return value != nil && listed == (operator == "in")
		}, nil
	case "like", "ilike":
		flags := map[string]string{"like": "(?s)", "ilike": "(?si)"}[operator]
		wildcards := strings.NewReplacer("%", ".*", "_", ".")
		pattern, err := regexp.Compile(flags + "^" + wildcards.Replace(regexp.QuoteMeta(unquote(operands[0]))) + "$")
		if err != nil {
			return nil, mistake.Errorf("cannot filter by the pattern %.80s: %w", operands[0], err)
		}
		return func(value any) bool {
			text, isText := value.(string)
			return isText && pattern.MatchString(text)
		}, nil
	}
	return func(value any) bool { return holds(value, operator, operands[0]) }, nil
}

// holds compares as numbers if either side is one, so that params.lr = 0.1 finds the text "1e-1".
func holds(value any, operator, literal string) bool {
	var wanted any = unquote(literal)
	if _, isText := value.(string); !isText || wanted == literal {
		value, wanted = asNumber(value), asNumber(wanted)
	}
	sign, ok := compare(value, wanted)
	if operator == "!=" {
		return sign != 0 && ok || !ok && value != nil
	}
	return ok && strings.Contains(operator, [...]string{"<", "=", ">"}[sign+1])
}

func asNumber(value any) any {
	text, _ := value.(string)
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return number
	}
	return value
}

// plural gives the one name of a group that has several.
func plural(group string) string {
	switch group {
	case "param", "parameter", "parameters":
		return "params"
	case "metric", "tag":
		return group + "s"
	}
	return group
}
