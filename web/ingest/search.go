package ingest

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tracker/runner/support/mistake"
)

// search is what the searches for runs and for experiments have in common.
type search struct {
	Filter     string   `json:"filter"`
	OrderBy    []string `json:"order_by"`
	MaxResults integer  `json:"max_results"`
	PageToken  string   `json:"page_token"`
	ViewType   string   `json:"view_type"`
}

// attribute gives a string, a float64, or nil where the item has none. Groups, such as params, take a key.
type attribute[T any] func(item T, key string) any

const fieldSyntax = `^\s*(?:(?:attributes?|attr|run)\.)?(\w+)(?:\.([\w./-]+|"[^"]+"|` + "`[^`]+`))?"

var orderSyntax = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(fieldSyntax + `(?i:\s+(asc|desc))?\s*$`)
})

// inView reports whether a search's view type takes in what is deleted, or what is not.
func inView(view string, deleted bool) bool {
	return view == "ALL" || deleted == (view == "DELETED_ONLY")
}

// answerSearch filters and orders items, and answers with one page of them.
func answerSearch[T any](
	s search, items []T, name string, message func(T) object, attributes map[string]attribute[T],
) (any, error) {
	items, err := filter(items, s.Filter, attributes)
	if err = cmp.Or(err, order(items, s.OrderBy, attributes)); err != nil {
		return nil, err
	}
	first, err := strconv.Atoi(cmp.Or(s.PageToken, "0"))
	if err != nil || first < 0 || s.MaxResults < 0 {
		return nil, mistake.Errorf("there is no page %.80q of %d results", s.PageToken, s.MaxResults)
	}
	items = items[min(first, len(items)):]
	page := make([]object, min(len(items), int(cmp.Or(s.MaxResults, 1000))))
	for i := range page {
		page[i] = message(items[i])
	}
	answer := object{name: page}
	if len(page) < len(items) {
		answer["next_page_token"] = strconv.Itoa(first + len(page))
	}
	return answer, nil
}

func order[T any](items []T, clauses []string, attributes map[string]attribute[T]) error {
	for _, clause := range slices.Backward(clauses) {
		match := orderSyntax().FindStringSubmatch(clause)
		if match == nil || attributes[plural(match[1])] == nil {
			return mistake.Errorf("cannot order by %.80q: tracker takes a name and a direction, such as metrics.loss DESC",
				clause)
		}
		get := attributes[plural(match[1])]
		key := unquote(match[2])
		direction := 1
		if strings.EqualFold(match[3], "desc") {
			direction = -1
		}
		slices.SortStableFunc(items, func(a, b T) int {
			x, y := get(a, key), get(b, key)
			if sign, ok := compare(x, y); ok {
				return direction * sign
			}
			return missing(x) - missing(y) // last in either direction
		})
	}
	return nil
}

// compare orders two strings or two numbers.
func compare(a, b any) (sign int, ok bool) {
	switch x := a.(type) {
	case string:
		y, ok := b.(string)
		return cmp.Compare(x, y), ok
	case float64:
		y, ok := b.(float64)
		return cmp.Compare(x, y), ok && !math.IsNaN(x) && !math.IsNaN(y)
	}
	return 0, false
}

func missing(value any) int {
	if _, ok := compare(value, value); ok {
		return 0
	}
	return 1
}

func unquote(text string) string {
	if text != "" && strings.ContainsRune("'\"`", rune(text[0])) {
		return strings.ReplaceAll(text[1:len(text)-1], text[:1]+text[:1], text[:1])
	}
	return text
}
