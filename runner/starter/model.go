package starter

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/dataset"
	"tracker/runner/grid"
	"tracker/runner/problem"
)

// ModelChoice lists the models that a data file can have.
var ModelChoice = english.WordSeries(problem.ModelNames((*problem.Model).FitsData), "or")

// chooseModel picks the model that suits the labels, unless one is given.
func (p *proposed) chooseModel(label column, format dataset.Format, given string) {
	// Outside tables, 1, 2, … is how classes are written, however rare some are.
	numbered := format != dataset.Table && label.Min == 1 && label.isConsecutive() && len(label.Classes) > 2 &&
		2*label.Distinct <= label.Present
	switch {
	case given != "":
		p.Model = problem.ModelNamed(given)
		p.ModelWhy = ModelChoice
	case label.Distinct == 2:
		p.Model = problem.Logistic
		p.ModelWhy = fmt.Sprintf("the labels are %s and %s", grid.Quote(label.Classes[0]), grid.Quote(label.Classes[1]))
	case label.Text || label.holdsCodes() || numbered:
		p.Model = problem.Softmax
		p.ModelWhy = fmt.Sprintf("the labels look like %d classes", label.Distinct)
	case label.holdsCounts():
		p.Model = problem.Poisson
		p.ModelWhy = "the labels look like counts"
	default:
		p.Model = problem.Linear
		p.ModelWhy = "the labels look like measurements"
	}
	p.Labels = p.Model.Labels
	if p.Model == problem.Logistic && label.Distinct > 2 {
		p.Positive = firstHalf(label)
	}
}

// firstHalf returns the first classes, as many as come nearest to half of the rows.
func firstHalf(label column) (taken []string) {
	rows := 0
	for k, class := range label.Classes {
		if rows > 0 && 2*rows+label.Counts[k] >= label.Present {
			break
		}
		if !strings.ContainsRune(class, utf8.RuneError) { // a grid file cannot name what is not UTF-8
			taken = append(taken, class)
			rows += label.Counts[k]
		}
	}
	return taken
}
