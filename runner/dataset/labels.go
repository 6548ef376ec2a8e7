package dataset

import (
	"fmt"
	"maps"
	"slices"

	"tracker/runner/support/mistake"
)

// LabelKind says which labels a model takes.
type LabelKind int

const (
	AnyNumber   LabelKind = iota
	TwoClasses            // mapped to 0 and 1
	Counts                // not negative
	ManyClasses           // mapped to 0, 1, … in sorted order
)

// distinctLabels returns the labels that occur, rising.
func (s *sample) distinctLabels() []float64 {
	seen := map[float64]bool{}
	for _, label := range s.labels {
		seen[label] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// labelName spells a label for people. Its key identifies the label across files.
func (s *sample) labelName(label float64) string {
	if s.words != nil {
		return s.words[int(label)]
	}
	return spell(label)
}

// checkNumbers refuses labels that a model of numbers cannot take.
func (s *sample) checkNumbers(kind LabelKind) error {
	if s.words != nil {
		return mistake.Errorf(
			`%s: %s has the label %s, which is not a number; for classes use model = "logistic" or "softmax"`,
			s.name, s.place(0), quote(s.labelName(s.labels[0])))
	}
	if i := slices.IndexFunc(s.labels, func(label float64) bool { return label < 0 }); kind == Counts && i >= 0 {
		return mistake.Errorf("%s: %s has a negative count, %s; a Poisson model needs labels of 0 or more",
			s.name, s.place(i), spell(s.labels[i]))
	}
	return nil
}

// checkVariety refuses training labels that only an infinite predictor fits.
func (s *sample) checkVariety(kind LabelKind) error {
	first := s.labels[0]
	if slices.ContainsFunc(s.labels, func(label float64) bool { return label != first }) {
		return nil
	}
	fact := fmt.Sprintf("%s: every row has the label %s", s.name, tidy(s.labelName(first)))
	if s.leftOut > 0 {
		fact += fmt.Sprintf(" after leaving out %s with missing cells", count(s.leftOut, "row"))
	}
	switch {
	case kind == TwoClasses:
		return mistake.Errorf("%s; a logistic model needs two classes", fact)
	case kind == ManyClasses:
		return mistake.Errorf("%s; a softmax model needs two classes or more", fact)
	case kind == Counts && first == 0 && s.words == nil:
		return mistake.Errorf("%s; a Poisson model needs a count above 0", fact)
	}
	return nil
}

// classes maps the key of each training label to 0 or 1.
type classes map[string]float64

// chooseClasses settles which labels count as 1.
func (s *sample) chooseClasses(positive []string) (classes, error) {
	var names []string
	chosen := classes{}
	for _, label := range s.distinctLabels() {
		name := s.labelName(label)
		names = append(names, tidy(name))
		chosen[s.letters.key(name)] = 0
		if len(names) == 2 && len(positive) == 0 {
			chosen[s.letters.key(name)] = 1
		}
	}
	if len(names) > 2 && len(positive) == 0 {
		second := slices.IndexFunc(s.labels, func(label float64) bool { return label != s.labels[0] })
		third := slices.IndexFunc(s.labels, func(label float64) bool {
			return label != s.labels[0] && label != s.labels[second]
		})
		return nil, mistake.Errorf("%s: there are %s (%s), the third first on %s, but a logistic model needs two; "+
			"choose those that count as 1 with `positive`, or use model = \"softmax\"",
			s.name, count(len(names), "label"), list(names), s.place(third))
	}
	for _, name := range positive {
		key := s.letters.key(name)
		if number, size := scanNumber(key); s.words == nil && size > 0 && size == len(key) {
			key = spell(number)
		}
		if _, found := chosen[key]; !found {
			return nil, mistake.Errorf("%s: `positive` names %s, but no row has that label; the labels are %s",
				s.name, quote(name), list(names))
		}
		chosen[key] = 1
	}
	return chosen, nil
}

// mapClasses turns the labels into 0 and 1.
func (s *sample) mapClasses(chosen classes) error {
	var names [2][]string
	classOf := map[float64]float64{}
	for _, label := range s.distinctLabels() {
		name := s.labelName(label)
		class, known := chosen[s.letters.key(name)]
		// Among many classes a test file may well have one more; beside two it is another spelling.
		if !known && len(chosen) == 2 {
			return mistake.Errorf("%s: %s has the label %s, but the training file's labels are %s",
				s.name, s.place(slices.Index(s.labels, label)), quote(name), tidy(list(slices.Sorted(maps.Keys(chosen)))))
		}
		classOf[label] = class
		names[int(class)] = append(names[int(class)], tidy(name))
	}
	ones := 0
	for i, label := range s.labels {
		s.labels[i] = classOf[label]
		ones += int(s.labels[i])
	}
	switch {
	case ones == 0:
		s.note("no row is positive")
	case ones == s.Rows:
		s.note("every row is positive")
	default:
		s.note("positive: %s (%s); negative: %s (%s)",
			list(names[1]), count(ones, "row"), list(names[0]), count(s.Rows-ones, "row"))
	}
	return nil
}

// settleLabels checks and maps the labels of the training sample and, if not nil, the test sample.
func settleLabels(train, test *sample, source Source) error {
	if err := train.checkVariety(source.Labels); err != nil {
		return err
	}
	if source.Labels == ManyClasses {
		return settleClasses(train, test)
	}
	settle := func(s *sample) error { return s.checkNumbers(source.Labels) }
	if source.Labels == TwoClasses {
		chosen, err := train.chooseClasses(source.Positive)
		if err != nil {
			return err
		}
		if !slices.Contains(slices.Collect(maps.Values(chosen)), 0) {
			return mistake.Errorf("%s: `positive` names every label; a logistic model needs two classes", train.name)
		}
		settle = func(s *sample) error { return s.mapClasses(chosen) }
	}
	if err := settle(train); err != nil || test == nil {
		return err
	}
	return settle(test)
}
