package chart

import (
	"encoding/json"
	"math"
	"strconv"

	"tracker/web/report/num"
)

// list is a JSON array, written by hand since a page may hold 100,000 cells or points.
type list []byte

func (l list) open() list { return append(l, '[') }

// close ends an array, which may be an item of another.
func (l list) close() list {
	if l[len(l)-1] == ',' {
		l = l[:len(l)-1]
	}
	return append(l, ']', ',')
}

func (l list) done() json.RawMessage {
	l = l.close()
	return json.RawMessage(l[:len(l)-1])
}

func (l list) whole(numbers ...int) list {
	for _, n := range numbers {
		l = append(strconv.AppendInt(l, int64(n), 10), ',')
	}
	return l
}

// words takes only texts that need no escapes, so none that is a user's.
func (l list) words(texts ...string) list {
	for _, text := range texts {
		l = append(append(append(l, '"'), text...), '"', ',')
	}
	return l
}

// number writes so many significant digits, and null for what is not finite.
func (l list) number(x float64, digits int) list {
	switch {
	case !num.Number(x).Finite():
		return append(l, "null,"...)
	case x == math.Trunc(x) && math.Abs(x) < 1e15:
		return append(strconv.AppendInt(l, int64(x), 10), ',')
	case digits > 15:
		digits = -1 // the fewest that are exact
	}
	return append(strconv.AppendFloat(l, x, 'g', digits, 64), ',')
}
