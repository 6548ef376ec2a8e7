package imports

import (
	"iter"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tracker/runner/outside"
)

// nameColumns settles what follows from the flags and the columns' names.
func (t *table) nameColumns(o Options) error {
	var labels []outside.Label
	seen := map[string]bool{}
	for _, c := range t.cells.Columns {
		if seen[c.Name] {
			return t.errorf("two columns are called %q; rename one", c.Name)
		}
		seen[c.Name] = true
		_, isMeasure := outside.Decide([]string{c.Name})
		t.columns = append(t.columns, &column{CellColumn: c, isMeasure: isMeasure})
		labels = append(labels, outside.Label{Key: c.Name, Value: "1"})
	}
	given := outside.Roles{}
	for _, role := range outside.AllRoles {
		if o.Roles[role] == "" {
			continue
		}
		j, err := t.cells.Find("--"+string(role), o.Roles[role])
		if err != nil {
			return err
		}
		given[role] = t.columns[j].Name
		t.columns[j].given = true
	}
	for role, name := range outside.RolesOf(labels, given) {
		t.columns[slices.IndexFunc(t.columns, func(c *column) bool { return c.Name == name })].role = role
	}
	for _, flag := range []struct {
		name    string
		columns []string
		use     use
	}{
		{"--run", o.Run, asNothing}, {"--param", o.Params, asParam}, {"--series",
			o.Series, asSeries}, {"--step", []string{o.Step}, asStep},
	} {
		for _, name := range flag.columns {
			if name == "" {
				continue
			}
			j, err := t.cells.Find(flag.name, name)
			if err != nil {
				return err
			}
			c := t.columns[j]
			// A lone column of names says nothing more, but several are the settings that make a run.
			c.use = flag.use
			if flag.use == asNothing && (len(o.Run) > 1 || c.role != "") {
				c.use = asParam
			}
		}
	}
	return nil
}

func (t *table) usedAs(u use) []*column {
	return slices.DeleteFunc(slices.Clone(t.columns), func(c *column) bool { return c.use != u })
}

// chooseUses makes each of the other columns a parameter or a series.
func (t *table) chooseUses() error {
	tidy, err := t.checkRepeats()
	if err != nil {
		return err
	}
	var text []string
	var wholeMeasures []*column
	for _, c := range t.usedAs(undecided) {
		found := c.survey(tidy)
		isNumeric := found.numbers > found.words
		switch {
		case c.holdsStatuses(t.runs):
			c.use = asStatus
		case c.role != "" &&
			(!found.varies || c.role != outside.Eta && c.given || c.role == outside.Method || c.role == outside.Seed):
			c.use = asParam
		case found.varies && !isNumeric && !c.isMeasure:
			c.use = asNothing
			text = append(text, c.Name)
		case found.varies, isNumeric && found.late && !found.repeats:
			c.use = asSeries
		case c.isMeasure && isNumeric && found.fractional, c.isMeasure && found.numbers+found.words == 0:
			c.use = asSeries
		case c.isMeasure && isNumeric:
			wholeMeasures = append(wholeMeasures, c)
			c.use = asParam
		default:
			c.use = asParam
		}
	}
	// Such a column is a parameter, as precision = 16 is, unless nothing else is measured.
	if !slices.ContainsFunc(t.usedAs(asSeries), func(c *column) bool { return c.isMeasure }) {
		for _, c := range wholeMeasures {
			c.use = asSeries
		}
	}
	for _, c := range t.columns {
		if err := t.checkUse(c); err != nil {
			return err
		}
	}
	if len(t.usedAs(asSeries)) == 0 {
		return t.errorf(
			"no column changes within a run or is named as a loss or a score is; say which hold results with --series")
	}
	t.note("parameters: %s", names(t.usedAs(asParam)))
	t.note("series: %s", names(t.usedAs(asSeries)))
	if text != nil {
		t.note("left out, as text that changes within a run: %s", strings.Join(text, ", "))
	}
	for _, c := range t.usedAs(asSeries) {
		if c.role == outside.Eta {
			t.note("%s changes within a run, so a run's η is its highest value", c.Name)
		}
	}
	return nil
}

func names(columns []*column) string {
	var all []string
	for _, c := range columns {
		all = append(all, c.Name)
	}
	if all == nil {
		return "none"
	}
	return strings.Join(all, ", ")
}

// checkUse refuses cells that do not fit what is made of their column.
func (t *table) checkUse(c *column) error {
	if c.use != asParam && c.use != asSeries {
		return nil
	}
	found := c.survey(t.runs)
	if found.words > 0 && (c.use == asSeries || c.given && c.role != outside.Method) {
		return t.errorf("%s has %s in the column %q, where a number belongs",
			t.cells.Where(found.firstWord), quoted(c.At(found.firstWord)), c.Name)
	}
	if c.use == asSeries || !found.varies {
		return nil
	}
	for _, rows := range t.runs {
		if from, to, changes := c.change(rows); changes {
			return t.errorf("in the run %q, the parameter %q is %s on %s and %s on %s; if these are two runs, add --run %[2]q",
				t.runName(rows), c.Name, quoted(c.At(from)), t.cells.Where(from), quoted(c.At(to)), t.cells.Where(to))
		}
	}
	return nil
}

// checkRepeats looks at the steps that a run has measured again, with another result. A job that was resumed has
// some. Where there are many, the rows are of different runs or steps. It returns the runs that have none, if
// there are such, since only those show for sure which columns are constant.
func (t *table) checkRepeats() (tidy [][]int, err error) {
	candidates := slices.Concat(t.usedAs(undecided), t.usedAs(asSeries))
	measures := slices.DeleteFunc(slices.Clone(candidates), func(c *column) bool { return !c.isMeasure })
	if len(measures) == 0 {
		measures = candidates
	}
	repeats := 0
	example := [2]int{}
	for _, rows := range t.runs {
		before := repeats
		for same := range t.byStep(rows) {
			for _, c := range measures {
				if from, to, changes := c.change(same); changes {
					if repeats == 0 {
						example = [2]int{from, to}
					}
					repeats += len(same) - 1
					break
				}
			}
		}
		if repeats == before {
			tidy = append(tidy, rows)
		}
	}
	if repeats == 0 {
		return tidy, nil
	}
	from, to := example[0], example[1]
	if 3*repeats >= len(t.steps) {
		advice := "if they are two runs, add a --run for a column that tells them apart, and if two steps, " +
			"choose another --step or none"
		others := slices.DeleteFunc(candidates, func(c *column) bool {
			return c.isMeasure || spell(c.At(from)) == spell(c.At(to))
		})
		if len(others) > 0 {
			advice = "they differ in " + names(others) + "; " + advice
		}
		return nil, t.errorf("%s and %s both hold step %d of the run %q, with different values, and many more rows do so; %s",
			t.cells.Where(from), t.cells.Where(to), t.steps[from], t.runName(example[:]), advice)
	}
	t.note("%s a step of its run again, as %s does after %s; the later value counts",
		english.Plural(repeats, "row gives", "rows each give"), t.cells.Where(to), t.cells.Where(from))
	if !slices.ContainsFunc(tidy, func(rows []int) bool { return len(rows) > 1 }) {
		return t.runs, nil
	}
	return tidy, nil
}

// byStep cuts a run's rows into those of each step.
func (t *table) byStep(rows []int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for from, to := 0, 0; from < len(rows); from = to {
			for to < len(rows) && t.steps[rows[to]] == t.steps[rows[from]] {
				to++
			}
			if !yield(rows[from:to]) {
				return
			}
		}
	}
}
