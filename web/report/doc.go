// Package report turns stored runs into rankings, heatmaps and curves as plain data, once, for the
// terminal, the page and the figure. Seeds are combined by the median, in which a diverged seed is
// infinitely bad. Every text here may hold a user's words: whoever draws it must escape it.
//
// # Where to start
//
// A [View] holds all that a reader has chosen. Each exported method of [Report], such as [Report.Answers],
// [Report.Heatmaps] or [Report.Convergence], takes a view and returns one table or chart. Read report.go first,
// then experiment.go, and then the file of the chart that you want to change.
//
// Loading sorts an experiment's runs into a tree, with these levels:
//
//	experiment   all the runs of a grid, as one criterion judges them
//	problemRuns  those on one problem
//	methodRuns   those of one method, or of one variant such as "sppam (joint)"
//	family       those that differ only in η, β and seed
//	setting      those that differ only in their seed
//
// A scope is the part of that tree which a view looks at: one problem, and the chosen methods.
//
// # The files
//
// The first word of a file's name says which part it belongs to.
//
//	load        reads runs into the tree, and keeps it while the database is unchanged
//	experiment  the tree's types
//	setting     a setting's parameters, and how they are written
//	measure     the numbers that a setting or a run can be shown by
//	rank        chooses each method's setting, asks for its confirmation, and ranks the methods
//	answer      a ranking in words and tables, and the summary over problems
//	heatmap     settings over two parameters, with theory drawn on them
//	curves      a metric along the iterates of some runs
//	lines       the other charts of lines: sensitivity, accuracy and the performance profile
//	runs        the table of runs, and one run's page
//	view        the choices, their keys in an address, and their controls on a page
//
// The packages in this folder know nothing of runs. Each has one job: lists, num, palette, plot, stats and tables.
package report
