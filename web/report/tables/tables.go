// Package tables writes tables for a terminal, and as CSV, JSON and LaTeX.
package tables

import (
	"slices"

	"tracker/web/report/lists"
)

// Table is text ready to print. What a reader decides by comes first.
type Table struct {
	Header []string
	Rows   [][]string
	Brief  int // so many columns are shown at a glance; the rest are details
}

// Column is one of a table's, with the way to fill it.
type Column[Row any] struct {
	Title string
	Shown bool
	Cell  func(Row) string
}

// NewColumn lets a table state each column on one line.
func NewColumn[Row any](title string, shown bool, cell func(Row) string) Column[Row] {
	return Column[Row]{title, shown, cell}
}

// New fills the columns that are shown.
func New[Row any](rows []Row, brief, details []Column[Row]) Table {
	isShown := func(c Column[Row]) bool { return c.Shown }
	columns := lists.Filter(slices.Concat(brief, details), isShown)
	table := Table{
		Header: lists.Map(columns, func(c Column[Row]) string { return c.Title }), Brief: len(lists.Filter(brief, isShown)),
	}
	for _, row := range rows {
		table.Rows = append(table.Rows, lists.Map(columns, func(c Column[Row]) string { return c.Cell(row) }))
	}
	return table
}
