package report

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/support/mistake"
	"tracker/web/report/lists"
	"tracker/web/report/num"
)

// queryField is how a field of a View is written in a URL's query. A default is not written.
type queryField interface {
	read(query url.Values, key string) error
	write(query url.Values, key string)
}

// textField takes any text, unless it lists the allowed ones.
type textField struct {
	value   *string
	allowed []string
}

func textIn(value *string, allowed ...string) queryField { return textField{value, allowed} }

func (f textField) read(query url.Values, key string) error {
	*f.value = query.Get(key)
	if f.allowed == nil {
		return nil
	}
	return oneOf(key, *f.value, f.allowed...)
}

func (f textField) write(query url.Values, key string) {
	if *f.value != "" {
		query.Set(key, *f.value)
	}
}

// flagField has a word for each of its two values.
type flagField struct {
	value      *bool
	unset, set string
}

func (f flagField) read(query url.Values, key string) error {
	*f.value = query.Get(key) == f.set
	return oneOf(key, query.Get(key), f.unset, f.set)
}

func (f flagField) write(query url.Values, key string) {
	if *f.value {
		query.Set(key, f.set)
	}
}

// zoomField is an end of the curves' zoom.
type zoomField struct{ value *float64 }

func (f zoomField) read(query url.Values, key string) error {
	number, err := strconv.ParseFloat(cmp.Or(query.Get(key), "0"), 64)
	if err != nil || !num.Finite(number) {
		return mistake.Errorf("%s is %q; expected a number", key, query.Get(key))
	}
	*f.value = max(number, 0)
	return nil
}

func (f zoomField) write(query url.Values, key string) {
	if *f.value != 0 {
		query.Set(key, strconv.FormatFloat(*f.value, 'f', -1, 64))
	}
}

type toleranceField struct{ value *float64 }

func (f toleranceField) read(query url.Values, key string) (err error) {
	text := query.Get(key)
	if text == "" {
		return nil
	}
	*f.value, err = strconv.ParseFloat(text, 64)
	if err != nil || !num.Finite(*f.value) || *f.value <= 0 {
		return mistake.Errorf("%s is %q; expected a number above 0, such as 1e-6", key, text)
	}
	return nil
}

func (f toleranceField) write(query url.Values, key string) {
	if *f.value != 0 {
		query.Set(key, num.Exact(*f.value))
	}
}

type countField struct{ value *int }

func (f countField) read(query url.Values, key string) (err error) {
	text := query.Get(key)
	if text == "" {
		return nil
	}
	*f.value, err = strconv.Atoi(text)
	if err != nil || *f.value < 1 {
		return mistake.Errorf("%s is %q; expected a whole number from 1", key, text)
	}
	return nil
}

func (f countField) write(query url.Values, key string) {
	if *f.value > 0 {
		query.Set(key, strconv.Itoa(*f.value))
	}
}

// listField is a key that may be repeated.
type listField struct{ values *[]string }

func (f listField) read(query url.Values, key string) error {
	for _, text := range query[key] {
		if text != "" {
			*f.values = lists.Include(*f.values, text)
		}
	}
	return nil
}

func (f listField) write(query url.Values, key string) {
	for _, text := range *f.values {
		query.Add(key, text)
	}
}

// pinsField keeps the newest pins where there are too many.
type pinsField struct{ pins *[]Pin }

func (f pinsField) read(query url.Values, key string) error {
	for _, text := range lists.Filter(query[key], func(text string) bool { return text != "" }) {
		var pin Pin
		if err := pin.UnmarshalText([]byte(text)); err != nil {
			return err
		}
		*f.pins = lists.Include(*f.pins, pin)
		if len(*f.pins) > maxPins {
			*f.pins = slices.Delete(*f.pins, 0, 1)
		}
	}
	return nil
}

func (f pinsField) write(query url.Values, key string) {
	for _, pin := range *f.pins {
		query.Add(key, pin.String())
	}
}

// prefixField is all the keys that start alike, by the rest of their names.
type prefixField struct{ values *map[string]string }

func (f prefixField) read(query url.Values, prefix string) error {
	for key := range query {
		name, found := strings.CutPrefix(key, prefix)
		if !found || query.Get(key) == "" {
			continue
		}
		if *f.values == nil {
			*f.values = map[string]string{}
		}
		(*f.values)[name] = query.Get(key)
	}
	return nil
}

func (f prefixField) write(query url.Values, prefix string) {
	for name, value := range *f.values {
		query.Set(prefix+name, value)
	}
}
