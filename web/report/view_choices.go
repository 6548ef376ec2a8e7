package report

import (
	"slices"
	"strings"

	"tracker/web/report/lists"
)

// choice is one thing that a reader can choose. To add one, give View a field and the table below a row. The address,
// the page's control, its downloads and the one-file report then follow it.
type choice struct {
	key   string // in the query; one that ends in a dot stands for all that start so
	field func(*View) queryField
	on    []Section // those that it changes

	// offer gives the control, with the values that are valid on a page; none where there is nothing to choose.
	// A choice without an offer takes any value, and its section has its own way to set it.
	offer   func(*arranger) []Control
	heading bool     // its control stands in the page's heading, and not in the first section that it changes
	resetBy []string // the keys whose change leaves it without meaning
}

// Sections that many choices act on alike.
var (
	heatmapSections = []Section{StabilityMaps, DifferenceMap}
	pinnedSections  = []Section{LeadingCurves, AllCurves, RivalCurves}
	curveSections   = slices.Concat(pinnedSections, []Section{RunCurves})
	// measuredSections show one value of a metric for each run.
	measuredSections = []Section{SensitivityChart, RunsTable}
	// heldSections draw each method at its best, but for the parameters that the reader holds.
	heldSections   = slices.Concat(heatmapSections, pinnedSections, []Section{SensitivityChart})
	rankedSections = slices.Concat(heldSections, []Section{RankingTable, SummaryTable})
	methodSections = slices.Concat(rankedSections, []Section{AccuracyChart, RunsTable})
	everywhere     = slices.Concat(methodSections, []Section{RunCurves, Comparison, Setup})
)

// HasCurves reports whether the section draws runs along their iterates.
func (s Section) HasCurves() bool { return slices.Contains(curveSections, s) }

func except(sections []Section, unwanted ...Section) []Section {
	return lists.Filter(sections, func(s Section) bool { return !slices.Contains(unwanted, s) })
}

// choices is in the order of the controls. An offer sees the choices before it as the page will follow them.
var choices []choice

