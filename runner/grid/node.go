package grid

import (
	"slices"
	"strconv"
)

// node is a TOML value that knows where it was written.
type node struct {
	kind kind
	name string // its key in its table
	key  string // its name in messages, such as eta.count
	line int

	text   string           // a scalar's text, with a string's escapes resolved
	items  []*node          // a list's items or a table's values, in order
	fields map[string]*node // a table's values
	// damaged marks a table with a reported fault that may be why one of its keys is missing.
	damaged bool

	raw   string // a string with its quotes and escapes
	typed typed
}

// typed is how a key or a heading stood in the file.
type typed struct {
	pair   string // key = value, from the last part of a dotted key
	headed bool   // it is a table with a heading
	above  string // the comments and blank lines since the statement before
	beside string // the rest of its last line
	below  string // of a table: the comments that follow its last statement, up to a blank line
}

type kind int

const (
	quoted kind = iota
	numeric
	boolean
	date
	list
	table
)

// get returns a table's value, or nil where the key is absent.
func (n *node) get(name string) *node { return n.fields[name] }

func (n *node) has(name string) bool { return n.get(name) != nil }

// child makes an empty table to be stored in n under the given name.
func (n *node) child(name string, line int) *node {
	key := name
	if !bareKey.MatchString(name) {
		key = strconv.Quote(shorten(name))
	}
	if !slices.Contains([]string{"", "problem", "sweep", "method", "figure"}, n.key) {
		key = n.key + "." + key
	}
	return &node{kind: table, name: name, key: shorten(key), line: line}
}

func (n *node) set(field *node) {
	if n.fields == nil {
		n.fields = map[string]*node{}
	}
	n.fields[field.name] = field
	n.items = append(n.items, field)
}

// list returns a list's items. One value stands for a list of one, and an absent key for none.
func (n *node) list() []*node {
	switch {
	case n == nil:
		return nil
	case n.kind == list:
		return n.items
	}
	return []*node{n}
}

// String describes the value for a message.
func (n *node) String() string {
	switch n.kind {
	case quoted:
		return strconv.Quote(shorten(n.text))
	case list:
		return "a list"
	case table:
		return "a table"
	}
	return shorten(n.text)
}
