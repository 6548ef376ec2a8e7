package imports

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tracker/runner/dataset"
	"tracker/runner/outside"
)

// column is a table's column, with what is made of it.
type column struct {
	dataset.CellColumn
	use       use
	role      outside.Role // "" for none
	given     bool         // the user has named it for the role
	isMeasure bool         // its name is that of a loss or a score
}

type use int

const (
	undecided use = iota
	asNothing
	asStep
	asStatus
	asParam
	asSeries
)

// isBlank is true of a cell that gives no parameter. A method without momentum may have NaN or None for one.
func isBlank(c dataset.Cell) bool { return isEmpty(c) || math.IsNaN(c.Number) }

func isEmpty(c dataset.Cell) bool { return !c.IsNumber && (c.Text == "" || c.Text == "None") }

func spell(c dataset.Cell) string {
	switch {
	case !c.IsNumber:
		return c.Text
	case c.Number == math.Trunc(c.Number) && math.Abs(c.Number) < 1<<63:
		return strconv.FormatInt(int64(c.Number), 10)
	}
	return strconv.FormatFloat(c.Number, 'g', -1, 64)
}

func quoted(c dataset.Cell) string {
	if spell(c) == "" {
		return "nothing"
	}
	return strconv.Quote(strings.ToValidUTF8(spell(c)[:min(len(spell(c)), 40)], ""))
}

// constant returns the first of a run's cells that is not blank.
func (c *column) constant(rows []int) dataset.Cell {
	for _, i := range rows {
		if cell := c.At(i); !isBlank(cell) {
			return cell
		}
	}
	return dataset.Cell{}
}

func (c *column) last(rows []int) dataset.Cell {
	for _, i := range slices.Backward(rows) {
		if cell := c.At(i); !isBlank(cell) {
			return cell
		}
	}
	return dataset.Cell{}
}

func (c *column) peak(rows []int) dataset.Cell {
	peak := c.constant(rows)
	for _, i := range rows {
		if cell := c.At(i); cell.IsNumber && cell.Number > peak.Number {
			peak = cell
		}
	}
	return peak
}

// change returns two rows of a run whose cells differ.
func (c *column) change(rows []int) (from, to int, found bool) {
	from = -1
	for _, i := range rows {
		switch cell := c.At(i); {
		case isBlank(cell):
		case from < 0:
			from = i
		case cell != c.At(from):
			return from, i, true
		}
	}
	return 0, 0, false
}

// contents is what a column holds in some runs.
type contents struct {
	numbers, words int
	firstWord      int // its row
	fractional     bool
	varies         bool // within a run
	repeats        bool // some run has it on several rows
	late           bool // some run has it, but not on its first row
}

func (c *column) survey(runs [][]int) (found contents) {
	for _, rows := range runs {
		filled := 0
		for _, i := range rows {
			cell := c.At(i)
			switch {
			case isBlank(cell):
				continue
			case cell.IsNumber:
				found.numbers++
				found.fractional = found.fractional || cell.Number != math.Trunc(cell.Number)
			default:
				found.words++
				if found.words == 1 {
					found.firstWord = i
				}
			}
			filled++
		}
		if !found.varies {
			_, _, found.varies = c.change(rows)
		}
		found.repeats = found.repeats || filled > 1
		found.late = found.late || filled > 0 && isBlank(c.At(rows[0]))
	}
	return found
}

// statusNamed reads the words of MLflow, Weights & Biases and Optuna, and returns "" for any other.
func statusNamed(c dataset.Cell) outside.Status {
	switch strings.ToLower(c.Text) {
	case "finished", "complete", "completed":
		return outside.Finished
	case "failed", "fail", "crashed":
		return outside.Failed
	case "killed", "pruned":
		return outside.Killed
	case "running":
		return outside.Running
	case "scheduled", "waiting":
		return outside.Scheduled
	}
	return ""
}

func (c *column) holdsStatuses(runs [][]int) bool {
	isOther := func(rows []int) bool { return !isBlank(c.last(rows)) && statusNamed(c.last(rows)) == "" }
	return slices.Contains([]string{"status", "state"}, strings.ToLower(c.Name)) && !slices.ContainsFunc(runs, isOther)
}
