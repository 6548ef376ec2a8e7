package report

import (
	"slices"

	"tracker/web/report/lists"
)

// Section is a table or a chart of a page, with its controls.
type Section string

const (
	// Heading is what stands above a page's sections, with the controls that act on all of them.
	Heading Section = "heading"

	RankingTable     Section = "ranking"
	StabilityMaps    Section = "heatmaps"
	LeadingCurves    Section = "leading-curves"
	SummaryTable     Section = "summary"
	AllCurves        Section = "curves"
	Comparison       Section = "comparison" // the best curves of another experiment, to pin
	AccuracyChart    Section = "accuracy"
	DifferenceMap    Section = "difference"
	RivalCurves      Section = "rival-curves"
	SensitivityChart Section = "sensitivity"
	RunsTable        Section = "runs"
	RunCurves        Section = "run-curves"
	Setup            Section = "setup"
)

// Page is a tab of an experiment, or a run's page.
type Page struct {
	Path, Title string
	Sections    []Section
	// Partial marks a page about a part of the problem. A choice that it cannot follow is left for the other pages.
	Partial bool

	run *Details
}

// Pages are an experiment's tabs, in order.
var Pages = []Page{
	{Path: "/overview", Title: "Overview", Sections: []Section{RankingTable, StabilityMaps, LeadingCurves}},
	{Path: "/summary", Title: "Summary", Sections: []Section{SummaryTable}},
	{Path: "/convergence", Title: "Convergence", Sections: []Section{AllCurves, Comparison}},
	{Path: "/accuracy", Title: "Accuracy", Sections: []Section{AccuracyChart}},
	{Path: "/difference", Title: "Difference", Sections: []Section{DifferenceMap, RivalCurves}, Partial: true},
	{Path: "/sensitivity", Title: "Sensitivity", Sections: []Section{SensitivityChart}},
	{Path: "/runs", Title: "Runs", Sections: []Section{RunsTable}},
	{Path: "/setup", Title: "Set-up", Sections: []Section{Setup}},
}

// PageAt finds a tab by its path.
func PageAt(path string) (Page, bool) {
	i := slices.IndexFunc(Pages, func(p Page) bool { return p.Path == path })
	return Pages[max(i, 0)], i >= 0
}

// Page is the run's own.
func (d *Details) Page() Page {
	return Page{Title: d.Label + " " + d.Setting, Sections: []Section{RunCurves}, Partial: true, run: d}
}

func (p Page) has(sections ...Section) bool {
	return slices.ContainsFunc(sections, func(s Section) bool { return slices.Contains(p.Sections, s) })
}

// Tabs is the pages that have something to show of the outline's experiment.
func (o *Outline) Tabs() []Page {
	return lists.Filter(Pages, func(p Page) bool {
		switch {
		case p.has(SummaryTable):
			return len(o.Problems) > 1
		case p.has(DifferenceMap):
			return o.Methods > 1
		case p.has(AccuracyChart):
			return o.HasGaps
		}
		return true
	})
}
