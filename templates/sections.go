package templates

import (
	"slices"

	"tracker/web/report"
)

// sideBySide is how many of the page's last sections share its width.
func (p *Page) sideBySide() int {
	last := p.Arranged.Sections[len(p.Arranged.Sections)-1]
	if last == report.LeadingCurves || last == report.RivalCurves {
		return 2
	}
	return 0
}

// Stability is the heatmaps of a page.
type Stability struct {
	*report.Heatmaps
	Theory     report.Theory // what is known when the page is made
	SlowTheory string        // where to fetch the rest; empty if there is none
}

// Curves is the convergence chart of a page, or the reason that it cannot be drawn.
type Curves struct {
	*report.Convergence
	Failure error
}

// drawn reports whether any curve has a point to show.
func (c Curves) drawn() bool {
	return c.Convergence != nil &&
		slices.ContainsFunc(c.Curves, func(curve report.Curve) bool { return len(curve.Lines) > 0 })
}

// bands says what the bands are, once for each kind.
func (c Curves) bands() (labels []string) {
	for _, curve := range c.Curves {
		if curve.Band != nil && !slices.Contains(labels, curve.Band.Label) {
			labels = append(labels, curve.Band.Label)
		}
	}
	return labels
}

// sortedBy links to the runs in a column's order, or in its reverse if they are in that order now.
func (p *Page) sortedBy(column string) string {
	view := p.Address
	view.Page = 0
	view.Descending = view.Sort == column && !view.Descending
	view.Sort = column
	return Link(p.Path, view)
}

func (p *Page) order(column string) string {
	switch {
	case p.View.Sort != column:
		return "none"
	case p.View.Descending:
		return "descending"
	}
	return "ascending"
}
