package dataset

import (
	"math"
	"slices"

	"tracker/runner/support/mistake"
)

// MaxClasses is the most that a softmax model may have.
const MaxClasses = maxCategories

// settleClasses turns the labels of the training sample and, if not nil, the test sample into 0, 1, …
func settleClasses(train, test *sample) error {
	labels := train.distinctLabels()
	if err := train.checkClasses(labels); err != nil {
		return err
	}
	numbers := map[string]float64{}
	for class, label := range labels {
		numbers[train.letters.key(train.labelName(label))] = float64(class)
		train.classes = append(train.classes, tidy(train.labelName(label)))
	}
	train.note("%s: %s", count(len(labels), "class"), list(train.classes))
	if err := train.numberClasses(numbers, train.classes); err != nil || test == nil {
		return err
	}
	return test.numberClasses(numbers, train.classes)
}

// checkClasses refuses distinct labels that are measurements, or too many.
func (s *sample) checkClasses(labels []float64) error {
	const few = 20 // so many may be grades, such as 1.5, or the classes of a tiny table
	fractional := slices.ContainsFunc(labels, func(label float64) bool { return label != math.Trunc(label) })
	found := count(len(labels), "different label") + " in " + count(s.Rows, "row")
	switch {
	case s.words == nil && len(labels) > few && (fractional || 2*len(labels) > s.Rows):
		return mistake.Errorf(`%s: there are %s, which look like measurements and not classes; `+
			`use model = "linear", or another target`, s.name, found)
	case len(labels) > MaxClasses:
		return mistake.Errorf("%s: there are %s, and the limit is %s", s.name, found, count(MaxClasses, "class"))
	}
	return nil
}

// numberClasses replaces each label by the number of its name's key.
func (s *sample) numberClasses(numbers map[string]float64, names []string) error {
	classOf := map[float64]float64{}
	for i, label := range s.labels {
		class, known := classOf[label]
		if !known {
			class, known = numbers[s.letters.key(s.labelName(label))]
			classOf[label] = class
		}
		if !known {
			return mistake.Errorf("%s: %s has the label %s, which no training row has; the classes are %s",
				s.name, s.place(i), quote(s.labelName(label)), list(names))
		}
		s.labels[i] = class
	}
	return nil
}