// The table is set here since its offers parse views, which reads the table.
func init() {
	choices = []choice{{
		key: "experiment", field: func(v *View) queryField { return textIn(&v.Experiment) },
		on: everywhere,
	}, {
		key: "problem", field: func(v *View) queryField { return textIn(&v.Problem) },
		on: except(everywhere, SummaryTable, SensitivityChart, RunCurves,
			Comparison), offer: (*arranger).problemMenu, heading: true,
	}, {
		key: "tolerance", field: func(v *View) queryField { return toleranceField{&v.Tolerance} },
		on: except(everywhere, Setup), offer: (*arranger).toleranceMenu, heading: true,
	}, {
		key: "rank", field: func(v *View) queryField { return textIn(&v.Rank) },
		on: rankedSections, offer: (*arranger).rankMenu, heading: true,
	}, {
		key: "rank_at", field: func(v *View) queryField { return flagField{&v.RankAtBest, "last", "best"} },
		on: rankedSections, offer: (*arranger).rankAtMenu, heading: true,
	}, {
		key: "rank_order", field: func(v *View) queryField { return textIn(&v.RankOrder, Highest, Lowest) },
		on: rankedSections, offer: (*arranger).rankOrderMenu, heading: true, resetBy: []string{"rank"},
	}, {
		key: "method", field: func(v *View) queryField { return listField{&v.Methods} },
		on: methodSections, offer: (*arranger).methodChips, heading: true,
	}, {
		key: "ranks", field: func(v *View) queryField { return flagField{&v.AllRanks, "leading", "all"} },
		on: []Section{RankingTable, StabilityMaps, LeadingCurves}, offer: (*arranger).allRanksButton,
	}, {
		key: "details", field: func(v *View) queryField { return flagField{&v.Details, "off", "on"} },
		on: []Section{RankingTable},
	}, {
		key: "baseline", field: func(v *View) queryField { return textIn(&v.Baseline) },
		on: []Section{RankingTable, SummaryTable}, offer: (*arranger).baselineMenu,
	}, {
		key: "a", field: func(v *View) queryField { return textIn(&v.A) },
		on: []Section{DifferenceMap, RivalCurves}, offer: (*arranger).firstRivalMenu, heading: true,
	}, {
		key: "b", field: func(v *View) queryField { return textIn(&v.B) },
		on: []Section{DifferenceMap, RivalCurves}, offer: (*arranger).secondRivalMenu, heading: true,
	}, {
		key: "colour", field: func(v *View) queryField { return textIn((*string)(&v.Colour)) },
		on: heatmapSections, offer: (*arranger).colourMenu,
	}, {
		key: "colour_at", field: func(v *View) queryField { return textIn(&v.ColourAt, Last, Lowest, Highest, Best) },
		on: heatmapSections, offer: (*arranger).valueMenu, resetBy: []string{"colour"},
	}, {
		key: "x", field: func(v *View) queryField { return textIn(&v.X) },
		on: heatmapSections, offer: (*arranger).acrossMenu,
	}, {
		key: "y", field: func(v *View) queryField { return textIn(&v.Y) },
		on: heatmapSections, offer: (*arranger).upMenu,
	}, {
		key: "cells", field: func(v *View) queryField { return textIn(&v.Cells) },
		on: heatmapSections, resetBy: []string{"x", "y"},
	}, {
		key: selectPrefix, field: func(v *View) queryField { return prefixField{&v.Select} },
		on: heldSections, offer: (*arranger).holdMenus,
	}, {
		key: "pin", field: func(v *View) queryField { return pinsField{&v.Pins} },
		on: pinnedSections,
	}, {
		key: "best", field: func(v *View) queryField { return flagField{&v.PinsOnly, "on", "off"} },
		on: []Section{AllCurves}, offer: (*arranger).bestSwitch,
	}, {
		key: "metric", field: func(v *View) queryField { return textIn(&v.Metric) },
		on: slices.Concat(curveSections, measuredSections), offer: (*arranger).metricMenu,
	}, {
		key: "metric_at", field: func(v *View) queryField { return textIn(&v.MetricAt, Last, Lowest, Highest, Best) },
		on: measuredSections, offer: (*arranger).valueMenu, resetBy: []string{"metric"},
	}, {
		key: "against", field: func(v *View) queryField { return textIn(&v.Against) },
		on: curveSections, offer: (*arranger).againstMenu,
	}, {
		key: "xscale", field: func(v *View) queryField { return flagField{&v.LogX, "linear", "log"} },
		on: curveSections, offer: checkBox("Log x", "", "log"),
	}, {
		key: "yscale", field: func(v *View) queryField { return flagField{&v.LinearY, "log", "linear"} },
		on: slices.Concat(curveSections, []Section{SensitivityChart}), offer: (*arranger).logYSwitch,
	}, {
		key: "seeds", field: func(v *View) queryField { return flagField{&v.EachSeed, "median", "each"} },
		on: pinnedSections, offer: (*arranger).seedsSwitch,
	}, {
		key: "theory", field: func(v *View) queryField { return flagField{&v.NoTheory, "on", "off"} },
		on: slices.Concat(curveSections, []Section{StabilityMaps}), offer: checkBox("Theory", "off", ""),
	}, {
		key: "from", field: func(v *View) queryField { return zoomField{&v.From} },
		on: curveSections, resetBy: []string{"against"},
	}, {
		key: "to", field: func(v *View) queryField { return zoomField{&v.To} },
		on: curveSections, resetBy: []string{"against"},
	}, {
		key: "with", field: func(v *View) queryField { return textIn(&v.Compared) },
		on: []Section{Comparison}, offer: (*arranger).comparisonMenu,
	}, {
		key: "filter", field: func(v *View) queryField { return textIn(&v.Filter) },
		on: []Section{RunsTable},
	}, {
		key: "outcome", field: func(v *View) queryField { return textIn(&v.Outcome) },
		on: []Section{RunsTable}, offer: (*arranger).outcomeMenu,
	}, {
		key: "sort", field: func(v *View) queryField { return textIn(&v.Sort) },
		on: []Section{RunsTable},
	}, {
		key: "order", field: func(v *View) queryField { return flagField{&v.Descending, "asc", "desc"} },
		on: []Section{RunsTable},
	}, {
		key: "page", field: func(v *View) queryField { return countField{&v.Page} },
		on: []Section{RunsTable}, resetBy: []string{"problem", "tolerance", "method", "filter", "outcome", "sort", "order"},
	}}
}

func (c choice) actsOn(sections ...Section) bool {
	return slices.ContainsFunc(sections, func(s Section) bool { return slices.Contains(c.on, s) })
}

func (c choice) owns(key string) bool {
	return key == c.key || strings.HasSuffix(c.key, ".") && strings.HasPrefix(key, c.key)
}

// Resets lists the keys that lose their meaning when the given one changes.
func Resets(key string) []string {
	reset := lists.Filter(choices, func(c choice) bool { return slices.Contains(c.resetBy, key) })
	return lists.Map(reset, func(c choice) string { return c.key })
}
