package db

import (
	"errors"
	"math"
	"strings"

	"modernc.org/sqlite/vtab"
)

// virtualTable shows a packed table to SQLite, for one run or problem at a time. A view joins it to
// their ids, so that SQLite itself works out which of them a query needs.
type virtualTable struct {
	packedTable
	snapshot *Snapshot
}

func (t *virtualTable) Create(c vtab.Context, args []string) (vtab.Table, error) {
	return t.Connect(c, args)
}

func (t *virtualTable) Connect(c vtab.Context, _ []string) (vtab.Table, error) {
	return t, c.Declare("CREATE TABLE x (" + t.typedColumns() + ")")
}

func (t *virtualTable) Disconnect() error { return nil }
func (t *virtualTable) Destroy() error    { return nil }

// view is the statement that makes the public table.
func (t *virtualTable) view() string {
	names := t.Names()
	return `CREATE VIRTUAL TABLE temp.unpacked_` + t.Name + ` USING unpack_` + t.Name + `;
		CREATE TEMP VIEW ` + t.Name + ` AS SELECT parent.id AS ` + strings.Join(names, ", ") + `
		FROM (` + t.parents + `) parent JOIN unpacked_` + t.Name + ` ON ` + names[0] + ` = parent.id;`
}

// A plan has one of these letters for each argument of Filter.
const (
	argumentID    = 'i'
	argumentFrom  = 'f'
	argumentTo    = 't'
	argumentExact = 'e'
)

var boundArguments = map[vtab.ConstraintOp]rune{
	vtab.OpEQ: argumentExact, vtab.OpGE: argumentFrom, vtab.OpGT: argumentFrom,
	vtab.OpLE: argumentTo, vtab.OpLT: argumentTo,
}

func (t *virtualTable) BestIndex(info *vtab.IndexInfo) error {
	var plan string
	for i, c := range info.Constraints {
		argument, bounds := boundArguments[c.Op]
		switch {
		case !c.Usable:
			continue
		case c.Column == 0 && c.Op == vtab.OpEQ && !strings.ContainsRune(plan, argumentID):
			argument = argumentID
		case !bounds || t.Columns[c.Column].Name != "iteration":
			continue
		}
		info.Constraints[i].ArgIndex = len(plan)
		plan += string(argument)
	}
	info.IdxStr = plan
	info.EstimatedCost = 1e5
	info.EstimatedRows = 1000
	switch {
	case !strings.ContainsRune(plan, argumentID):
		info.EstimatedCost = 1e50
	case strings.ContainsRune(plan, argumentExact):
		info.EstimatedCost = 1e4
		info.EstimatedRows = 1
	}
	return nil
}

func (t *virtualTable) Open() (vtab.Cursor, error) {
	rows, err := t.open(t.snapshot)
	return &cursor{virtualTable: t, rows: rows}, t.snapshot.remember(err)
}

// cursor leaves SQLite to check every condition, so it may give more rows than were asked for.
type cursor struct {
	*virtualTable
	rows     unpacker
	position int64
	more     bool
}

func (c *cursor) Filter(_ int, plan string, arguments []vtab.Value) error {
	if !strings.ContainsRune(plan, argumentID) {
		return errors.New("this table is read one run or problem at a time")
	}
	var id int64
	within := everything
	for i, argument := range arguments {
		value, whole := wholeNumber(argument)
		switch {
		case !whole:
		case plan[i] == argumentID:
			id = value
		case plan[i] == argumentFrom:
			within.from = value
		case plan[i] == argumentTo:
			within.to = value
		default:
			within = span{value, value}
		}
	}
	c.position = 0
	if err := c.rows.start(id, within); err != nil {
		return c.snapshot.remember(err)
	}
	return c.Next()
}

// wholeNumber converts a value as SQLite does to compare it with an INTEGER column.
func wholeNumber(value vtab.Value) (int64, bool) {
	if whole, ok := value.(int64); ok {
		return whole, true
	}
	x, ok := toNumber(value)
	return int64(x), ok && x == math.Trunc(x) && math.Abs(x) < 1<<62
}

func (c *cursor) Next() (err error) {
	c.position++
	c.more, err = c.rows.advance()
	if err == nil {
		err = c.snapshot.ctx.Err()
	}
	return c.snapshot.remember(err)
}

func (c *cursor) Eof() bool                        { return !c.more }
func (c *cursor) Column(i int) (vtab.Value, error) { return c.rows.value(i), nil }

// Rowid lets SQLite tell the rows of two scans apart, which it needs for OR.
func (c *cursor) Rowid() (int64, error) {
	place := c.position
	if c.Name == IteratesTable.Name {
		// Bounds on the iteration make scans start at different rows.
		place = c.rows.value(1).(int64)
	}
	return c.rows.value(0).(int64)<<40 + place, nil
}

func (c *cursor) Close() error {
	c.rows.close()
	return nil
}
